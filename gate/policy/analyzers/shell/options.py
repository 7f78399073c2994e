"""Sorts a program's arguments into options and operands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Syntax:
    values: frozenset[str] = frozenset()
    """Options that take a value. `--*` is every long option but the switches, and `of=` is one like `dd`'s."""
    switches: frozenset[str] = frozenset()
    attached: frozenset[str] = frozenset()
    """Short options whose value, if any, is in the same word."""
    single_dash: bool = False
    """`-name` is one option, and `--name` is the same."""
    subcommands: Mapping[str, "Syntax"] = field(default_factory=dict)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def syntax(values: str, attached: str = "", *, single_dash: bool = False) -> Syntax:
    return Syntax(frozenset(values.split()), attached=frozenset(attached.split()), single_dash=single_dash)


@dataclass(slots=True)
class Arguments:
    options: dict[str, list[str]]
    """Each option's values. A bare flag has an empty value, and `--` has the words that follow it, if any."""
    operands: list[str]

    def values(self, *names: str) -> list[str]:
        found: list[str] = []
        for name in names:
            if name in self.options:
                found += self.options[name]
        return found

    def last(self, *names: str) -> str:
        found = self.values(*names)
        return found[-1] if found else ""

    def has(self, *names: str) -> bool:
        return not self.options.keys().isdisjoint(names)


def read_arguments(words: Sequence[str], how: Syntax, *, until_operand: bool = False) -> Arguments:
    """With `until_operand`, everything from the first operand on is an operand, as for a program that runs another."""
    options: dict[str, list[str]] = {}
    operands: list[str] = []
    at = 0
    while at < len(words):
        word = words[at]
        at += 1
        if word == "--":
            if at < len(words):
                options["--"] = [*words[at:], ""]
            operands += words[at:]
            break
        if word[:1] == "-" and word != "-":
            at += _option(word, words[at] if at < len(words) else "", how, options)
        elif "=" in word and (name := word[: word.index("=") + 1]) in how.values:
            options.setdefault(name, []).append(word[len(name) :])
        elif until_operand:
            operands += words[at - 1 :]
            break
        else:
            operands.append(word)
            how = how.subcommands.get(word, how)
    return Arguments(options, operands)


def _option(word: str, following: str, how: Syntax, options: dict[str, list[str]]) -> bool:
    """Records an option, and returns whether it took the following word as its value."""
    if word in how.values and not how.single_dash and not word.startswith("--no-"):
        options.setdefault(word, []).append(following)
        return True
    if word[1] == "-" or how.single_dash:
        name, equals, value = word.partition("=")
        if how.single_dash and name.startswith("--"):
            name = name[1:]
        guessed = "--*" in how.values and name not in how.switches and not following.startswith("-")
        takes = not equals and (name in how.values or (guessed and not name.startswith("--no-")))
        options.setdefault(name, []).append(following if takes else value)
        if name.startswith("--no-"):
            options.pop("--" + name[5:], None)
        return takes
    for index in range(1, len(word)):
        name = "-" + word[index]
        if name in how.values or name in how.attached or word.startswith("=", index + 1):
            value = word[index + 1 :]
            takes = not value and name in how.values
            options.setdefault(name, []).append(following if takes else value.removeprefix("="))
            return takes
        options.setdefault(name, []).append("")
    return False
