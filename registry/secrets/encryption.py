"""Encrypts secrets at rest. A column that holds the result is named `ciphertext` or `*_ciphertext`."""

import base64
import hashlib
from contextlib import suppress
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings

_last_read: dict[object, list[str]] = {}


class UnreadableSecretError(Exception):
    def __init__(self) -> None:
        super().__init__(
            "A stored secret was encrypted with another key. Restore the encryption key or enter it again."
        )


def encrypt(text: str) -> str:
    return _cipher(keys()).encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return _cipher(keys()).decrypt(token).decode()
    except InvalidToken:
        raise UnreadableSecretError from None


def is_under_first_key(token: str) -> bool:
    try:
        _cipher(keys()[:1]).decrypt(token)
    except InvalidToken:
        return False
    return True


def keys() -> tuple[str, ...]:
    """The first encrypts; every one decrypts. The file is read each time, so a rotation needs no restart."""
    path = settings.TRIGATE_ENCRYPTION_KEY_FILE
    with suppress(OSError):
        if path and (stored := path.read_text(encoding="utf-8").split()):
            _last_read[path] = stored
    return tuple(_last_read.get(path) or settings.TRIGATE_ENCRYPTION_KEYS)


@lru_cache(maxsize=4)
def _cipher(keys: tuple[str, ...]) -> MultiFernet:
    digests = (hashlib.sha256(key.encode()).digest() for key in keys)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])
