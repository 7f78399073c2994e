import json

import pytest

from gate.models import Approval
from tests.gate.policy.flow.conftest import Chat, ada, stored  # noqa: F401
from tests.support.registry import make_agent, make_profile, make_tool

REPO = [{"kind": "repo", "id": "repo", "ignore_case": True}]
BY_FIELD = [{"when": {"seen": each}, "visibility": each} for each in ("public", "organization", "internal", "private")]
LISTED = {"kind": "repo", "at": "items[]", "id": "id", "name": "name", "within": "in", "visibility": BY_FIELD}
HEADERS = {
    "kind": "message",
    "id": "arguments.id",
    "section": r"(?s)\A(.*?)\n--- BODY ---",
    "pattern": r"(?m)^(?:From: (?P<from>.*)|To: (?P<to>.*)|Thread: (?P<thread>.*))$",
    "together": True,
    "readers": ["from", "to"],
    "authors": "from",
    "thread": "thread",
}
HITS = {"kind": "message", "role": "read", "id": "id", "thread": "thread", "count": r"\AFound (\d+)"}
HITS["pattern"] = r"(?m)^- (?P<id>\w+) in (?P<thread>\w+)"
CREATED = {"kind": "repo", "role": "created", "id": "id", "pattern": r"ID: (?P<id>\w+)\z", "visibility": "self"}
SENDS = {"reads": [{"kind": "message", "id": "forward"}], "writes": [{"kind": "thread", "id": "reply_all"}]}
TOOLS = {
    "web": ("untrusted", {}),
    "notes": ("private", {}),
    "repos": ("private", {"places": {"listing": True, "shows": [LISTED]}}),
    "issue": ("private untrusted", {"places": {"reads": REPO}}),
    "file": ("private", {"places": {"reads": REPO, "quotable_links": True}}),
    "comment": ("writes", {"places": {"writes": REPO, "shows": [{"kind": "repo", "id": "id", "links": "url"}]}}),
    "push": ("writes", {"places": {"writes": REPO}}),
    "invite": ("privileged", {"destinations": ["who"], "places": {"writes": REPO}}),
    "create": ("writes", {"reach": "self", "places": {"shows": [CREATED]}}),
    "search": ("private untrusted", {"places": {"shows": [HITS]}}),
    "mail": ("private untrusted", {"places": {"reads": [{"kind": "message", "id": "id"}], "shows": [HEADERS]}}),
    "send": ("writes", {"destinations": ["to"], "places": SENDS}),
    "fetch": ("untrusted fetches", {"destinations": ["url"], "places": {"writes": []}}),
}


def offered(decision):
    return Approval.objects.get(pk=decision["approval"]["id"]).answers


class Work(Chat):
    """Registers each tool at its first call, since most tests need only a few."""

    def __init__(self, agent):
        super().__init__(agent)
        self.unmade = {f"lab/{name}": each for name, each in TOOLS.items()}

    def decide(self, tool, arguments=None, **more):
        if tool in self.unmade:
            labels, settings = self.unmade.pop(tool)
            make_tool(tool, *labels.split(), **settings)
        return super().decide(tool, arguments, **more)

    def returns(self, decision, value, **more):
        text = value if isinstance(value, str) else json.dumps(value)
        result = {"content": [{"type": "text", "text": text}], **more}
        assert self.post(f"decisions/{decision['id']}/result", result).status_code == 200

    def lists(self, *items, **seen):
        self.reads("repos", items=[*items, *({"id": id, "seen": word} for id, word in seen.items())])
        return self

    def opens(self, *repos):
        for repo in repos:
            self.reads("issue", "Please help.", repo=repo)
        return self

    def gets_mail(self, id, sender, to="ada@example.org", thread="t1", body="Hello."):
        self.reads("mail", f"From: {sender}\nTo: {to}\nThread: {thread}\n--- BODY ---\n{body}", id=id)
        return self


@pytest.fixture
def work(owner):
    """An agent under the provenance rule, with a code host and a mailbox that have places."""
    return Work(make_agent(owner=owner, profile=make_profile(flow="provenance", insiders=["*@example.org"])))
