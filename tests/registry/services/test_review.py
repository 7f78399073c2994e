import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.mcp.launchers import command_warnings
from registry.models import Tool
from registry.services.curation import tool_label
from tests.registry.services.support import Review, discover, tool

SEND = tool("send_email", "Sends an email.", "to", "body")
DELETE = tool("delete_file", "Permanently deletes a file.", "path")
ADD = tool("add", "Adds two numbers.")


def test_each_label_keeps_who_proposed_it_and_who_confirmed_it(curator, server, owner):
    send = discover(server, SEND)["send_email"]
    page = Review(curator, server)
    assert "Suggested by a classifier" in page.text and not send.labels.exists()

    page.set(send, activate="on", labels=["writes", "secret"]).save()

    assert list(send.labels.values_list("name", "source", "confirmed_by")) == [
        ("secret", "person", owner.pk),
        ("writes", "classifier", owner.pk),
    ]
    assert Tool.objects.get(active=True).destinations == ["to"]
    assert "Set by a classifier, confirmed by ada" in Review(curator, server).text


def test_a_tool_that_nobody_touched_stores_nothing(curator, server):
    send = discover(server, SEND)["send_email"]

    assert "nothing changed" in Review(curator, server).save()
    assert not send.labels.exists()


def test_a_suggested_setting_can_be_declined_and_a_bare_target_is_warned_of(curator, server):
    delete = discover(server, DELETE)["delete_file"]

    Review(curator, server).set(delete, activate="on", settings=["destructive"]).save()

    assert delete.destructive_rules.count() == 1
    assert "No target covers path" in Review(curator, server).text
    Tool.objects.update(targets={"path": ["path"]})
    assert "No target covers" not in Review(curator, server).text


def test_a_tool_is_activated_without_labels_only_on_purpose(curator, server):
    tools = discover(server, ADD, SEND)

    page = Review(curator, server).set(tools["add"], activate="on", labels=[]).set(tools["send_email"], activate="on")
    assert "Not saved: lab/add" in page.save()
    assert [each.name for each in Tool.objects.filter(active=True)] == ["send_email"]

    Review(curator, server).set(tools["add"], activate="on", labels=[], harmless="on").save()
    assert Tool.objects.filter(active=True).count() == 2


def test_an_old_page_does_not_undo_another_curators_labels(curator, server):
    send = discover(server, SEND)["send_email"]
    page = Review(curator, server)
    tool_label(tool=send, labels=["privileged"])

    assert "Someone else changed it" in page.set(send, activate="on").save()
    assert [label.name for label in send.labels.all()] == ["privileged"]


def test_bulk_accept_passes_over_a_tool_that_was_off_in_the_imported_config(curator, server):
    server.origin = {"off": ["delete_file"]}
    server.save()
    discover(server, SEND, DELETE)

    rows = curator.get(Review(curator, server).url).context["rows"]

    assert [row.tool.name for row in rows if row.is_routine] == ["send_email"]


def test_three_hundred_tools_are_shown_in_few_queries_and_saved_at_once(curator, server):
    tools = discover(server, *(SEND | {"name": f"send_email_{number}"} for number in range(300)))
    with CaptureQueriesContext(connection) as queries:
        page = Review(curator, server)
    assert len(queries) < 100

    for each in tools.values():
        page.set(each, activate="on")

    assert "Activated 300 tools" in page.save()
    assert Tool.objects.filter(active=True, labels__name="writes").count() == 300


def test_the_page_shows_progress_until_discovery_ends(curator, server):
    curator.post(f"/admin/registry/server/{server.pk}/sync/")
    assert "<progress" in Review(curator, server).text

    discover(server, SEND)

    assert curator.get(f"/admin/registry/server/{server.pk}/progress/?reload")["HX-Refresh"] == "true"


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("npx -y @a/b@latest", "no exact version of @a/b"),
        ("npx -y @a/b", "no exact version"),
        ("cmd /c npx.cmd b@^1.2.3", "no exact version"),
        ("uvx --python 3.12 b", "no exact version of b,"),
        ("docker run -i --rm -e A -v a:1 host:5000/b", "no exact version"),
        ("python /tmp/x/server.py", "temporary"),
        ("/private/var/folders/a/b", "temporary"),
        ("mcp-server-filesystem .", "“.” is relative"),
        ("mcp-server-git --repository=../shop", "is relative"),
        ("docker run -i -v .:/work b:1", "is relative"),
        ("b /srv/./work --suffix .md ...", ""),
        ("npx -y @a/b@1.2.3 /tmp", ""),
        ("uvx --from b==1.2 run", ""),
        ("docker run -i b@sha256:abc", ""),
        ("/opt/tmp/run", ""),
    ],
)
def test_a_command_that_can_change_unseen_is_warned_of(command, says):
    warnings = command_warnings(command.split())

    assert len(warnings) == bool(says) and says in "".join(warnings)
