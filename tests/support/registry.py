"""Builds registry rows for tests that run in this process."""

from django.contrib.auth.models import User

from registry.models import Agent, Profile, Server, Tool
from registry.services.curation import declared_definition, tool_activate, tool_label


def make_server(name="lab", **fields):
    return Server.objects.get_or_create(name=name, defaults={"vetted": True} | fields)[0]


def make_tool(full_name, *labels, input_schema=None, destructive=(), active=True, **fields):
    server_name, name = full_name.split("/")
    tool = Tool(server=make_server(server_name), name=name, **fields)
    tool.observe(declared_definition(name, input_schema))
    tool.save()
    tool_label(tool=tool, labels=labels)
    for rule in destructive:
        tool.destructive_rules.create(**rule)
    if active:
        tool_activate(tool=tool)
    return tool


def make_profile(name="all", grants=({"tools": "*", "level": "full"},), **fields):
    profile = Profile.objects.create(name=name, **{"flow": "trifecta", "calls_per_minute": 10**6} | fields)
    for grant in grants:
        profile.grants.create(**grant)
    return profile


def make_agent(name="bot", owner=None, profile=None, **fields):
    owner = owner or User.objects.get_or_create(username="ada")[0]
    profile = profile or Profile.objects.filter(name="all").first() or make_profile()
    return Agent.objects.create(name=name, owner=owner, profile=profile, **fields)
