"""Write the whole state to one file, while the server runs. The file holds the keys, so keep it private."""

import argparse
from pathlib import Path

from governance.cli import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="where to write the backup")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def run(options: argparse.Namespace) -> None:
    from governance.startup import database_errors_explained, load_django

    path = options.file.expanduser().resolve()
    if path.exists() and not path.is_file():
        raise CommandError(f"{options.file} is not a regular file. Name the file to write, such as trigate.backup.")
    if path.exists() and not options.force:
        raise CommandError(f"{options.file} exists. Choose another name, or replace it with --force.")
    load_django()
    from django.conf import settings

    from gate.audit.seals import log_seal
    from governance.checks import keys_require
    from governance.state import migration
    from governance.state.backup.save import backup_write

    if path.exists() and path.parent == settings.TRIGATE_HOME.resolve() and path.suffix != ".backup":
        raise CommandError(f"{options.file} is part of the state itself. Choose another name.")
    # An older database is saved as it is: this may be the backup that comes before its upgrade.
    with database_errors_explained():
        applied = migration.applied_migrations()
        if not applied:
            raise CommandError("There is nothing to back up here. Check TRIGATE_HOME and TRIGATE_DATABASE_URL.")
        migration.refuse_newer(applied)
        if migration.shipped_migrations() <= applied:
            # Under other keys, its seals would never verify, and the backup could not read its own secrets.
            keys_require()
            log_seal()
        counts = backup_write(path=path)
    print(f"Wrote {options.file}: {sum(counts.values()):,} rows, {counts.get('gate_decision', 0):,} of them decisions.")
    print("It holds this install's keys, and with them every stored secret. Only you can read it; keep it that way.")
