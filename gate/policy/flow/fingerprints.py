"""Keyed hashes of text. They are all that is kept of prompts and results."""

import hashlib


class Fingerprints:
    def __init__(self, key: bytes) -> None:
        self._keyed = hashlib.blake2b(key=key, digest_size=8)

    def of(self, text: str | bytes) -> int:
        """A signed 64-bit number, as databases store them."""
        hashed = self._keyed.copy()
        hashed.update(text.encode(errors="surrogatepass") if isinstance(text, str) else text)
        return int.from_bytes(hashed.digest(), signed=True)
