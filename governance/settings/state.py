"""The state folder, the keys and the database."""

import os
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from governance.home import state_folder, stored_key

TRIGATE_HOME = state_folder()

SECRET_KEY = stored_key("TRIGATE_SECRET_KEY", TRIGATE_HOME / "secret.key")
# The first key encrypts; every one decrypts.
TRIGATE_ENCRYPTION_KEYS = stored_key("TRIGATE_ENCRYPTION_KEY", TRIGATE_HOME / "encryption.key").split()


def _database(url: str) -> dict[str, Any]:
    if not url:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": TRIGATE_HOME / "trigate.sqlite3",
            "OPTIONS": {
                # A deferred transaction that later writes fails at once instead of waiting its turn.
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("TRIGATE_DATABASE_URL must start with postgresql://, or be unset for SQLite.")
    database = dict(dj_database_url.parse(url))
    database["OPTIONS"] = {"connect_timeout": 5, **dj_database_url.parse(url).get("OPTIONS", {})}
    return database


# Requests run on fixed threads, so each thread keeps its connection.
DATABASES = {
    "default": _database(os.environ.get("TRIGATE_DATABASE_URL", ""))
    | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
}
