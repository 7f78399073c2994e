"""What a backup takes from outside the database: the keys, the log's head and the catalog's own entries."""

import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.test import override_settings
from django.utils import timezone

from gate.audit.chain import HEAD_FILE
from governance.cli import CommandError
from governance.state.backup.archive import Archive, Header, private_draft
from registry.secrets.encryption import keys as encryption_keys

_KEY_FILES = ("secret.key", "encryption.key")
_CARRIED = re.compile(rf"[^/\0]+\.(key|pem)|{re.escape(HEAD_FILE)}|catalog/[^./\0][^/\0]*")


def folder_read() -> Header:
    home: Path = settings.TRIGATE_HOME
    paths = {path.relative_to(home).as_posix(): path for path in (*home.glob("*"), *home.glob("catalog/*"))}
    return {
        "keys": {"secret": settings.SECRET_KEY, "encryption": list(encryption_keys())},
        "files": {
            name: b64encode(path.read_bytes()).decode()
            for name, path in sorted(paths.items())
            if _CARRIED.fullmatch(name) and name not in _KEY_FILES and path.is_file()
        },
    }


def files_to_restore(archive: Archive) -> dict[str, bytes]:
    """By name in the state folder. A key file is among them only if the present key will not do."""
    try:
        files = {name: b64decode(content, validate=True) for name, content in archive.header["files"].items()}
        secret, encryption = archive.header["keys"]["secret"], archive.header["keys"]["encryption"]
        secret_file, encryption_file = (secret + "\n").encode(), ("\n".join(encryption) + "\n").encode()
    except (KeyError, TypeError, ValueError):
        raise archive.damaged("its keys or files cannot be read") from None
    if not all(_CARRIED.fullmatch(name) and name not in _KEY_FILES for name in files):
        raise archive.damaged("it names a file that does not belong in the state folder")
    if secret != settings.SECRET_KEY:
        _require_unset("TRIGATE_SECRET_KEY")
        files["secret.key"] = secret_file
    if not set(encryption) <= set(encryption_keys()):
        _require_unset("TRIGATE_ENCRYPTION_KEY")
        files["encryption.key"] = encryption_file
    return files


@contextmanager
def folder_staged(header: Header, files: dict[str, bytes]) -> Iterator[None]:
    """Inside, the keys and the state folder are the backup's, as its migrations need. The real folder is untouched.

    What a migration writes to one of the files, such as the log's head, is put back in `files`.
    """
    home: Path = settings.TRIGATE_HOME
    keys = header["keys"]["encryption"] if "encryption.key" in files else list(encryption_keys())
    with TemporaryDirectory(dir=home, prefix=".restoring-") as name:
        staged, catalog = Path(name), settings.TRIGATE_CATALOG_DIR
        (staged / "catalog").mkdir()
        for file, content in files.items():
            (staged / file).write_bytes(content)
        with override_settings(
            SECRET_KEY=header["keys"]["secret"],
            TRIGATE_ENCRYPTION_KEYS=keys,
            TRIGATE_ENCRYPTION_KEY_FILE=None,
            TRIGATE_HOME=staged,
            TRIGATE_CATALOG_DIR=staged / "catalog" if catalog == home / "catalog" else catalog,
        ):
            yield
        files |= {file: (staged / file).read_bytes() for file in files}


def changes_keys(files: dict[str, bytes]) -> bool:
    return any(name in files for name in _KEY_FILES)


def _require_unset(variable: str) -> None:
    if os.environ.get(variable):
        raise CommandError(
            f"{variable} is not the key that this backup's data needs. Unset it, here and for the server, "
            "or set it to the key in the backup's first line. Nothing was changed."
        )


def folder_write(files: dict[str, bytes]) -> None:
    home: Path = settings.TRIGATE_HOME
    for name in files.keys() & _KEY_FILES:
        # A database that was moved aside, or the one that this folder served before, may still need it.
        with private_draft(home / f"{name}.replaced-{timezone.now():%Y%m%dT%H%M%S.%fZ}") as file:
            file.write((home / name).read_bytes())
    for name, content in files.items():
        (home / name).parent.mkdir(mode=0o700, exist_ok=True)
        with private_draft(home / name) as file:
            file.write(content)
    if HEAD_FILE not in files:
        (home / HEAD_FILE).unlink(missing_ok=True)
