"""The gate as a client of MCP servers.

`server_spec`, `redaction`, `errors` and `limits` are light. The other modules import the `mcp` SDK, which is slow to
load, so any thread may be the first to need it. Write `import mcp` before importing one of its submodules: two threads
that begin with different submodules deadlock, and Python then fails one of the imports.
"""
