"""Trigate's folder on this machine, and files that are replaced whole or not at all."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    return Path(os.environ.get("TRIGATE_HOME") or user_data_path("trigate", appauthor=False)).expanduser().absolute()


def write_private(path: Path, content: bytes) -> None:
    """For its owner's eyes only, as are the folders that it needs."""
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
    _replace(path, content, like=None)


def write_in_place(path: Path, content: bytes) -> None:
    """Keeps the file's mode and owner, and any link that leads to it. A new file is private."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    _replace(target, content, like=target if target.exists() else None)


def _replace(path: Path, content: bytes, like: Path | None) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if like:
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(draft, like.stat().st_uid, like.stat().st_gid)
            shutil.copymode(like, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
