"""Make a key for an agent and print it. Only its hash is kept, and earlier keys go on working."""

import argparse
from typing import TYPE_CHECKING

from governance.cli import CommandError
from governance.commands._operator import operating

if TYPE_CHECKING:
    from registry.models import Agent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="the agent's name")


def run(options: argparse.Namespace) -> None:
    with operating("key"):
        from registry.credentials import agent_key_issue

        print(agent_key_issue(agent=working_agent(options.agent)))


def working_agent(name: str) -> "Agent":
    from registry.models import Agent
    from registry.policyfile.entries import look_up

    agent = look_up(name, {agent.name: agent for agent in Agent.objects.all()}, "agent")
    if agent.retired:
        raise CommandError(f"The agent {agent} is retired, so a key would not work.")
    return agent
