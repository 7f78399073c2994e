"""Reduces a definition, however malformed, to the words and arguments that the rules look at."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

_MAX_TEXT = 4000
_MAX_ARGUMENTS = 300
_MAX_STEPS = 2000
_DEEPEST = 6
_PASSIVE = ("resource", "template", "prompt")
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}[.!?])\s|\n\s*\n|\n\s*(?:Args|Returns|Parameters)\b")
_TAG = re.compile(r"^(?:\s*(?:\[[^\]]{0,40}\]|<\w+>|\w+ \|))+")
_PLAIN_KEY = re.compile(r"[\w$@-]{1,64}", re.ASCII)
_NOT_PLURALS = frozenset({"news", "series", "alias", "canvas", "kubernetes", "dns", "sms", "rss", "aws", "redis"})
_PATH = re.compile(r"(?:\w+_)?(?:path|filepath|dir|directory)|cwd|workdir")
_MAYBE_PATH = re.compile(
    r"source|destination|src|dst|dest|folder|(?:(?:source|destination|input|output)_)?file(?:_?name)?"
)
_NOT_ON_DISK = frozenset({"json", "xpath", "api", "url", "field", "key", "menu", "node", "sort"})


def singular(word: str) -> str:
    """Also turns "fetches" into "fetch"."""
    if len(word) < 3 or word in _NOT_PLURALS or word == "ls" or word.endswith(("ss", "us", "sis")):
        return word
    if word.endswith("ies") and word not in ("cookies", "movies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "ches", "xes", "statuses", "aliases", "echoes")) and word != "caches":
        return word[:-2]
    return word.removesuffix("s")


def words_of(text: str) -> tuple[str, ...]:
    return tuple(singular(word.lower()) for word in _WORD.findall(text))


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(map(singular, text.split()))


@dataclass(frozen=True)
class Argument:
    # As a policy names it, such as files[].path.
    path: str
    words: tuple[str, ...]
    types: frozenset[str]
    description: str
    choices: tuple[str, ...]
    default: Any
    required: bool = False

    @property
    def key(self) -> str:
        return "_".join(self.words)

    @property
    def is_top_level(self) -> bool:
        return "." not in self.path

    @property
    def is_text(self) -> bool:
        return "string" in self.types or not self.types

    @property
    def is_plain(self) -> bool:
        """Whether it holds a text or a number of the caller's choice."""
        return (self.is_text or bool(self.types & {"integer", "number"})) and not self.choices

    @property
    def is_path(self) -> bool:
        if not self.is_text or self.choices:
            return False
        if _PATH.fullmatch(self.key):
            return not _NOT_ON_DISK.intersection(self.words)
        return bool(_MAYBE_PATH.fullmatch(self.key)) and (
            "path" in self.description.lower()
            or self.key in ("input_file", "output_file")
            or (not self.description and self.is_top_level)
        )

    @property
    def names_a_record(self) -> bool:
        return self.is_top_level and self.words[-1:] in (("id",), ("uuid",), ("gid",))


@dataclass(frozen=True)
class Reading:
    name: str
    description: str
    arguments: tuple[Argument, ...]
    hints: Mapping[str, bool]
    # A resource or a prompt, which can only be read.
    is_passive: bool = False
    # The fields of its result, if it has an output schema.
    fields: tuple[Argument, ...] = ()

    @cached_property
    def name_words(self) -> tuple[str, ...]:
        return words_of(self.name)

    @cached_property
    def name_plurals(self) -> frozenset[str]:
        """Words such as "replies", which in a name are nouns."""
        return frozenset(self.name_words) - {word.lower() for word in _WORD.findall(self.name)}

    @cached_property
    def summary(self) -> str:
        """The first sentence. Later ones tend to speak of other tools."""
        return _SENTENCE_END.split(_TAG.sub("", self.description).strip(), maxsplit=1)[0][:300]

    @cached_property
    def summary_words(self) -> tuple[str, ...]:
        return words_of(self.summary.lower())

    @cached_property
    def all_words(self) -> frozenset[str]:
        return frozenset(self.name_words + words_of(self.description.lower()))

    @cached_property
    def top_arguments(self) -> tuple[Argument, ...]:
        return tuple(argument for argument in self.arguments if argument.is_top_level)

    @cached_property
    def paths(self) -> tuple[Argument, ...]:
        return tuple(argument for argument in self.arguments if argument.is_path)

    def argument(self, keys: frozenset[str]) -> Argument | None:
        """The first top-level text argument with one of these names."""
        return next((each for each in self.top_arguments if each.key in keys and each.is_text), None)


def read(definition: Mapping[str, Any]) -> Reading:
    annotations = _mapping(definition.get("annotations"))
    title = _text(definition.get("title")) or _text(annotations.get("title"))
    return Reading(
        name=_text(definition.get("name"))[:128],
        description=_text(definition.get("description")) or title,
        arguments=_described_by(_mapping(definition.get("inputSchema"))),
        fields=_described_by(_mapping(definition.get("outputSchema"))),
        hints={key: value for key, value in annotations.items() if isinstance(value, bool)},
        is_passive=any(
            _text(definition.get("name")).startswith(f"{kind}--") and kind in definition for kind in _PASSIVE
        ),
    )


def _described_by(schema: dict[str, Any]) -> tuple[Argument, ...]:
    found: dict[str, Argument] = {}
    for argument in islice(_arguments(schema, schema, "", 0), _MAX_STEPS):
        if argument and len(found) < _MAX_ARGUMENTS:
            found[argument.path] = _joined(found.get(argument.path), argument)
    required = _list(schema.get("required"))[:_MAX_ARGUMENTS]
    return tuple(replace(each, required=each.path.removesuffix("[]") in required) for each in found.values())


def _arguments(schema: dict[str, Any], root: dict[str, Any], path: str, depth: int) -> Iterator[Argument | None]:
    """One item for each step, so that the caller can bound a schema that refers to itself. Shallow ones come first."""
    yield None
    if depth > _DEEPEST:
        return
    schema = _resolved(schema, root)
    children = [
        (f"{path}.{key}".removeprefix("."), _resolved(_mapping(child), root))
        for key, child in islice(_mapping(schema.get("properties")).items(), _MAX_ARGUMENTS)
        if _PLAIN_KEY.fullmatch(key)
    ]
    for child_path, child in children:
        yield _argument(child_path, child, root)
    for child_path, child in children:
        yield from _arguments(child, root, child_path, depth + 1)
    for option in _options(schema):
        yield from _arguments(option, root, path, depth + 1)
    if path and (items := _mapping(schema.get("items"))):
        yield from _arguments(items, root, f"{path}[]", depth + 1)


def _argument(path: str, schema: dict[str, Any], root: dict[str, Any]) -> Argument:
    shapes = [schema, *(_resolved(option, root) for option in _options(schema))]
    items = [_resolved(_mapping(shape["items"]), root) for shape in shapes if "items" in shape]
    is_list = _types(shapes) == {"array"}
    choices = [each for shape in shapes + items for each in [*_list(shape.get("enum"))[:100], shape.get("const")]]
    return Argument(
        path=f"{path}[]" if is_list else path,
        words=words_of(path.rpartition(".")[2]),
        types=_types(items if is_list else shapes),
        description=_text(schema.get("description")),
        choices=tuple(dict.fromkeys(each for each in choices if isinstance(each, str) and _PLAIN_KEY.fullmatch(each))),
        default=schema.get("default"),
    )


def _joined(first: Argument | None, second: Argument) -> Argument:
    """One argument that two branches of a schema both describe."""
    if first is None:
        return second
    choices = tuple(dict.fromkeys(first.choices + second.choices))
    return Argument(first.path, first.words, first.types | second.types, first.description, choices, first.default)


def _types(shapes: list[dict[str, Any]]) -> frozenset[str]:
    named = [each for shape in shapes for each in _list(shape.get("type")) or [shape.get("type")]]
    return frozenset(each for each in named if isinstance(each, str)) - {"null"}


def _options(schema: dict[str, Any]) -> list[dict[str, Any]]:
    return [_mapping(option) for key in ("anyOf", "oneOf", "allOf") for option in _list(schema.get(key))[:30]]


def _resolved(schema: dict[str, Any], root: dict[str, Any]) -> dict[str, Any]:
    if not (reference := _text(schema.get("$ref"))).startswith("#/"):
        return schema
    for step in reference.split("/")[1:]:
        root = _mapping(root.get(step))
    return root | schema


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _text(value: object) -> str:
    return value[:_MAX_TEXT] if isinstance(value, str) else ""
