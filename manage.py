#!/usr/bin/env python3
"""Django's own commands, on the same settings and state as `trigate`."""

import sys
from importlib.util import find_spec

from governance.cli import CommandError, reporting_errors
from governance.startup import load_django, open_database

# These look at the schema as it is, or do not need one.
_LEAVE_THE_SCHEMA = {
    "check", "dbshell", "diffsettings", "help", "version",
    "makemigrations", "migrate", "optimizemigration", "showmigrations", "sqlmigrate", "squashmigrations",
}  # fmt: skip


def prepare() -> None:
    if find_spec("django_q") is None:
        raise CommandError("This Python lacks Trigate's dependencies. Run `make install`, then use .venv/bin/python.")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command in _LEAVE_THE_SCHEMA or command.startswith("-"):
        load_django()
    else:
        open_database()


if __name__ == "__main__":
    if status := reporting_errors(prepare):
        sys.exit(status)
    from django.core.management import execute_from_command_line

    execute_from_command_line(sys.argv)
