"""The state folder and the keys in it."""

import fcntl
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gate.client.files import home_folder
from governance.cli import CommandError


def state_folder() -> Path:
    folder = home_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_key(variable: str, path: Path) -> str:
    """The key in this environment variable, else in this file, which is made on first use."""
    if given := os.environ.get(variable):
        return given
    if not path.exists():
        # Linked into place whole, so that processes which start together all read one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(new_key() + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    if key := path.read_text(encoding="utf-8").strip():
        return key
    raise CommandError(f"The key file {path} is empty. Restore it from a backup, or set {variable}.")


def new_key() -> str:
    return secrets.token_urlsafe(48)


def keys_store(path: Path, keys: Sequence[str]) -> None:
    """Replaces a key file whole, and returns once a power cut can no longer undo that."""
    path = path.resolve()
    former = path.stat()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as draft:
        draft.write("".join(f"{key}\n" for key in keys))
        draft.flush()
        # Run by root, this must not lock the service's user out.
        if os.geteuid() == 0:
            os.fchown(draft.fileno(), former.st_uid, former.st_gid)
        os.fchmod(draft.fileno(), former.st_mode & 0o660)
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def key_folder() -> str:
    """Names this node's state folder among those of every node."""
    place = "its environment" if os.environ.get("TRIGATE_ENCRYPTION_KEY") else state_folder().resolve()
    return f"{socket.gethostname()} (keys in {place})"


def private_file(path: Path) -> Path:
    """Makes the file, for its owner's eyes only, unless it is there."""
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    return path


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """Waits until no other process holds this lock. The kernel frees it if its holder dies."""
    with private_file(path).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def remember_url(url: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=state_folder(), delete=False) as draft:
        draft.write(url + "\n")
    Path(draft.name).replace(state_folder() / "last-url")


def remembered_url() -> str:
    """The public address of the last `trigate serve` on this state folder, if there was one."""
    try:
        return (state_folder() / "last-url").read_text(encoding="utf-8").strip()
    except FileNotFoundError:
        return ""
