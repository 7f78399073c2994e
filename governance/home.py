"""The state folder and the keys in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def state_folder() -> Path:
    folder = Path(os.environ.get("TRIGATE_HOME") or user_data_path("trigate", appauthor=False)).expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_key(variable: str, path: Path) -> str:
    """The key in this environment variable, else in this file, which is made on first use."""
    if given := os.environ.get(variable):
        return given
    if not path.exists():
        # Linked into place whole, so that processes which start together all read one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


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
