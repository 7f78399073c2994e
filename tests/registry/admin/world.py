"""One row of every model that the admin shows, all named after one word."""

import uuid
from datetime import timedelta

from django.contrib.auth.models import Group, User
from django.urls import reverse
from django.utils import timezone
from guardian.shortcuts import assign_perm

from gate.models import Approval, Conversation, Decision, TaintedTarget
from gate.models.notifications import Destination
from registry import access
from registry.models import Change, FlowException, RulePack
from registry.services.credentials import agent_key_issue, person_token_issue
from registry.services.curation import exception_save
from tests.support.registry import make_agent, make_profile, make_tool


def make_world(word):
    """Its user curates its server and profile, and owns and may change its agent."""
    user = User.objects.create_user(f"{word}-person")
    tool = make_tool(f"{word}/send", "writes", destructive=[{"says": f"Loses {word}"}])
    profile = make_profile(f"{word}-profile", [{"tools": f"{word}/*", "level": "write"}])
    agent = make_agent(f"{word}-agent", user, profile)
    agent_key_issue(agent=agent)
    person_token_issue(user=user)
    for whole in (tool.server, profile):
        access.holders_set(target=whole, codenames=access.CURATOR_PERMISSIONS[type(whole)], wanted=[user])
    assign_perm("change_agent", user, agent)

    now = timezone.now()
    conversation = Conversation.objects.create(
        agent=agent, name=f"{word}-talk", started_at=now, active_at=now, sources={"private": {f"{word}/read": ""}}
    )
    call = {"agent": agent, "conversation": conversation, "tool": tool.full_name, "arguments": {"to": word}}
    call["findings"] = [{"reason": "trifecta", "message": f"Could leak {word}."}]
    approval = Approval.objects.create(**call, expires_at=now + timedelta(hours=1))
    rows = [
        user,
        Group.objects.create(name=f"{word}-group"),
        tool.server,
        tool,
        tool.labels.get(),
        tool.destructive_rules.get(),
        profile,
        profile.grants.get(),
        agent,
        agent.keys.get(),
        user.tokens.get(),
        exception_save(exception=FlowException(profile=profile, tool=tool, parties=[f"{word}@example.org"])),
        Change.objects.get(model="trifectalabel", object_name=f"{word}/send: writes"),
        Destination.objects.create(name=f"{word}-mail", user=user),
        # Every curator sees every pack, so its name does not hold the word.
        RulePack.objects.create(name=f"pack-{word[0]}", definition={"rules": []}),
        conversation,
        approval,
        TaintedTarget.objects.create(
            key=word.encode(), kind="path", target=word, agent=agent, decision=uuid.uuid4(), at=now
        ),
        Decision.objects.create(**call, id=uuid.uuid4(), at=now, outcome="ask", reason="trifecta", approval=approval),
    ]
    return World({row._meta.model_name: row for row in rows})


class World:
    def __init__(self, rows):
        vars(self).update(rows)

    def __getitem__(self, model):
        return getattr(self, model._meta.model_name)


def url(row_or_model, page="change"):
    pk = [] if isinstance(row_or_model, type) else [row_or_model.pk]
    return reverse(f"admin:{row_or_model._meta.app_label}_{row_or_model._meta.model_name}_{page}", args=pk)


def form_data(client, address):
    """What a browser would post from this page if nothing were touched."""
    context = client.get(address).context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    data = {field.html_name: field.value() for form in forms for field in form}
    data["_opened"] = context.get("opened")
    if tool := context.get("tool"):
        data["shown"] = tool.fingerprint
    return {name: value for name, value in data.items() if value is not None and value is not False}


def submit(client, address, **changes):
    return client.post(address, form_data(client, address) | {"_save": "1"} | changes)


def errors(response):
    assert response.status_code == 200, "the form was accepted"
    return " ".join(map(str, response.context["errors"]))
