"""What kind of server a listing comes from, which settles what one definition leaves open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from registry.suggestions import nouns, verbs
from registry.suggestions.features import Reading


@dataclass(frozen=True)
class Setting:
    # The word that most of its tools' names start with, such as the product's name.
    prefix: str = ""
    is_browser: bool = False
    is_database: bool = False
    # It looks things up in public sources, and keeps nobody's data.
    is_reference: bool = False
    # It works on the user's own machine.
    is_local: bool = False
    # Much of what it holds is text from other people.
    is_shared: bool = False


def setting_of(tools: Sequence[Reading]) -> Setting:
    def share(test: Callable[[Reading], object]) -> float:
        return sum(bool(test(tool)) for tool in tools) / max(1, len(tools))

    def mentioning(words: frozenset[str]) -> float:
        return share(lambda tool: words.intersection(tool.name_words + tool.summary_words))

    firsts = sorted(tool.name_words[0] for tool in tools if len(tool.name_words) > 1)
    commonest = max(dict.fromkeys(firsts), key=firsts.count, default="")
    is_prefix = commonest not in verbs.STRONG | verbs.RUNS and firsts.count(commonest) >= max(2, 0.7 * len(tools))
    changing = share(lambda tool: (verbs.STRONG_WRITES - {"start"}).intersection(tool.name_words))
    public = share(lambda tool: nouns.REFERENCE & tool.all_words)
    return Setting(
        prefix=commonest if is_prefix else "",
        is_browser=share(_drives_a_browser) >= 0.4,
        is_database=mentioning(nouns.DATABASE) >= 0.3,
        is_reference=changing <= 0.15 and public >= 0.5 and mentioning(nouns.OWNERSHIP) < 0.2,
        is_local=share(lambda tool: tool.hints.get("openWorldHint") is False) >= 0.8 or mentioning(nouns.LOCAL) >= 0.5,
        is_shared=mentioning(nouns.OUTSIDE_TEXT) >= 0.3,
    )


def _drives_a_browser(tool: Reading) -> bool:
    words = {*tool.name_words, *tool.summary_words, *(each.key for each in tool.top_arguments)}
    return bool(nouns.BROWSER & words) or {"selected", "page"} <= words or {"element", "page"} <= words
