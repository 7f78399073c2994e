"""The state folder, the keys and the database."""

import os
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from governance.state.home import private_file, state_folder, stored_key

TRIGATE_HOME = state_folder()
TRIGATE_CATALOG_DIR = Path(os.environ.get("TRIGATE_CATALOG_DIR") or TRIGATE_HOME / "catalog").expanduser().absolute()

SECRET_KEY = stored_key("TRIGATE_SECRET_KEY", TRIGATE_HOME / "secret.key")
# The first key encrypts; every one decrypts.
TRIGATE_ENCRYPTION_KEYS = stored_key("TRIGATE_ENCRYPTION_KEY", TRIGATE_HOME / "encryption.key").split()
# `trigate rekey` rewrites this file under a running server. None where the keys come from the environment.
TRIGATE_ENCRYPTION_KEY_FILE = None if os.environ.get("TRIGATE_ENCRYPTION_KEY") else TRIGATE_HOME / "encryption.key"


def _database(url: str) -> dict[str, Any]:
    if not url:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            # SQLite gives its journal files the mode of this one.
            "NAME": private_file(TRIGATE_HOME / "trigate.sqlite3"),
            "OPTIONS": {
                # A deferred transaction that later writes fails at once instead of waiting its turn.
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("TRIGATE_DATABASE_URL must start with postgresql://, or be unset for SQLite.")
    try:
        database = dj_database_url.parse(url)
    except ValueError:
        # The cause would quote the URL, and with it the password.
        raise ImproperlyConfigured(
            "TRIGATE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with any punctuation in the password percent-encoded."
        ) from None
    if not database.get("NAME") and "service" not in database.get("OPTIONS", {}):
        raise ImproperlyConfigured("TRIGATE_DATABASE_URL must end with the name of a database, such as /trigate.")
    # Without these, a database host that vanishes holds the decision threads for many minutes.
    patience = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3, "tcp_user_timeout": 30_000}
    return {**database, "OPTIONS": {"connect_timeout": 5, **patience, **database.get("OPTIONS", {})}}


# Requests run on fixed threads, so each thread keeps its connection.
DATABASES = {
    "default": _database(os.environ.get("TRIGATE_DATABASE_URL", ""))
    | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
}
