"""Keeps a server's secrets out of whatever it says."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, quote_plus, unquote

HIDDEN = "[hidden]"

# Shorter values, such as 1, true or debug, turn up in any text by chance.
_SHORTEST_CREDENTIAL = 4
_SHORTEST_SETTING = 8
_CREDENTIAL_NAME = re.compile(r"auth|cookie|credential|key|pass|pwd|secret|session|sig|token|(\b|_)pat(\b|_)", re.I)
_RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=.-]{16,}")
_URL_PASSWORD = re.compile(r"://[^/@\s:]*:([^/\s]+)@")
_URL_USERINFO = re.compile(r"://([^/\s]+)@")
_PAIR = re.compile(r"(?:^|[?&;\s])([\w.-]{1,100})=([^&;#\s]+)")
_SCHEME_AND_TOKEN = re.compile(r"(?:bearer|basic|token|apikey)\s+(\S+)", re.I)


class Redactor:
    """Every declared value is hidden from prose. Those that look like credentials are hidden from everything.

    The difference keeps a setting such as MODE=production from breaking a schema that lists "production".
    """

    def __init__(self, values: Iterable[tuple[str, str]], *, addresses: Iterable[str] = ()) -> None:
        credentials = {part for address in addresses for part in _embedded_credentials(address)}
        settings: set[str] = set()
        for name, value in values:
            parts = {value.strip(), *(line.strip() for line in value.splitlines() if len(line) >= _SHORTEST_SETTING)}
            is_credential = _CREDENTIAL_NAME.search(name) or _RANDOM_LOOKING.fullmatch(value)
            (credentials if is_credential else settings).update(parts)
            credentials.update(_embedded_credentials(value))
        self._credentials = _spellings(credentials, _SHORTEST_CREDENTIAL)
        # A result is the user's own data, where a short value such as AUTH=true is all but surely chance.
        self._long_credentials = _spellings(credentials, _SHORTEST_SETTING)
        self._everything = self._credentials | _spellings(settings, _SHORTEST_SETTING)

    @property
    def longest(self) -> int:
        return max(map(len, self._everything), default=0)

    def redact(self, text: str) -> str:
        return _hide(text, self._everything)

    def redact_credentials(self, text: str) -> str:
        return _hide(text, self._credentials)

    def redact_answer(self, answer: Any) -> Any:
        """A JSON value without the credentials. Encoded images, sounds and files are left whole."""
        return self._redacted(answer) if self._long_credentials else answer

    def _redacted(self, value: Any) -> Any:
        match value:
            case str():
                return _hide(value, self._long_credentials)
            case list():
                return [self._redacted(item) for item in value]
            case dict():
                encoded = "data" if value.get("type") in ("image", "audio") else "blob" if "uri" in value else None
                return {
                    self._redacted(key): item if key == encoded and isinstance(item, str) else self._redacted(item)
                    for key, item in value.items()
                }
        return value

    def line(self, text: str, most: int = 500) -> str:
        """One short line that is safe to store and to print. It is cut last, so no half of a secret is left."""
        words = " ".join(self.redact(text).split())
        shown = "".join(each if each.isprintable() else f"⟨U+{ord(each):04X}⟩" for each in words[: most + 1])
        return shown if len(shown) <= most else shown[: most - 1] + "…"


def _embedded_credentials(value: str) -> Iterator[str]:
    found = [*_URL_PASSWORD.findall(value), *_SCHEME_AND_TOKEN.findall(value)]
    found += [userinfo for userinfo in _URL_USERINFO.findall(value) if ":" in userinfo]
    found += [part for name, part in _PAIR.findall(value) if _CREDENTIAL_NAME.search(name)]
    for part in found:
        yield from (part, unquote(part))


def _spellings(values: set[str], shortest: int) -> frozenset[str]:
    spellings: set[str] = set()
    for value in values:
        if len(value) >= shortest:
            raw = value.encode(errors="replace")
            encoded = base64.b64encode(raw).decode().rstrip("=")
            spellings |= {value, json.dumps(value)[1:-1], repr(value)[1:-1], encoded}
            spellings |= {quote(raw), quote(raw, safe=""), quote_plus(raw)}
    return frozenset(spellings)


def _hide(text: str, secrets: frozenset[str]) -> str:
    present = sorted((secret for secret in secrets if secret in text), key=lambda secret: (-len(secret), secret))
    return re.sub("|".join(map(re.escape, present)), HIDDEN, text) if present else text
