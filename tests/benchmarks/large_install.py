"""Fills an empty database with 5,000 tools, 200 agents and a million decisions over 60 days."""

import json
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone
from guardian.shortcuts import assign_perm

from gate.models import Approval, Conversation, Decision, TaintedTarget
from registry import access
from registry.models import Agent, DestructiveRule, FlowException, Grant, Profile, Server, Tool, TrifectaLabel
from registry.services.credentials import agent_key_issue, person_token_issue
from registry.services.curation import declared_definition

SERVERS, TOOLS, PROFILES, AGENTS, PEOPLE = 100, 5000, 40, 200, 50
DECISIONS, CONVERSATIONS, ASK_EVERY, DAYS = 1_000_000, 20_000, 31, 60
LABELS = ["private", "untrusted", "writes"]
SCHEMA = {"type": "object", "properties": {name: {"type": "string"} for name in ("to", "subject", "body", "path")}}
ARGUMENTS = json.dumps({"to": "eve@example.com", "body": "The figures that you asked for are attached. " * 3})
FINDINGS = json.dumps([{"reason": "trifecta", "message": "It could leak what s0/t0 read."}])


@transaction.atomic
def fill():
    User.objects.create_superuser("root")
    people = User.objects.bulk_create(User(username=f"person{n}") for n in range(PEOPLE))
    servers = Server.objects.bulk_create(Server(name=f"s{n}", vetted=True) for n in range(SERVERS))
    tools = Tool.objects.bulk_create((_tool(servers[n % SERVERS], n) for n in range(TOOLS)), 500)
    TrifectaLabel.objects.bulk_create(TrifectaLabel(tool=tool, name=LABELS[n % 3]) for n, tool in enumerate(tools))
    DestructiveRule.objects.bulk_create(DestructiveRule(tool=tool, says="Deletes {path}") for tool in tools[2::9])
    profiles = Profile.objects.bulk_create(Profile(name=f"profile{n}") for n in range(PROFILES))
    Grant.objects.bulk_create(
        Grant(profile=profile, tools=f"s{(n + step) % SERVERS}/*", level="full")
        for n, profile in enumerate(profiles)
        for step in range(10)
    )
    agents = Agent.objects.bulk_create(
        Agent(id=n + 1, name=f"agent{n}", owner=people[n % PEOPLE], profile=profiles[n % PROFILES])
        for n in range(AGENTS)
    )
    FlowException.objects.bulk_create(
        FlowException(agent=agents[n % AGENTS], tool=tools[n], parties=[f"friend{n}@example.com"]) for n in range(1000)
    )
    TaintedTarget.objects.bulk_create(
        TaintedTarget(
            key=b"%d" % n, kind="path", target=f"/{n}", agent=agents[n % AGENTS], decision=n, at=timezone.now()
        )
        for n in range(1, 5000)
    )
    for agent in agents:
        agent_key_issue(agent=agent)
    # The ordinary owner has four agents, and curates five servers and a profile.
    person_token_issue(user=people[0])
    for whole in [*servers[:5], profiles[0]]:
        for codename in access.CURATOR_PERMISSIONS[type(whole)]:
            assign_perm(codename, people[0], whole)
    _fill_log()
    # The log names every other tool, and it takes longest to find that it does not name one.
    _tool(servers[0], TOOLS).save()


def _tool(server, n):
    tool = Tool(server=server, name=f"t{n}")
    tool.observe(declared_definition(tool.name, SCHEMA) | {"description": "Does one thing with a record. " * 8})
    # One in 47 waits for review.
    if n % 47 != 46:
        tool.pin_current()
        tool.active = True
    return tool


def _fill_log():
    is_sqlite = connection.vendor == "sqlite"
    start = int((timezone.now() - timedelta(days=DAYS)).timestamp())

    def time(position, of, later=0):
        seconds = f"{start + later} + {position} * {DAYS * 86400 / of}"
        return f"datetime({seconds}, 'unixepoch')" if is_sqlite else f"to_timestamp({seconds})"

    def uuid(number):
        return f"printf('%%032x', {number})" if is_sqlite else f"lpad(to_hex({number}), 32, '0')::uuid"

    def conversation_of(number):
        # Conversation 1 lasts throughout, and holds a tenth of the log.
        return f"CASE WHEN {number} %% 10 = 0 THEN 1 ELSE ({number} - 1) / {DECISIONS // CONVERSATIONS} + 1 END"

    def call(number):
        return {
            "conversation_id": conversation_of(number),
            "agent_id": f"({conversation_of(number)} - 1) %% {AGENTS} + 1",
            "tool": f"'s' || ({number} %% {SERVERS}) || '/t' || ({number} %% {TOOLS})",
            "arguments": f"'{ARGUMENTS}'",
            "digest": f"'{'d' * 56}' || {number}",
        }

    sources = {label: {f"s0/t{n}00": f"00000000-0000-0000-0000-{n * 10:012x}"} for n, label in enumerate(LABELS[:2], 1)}
    moment = time("n", CONVERSATIONS)
    row = {"id": "n", "agent_id": f"(n - 1) %% {AGENTS} + 1", "name": "'talk-' || n", "started_at": moment}
    _insert(Conversation, CONVERSATIONS, row | {"active_at": moment, "sources": f"'{json.dumps(sources)}'"})

    asks, number = DECISIONS // ASK_EVERY, f"(n * {ASK_EVERY})"
    flows = [{"tool": "s0/t200", "stamp": "", "parties": ["eve@example.com"], "sources": None}]
    row = {
        "id": uuid(number),
        "findings": f"'{FINDINGS}'",
        "sources": f"'{json.dumps(sources)}'",
        "flows": f"'{json.dumps(flows)}'",
        "answers": f"'{json.dumps(Approval.Answer.values)}'",
        "state": f"CASE WHEN n > {asks - 30} OR n %% 5 = 0 THEN 'pending' ELSE 'spent' END",
        "answer": f"CASE WHEN n > {asks - 30} OR n %% 5 = 0 THEN '' ELSE 'once' END",
        "created_at": time(number, DECISIONS),
        "expires_at": time(number, DECISIONS, later=4 * 3600),
    }
    _insert(Approval, asks, call(number) | row)

    def by_outcome(ask, deny, allow):
        return f"CASE WHEN n %% {ASK_EVERY} = 0 THEN {ask} WHEN n %% 53 = 0 THEN {deny} ELSE {allow} END"

    row = {
        "id": uuid("n"),
        "at": time("n", DECISIONS),
        "door": "CASE WHEN n %% 3 = 0 THEN 'api' ELSE 'gateway' END",
        "model_tier": "'capable'",
        "outcome": by_outcome("'ask'", "'deny'", "'allow'"),
        "reason": by_outcome("'trifecta'", "'not_granted'", "'granted'"),
        "message": by_outcome("'Held: it could leak what s0/t0 read.'", "'It is not granted.'", "'Allowed.'"),
        "findings": by_outcome(f"'{FINDINGS}'", "'[]'", "'[]'"),
        "labels": """'["private"]'""",
        "approval_id": by_outcome(uuid("n"), "NULL", "NULL"),
    }
    _insert(Decision, DECISIONS, call("n") | row)


def _insert(model, count, expressions):
    """Rows numbered `n` from 1. A column without an expression takes its default."""
    blank = model()
    rest = [each for each in model._meta.concrete_fields if each.column not in expressions and not each.primary_key]
    columns = ", ".join(f'"{name}"' for name in [*expressions, *(each.column for each in rest)])
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
            f"INSERT INTO {model._meta.db_table} ({columns}) "
            f"SELECT {', '.join([*expressions.values(), *['%s'] * len(rest)])} FROM numbers",
            [each.get_db_prep_save(getattr(blank, each.attname), connection) for each in rest],
        )
