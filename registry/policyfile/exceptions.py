"""The `exceptions` of a profile or an agent."""

from collections import defaultdict
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from registry.documents import values
from registry.documents.entries import Entry, Key, written
from registry.models import Agent, FlowException, Profile, Tool
from registry.models.exceptions import WILDCARD_ADVICE
from registry.services.curation import exception_revoke, exception_save
from registry.spec import suggestion

KEYS = (
    Key("parties", values.texts),
    Key("place", values.text),
    Key("sources", values.optional(values.texts)),
    Key("targets", values.optional(values.mapping)),
    Key("privileged", values.boolean),
    Key("effect", values.text),
    Key("expires", values.moment, values.moment_text),
)
OTHER_KEYS = ("tool", "lapsed")


def apply(holder_entry: Entry, holder: Profile | Agent) -> None:
    """An exception that is stored already is never stored again, or a scheduled apply would revive it."""
    if "exceptions" not in holder_entry:
        return
    stored: dict[str, list[FlowException]] = defaultdict(list)
    for exception in holder.exceptions.select_related("tool__server"):
        stored[_identity(exception)].append(exception)
    in_force = list(holder.exceptions.in_force(timezone.now()))
    listed = set()
    for entry in holder_entry.children("exceptions"):
        if not (wanted := _read(entry, holder)):
            continue
        alike = stored[_identity(wanted)]
        # A file that names no targets must not widen an answer that was narrowed after the file was exported.
        names_none = isinstance(holder, Agent) and _limits(wanted) == _limits(FlowException())
        same = [each for each in alike if names_none or _limits(each) == _limits(wanted)]
        listed.update(same)
        if entry.get("lapsed", values.boolean):
            continue
        if not same:
            with entry.checking():
                alike.append(exception_save(exception=wanted))
            if wanted.wildcards:
                entry.run.notes.append(f"The exception for {wanted.tool} of {holder}: {WILDCARD_ADVICE}")
        elif all(each.revoked_at or each.has_lapsed for each in same):
            entry.run.notes.append(
                f"The exception for {wanted.tool} of {holder} was revoked or has lapsed, and stays so."
                " To renew it, give it another expires."
            )
    # An agent's exceptions are people's answers, which no file takes back.
    for exception in in_force if isinstance(holder, Profile) else ():
        if exception not in listed:
            exception_revoke(exception=exception)


def export(holder: Profile | Agent) -> list[dict[str, Any]]:
    in_force = holder.exceptions.in_force(timezone.now()).select_related("tool__server").order_by("pk")
    return [
        {"tool": each.tool.full_name} | written(each, KEYS) | ({"lapsed": True} if each.has_lapsed else {})
        for each in in_force
    ]


def _read(entry: Entry, holder: Profile | Agent) -> FlowException | None:
    entry.allow(KEYS, *OTHER_KEYS)
    exception = FlowException(profile=holder) if isinstance(holder, Profile) else FlowException(agent=holder)
    tool = entry.get("tool", _tool) if entry.require("tool") else None
    if not entry.assign(exception, KEYS) or tool is None:
        return None
    exception.tool = tool
    return exception


def _tool(value: Any) -> Tool:
    server, _, name = values.text(value).partition("/")
    if tool := Tool.objects.filter(server__name=server, name=name).first():
        return tool
    known = ("/".join(names) for names in Tool.objects.values_list("server__name", "name"))
    raise ValidationError(f"Name one listed tool, as server/tool.{suggestion(value, known)}")


def _identity(exception: FlowException) -> str:
    sources = None if exception.sources is None else sorted(set(exception.sources))
    parties = sorted(set(exception.parties))
    return values.canonical([exception.tool_id, exception.effect, exception.place, parties, sources, exception.expires])


def _limits(exception: FlowException) -> str:
    targets = exception.targets and {kind: sorted(set(names)) for kind, names in exception.targets.items()}
    return values.canonical([targets, exception.privileged])
