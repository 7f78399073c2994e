"""Makes text from agents and servers safe to show."""

import unicodedata

_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp", "Zs"})
# Letters and marks that draw nothing: fillers, joiners and variation selectors.
_BLANK_RANGES = (
    (0x034F, 0x034F),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x2800, 0x2800),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFFA0, 0xFFA0),
    (0xE0100, 0xE01EF),
)


def is_invisible(character: str) -> bool:
    if character.isascii():
        return not character.isprintable()
    code = ord(character)
    return unicodedata.category(character) in _HIDDEN_CATEGORIES or any(
        low <= code <= high for low, high in _BLANK_RANGES
    )


def visible(text: str, *, keep: str = "") -> str:
    """Spells out each character that would not show, as ⟨U+200B⟩, except those to keep."""
    if text.isascii() and text.isprintable():
        return text
    hidden = {ord(each): f"⟨U+{ord(each):04X}⟩" for each in set(text) if each not in keep and is_invisible(each)}
    return text.translate(hidden)


def excerpt(text: str, most: int = 120) -> str:
    """One visible line of at most this many characters."""
    shown = visible(text[: most + 1])
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def listing(items: list[str], most: int = 4) -> str:
    """ "a", "a and b", "a, b and c", or "a, b, c, d and 3 more"."""
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most else items
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
