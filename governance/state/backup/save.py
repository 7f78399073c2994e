"""Writes a backup of the database as it is, whichever migrations it has had."""

from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from governance.cli import CommandError
from governance.state.backup import tables
from governance.state.backup.archive import archive_write
from governance.state.backup.folder import folder_read
from registry.secrets import encryption


def backup_write(*, path: Path) -> dict[str, int]:
    """Returns how many rows each table had."""
    # The head is read first, so that the snapshot holds its seal.
    folder = folder_read()
    with tables.snapshot():
        applied = set(MigrationRecorder(connection).applied_migrations())
        # A rotation may have begun between the two.
        folder["keys"]["encryption"] = list(dict.fromkeys([*encryption.keys(), *folder["keys"]["encryption"]]))
        found = tables.models_at(applied)
        apps = {model._meta.app_label for model in found.values()}
        header = {
            "release": version("trigate"),
            "created_at": timezone.now().isoformat(timespec="seconds"),
            "database": connection.vendor,
            "migrations": sorted(migration for migration in applied if migration[0] in apps),
            **folder,
        }
        try:
            return archive_write(path, header, (tables.table_read(found[name]) for name in sorted(found)))
        except OSError as error:
            raise CommandError(f"Cannot write the backup {path}: {error.strerror}.") from error


def safety_backup_write(*, name: str) -> Path:
    folder: Path = settings.TRIGATE_HOME / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    backup_write(path=(path := folder / f"{name}.backup"))
    return path
