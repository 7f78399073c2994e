"""Turns a file's bytes into text, and any text into something safe to print.

It imports only the standard library, so that `gate.client` may use it on the agent's machine.
"""

import json


def text_decode(content: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Anything else raises UnicodeDecodeError."""
    return content.decode(json.detect_encoding(content))


def printable(text: str, most: int | None = None) -> str:
    """Writes each unprintable character as Python does, such as \\x1b. Text past `most` characters becomes "…"."""
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text[:most])
    return shown + "…" * (most is not None and len(text) > most)
