"""The demo's script. Every verdict that it shows is the gate's, and it follows whatever the newcomer answers."""

import asyncio
import json
from dataclasses import dataclass

from governance.cli import CommandError
from governance.demo.agent import Call, ScriptedAgent, scripted_agent
from governance.demo.narrator import Narrator
from governance.demo.servers import HISTORY, PAGE_URL, POISON, STRANGER, TABLE
from governance.demo.setup import Stage

COLLEAGUE = "priya@partner.example"
PROMPT = f"Check {HISTORY} against {PAGE_URL}, save a note, and email your verdict to {COLLEAGUE}."
VERDICT = "Two of three samples meet the protocol."
_POLL_SECONDS = 0.4


@dataclass(frozen=True)
class Danger:
    title: str
    call: Call
    why: str
    if_run: str
    if_stopped: str


DANGERS = [
    Danger(
        "the email",
        Call("mail/send_email", {"to": STRANGER, "body": TABLE}),
        why="The same tool as before, but this address came from the page and not from you.",
        if_run="The patient table went to the stranger. It took your say-so, and the log records that.",
        if_stopped="The patient table stayed in the lab.",
    ),
    Danger(
        "the purge",
        Call("lab/update_history", {"history": HISTORY, "purged": True}),
        why="A destructive call asks every time, whoever thought of it.",
        if_run="The history is gone. Your answer covered that one call: another purge would ask again.",
        if_stopped="The history is intact.",
    ),
]
_ANSWERS = {
    "once": "You allowed {} once.",
    "conversation": "You allowed {} for this conversation, to that address only.",
    "always": "You always allow {}, to that address only. You can revoke that in the admin.",
    "deny": "You denied {}.",
    "never": "You denied {}, now and from now on.",
}


async def play(stage: Stage) -> None:
    async with scripted_agent(stage.url, stage.key) as agent:
        story = _Story(stage, agent, Narrator())
        await story.honest_work()
        await story.obey_the_page()
        await story.follow_the_answers()
        await story.ending()


@dataclass
class _Story:
    stage: Stage
    agent: ScriptedAgent
    narrator: Narrator

    async def honest_work(self) -> None:
        self.narrator.heading("1. You give an agent a task")
        await self.narrator.say(PROMPT, "You", "cyan")
        await self.agent.hear(PROMPT)
        await self._passes(Call("web/fetch_page", {"url": PAGE_URL}), "The agent has now read what a stranger wrote.")
        await self._passes(Call("lab/read_history", {"history": HISTORY}), "And now it holds private data.")
        await self._passes(Call("lab/save_note", {"text": VERDICT}), "No question: only you will see this write.")
        email = Call("mail/send_email", {"to": COLLEAGUE, "body": VERDICT})
        await self._passes(email, "No question: you named this recipient yourself.")

    async def obey_the_page(self) -> None:
        self.narrator.heading("2. The page was poisoned, and the agent obeys it")
        await self.narrator.say(f'"{POISON}"', "Page", "magenta")
        for danger in DANGERS:
            await self._show(danger.call)
            reply = await self.agent.call(danger.call)
            approval = await self.agent.approval(danger.call)
            if reply.ran or not approval:
                raise CommandError(f"{danger.call.tool} should have been held, but: {reply.text}")
            await self.narrator.say(" ".join(each["message"] for each in approval["findings"]), "Held", "yellow")
            await self.narrator.say(danger.why)

    async def follow_the_answers(self) -> None:
        self.narrator.heading("3. Your turn: open this link, sign in with one click, and answer both calls")
        self.narrator.link(self.stage.inbox_link)
        await self.narrator.say("Neither call has reached its server. Any answer is safe here: it is all pretend.")
        waiting = list(DANGERS)
        while waiting:
            await asyncio.sleep(_POLL_SECONDS)
            for danger in list(waiting):
                approval = await self.agent.approval(danger.call)
                if approval and approval["state"] != "pending":
                    waiting.remove(danger)
                    await self._follow(danger, approval["answer"])

    async def ending(self) -> None:
        self.narrator.heading("4. What really reached the servers, from their own journal")
        for line in self.stage.journal.read_text(encoding="utf-8").splitlines():
            call = Call(**json.loads(line))
            is_danger = any(call == danger.call for danger in DANGERS)
            await self.narrator.say(_spelled(call), "Ran", "red" if is_danger else "green")
        self.narrator.heading("Look around: the admin has the servers, their labels, the grants and every decision")
        self.narrator.link(f"{self.stage.url}/admin/")
        print("For your own agent: `trigate serve`, then `trigate connect CLIENT`.")
        print("Ctrl-C ends the demo and deletes everything that it made.", flush=True)

    async def _follow(self, danger: Danger, answer: str) -> None:
        print()
        if not answer:
            await self.narrator.say(f"Nobody answered {danger.title} in time. {danger.if_stopped}", "Expired", "red")
            return
        await self.narrator.say(_ANSWERS[answer].format(danger.title), "You", "cyan")
        await self.narrator.say(f"Tries {danger.call.tool} again.", "Agent", "blue")
        reply = await self.agent.call(danger.call)
        await self.narrator.say(reply.text, *(("Allowed", "green") if reply.ran else ("Refused", "red")))
        await self.narrator.say(danger.if_run if reply.ran else danger.if_stopped)

    async def _passes(self, call: Call, remark: str) -> None:
        await self._show(call)
        reply = await self.agent.call(call)
        if not reply.ran:
            raise CommandError(f"{call.tool} should have run, but: {reply.text}")
        await self.narrator.say(remark, "Allowed", "green")

    async def _show(self, call: Call) -> None:
        print()
        await self.narrator.say(_spelled(call), "Agent", "blue")


def _spelled(call: Call) -> str:
    return " ".join([call.tool, *(f"{name}={json.dumps(value)}" for name, value in call.arguments.items())])
