import json

import pytest
from django.contrib.auth.models import User

from gate.proxy.connections import records
from gate.services.policies import current_policy
from gate.services.watchlists import settings_watchlist
from registry.mcp.server_spec import ServerSpec
from registry.models import Change, OwnerSecret, Server, ServerSecret
from registry.policyfile import server_secrets
from registry.secrets import owners
from tests.gate.proxy.connections.conftest import gateway  # noqa: F401
from tests.support.registry import make_agent, make_server

ADAS, BENS = "q8Zr2LmX7vTn4KpW9sYd", "h3Fj6NcB1uGe5RtA0wVx"
PAGE = "/credentials/lab/"


def setting(server, name="TOKEN", value="${owner:TOKEN}", kind="env"):
    secret = ServerSecret(server=server, name=name, kind=kind)
    secret.conceal(value)
    secret.save()


def digest(server):
    return owners.connection_digest(ServerSpec.of(server))


def enter(user, value, **more):
    server = Server.objects.get(name="lab")
    owners.owner_secrets_enter(user=user, server=server, values={"TOKEN": value}, digest=digest(server), **more)


@pytest.fixture
def server(owner, client):
    server = make_server(transport="http", url="https://lab.invalid/mcp")
    setting(server, "Authorization", "Bearer ${owner:TOKEN}", "header")
    server.agent = make_agent(owner=owner)
    client.force_login(owner)
    return server


def test_each_agent_gets_its_owners_value_and_a_new_value_replaces_only_their_process(gateway, outsider):  # noqa: F811
    lab, bens, third = gateway.server(), make_agent("bens", outsider), make_agent("cys", User.objects.create())
    setting(Server.objects.get())
    enter(gateway.agent.owner, ADAS)
    enter(outsider, BENS)

    async def scenario():
        assert [await gateway.count(), await gateway.count(agent=bens)] == [1, 1]
        assert (await gateway.call(arguments={"said": ADAS}))["structuredContent"] == {"said": "[hidden]"}
        assert "enter it at http://127.0.0.1:8000/credentials/lab/" in str(await gateway.failure(agent=third))
        await records.run(enter, outsider, "another-one")
        gateway.version = await records.run(records.policy_version)
        assert [await gateway.count(), await gateway.count(agent=bens)] == [2, 1]

    gateway.run(scenario)
    assert [launch["env"]["TOKEN"] for launch in lab.noted("launch")] == [ADAS, BENS, "another-one"]


def test_a_value_is_entered_on_the_page_and_shown_to_nobody(server, client, administrator):
    pages = [client.post(PAGE, {"digest": digest(server), "value-TOKEN": f" {ADAS}\n"}, follow=True), client.get(PAGE)]
    client.force_login(administrator)
    pages += [client.get(PAGE), client.get(f"/admin/registry/server/{server.pk}/change/")]
    client.post(PAGE, {"remove": ""})

    assert records.target_load("lab", server.agent.pk).spec.headers == {"Authorization": f"Bearer {ADAS}"}
    stored = json.dumps([*OwnerSecret.objects.values(), *Change.objects.values()], default=str)
    assert all(page.status_code == 200 and ADAS not in page.text for page in pages) and ADAS not in stored
    assert server_secrets.export(server)["headers"] == {"Authorization": "Bearer ${owner:TOKEN}"}


def test_someone_with_nothing_to_do_with_the_server_does_not_see_it(server, client, outsider):
    client.force_login(outsider)

    assert client.get(PAGE).status_code == 404
    assert PAGE not in client.get("/credentials/").text


@pytest.mark.parametrize(("value", "cause"), [("a\r\nX: b", "line break"), ("é", "ASCII"), ("a" * 8001, "at most")])
def test_a_value_that_cannot_be_sent_is_refused(server, client, value, cause):
    assert cause in client.post(PAGE, {"digest": digest(server), "value-TOKEN": value}).text
    assert not OwnerSecret.objects.exists()


@pytest.mark.parametrize("edit", ["url", "variable"])
def test_an_edited_server_gets_no_value_until_its_owner_confirms(server, client, owner, edit):
    enter(owner, ADAS)
    shown = digest(server)
    if edit == "url":
        server.url = "https://elsewhere.invalid/mcp"
        server.save()
    else:
        setting(server, "API_HOST", "elsewhere.invalid")

    assert "edited while this page was open" in client.post(PAGE, {"digest": shown}).text
    assert "check and confirm it at" in records.target_load("lab", server.agent.pk).refusal
    client.post(PAGE, {"digest": digest(server)})
    assert records.target_load("lab", server.agent.pk).spec.headers == {"Authorization": f"Bearer {ADAS}"}


def test_discovery_uses_only_what_an_active_curator_lent(server, client, administrator):
    client.post(PAGE, {"digest": digest(server), "value-TOKEN": ADAS, "for_discovery": "on"})
    enter(administrator, BENS)
    assert owners.spec_for_discovery(server).headers == {}
    assert "A curator can lend theirs" in str(owners.spec_for_discovery(server).error("HTTP 401"))

    enter(administrator, "", for_discovery=True)
    assert owners.spec_for_discovery(server).headers == {"Authorization": f"Bearer {BENS}"}
    assert "that root lent it" in owners.discovery_note(server)

    User.objects.filter(pk=administrator.pk).update(is_active=False)
    assert owners.spec_for_discovery(server).headers == {}


def test_an_owners_value_is_watched_in_their_agents_calls(server, owner, outsider):
    enter(owner, ADAS)
    enter(outsider, BENS)
    watchlist = settings_watchlist(current_policy(), server.agent.pk)

    assert [len(watchlist.leaks_in({"body": f"see {value}"})) for value in (ADAS, BENS)] == [1, 0]
