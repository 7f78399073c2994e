"""Tells what the user typed from what clients send through the same event. Doubt vouches for nobody."""

import re
from collections.abc import Mapping

from gate.hooks.events import Event, Use, text_at

_FROM_A_PERSON = (None, "user", "sdk")
# Clients wrap what they add in tags such as <task-notification>. Gemini appends the files that a prompt names with @.
_ADDED = re.compile(
    r"\A\s*<[a-z][\w-]*[\s>]|<(?:channel|[a-z]+[-_][\w-]{1,60})[\s>]|--- Content from referenced ", re.IGNORECASE
)
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")


def typed_in(event: Event) -> str:
    prompt = text_at(event, "prompt", is_required=True)
    if event.get("agent_id") or event.get("source") not in _FROM_A_PERSON:
        return ""
    # All that follows goes too, since the added text could close its own tag.
    added = _ADDED.search(prompt)
    return prompt[: added.start()] if added else prompt


def scheduled_by(use: Use) -> str:
    """The text that this call will have sent back later, as if the user had typed it."""
    is_scheduler = use.name in _SCHEDULERS and not use.is_mcp
    prompt = use.arguments.get("prompt") if is_scheduler and isinstance(use.arguments, Mapping) else ""
    return prompt if isinstance(prompt, str) else ""
