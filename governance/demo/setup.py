"""Fills a scratch gate with the demo's servers, policy and agent."""

import io
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from string import Template

from django.conf import settings

from governance.demo import servers
from governance.sign_in import first_administrator, sign_in_url
from registry.models import Agent
from registry.policyfile import policy_apply, policy_load
from registry.services.credentials import agent_key_issue


@dataclass(frozen=True)
class Stage:
    url: str
    key: str
    inbox_link: str
    journal: Path


def stage_set() -> Stage:
    journal = settings.TRIGATE_HOME / "demo-journal.jsonl"
    journal.touch()
    newcomer = first_administrator()
    commands = {name: [sys.executable, "-I", servers.__file__, name, str(journal)] for name in servers.SERVERS}
    blanks = {name: json.dumps(value, ensure_ascii=False) for name, value in commands.items()}
    template = Template(Path(__file__).with_name("policy.yaml").read_text(encoding="utf-8"))
    policy_apply(policy_load(io.BytesIO(template.substitute(blanks, owner=newcomer.username).encode())))
    return Stage(
        url=settings.TRIGATE_PUBLIC_URL,
        key=agent_key_issue(agent=Agent.objects.get()),
        inbox_link=f"{sign_in_url(newcomer)}?next=/approvals/",
        journal=journal,
    )
