"""The entry point for `trigate wrap`, which runs a server on the agent's machine and asks what the gateway would."""
