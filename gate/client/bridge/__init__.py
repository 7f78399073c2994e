"""Carries MCP between a client's standard streams and the gate's `/mcp`."""
