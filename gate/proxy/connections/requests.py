"""A call on its way to a server, and the way back to the client that made it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from registry.mcp.errors import UpstreamFailure

Json = dict[str, Any]
OnProgress = Callable[[Json], Awaitable[None]]
OnElicit = Callable[[Json], Awaitable[Json]]

# No server gets this method. It asks the holder of a connection for the server's lists.
READ_LISTS = "trigate/lists"
EVERY_MODE: Json = {"form": {}, "url": {}}
# A person answers, so the server's time limit stands still for up to this long.
ANSWER_SECONDS = 600

logger = logging.getLogger(__name__)


class Silence(UpstreamFailure):
    """The time limit passed."""


class Disconnection(UpstreamFailure):
    """The server could not be reached, or has forgotten the session. It did not take the call."""


@dataclass(slots=True, repr=False)
class Request:
    agent_id: int
    server: str
    policy_version: int | None
    method: str
    params: Json
    elicitation: Json | None = None
    on_progress: OnProgress | None = None
    on_elicit: OnElicit | None = None
    # It is another's call on this agent's connection, so it goes through only if that is open already.
    is_guest: bool = False

    def failure(self, cause: str, *, may_have_run: bool = False) -> UpstreamFailure:
        return UpstreamFailure(self.server, cause, may_have_run=may_have_run)

    def can_show(self, question: Json) -> bool:
        # An empty capability means forms.
        return self.elicitation is not None and str(question.get("mode", "form")) in (self.elicitation or ["form"])

    async def ask(self, question: Json) -> Json:
        """The client's answer, or `cancel` where it cannot give one."""
        if self.on_elicit and self.can_show(question):
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    answer = await self.on_elicit(question)
                if answer.get("action") in ("accept", "decline", "cancel"):
                    return answer
            except Exception as error:
                logger.info("A question from %s went unanswered: %s", self.server, type(error).__name__)
        return {"action": "cancel"}
