"""Ends the pending and unspent approvals of whatever is stopped, so that none comes back with it.

Lifting a stop ends them too: a call that was being decided as the stop came may have been held just after it.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model, Q, signals
from django.utils import timezone

from gate.models import Approval, Decision
from registry.models import Agent, Freeze, Profile, Server, Tool
from registry.services.changes import policy_version_bump

Kind = Freeze.Kind

# The columns by which each is stopped, resumed or handed over.
_SWITCHES: dict[type[Model], tuple[str, ...]] = {
    Server: ("vetted", "retired"),
    Tool: ("active", "listed"),
    Profile: ("retired",),
    Agent: ("retired", "owner_id"),
    User: ("is_active",),
}


def connect() -> None:
    for model in _SWITCHES:
        signals.pre_save.connect(_row_saving, model)
        signals.post_save.connect(_row_saved, model)
    # A server's tools are deleted with it, and a profile or an agent that has approvals cannot be deleted.
    signals.pre_delete.connect(_tool_deleting, Tool)
    signals.post_save.connect(_freeze_changed, Freeze)
    signals.post_delete.connect(_freeze_changed, Freeze)


def _row_saving(sender: type[Model], instance: Model, raw: bool, update_fields: Any, **_: Any) -> None:
    saved = {
        name: getattr(instance, name)
        for name in _SWITCHES[sender]
        if not update_fields or {name, name.removesuffix("_id")} & update_fields
    }
    rows = sender._default_manager
    is_stored = bool(saved and instance.pk and not raw)
    vars(instance)["_is_switched"] = is_stored and rows.filter(pk=instance.pk).exclude(**saved).exists()


def _row_saved(sender: type[Model], instance: Model, **_: Any) -> None:
    if not vars(instance).pop("_is_switched"):
        return
    if sender is User:
        # The gateway looks over its open connections when the version changes.
        policy_version_bump()
        _approvals_end(Q(agent__owner=instance) | Q(answered_by=instance))
    else:
        _approvals_end(_covered_by(str(sender._meta.model_name), str(instance)))


def _tool_deleting(instance: Tool, **_: Any) -> None:
    _approvals_end(_covered_by(Kind.TOOL, instance.full_name))


def _freeze_changed(instance: Freeze, **_: Any) -> None:
    _approvals_end(_covered_by(instance.kind, instance.name))


def _covered_by(kind: str, name: str) -> Q:
    if kind in (Kind.SERVER, Kind.TOOL):
        # Only the decision that held a call knows which tools the call carries.
        held = Decision.objects.filter(approval__in=Approval.objects.filter(_is_open())).order_by()
        using = {
            approval
            for approval, tool, basis in held.values_list("approval", "tool", "basis")
            if any(name in (each, each.partition("/")[0]) for each in (tool, *basis.get("carried", ())))
        }
        return Q(pk__in=using)
    return {Kind.PROFILE: Q(agent__profile__name=name), Kind.AGENT: Q(agent__name=name), Kind.ALL: Q()}[Kind(kind)]


def _is_open() -> Q:
    return Q(state__in=Approval.OPEN_STATES) & (
        Q(expires_at__gt=timezone.now()) | Q(answer=Approval.Answer.CONVERSATION)
    )


def _approvals_end(which: Q) -> None:
    """That wakes each waiting call, which asks again and is refused."""
    # Imported here: every command loads this module, and few need the engine.
    from gate.services.approvals import approvals_expire

    ending = Approval.objects.filter(which, _is_open())
    if ending.exists():
        # A lasting answer locks the version before its approval, and the opposite order would deadlock with it.
        policy_version_bump()
        approvals_expire(ending)
