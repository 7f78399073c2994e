"""Does the repairs that migrations have asked for. A released migration never changes, so it cannot call the engine."""

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from gate.audit.masking import free_pages_erase, stored_credentials_mask
from gate.models import Repair
from gate.services.unbound_answers import exceptions_narrow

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
