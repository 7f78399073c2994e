"""A private line between two web processes of one installation: JSON frames under AES-GCM, keyed from SECRET_KEY."""

import asyncio
import json
import secrets
from itertools import count
from typing import Any, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.utils.crypto import salted_hmac

from registry.mcp import limits

_NONCE_BYTES = 16
_GREETING_BYTES = 64


class Channel:
    """Every failure is a ConnectionError."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, sending: bytes, receiving: bytes
    ) -> None:
        self._reader, self._writer = reader, writer
        self._sealer, self._opener = AESGCM(sending), AESGCM(receiving)
        self._sent, self._received = count(), count()

    @classmethod
    async def greet(cls, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, holder: str) -> Self:
        """Both ends prove that they know the key, and mean the same holder. Fresh nonces make a recording useless."""
        own = secrets.token_bytes(_NONCE_BYTES)
        writer.write(own)
        other = await _read(reader, _NONCE_BYTES)
        if other == own:
            raise ConnectionError("The other end only echoes.")
        channel = cls(reader, writer, _key(holder, own, other), _key(holder, other, own))
        channel.post({})
        await channel.receive(_GREETING_BYTES)
        return channel

    @property
    def is_open(self) -> bool:
        return not (self._reader.at_eof() or self._writer.is_closing())

    def post(self, frame: dict[str, Any]) -> None:
        text = json.dumps(frame, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")
        sealed = self._sealer.encrypt(next(self._sent).to_bytes(12), text, None)
        if not self._writer.is_closing():
            self._writer.write(len(sealed).to_bytes(4) + sealed)

    async def send(self, frame: dict[str, Any]) -> None:
        self.post(frame)
        await self._writer.drain()

    async def receive(self, max_bytes: int = 0) -> dict[str, Any]:
        size = int.from_bytes(await _read(self._reader, 4))
        # A message can grow when it is written out again.
        if size > (max_bytes or 4 * limits.MESSAGE_BYTES):
            raise ConnectionError("The frame is too large.")
        try:
            text = self._opener.decrypt(next(self._received).to_bytes(12), await _read(self._reader, size), None)
        except InvalidTag:
            raise ConnectionError("The other end does not have the key.") from None
        frame: dict[str, Any] = json.loads(text)
        return frame

    def close(self) -> None:
        self._writer.close()


def _key(holder: str, sender: bytes, receiver: bytes) -> bytes:
    return salted_hmac("trigate.relay", sender + receiver + holder.encode(), algorithm="sha256").digest()


async def _read(reader: asyncio.StreamReader, size: int) -> bytes:
    try:
        return await reader.readexactly(size)
    except asyncio.IncompleteReadError:
        raise ConnectionError("The other end has closed.") from None
