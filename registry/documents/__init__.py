"""What policy files and catalog entries share: reading a document, its keys and values, and the keys of a tool."""
