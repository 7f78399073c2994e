"""Scratch databases for real `trigate` processes, copied from one that is migrated once per test process."""

import atexit
import shutil
import subprocess
import sys
import tempfile
import uuid
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.support.requirements import POSTGRES_URL


def administer(statement):
    with psycopg.connect(POSTGRES_URL, autocommit=True) as connection:
        connection.execute(statement)


def postgres_url(name):
    return urlsplit(POSTGRES_URL)._replace(path=f"/{name}").geturl()


def postgres_create(template="template1"):
    name = f"trigate_live_{uuid.uuid4().hex}"
    administer(f"CREATE DATABASE {name} TEMPLATE {template}")
    return name


def postgres_drop(name):
    administer(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@cache
def postgres_template():
    name = postgres_create()
    atexit.register(postgres_drop, name)
    _migrated_home(postgres_url(name))
    return name


@cache
def sqlite_template():
    return _migrated_home("") / "trigate.sqlite3"


def _migrated_home(database_url):
    home = tempfile.mkdtemp(prefix="trigate-template-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    script = "import governance.startup as s; s.open_database()"
    env = {"HOME": home, "TRIGATE_HOME": home, "TRIGATE_DATABASE_URL": database_url}
    subprocess.run([sys.executable, "-c", script], env=env, cwd=home, check=True)
    return Path(home)
