"""Migrates the database when it is behind, one process at a time."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_permission_codename
from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.db import connection

from governance.cli import CommandError
from governance.home import file_lock

_OWN_APPS = ("registry", "gate")
_ADVISORY_LOCK = int.from_bytes(b"trigate")


def schema_ensure() -> None:
    # SQLite does not wait its turn while a new file switches to write-ahead logging, so even looking takes the lock.
    if connection.vendor != "sqlite" and _is_current():
        return
    with _only_process():
        if not _is_current():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _only_process() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with file_lock(settings.TRIGATE_HOME / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
    try:
        yield
    finally:
        # The lock ends with its session, even one that an error has left unusable.
        connection.close()


def _is_current() -> bool:
    """Compares names alone: loading the migrations to ask Django costs more than most commands do."""
    if "django_migrations" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        applied = set(cursor.fetchall())
    shipped = _shipped_migrations()
    for app in _OWN_APPS:
        newest = max(name for label, name in shipped if label == app)
        if later := sorted(name for label, name in applied if label == app and name > newest):
            # Older code would overlook the rules that the newer code stored.
            raise CommandError(f"The database was set up by a newer Trigate ({app} {later[-1]}). Upgrade this one.")
    return shipped <= applied and _has_every_permission()


def _shipped_migrations() -> set[tuple[str, str]]:
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
        if not module.ispkg and not module.name.startswith(("_", "~"))
    }


def _has_every_permission() -> bool:
    """Django adds permissions after the last migration, so a set-up that was cut short can lack them."""
    wanted = set()
    for options in (model._meta for model in apps.get_models()):
        wanted |= {(options.app_label, get_permission_codename(verb, options)) for verb in options.default_permissions}
        wanted |= {(options.app_label, codename) for codename, _ in options.permissions}
    return wanted <= set(Permission.objects.values_list("content_type__app_label", "codename"))
