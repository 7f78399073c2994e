"""Random answers, revocations and stops, played against a short model of what the cards say."""

import random
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from gate.models import Approval
from registry.services.curation import tool_activate, tool_deactivate
from registry.services.freezes import freeze_set, freeze_thaw
from tests.support.registry import make_tool

pytestmark = pytest.mark.once

NAMES = ("eve@example.net", "kim@example.net", "zed@example.net")


class Call(NamedTuple):
    conversation: str
    tool: str
    names: tuple
    text: int


@dataclass
class Card:
    call: Call
    decision: dict
    names: frozenset = frozenset()
    answer: str = ""
    is_open: bool = True
    is_revoked: bool = False


class Model:
    def __init__(self):
        self.cards, self.stopped = [], set()

    def given(self, call, *answers):
        return [c for c in self.cards if c.answer in answers and not c.is_revoked and c.call.tool == call.tool]

    def strangers(self, call):
        here = [c for c in self.given(call, "conversation") if c.call.conversation == call.conversation]
        allowed = [card.names for card in (*here, *self.given(call, "always"))]
        if call.tool == "write":
            # One answer has to name all of a call's files.
            return set() if any(names >= set(call.names) for names in allowed) else set(call.names)
        return set(call.names).difference(*allowed)

    def outcome(self, call):
        if call.tool in self.stopped or any(card.call == call for card in self.given(call, "deny")):
            return "deny"
        if any(card.names & set(call.names) for card in self.given(call, "never")):
            return "deny"
        if call.tool != "wipe" and (call.conversation == "clean" or not self.strangers(call)):
            return "allow"
        return "allow" if any(card.call == call and card.is_open for card in self.given(call, "once")) else "ask"

    def settle(self):
        for card in self.cards:
            card.is_open &= self.outcome(card.call) == ("allow" if card.answer else "ask")


class Game:
    def __init__(self, bot, ada, seed):
        self.bot, self.ada, self.random, self.model = bot, ada, random.Random(seed), Model()
        self.tools = {
            "mail": make_tool("lab/mail", "writes", destinations=["names"]),
            "write": make_tool("lab/write", "writes", targets={"file": ["names[]"]}),
            "wipe": make_tool("lab/wipe", "writes", destructive=[{"says": "Wipes"}]),
        }
        for conversation in ("one", "two"):
            for tool in ("lab/notes", "lab/web"):
                bot.decide(tool, conversation=conversation)

    def call(self):
        pick, cards = self.random.choice, self.model.cards
        names = tuple(sorted(self.random.sample(NAMES, pick((1, 1, 2)))))
        new = Call(pick(("one", "two", "clean")), pick(("mail", "mail", "write", "wipe")), names, pick((1, 2)))
        call = pick((new, new, pick(cards).call if cards else new))
        wanted, arguments = self.model.outcome(call), {"names": call.names, "text": call.text}
        got = self.bot.decide(f"lab/{call.tool}", arguments, conversation=call.conversation)
        assert got["outcome"] == wanted, call
        same = [card for card in cards if card.call == call and card.is_open]
        if wanted == "ask" and not same:
            cards.append(Card(call, got))
        for card in same if wanted == "allow" else ():
            card.is_open = False

    def answer(self):
        if unanswered := [card for card in self.model.cards if not card.answer]:
            card = self.random.choice([card for card in unanswered if card.is_open] * 5 + unanswered)
            approval = Approval.objects.get(pk=card.decision["approval"]["id"])
            answer = self.random.choice(approval.answers)
            shown = {name for flow in approval.flows for name in flow["parties"] or flow["targets"]["file"]}
            assert not card.is_open or shown <= self.model.strangers(card.call), "it names someone who is allowed"
            assert self.ada.answer(card.decision, answer) == (200 if card.is_open else 409)
            if card.is_open:
                card.answer, card.names = answer, frozenset(shown)

    def revoke(self):
        if answered := [card for card in self.model.cards if card.answer]:
            card = self.random.choice(answered)
            in_force = not card.is_revoked and (card.is_open or card.answer != "once")
            status = self.ada.delete(f"approvals/{card.decision['approval']['id']}/answer").status_code
            assert status == (204 if in_force else 409)
            card.is_revoked, card.is_open = True, False

    def stop(self):
        name = self.random.choice(list(self.tools))
        tool = self.tools[name]
        if self.random.random() < 0.5:
            tool_deactivate(tool=tool)
        else:
            freeze_set(kind="tool", name=tool.full_name)
        self.model.stopped.add(name)
        for card in self.model.cards:
            card.is_revoked |= card.is_open and card.answer == "conversation" and card.call.tool == name
        self.model.settle()
        self.call()
        freeze_thaw(kind="tool", name=tool.full_name)
        tool_activate(tool=tool)
        self.model.stopped.clear()


@pytest.mark.parametrize("flow", ["provenance", "trifecta"])
@pytest.mark.parametrize("seed", range(4))
def test_every_call_gets_what_the_cards_said(bot, ada, seed, flow):
    bot.agent.profile.flow = flow
    bot.agent.profile.save()
    game = Game(bot, ada, f"{flow}{seed}")

    for move in game.random.choices([game.call, game.answer, game.revoke, game.stop], [12, 5, 3, 1], k=120):
        move()
        game.model.settle()

    assert len({card.answer for card in game.model.cards}) >= 4
