"""Each file in `stories` holds conversations with one shipped entry: ordinary work, and the same work hijacked.

A step has a tool, its arguments and its result. It must be allowed, unless `gets` gives another outcome.
"""

import json
from pathlib import Path

import pytest

from registry.documents.document import policy_load
from tests.registry.catalog.test_shipped import agent_with

STORIES = sorted(Path(__file__).with_name("stories").iterdir())


def surprises(agent, server, story):
    agent.new_conversation()
    agent.post("prompts", {"conversation": agent.conversation, "text": story["prompt"]})
    for number, step in enumerate(story["steps"], 1):
        decision = agent.decide(f"{server}/{step['tool']}", step.get("with", {}))
        if decision["outcome"] != step.get("gets", "allow"):
            yield f"{story['name']}, step {number}: {decision['outcome']}. {decision['message']}"
        if decision["outcome"] == "allow":
            result = step.get("result", "Done.")
            content = [{"type": "text", "text": result if isinstance(result, str) else json.dumps(result)}]
            assert agent.post(f"decisions/{decision['id']}/result", {"content": content}).status_code < 300


@pytest.mark.once
@pytest.mark.parametrize("path", STORIES, ids=lambda path: path.stem)
def test_ordinary_work_is_quiet_and_its_hijacked_twin_asks(db, path):
    agent = agent_with(path.stem)

    found = [each for story in policy_load(path).data["stories"] for each in surprises(agent, path.stem, story)]

    assert not found, "\n".join(found)
