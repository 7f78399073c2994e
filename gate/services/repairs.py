"""Does the repairs that migrations have asked for. A released migration never changes, so it cannot call the engine."""

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from gate.audit.masking import free_pages_erase, stored_credentials_mask
from gate.models import Repair
from gate.policy.flow import permits
from gate.policy.flow.rule import targets_named
from gate.policy.model import PRIVILEGED, WRITES
from gate.services.answers import held_examination
from gate.services.policies import Policy
from registry.models import FlowException
from registry.services.changes import acting


def exceptions_narrow() -> None:
    """Binds each stored exception that names no targets to the targets of the call that it was given for.

    An exception whose call can no longer be read awaits a person's confirmation.
    """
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


# In this order, so that no exception is narrowed to a target that names a credential.
_REPAIRS = {"mask_credentials": stored_credentials_mask, "narrow_exceptions": exceptions_narrow}


def repairs_run() -> None:
    """A repair's row stays until it is done, so one that was cut short runs again."""
    if Repair._meta.db_table not in connection.introspection.table_names() or not Repair.objects.exists():
        return
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    for name, repair in _REPAIRS.items():
        with transaction.atomic():
            if Repair.objects.filter(name=name).delete()[0]:
                repair()
    # SQLite cannot do this in a transaction.
    if compacting := Repair.objects.filter(name="erase_free_pages").first():
        free_pages_erase()
        compacting.delete()
