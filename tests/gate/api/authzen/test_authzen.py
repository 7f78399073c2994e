import json

import pytest

from gate.models import Decision
from tests.support.agents import AgentClient, PersonClient
from tests.support.registry import make_agent, make_profile, make_tool

SUBJECT = {"type": "identity", "id": "kim@example.org"}
DEFAULTS = {"subject": SUBJECT, "action": {"name": "tools/call"}}
PURGE = {"purged": True}


def tool(name, **properties):
    return {"resource": {"type": "tool", "id": name} | ({"properties": properties} if properties else {})}


def post(client, body, route="evaluation", **headers):
    return client.http.post(f"/access/v1/{route}", json.dumps(body), "application/json", headers=headers)


def evaluate(client, *parts):
    response = post(client, DEFAULTS | {key: value for part in parts for key, value in part.items()})
    assert response.status_code == 200, response.content
    return response.json()


def said(answer):
    """The decision, with its reason or its error's status."""
    context = answer["context"]
    return answer["decision"], context["error"]["status"] if "error" in context else context["reason"]


def batch(client, *items, **more):
    response = post(client, DEFAULTS | {"evaluations": items} | more, "evaluations")
    assert response.status_code == 200, response.content
    return [said(answer) for answer in response.json()["evaluations"]]


@pytest.fixture
def bot(owner):
    make_tool("lab/notes", "private")
    make_tool("lab/web", "untrusted")
    make_tool("lab/send", "writes", destinations=["to"])
    make_tool("lab/history", "writes", destructive=[{"when": PURGE, "severity": "irreversible", "says": "Purges"}])
    return AgentClient(make_agent(owner=owner))


@pytest.mark.parametrize("resource", [tool("lab/notes"), tool("lab__notes"), tool("notes", server="lab")])
def test_the_default_coaz_request_for_a_read_is_permitted_and_logged(bot, resource):
    answer = evaluate(bot, resource, {"context": {"agent": "https://client.example.org"}, "unknown": 1})

    logged = Decision.objects.get(id=answer["context"]["id"])
    assert (answer["decision"], logged.tool, logged.door) == (True, "lab/notes", "authzen")


def test_a_name_leads_to_one_tool_or_to_none(bot):
    for name in ("a/b__c", "a__b/c", "a__b/d"):
        make_tool(name, "private")

    names = ["a__b__d", "a__b__c", "a__b__e", "notes", "lab__no\0tes", "lab/no\0tes", "_" * 5000]

    reasons = ["granted", "invalid_name", "not_granted", *["invalid_name"] * 4]
    assert [reason for _, reason in batch(bot, *map(tool, names))] == reasons


@pytest.mark.parametrize(
    "place",
    [
        tool("lab/history", arguments=PURGE),
        {"action": {"name": "tools/call", "properties": {"arguments": PURGE}}},
        {"context": {"arguments": PURGE}},
    ],
)
def test_an_ask_is_false_with_its_approval_and_true_once_answered(bot, owner, place):
    held = evaluate(bot, tool("lab/history"), place)
    assert (held["decision"], held["context"]["outcome"]) == (False, "ask")

    PersonClient(owner).answer(held["context"], "once")

    again = [said(evaluate(bot, tool("lab/history"), place)) for _ in range(2)]
    assert again == [(True, "approved"), (False, "destructive")]


@pytest.mark.parametrize(
    "astray",
    [
        {},
        {"arguments": PURGE},
        {"context": {"params": {"arguments": PURGE}}},
        {"context": {"arguments": None, "args": PURGE}},
        {"subject": SUBJECT | {"properties": {"arguments": PURGE}}},
        tool("lab/history", purged=True),
    ],
)
def test_arguments_that_are_absent_or_astray_never_pass_as_none(bot, astray):
    assert said(evaluate(bot, tool("lab/history"), astray)) == (False, 400)
    assert said(evaluate(bot, tool("lab/history", arguments={}))) == (True, "granted")


@pytest.mark.parametrize(
    "fields",
    [
        {"targets": {"path": ["path"]}},
        {"overrides": [{"when": {"path": "*.env"}, "labels": ["secret"]}]},
        {"carries": {"kind": "sql", "argument": "query"}},
        {"vouches": "links"},
        {"destructive": [{"when": PURGE, "severity": "irreversible", "says": "Purges"}]},
    ],
)
def test_a_read_that_turns_on_its_arguments_needs_them_too(bot, fields):
    make_tool("lab/read", "private", **fields)

    assert said(evaluate(bot, tool("lab/read"))) == (False, 400)


def test_leaving_arguments_out_does_not_reveal_which_tools_exist(bot):
    narrow = AgentClient(make_agent("narrow", profile=make_profile("none", grants=())))

    assert batch(narrow, tool("lab/history"), tool("lab/nothing")) == [(False, "not_granted")] * 2


def test_a_subject_cannot_borrow_another_agents_rights(bot):
    narrow = AgentClient(make_agent("narrow", profile=make_profile("none", grants=())))
    as_bot = tool("lab/notes") | {"subject": {"type": "agent", "id": "bot"}}

    assert evaluate(bot, as_bot)["decision"] is True
    assert post(narrow, DEFAULTS | as_bot).status_code == 403
    as_user = tool("lab/notes") | {"subject": {"type": "user", "id": "bot"}, "context": {"agent": "bot"}}
    assert batch(narrow, as_bot, as_user) == [(False, 403), (False, "not_granted")]


def test_a_conversation_is_the_same_one_as_in_the_api(bot):
    bot.conversation = "café"
    bot.decide("lab/notes"), bot.decide("lab/web")
    send = tool("lab/send", arguments={"to": "x@example.net"})

    by_header = post(bot, DEFAULTS | send, **{"Trigate-Conversation": "café".encode().decode("latin-1")})

    assert said(by_header.json()) == (False, "trifecta")
    assert said(evaluate(bot, send, {"context": {"conversation": "café"}})) == (False, "trifecta")
    assert said(evaluate(bot, send, {"context": {"conversation": "café", "attended": False}})) == (False, "unattended")
    assert said(evaluate(bot, send)) == (True, "granted")


def test_greetings_are_permitted_and_other_methods_are_not(bot):
    server = {"resource": {"type": "mcp_server", "id": "https://mcp.example.org"}}
    items = [server | {"action": {"name": name}} for name in ("initialize", "tools/list", "tools/call", "tasks/get")]

    answers = batch(bot, *items, tool("lab/notes") | {"action": {"name": "initialize"}})

    assert answers == [(True, "not_a_call")] * 2 + [(False, 400)] * 3
    assert not Decision.objects.exists()


@pytest.mark.parametrize("route", ["evaluation", "evaluations"])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"subject": None}, "subject"),
        ({"subject": "kim"}, "subject"),
        ({"subject": {"type": "user"}}, "id"),
        ({"action": {"name": 1}}, "Expected text"),
        ({"context": []}, "context"),
        ({"context": {"conversation": 7}}, "conversation"),
        ({"context": {"attended": "false"}}, "true or false"),
        (tool("lab/history", arguments={"purged": 1}) | {"context": {"arguments": PURGE}}, "Given twice"),
    ],
)
def test_a_malformed_request_is_a_400_with_a_string_and_its_request_id(bot, route, change, words):
    response = post(bot, DEFAULTS | tool("lab/notes") | change, route, **{"X-Request-ID": "r-1"})

    assert (response.status_code, response["X-Request-ID"]) == (400, "r-1")
    assert isinstance(response.json(), str) and words in response.json()


def test_only_an_agent_may_ask_and_only_in_json(bot, owner, client):
    body = json.dumps(DEFAULTS | tool("lab/notes"))

    assert client.post("/access/v1/evaluation", body, "application/json").status_code == 401
    assert PersonClient(owner).http.post("/access/v1/evaluations", body, "application/json").status_code == 403
    assert bot.http.post("/access/v1/evaluation", body, "text/plain").status_code == 400
    assert bot.http.post("/access/v1/evaluation", "", "application/json").status_code == 400


@pytest.mark.parametrize(
    ("semantic", "decisions"),
    [
        (None, [True, False, True]),
        ("execute_all", [True, False, True]),
        ("deny_on_first_deny", [True, False]),
        ("permit_on_first_permit", [True]),
    ],
)
def test_a_batch_decides_nothing_past_where_it_stops(bot, semantic, decisions):
    items = map(tool, ["lab/notes", "lab/nothing", "lab/web"])

    answers = batch(bot, *items, options={"evaluations_semantic": semantic})

    assert [decision for decision, _ in answers] == decisions
    assert Decision.objects.count() == len(decisions)


def test_items_see_the_labels_of_those_before_and_fail_alone(bot):
    send = tool("lab/send", arguments={"to": "x@example.net"})
    loses_its_conversation = send | {"context": {"time": "noon"}}
    items = [tool("lab/notes"), {}, 7, None, tool("lab/web"), send, loses_its_conversation]

    answers = batch(bot, *items, context={"conversation": "c"})

    assert answers == [(True, "granted"), *[(False, 400)] * 3, (True, "granted"), (False, "trifecta"), (False, 400)]


def test_each_item_counts_against_the_rate(bot):
    slow = AgentClient(make_agent("slow", profile=make_profile("slow", calls_per_minute=2)))

    assert batch(slow, *[tool("lab/notes")] * 3) == [(True, "granted")] * 2 + [(False, 429)]


def test_an_empty_batch_is_a_single_evaluation(bot):
    assert post(bot, DEFAULTS | tool("lab/notes") | {"evaluations": []}, "evaluations").json()["decision"] is True


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ({"evaluations": [{}] * 101}, 400),
        ({"evaluations": {"a": {}}}, 400),
        ({"evaluations": [{}], "options": {"evaluations_semantic": "any"}}, 400),
        ({"evaluations": [{}] * 100, "context": {"arguments": {"text": "x" * 50_000}}}, 413),
    ],
)
def test_a_batch_that_cannot_be_run_decides_nothing(bot, more, status):
    assert post(bot, DEFAULTS | tool("lab/notes") | more, "evaluations").status_code == status
    assert not Decision.objects.exists()


def test_the_metadata_and_the_description_name_the_routes(client, settings, db):
    settings.TRIGATE_PUBLIC_URL = base = "https://gate.example.org"

    metadata = client.get("/.well-known/authzen-configuration").json()

    assert metadata.pop("policy_decision_point") == base
    routes = {url.removeprefix(base) for url in metadata.values()}
    assert len(routes) == 2 and routes <= set(client.get("/api/openapi.json").json()["paths"])
