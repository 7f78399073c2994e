"""The real MCP servers that run on Node. `make test` installs them, where it finds npm."""

from pathlib import Path

from tests.support.requirements import require, require_program

_PACKAGES = Path(__file__).parents[1] / "node" / "node_modules" / "@modelcontextprotocol"


def node_server(name, *arguments):
    """The command for `filesystem` or `everything`. Without it, the test that asks is skipped."""
    node, script = require_program("node"), _PACKAGES / f"server-{name}" / "dist" / "index.js"
    require(script.exists(), f"needs server-{name}: install npm, then run make node-servers")
    return [node, str(script), *map(str, arguments)]
