"""The gate as a client of MCP servers.

`spec`, `redaction`, `errors` and `limits` are light. The other modules import the `mcp` SDK, which is slow to load.
"""
