import threading

import pytest

from registry.mcp.discovery import Listing, SyncReport, UpstreamError, listing_store, server_sync
from registry.models import Change, Server, ServerStatus, Tool
from registry.models.tools import fingerprint_of
from registry.services.curation import tool_activate, tool_deactivate, tool_label
from tests.registry.mcp.threads import in_thread
from tests.support.live import eventually
from tests.support.registry import make_server
from tests.support.upstream import Scripted, definition

READ, WRITE = definition("read"), definition("write")


def listing_of(*definitions):
    return Listing({each["name"]: each for each in definitions})


def store(server, *definitions):
    return listing_store(server=server, listing=listing_of(*definitions))


def status(server):
    return ServerStatus.objects.get(server=server)


@pytest.fixture
def curated(server):
    store(server, READ, WRITE)
    tool = server.tools.get(name="read")
    tool_label(tool=tool, labels=["private"])
    tool_activate(tool=tool)
    return tool


def test_new_tools_start_inactive_and_unpinned(server, upstream):
    upstream.script(tools=[READ, WRITE])

    assert server_sync(server=server) == SyncReport(new=("read", "write"))
    assert set(server.tools.values_list("active", "pin", "listed")) == {(False, "", True)}
    assert set(Change.objects.filter(model="tool").values_list("via", flat=True)) == {"sync"}
    assert (status(server).state, status(server).info["name"]) == ("healthy", "scripted")


def test_a_sync_that_changes_nothing_records_nothing(server, curated):
    before = Change.objects.count()

    assert store(server, WRITE, dict(reversed(READ.items()))) == SyncReport()
    assert Change.objects.count() == before


def test_a_change_in_an_unknown_field_is_seen_and_leaves_the_pin_and_labels(server, curated):
    assert store(server, READ | {"vendor": 1}, WRITE) == SyncReport(changed=("read",))

    curated.refresh_from_db()
    assert curated.has_changed and (curated.pin, curated.pinned_definition) == (fingerprint_of(READ), READ)
    assert [label.name for label in curated.labels.all()] == ["private"]


def test_a_tool_that_vanishes_and_returns_is_not_reactivated(server, curated):
    tool_deactivate(tool=curated)

    assert store(server, WRITE) == SyncReport(removed=("read",))
    assert not Tool.objects.get(pk=curated.pk).listed
    assert store(server, WRITE) == SyncReport()
    assert store(server, READ, WRITE) == SyncReport(new=("read",))
    curated.refresh_from_db()
    assert curated.listed and not curated.active


@pytest.mark.parametrize("entries", [[{"name": "read"}], [READ, READ], [READ, definition("READ")]])
@pytest.mark.parametrize("cursor", [None, "loop"])
def test_a_known_tool_that_turns_broken_or_ambiguous_is_no_longer_listed(server, upstream, curated, entries, cursor):
    upstream.script(
        pages={"start": {"tools": [*entries, WRITE], "nextCursor": cursor}, "loop": {"tools": [], "nextCursor": "loop"}}
    )

    assert server_sync(server=server).removed == ("read",)
    assert not Tool.objects.get(pk=curated.pk).listed
    assert status(server).refused[0].startswith("read: ")


def test_an_incomplete_listing_removes_nothing_but_its_changes_count(server, curated):
    partial = Listing({"read": READ | {"description": "new"}}, incomplete="It loops.")

    assert listing_store(server=server, listing=partial) == SyncReport(changed=("read",), incomplete="It loops.")
    assert server.tools.filter(listed=True).count() == 2
    assert (status(server).state, status(server).error) == ("failing", "It loops.")


def test_a_failure_leaves_the_tools_and_shows_in_the_status_until_a_sync_succeeds(server, upstream, curated):
    upstream.script(on={"tools/list": {"stderr": "disk full", "exit": 1}})
    with pytest.raises(UpstreamError):
        server_sync(server=server)

    assert (status(server).state, status(server).error) == ("failing", "The server exited with code 1: disk full")
    assert server.tools.filter(listed=True).count() == 2

    upstream.script(tools=[READ, WRITE])
    server_sync(server=server)
    assert (status(server).state, status(server).error) == ("healthy", "")


def test_two_servers_may_share_a_tool_name(server):
    assert store(server, READ).new == store(make_server("other"), READ).new == ("read",)


def test_an_older_listing_does_not_overwrite_a_newer_one(server):
    older = listing_of(READ)
    store(server, WRITE)

    assert listing_store(server=server, listing=older) == SyncReport()
    assert [tool.name for tool in server.tools.all()] == ["write"]


@pytest.mark.parametrize(("edit", "cause"), [({"retired": True}, "retired"), ({"transport": "none"}, "elsewhere")])
def test_a_retired_server_or_one_that_runs_elsewhere_is_never_contacted(server, upstream, edit, cause):
    Server.objects.update(**edit)

    with pytest.raises(UpstreamError, match=cause):
        server_sync(server=server)
    assert not upstream.noted("launch") and not ServerStatus.objects.exists()


@pytest.mark.postgres
def test_syncs_at_once_store_each_tool_once(transactional_db, server):
    start = threading.Barrier(4)

    def race():
        start.wait()
        return store(server, READ, WRITE)

    reports = [future.result() for future in [in_thread(race) for _ in range(4)]]

    assert [name for report in reports for name in report.new] == ["read", "write"]
    assert Change.objects.filter(model="tool").count() == 2


@pytest.fixture
def sync_under_way(transactional_db, server, upstream):
    upstream.script(tools=[READ], on={"tools/list": {"wait_for": "go"}})
    future = in_thread(server_sync, server=server)
    eventually(lambda: upstream.received("tools/list"))
    assert status(server).state == "syncing"
    yield future
    upstream.release("go")
    future.exception()


def test_a_server_edited_mid_sync_gets_the_tools_of_its_new_command(sync_under_way, upstream, tmp_path):
    with Scripted(tmp_path / "other") as other:
        other.script(tools=[WRITE])
        Server.objects.update(command=other.command)
        upstream.release("go")

        assert sync_under_way.result().new == ("write",)
    assert [tool.name for tool in Tool.objects.all()] == ["write"]


@pytest.mark.parametrize("fate", ["deleted", "retired"])
def test_a_server_deleted_or_retired_mid_sync_gets_nothing(sync_under_way, upstream, fate):
    if fate == "deleted":
        Server.objects.all().delete()
    else:
        Server.objects.update(retired=True)
    upstream.release("go")

    with pytest.raises(UpstreamError, match=fate):
        sync_under_way.result()
    assert not Tool.objects.exists() and not ServerStatus.objects.exists()
