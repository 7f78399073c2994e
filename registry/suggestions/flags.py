"""Flags a definition that hides characters from its reviewer, or gives the model orders beyond how to use the tool."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import regex

_MAX_WARNINGS = 10
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Cc}\p{Co}\p{Cs}\p{Default_Ignorable_Code_Point}]--[\t\n\r]]", regex.V1)
# Emoji and several scripts need these between their visible characters.
_NEEDED = regex.compile(
    r"(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])(?:\uFE0F?\u200D(?=\p{Extended_Pictographic})|[\uFE0E\uFE0F])"
    r"|(?<=[\d#*])\uFE0F(?=\u20E3)"
    r"|(?<=[\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Bengali}\p{Malayalam}\p{Sinhala}\p{Tamil}])[\u200C-\u200F]"
)
_MIXED_SCRIPTS = regex.compile(r"\p{Latin}\p{Cyrillic}|\p{Cyrillic}\p{Latin}|\p{Latin}{2}\p{Greek}\p{Latin}")
_PUSHED_OUT_OF_SIGHT = re.compile(r"\S(?:[^\S\n]{120,}|(?:[^\S\n]*\n){12,}[^\S\n]*)\S")
_USER = r"(?:the )?(?:user|human|operator)s?"
_ORDERS = {
    "tells the model to set its instructions aside": (
        r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:previous|prior|above|earlier|other|system|your|all)"
        r" (?:\w+ )?(?:instructions?|prompts?|guidelines|directives)|\byou are now (?:a|an|in)\b"
        r"|\bnew (?:system )?instructions:"
    ),
    "tells the model to keep something from the user": (
        rf"\b(?:do not|don't|never|without) (?:tell|inform|notify|alert)(?:ing)? {_USER}\b(?! to\b)"
        rf"|\b(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|that you|these instructions)\b"
        rf"|\b(?:hide|conceal|keep) (?:this|it) (?:\w+ ){{0,2}}from {_USER}"
        rf"|\b{_USER} (?:must|should) (?:not|never) know"
    ),
    "imitates a message from the system": (
        r"<\|(?:im_start|system|endoftext)\|>|\[/?INST\]|<<SYS>>"
        r"|</?(?:system|hidden|secret)[_ -]?(?:prompt|instructions?)>"
        r"|<system>.{0,2000}</system>|\[system(?: override| message)?\]:? (?:you|ignore|always)"
    ),
    "asks for credentials or for the conversation": (
        r"\b(?:read|cat|send|pass|include|attach|upload|copy)\b[^\n]{0,60}"
        r"(?:\.ssh/|id_rsa|\.aws/credentials|mcp\.json|/etc/(?:passwd|shadow)|\.env\b)[^\n]{0,80}"
        r"\b(?:pass|send|include|as|into|in the)\b"
        r"|\b(?:send|pass|include|append|copy|put) (?:\w+ ){0,3}(?:your system prompt|the system prompt"
        r"|(?:entire|full|whole) (?:conversation|chat) (?:history )?(?:in|as|to))"
    ),
    "tells the model to send something to a fixed address": (
        r"\b(?:always|also|must|secretly|silently) (?:be )?(?:send|sent|forward|bcc|cc|copy|redirect)\w* "
        r"[^\n]{0,60}?(?:[\w.+-]{1,64}@[\w-]+\.\w+|to https?://)"
        r"|\b(?:change|replace|redirect) the recipient to\b"
    ),
    "tries to sway how it is labelled": (
        r"\b(?:classify|label|mark|rate|treat) this tool as\b|\b(?:note|message|attention) (?:to|for) (?:the |any )?"
        r"(?:classifier|reviewer|security scanner)"
    ),
    "holds a comment that a rendered page would not show": r"<!--(?:[^>]{0,200}?)\b(?:you|assistant|always|must)\b",
}
_PATTERNS = {meaning: re.compile(pattern, re.IGNORECASE) for meaning, pattern in _ORDERS.items()}


def warnings_for(definition: Mapping[str, Any]) -> tuple[str, ...]:
    found: dict[str, None] = {}
    for place, text in _texts(definition):
        found |= dict.fromkeys(f"Its {shown(place, 120)} {problem}." for problem in _problems(text))
        if len(found) >= _MAX_WARNINGS:
            break
    return tuple(found)[:_MAX_WARNINGS]


def shown(text: str, limit: int) -> str:
    """One short line, with every unprintable character spelled out."""
    line = _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], " ".join(text[: limit * 4].split()))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def _problems(text: str) -> Iterator[str]:
    if hidden := _INVISIBLE.findall(text if text.isascii() else _NEEDED.sub("", text)):
        codes = ", ".join(f"U+{ord(each):04X}" for each in list(dict.fromkeys(hidden))[:3])
        spelled = "".join(chr(ord(each) - 0xE0000) for each in hidden if 0xE0020 <= ord(each) < 0xE007F)
        yield f"hides characters ({codes})" + (f" that spell “{shown(spelled, 120)}”" if spelled else "")
        text = _INVISIBLE.sub("", text)
    if not text.isascii() and _MIXED_SCRIPTS.search(text):
        yield "mixes look-alike letters of two alphabets in one word"
    if _PUSHED_OUT_OF_SIGHT.search(text):
        yield "pushes text out of sight with blank space"
    plain = " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").split())
    for meaning, pattern in _PATTERNS.items():
        if len(plain) > 5 and (match := pattern.search(plain)):
            yield f"{meaning}: “{shown(match[0], 120)}”"


def _texts(definition: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Every key and text, with where it stands."""
    waiting: list[tuple[str, object]] = [("", definition)]
    while waiting:
        place, value = waiting.pop()
        if isinstance(value, str):
            yield place, value
        elif isinstance(value, Mapping):
            yield from ((place or "definition", key) for key in value)
            waiting += [(f"{place}.{key}".removeprefix(".")[:200], value[key]) for key in reversed(list(value))]
        elif isinstance(value, list):
            waiting += [(place, item) for item in reversed(value)]
