import pytest

from governance.cli import CommandError
from governance.commands.sync import sync_and_report
from registry.models import Tool
from registry.models.tools import fingerprint_of
from registry.services.curation import tool_activate
from tests.registry.mcp.threads import in_thread
from tests.support.live import eventually
from tests.support.registry import make_server
from tests.support.upstream import Scripted, definition

pytestmark = pytest.mark.django_db(transaction=True)


def test_sync_reports_the_new_changed_removed_and_refused(server, upstream, capsys):
    upstream.script(tools=[definition("kept"), definition("gone")])
    sync_and_report("lab")
    tool_activate(tool=server.tools.get(name="kept"))
    changed = definition("kept", description="more")
    upstream.script(tools=[changed, definition("fresh"), {}])
    capsys.readouterr()

    assert sync_and_report(None) == 0
    assert capsys.readouterr().out.splitlines() == [
        "lab: 1 new, 1 changed, 1 removed, 1 refused",
        "  new      fresh",
        f"  changed  kept (held until {fingerprint_of(changed)} is accepted)",
        "  removed  gone",
        "  refused  Entry 3: it has no name.",
    ]


def test_a_hung_server_does_not_hold_up_the_others_and_fails_the_command(server, upstream, tmp_path, capsys):
    upstream.script(tools=[definition("read")])
    make_server("elsewhere")
    with Scripted(tmp_path / "hung") as hung:
        hung.script(on={"tools/list": {"wait_for": "go", "exit": 4}})
        make_server("a-hung", **hung.fields)
        command = in_thread(sync_and_report, name=None)
        try:
            eventually(Tool.objects.exists, 30)
        finally:
            hung.release("go")

    assert command.result() == 1
    assert capsys.readouterr() == ("lab: 1 new\n  new      read\n", "trigate: a-hung: The server exited with code 4.\n")


def test_an_unknown_server_is_a_clear_error(server):
    with pytest.raises(CommandError, match=r"no server named 'lba'\. Servers: lab"):
        sync_and_report("lba")
