import re

import pytest
from django.contrib.auth.models import Permission

from registry.models import Agent, AgentKey, Freeze, Profile, Server, Tool
from registry.services.freezes import freeze_set, freeze_thaw
from tests.gate.services.support import COVERING, FROZEN, GRANTED
from tests.registry.admin.world import submit, url
from tests.registry.policyfile.support import apply
from tests.support.registry import make_tool

FREEZES = "/admin/freezes/"
every_model = pytest.mark.parametrize("model", [Server, Tool, Profile, Agent])


def row_of(model):
    return model.objects.get(name={Server: "lab", Tool: "notes", Profile: "all", Agent: "bot"}[model])


def freeze(client, row, **more):
    return client.post(url(type(row), "freeze_chosen"), {"ids": row.pk} | more)


def badges(client, address, **query):
    response = client.get(address, query)
    assert response.status_code == 200
    return set(re.findall(r'data-word="([^"]+)"', response.text))


def what_if(client, bot):
    return client.post("/admin/what-if/", {"agent": bot.agent.pk, "tool": "lab/notes"}).text


@pytest.fixture
def curator(client, bot, outsider):
    apply({"servers": [{"name": "lab", "curators": ["ben"]}], "profiles": [{"name": "all", "curators": ["ben"]}]})
    apply({"agents": [{"name": "bot", "owner": "ben"}]})
    client.force_login(outsider)
    return client


@every_model
def test_whoever_looks_after_it_freezes_it_and_thaws_their_own_freeze(curator, bot, model):
    row = row_of(model)
    assert url(row, "freeze") in curator.get(url(row)).text
    asked = curator.post(url(model, "changelist"), {"action": "freeze", "_selected_action": row.pk})
    assert (asked.context["ids"], bot.gets("lab/notes")) == (str(row.pk), GRANTED)

    freeze(curator, row, why="<b>Drill</b>")

    assert bot.gets("lab/notes") == FROZEN
    assert "frozen" in badges(curator, url(model, "changelist"))
    for address in (url(row), FREEZES, "/approvals/"):
        assert "&lt;b&gt;Drill" in curator.get(address).text
    curator.post(url(model, "changelist"), {"action": "thaw", "_selected_action": row.pk})
    assert bot.gets("lab/notes") == GRANTED


@every_model
def test_a_curator_cannot_thaw_or_take_over_anothers_freeze(curator, bot, model):
    row = row_of(model)
    held = freeze_set(kind=model._meta.model_name, name=str(row))

    freeze(curator, row)
    assert curator.post(url(row, "thaw")).status_code == 403
    curator.post(url(model, "changelist"), {"action": "thaw", "_selected_action": row.pk})
    curator.post(FREEZES, {"thaw": held.pk})

    assert bot.gets("lab/notes") == FROZEN


@every_model
def test_a_viewer_cannot_freeze_and_a_stranger_sees_no_freeze(client, bot, outsider, model):
    row = row_of(model)
    client.force_login(outsider)
    held = freeze_set(kind=model._meta.model_name, name=str(row), why="Ticket 7")
    assert not any("Ticket 7" in client.get(address).text for address in ("/admin/", FREEZES, "/approvals/"))
    held.delete()

    assert freeze(client, row).status_code == 403
    outsider.user_permissions.add(Permission.objects.get(codename=f"view_{model._meta.model_name}"))
    assert freeze(client, row).status_code == 403
    assert client.post(url(row, "freeze")).status_code == 403
    assert not Freeze.objects.exists()


def test_an_agent_does_not_leave_a_frozen_profile_under_its_owners_freeze(curator, bot):
    freeze_set(kind="profile", name="all")
    freeze(curator, bot.agent)
    apply({"agents": [{"name": "bot", "profile": "other"}]})

    curator.post(url(bot.agent, "thaw"))

    assert bot.gets("lab/notes") == FROZEN


def test_freezing_everything_takes_its_own_permission(curator, bot, outsider):
    assert curator.post(FREEZES, {"confirmed": ""}).status_code == 403
    outsider.user_permissions.add(Permission.objects.get(codename="add_freeze"))

    assert "at most 500" in curator.post(FREEZES, {"confirmed": "", "why": "x" * 501}).text
    curator.post(FREEZES, {"confirmed": ""})

    assert bot.gets("hub/wipe") == FROZEN


def test_a_page_that_was_opened_earlier_thaws_no_newer_freeze(root, bot):
    earlier = freeze_set(kind="all").pk
    freeze_thaw(kind="all")
    freeze_set(kind="all")

    root.post(FREEZES, {"thaw": earlier})

    assert bot.gets("lab/notes") == FROZEN


@every_model
def test_saving_its_form_does_not_lift_a_freeze(root, bot, model):
    row = row_of(model)
    freeze(root, row)

    assert submit(root, url(row)).status_code == 302

    assert bot.gets("lab/notes") == FROZEN


@pytest.mark.parametrize(("kind", "name"), COVERING)
def test_what_if_says_that_it_is_frozen(root, bot, kind, name):
    freeze_set(kind=kind, name=name)

    page = what_if(root, bot)

    assert "It would be denied" in page
    assert "is frozen." in page


def test_a_frozen_whole_shows_no_part_as_active(root, bot):
    freeze_set(kind="server", name="lab")
    freeze_set(kind="profile", name="all")

    assert "active" not in badges(root, url(row_of(Server))) | badges(root, url(Tool, "changelist"), q="lab")
    assert "active" not in badges(root, url(bot.agent)) | badges(root, url(AgentKey, "changelist"))
    assert "active" not in badges(root, url(Agent, "changelist"), q="bot")


def test_a_leavers_agent_key_and_token_look_stopped(root, bot, ada):
    apply({"users": [{"name": "ada", "active": False}]})

    assert badges(root, url(Agent, "changelist"), q="bot") == {"owner inactive"}
    assert badges(root, url(bot.agent)) == {"owner inactive", "stopped"}
    assert badges(root, url(AgentKey, "changelist")) == {"stopped"}
    assert badges(root, "/admin/registry/persontoken/") == {"stopped"}
    assert "It would be denied" in what_if(root, bot)
    assert root.post(url(bot.agent, "key")).status_code == 403


def test_a_retired_server_has_no_active_tool_and_leaves_review(root, bot):
    make_tool("lab/newcomer", active=False)
    assert "newcomer" in root.get(url(Tool, "review")).text

    apply({"servers": [{"name": "lab", "retired": True}]})

    assert "newcomer" not in root.get(url(Tool, "review")).text
    for address in (url(row_of(Server)), url(row_of(Tool)), url(Tool, "changelist")):
        assert {"active", "new", "server retired"} & badges(root, address, q="lab") == {"server retired"}


def test_a_profiles_curator_cannot_give_its_calls_to_the_owners(curator):
    Profile.objects.update(owners_answer=False)

    assert submit(curator, url(row_of(Profile)), owners_answer="on").status_code == 302

    assert not row_of(Profile).owners_answer


@every_model
def test_its_history_shows_who_froze_and_thawed_it(curator, bot, model):
    row = row_of(model)
    for kind, name in (("server", "hub"), ("tool", "hub/wipe"), ("agent", "twin"), ("all", "")):
        freeze_set(kind=kind, name=name)
    freeze(curator, row)
    curator.post(url(model, "changelist"), {"action": "thaw", "_selected_action": row.pk})

    for shown in (row, row.server) if model is Tool else (row,):
        changes = curator.get(url(shown, "history")).context["changes"]
        freezes = [(each.actor, each.action) for each in changes if each.model == "freeze"]
        assert freezes == [("ben", "deleted"), ("ben", "created")]
