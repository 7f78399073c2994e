"""Brings Django and the database up for a command."""

import os


def open_database() -> None:
    """Sets Django up and migrates the database if it is behind."""
    import django
    from django.core.management import call_command

    os.environ["DJANGO_SETTINGS_MODULE"] = "governance.settings"
    django.setup()
    call_command("migrate", verbosity=0)
