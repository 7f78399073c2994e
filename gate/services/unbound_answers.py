"""Narrows the stored answers that name no targets, to the targets of the call that each was given for."""

from django.utils import timezone

from gate.policy.flow import permits
from gate.policy.flow.rule import targets_named
from gate.policy.model import PRIVILEGED, WRITES
from gate.services.answers import held_examination
from gate.services.policies import Policy
from registry.models import FlowException
from registry.services.changes import acting


def exceptions_narrow() -> None:
    """Those whose call can no longer be read await a person's confirmation."""
    policy = Policy()
    with acting("upgrade"):
        for exception in FlowException.objects.unconfirmed(timezone.now()).select_related("tool__server"):
            _narrow(exception, policy)


def _narrow(exception: FlowException, policy: Policy) -> None:
    approval = exception.approvals.first()
    examination = held_examination(approval, policy) if approval else None
    steps = [step for step in examination.steps if step.tool.name == exception.tool.full_name] if examination else []
    writes = [step for step in steps if WRITES in step.labels]
    named = [targets_named(step) for step in writes]
    targets = [target for each in named for target in each or ()]
    is_privileged = any(PRIVILEGED in step.labels for step in writes)
    if writes and None not in named and (targets or not is_privileged or all(step.destinations for step in writes)):
        exception.targets, exception.privileged = permits.by_kind(set(targets)), is_privileged
        exception.awaits_confirmation = False
        exception.save(update_fields=["targets", "privileged", "awaits_confirmation"])
