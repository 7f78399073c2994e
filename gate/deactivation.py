"""Stops what an agent has under way once its owner is deactivated or it is retired. Its keys already fail."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet, signals

from gate.models import Approval
from registry.changes import policy_version_bump
from registry.models import Agent


def connect() -> None:
    signals.post_save.connect(_person_saved, User)
    signals.post_save.connect(_agent_saved, Agent)


def _person_saved(instance: User, raw: bool, **_: Any) -> None:
    if not raw and not instance.is_active and instance.agents.exists():
        _approvals_withdraw(Approval.objects.filter(agent__owner=instance))
        # The gateway looks over its open connections when the version changes.
        policy_version_bump()


def _agent_saved(instance: Agent, raw: bool, **_: Any) -> None:
    if not raw and instance.retired:
        _approvals_withdraw(Approval.objects.filter(agent=instance))


def _approvals_withdraw(approvals: QuerySet[Approval]) -> None:
    """That wakes each waiting call, which asks again with a key that now fails."""
    # Imported here: every command loads this module, and few need the engine.
    from gate.services.approvals import approvals_expire

    approvals_expire(approvals)
