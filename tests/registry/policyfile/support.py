import textwrap

import pytest
from django.contrib.auth.models import Group, User

from registry.models import Agent, Change, Profile, Server
from registry.policyfile import Document, PolicyFileError, policy_apply, policy_export, policy_parse, policy_text
from registry.policyfile.report import change_lines


def document(policy):
    if isinstance(policy, str):
        return policy_parse(textwrap.dedent(policy).lstrip("\n").encode(), name="p.yaml")
    return Document({"version": 1} | policy)


def apply(policy, environ=None, **options):
    return policy_apply(document(policy), environ=environ or {}, **options)


def lines(report):
    return list(change_lines(report.changes))


def mistakes(policy, **options):
    before = policy_export(defaults=True), Change.objects.count()
    with pytest.raises(PolicyFileError) as raised:
        apply(policy, **options)
    assert (policy_export(defaults=True), Change.objects.count()) == before
    return raised.value.messages


def lab(*tools, **server):
    return {"servers": [{"name": "lab", "tools": list(tools)} | server]}


def tool(name, *labels, **more):
    return {"name": name, "labels": list(labels)} | more


def exported(**options):
    return policy_text(policy_export(**options))


def erase_everything():
    for model in (Agent, Profile, Server, User, Group):
        model.objects.all().delete()


def assert_round_trips(environ=None):
    text, everything = exported(), policy_export(defaults=True)
    assert lines(apply(text, prune=True)) == []
    assert lines(apply(exported(defaults=True), prune=True)) == []
    erase_everything()
    apply(text, environ)
    assert policy_export(defaults=True) == everything
