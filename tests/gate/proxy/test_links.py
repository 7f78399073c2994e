from django.utils import timezone

from gate.models import Decision, ResultLink
from registry.services.credentials import agent_key_issue
from registry.services.freezes import freeze_set
from tests.gate.proxy.clients import MODERN, text_of
from tests.support.registry import make_agent, make_profile


def link(client, uri):
    content = [{"type": "resource_link", "uri": uri, "name": "it"}, {"type": "text", "text": "See export://text"}]
    assert client.call("lab__echo", answer={"result": {"content": content}})["content"] == content


def can_read(client, uri):
    return "contents" in client.request("resources/read", uri=uri)


def test_a_link_is_read_by_the_agent_that_got_it_as_private_and_untrusted(lab):
    profile = make_profile("one", [{"tools": "lab/echo", "level": "read"}])
    client = lab.client(key=agent_key_issue(agent=make_agent("one", profile=profile)))
    assert not can_read(client, "export://17")

    link(client, "export://17")

    assert can_read(client, "export://17")
    read = Decision.objects.get(outcome="allow", tool="lab/link--echo")
    assert (read.arguments, sorted(read.labels)) == ({"uri": "export://17"}, ["private", "untrusted"])
    assert not can_read(client, "export://text") and not can_read(lab.client(), "export://17")
    assert client.call("lab__link--echo", uri="export://17")["isError"]
    ResultLink.objects.update(expires_at=timezone.now())
    assert not can_read(client, "export://17")
    assert len(lab.journal.received("resources/read")) == 1


def test_a_link_ends_with_its_tool_and_opens_nothing_that_a_person_closed(lab):
    client = lab.client()
    lab.change(lab.rows["pay"], active=False)
    lab.change(lab.rows["pages"], active=False)
    for uri in ("lab://pages/pay", "lab://pages/p%61y", "lab://pages/7"):
        link(client, uri)
        assert not can_read(client, uri)

    lab.change(lab.rows["pages"], pin="")
    assert can_read(client, "lab://pages/7") and not can_read(client, "lab://pages/p%61y")
    freeze_set(kind="tool", name="lab/echo", why="")
    assert "frozen" in client.request("resources/read", uri="lab://pages/7")["message"]


def test_an_apps_page_is_read_with_its_tool(lab):
    client, tool = lab.client(), lab.rows["notes"]
    lab.change(tool, pinned_definition=tool.definition | {"_meta": {"ui": {"resourceUri": "ui://chart"}}})

    assert can_read(client, "ui://chart") and not can_read(client, "ui://other")
    assert Decision.objects.get(outcome="allow", tool="lab/page--notes").labels == ["private"]
    lab.change(tool, active=False)
    assert not can_read(client, "ui://chart")


def test_a_link_to_open_first_is_an_error_only_for_a_client_that_can_take_it(lab):
    asked = {"mode": "url", "message": "Sign in", "url": "https://lab.example/in", "elicitationId": "e"}
    answer = {"error": {"code": -32042, "message": "Not signed in", "data": {"elicitations": [asked]}}}
    opens_links = {"elicitation": {"url": {}}}

    assert lab.client(capabilities=opens_links).call("lab__echo", answer=answer) == answer["error"]
    for client in (lab.client(MODERN, capabilities=opens_links), lab.client("2025-06-18")):
        result = client.call("lab__echo", answer=answer)
        assert result["isError"] and text_of(result).endswith("Not signed in\nSign in https://lab.example/in")


def test_a_legacy_servers_result_type_means_nothing(lab):
    for kind in ("partial", "input_required"):
        answer = {"result": {"content": [], "resultType": kind}}

        assert lab.client(MODERN).call("lab__echo", answer=answer)["resultType"] == "complete"
