"""What kind of server a listing comes from, which settles what one definition leaves open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from registry.suggestions import nouns, verbs
from registry.suggestions.features import Reading, words_of
from registry.suggestions.records import record_shape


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
    # It keeps files or documents where other people can be given access.
    is_hosted: bool = False
    # Many of its tools name a file on the user's own disk.
    is_on_disk: bool = False
    # It works on documents that one tool opens from a file and another saves.
    saves_documents: bool = False
    # It keeps an agent's own notes between conversations.
    is_memory: bool = False
    # It reads mail, so whoever is written to may also have written what steers the agent.
    reads_mail: bool = False
    # Every tool, even a plain read, is marked destructive, as some SDKs do when the author says nothing.
    has_default_hints: bool = False
    # It marks a tool that only adds as destructive, so that hint means no more than "writes".
    marks_every_write: bool = False
    # It lists people whom neither an agent nor an outsider seems able to add.
    has_closed_directory: bool = False
    dialect: str = ""
    # The kinds of record whose people its results show.
    record_kinds: tuple[str, ...] = ()


def setting_of(tools: Sequence[Reading]) -> Setting:
    def share(test: Callable[[Reading], object]) -> float:
        return sum(bool(test(tool)) for tool in tools) / max(1, len(tools))

    def mentioning(words: frozenset[str]) -> float:
        return share(lambda tool: words.intersection(tool.name_words + tool.summary_words))

    firsts = sorted(tool.name_words[0] for tool in tools if len(tool.name_words) > 1)
    commonest = max(dict.fromkeys(firsts), key=firsts.count, default="")
    is_verb = commonest in verbs.STRONG | verbs.RUNS | verbs.DRAWS
    is_prefix = not is_verb and firsts.count(commonest) >= max(2, 0.7 * len(tools))
    changing = share(lambda tool: (verbs.STRONG_WRITES - {"start"}).intersection(tool.name_words))
    public = share(lambda tool: nouns.REFERENCE & tool.all_words or tool.argument(frozenset({"ticker"})))
    named = {word for tool in tools for word in tool.name_words}
    is_hosted = bool(verbs.SHARES & named) or mentioning(nouns.HOSTED) >= 0.1
    marked = [tool for tool in tools if tool.hints.get("destructiveHint")]
    dialects = {nouns.SQL_DIALECTS[word] for tool in tools for word in tool.all_words & nouns.SQL_DIALECTS.keys()}
    return Setting(
        prefix=commonest if is_prefix else "",
        is_browser=share(drives_a_browser) >= 0.4,
        is_database=mentioning(nouns.DATABASE) >= 0.3,
        is_reference=changing <= 0.15 and public >= 0.5 and mentioning(nouns.OWNERSHIP) < 0.2,
        is_local=share(lambda tool: tool.hints.get("openWorldHint") is False) >= 0.8 or mentioning(nouns.LOCAL) >= 0.5,
        is_shared=mentioning(nouns.OUTSIDE_TEXT) >= 0.3,
        is_hosted=is_hosted,
        is_on_disk=not is_hosted and share(_names_a_file) >= 0.4,
        saves_documents=not is_hosted and _saves_documents(tools),
        is_memory=not is_hosted and share(_remembers) >= 0.5,
        reads_mail=any(
            _is_a_plain_read(tool) and nouns.MAIL & {*tool.name_words, *tool.summary_words} for tool in tools
        ),
        has_default_hints=len(marked) == len(tools) and sum(map(_is_a_plain_read, marked)) >= 2,
        marks_every_write=any({"create", "add"}.intersection(tool.name_words[:2]) for tool in marked),
        has_closed_directory=not nouns.CUSTOMERS & named and not any(map(_changes_the_directory, tools)),
        dialect=dialects.pop() if len(dialects) == 1 else "",
        record_kinds=tuple(sorted({shape["kind"] for tool in tools if (shape := record_shape(tool))})),
    )


def _names_a_file(tool: Reading) -> bool:
    """A wiki's page or a vault's secret has a path too."""
    return any(nouns.FILES & {*each.words, *words_of(each.description), *tool.summary_words} for each in tool.paths)


def _saves_documents(tools: Sequence[Reading]) -> bool:
    return all(any(verb in tool.name_words and _names_a_file(tool) for tool in tools) for verb in ("open", "save"))


def _remembers(tool: Reading) -> bool:
    return "memory" in tool.name_words and not {"team", "shared", "organization"} & tool.all_words


def _is_a_plain_read(tool: Reading) -> bool:
    return not verbs.READS.isdisjoint(tool.name_words) and verbs.WRITES.isdisjoint(tool.name_words)


def _changes_the_directory(tool: Reading) -> bool:
    return bool(nouns.DIRECTORY.intersection(tool.name_words)) and not _is_a_plain_read(tool)


def drives_a_browser(tool: Reading) -> bool:
    words = {*tool.name_words, *tool.summary_words, *(each.key for each in tool.top_arguments)}
    return bool(nouns.BROWSER & words) or {"selected", "page"} <= words or {"element", "page"} <= words
