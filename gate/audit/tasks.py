"""What the django-q2 worker does for the log. Each task is repeatable, and may run beside itself."""

from gate.audit.expired_rows import expired_rows_prune
from gate.audit.retention import arguments_erase
from gate.audit.seals import log_seal


def log_seal_task() -> str:
    return f"Sealed {log_seal(seconds=50)}."


def retention_task() -> str:
    return f"Pruned {expired_rows_prune()} and erased {arguments_erase(seconds=200)}."
