"""Tells the story in the terminal, at the pace of a reader. A pipe gets it all at once."""

import asyncio
import textwrap

from rich.console import Console
from rich.text import Text

_WIDEST = 100
_LABEL_WIDTH = 11
_SECONDS_PER_WORD = 0.1


class Narrator:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)

    def heading(self, text: str) -> None:
        self._console.print(f"\n{text}", style="bold")

    async def say(self, text: str, label: str = "", style: str = "") -> None:
        lines = textwrap.wrap(
            text,
            max(min(self._console.width, _WIDEST) - _LABEL_WIDTH, 20),
            break_long_words=False,
            break_on_hyphens=False,
        )
        margin = (f"  {label}".ljust(_LABEL_WIDTH), f"bold {style}")
        self._console.print(Text.assemble(margin, ("\n" + " " * _LABEL_WIDTH).join(lines)))
        if self._console.is_terminal:
            await asyncio.sleep(len(text.split()) * _SECONDS_PER_WORD)

    def link(self, url: str) -> None:
        """Never wrapped, so that it can be clicked or copied."""
        self._console.print(Text.assemble("\n  ", (url, "underline cyan"), "\n"))
