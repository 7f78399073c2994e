"""What every spec is built on, and how the rest of the registry reads its keys."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator
from pydantic.fields import FieldInfo

# This mark goes in a key's `Annotated[...]`.
REQUIRED_IN_FILE = "A file must give it, although it has a default."


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """A sentence to append that names the near word, or nothing."""
    near = get_close_matches(word.lower()[:128], list(known), n=1, cutoff=cutoff)
    return f" Did you mean {near[0]}?" if near else ""


class Spec(BaseModel):
    # Validators are built at first use, since every command imports this package.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    @cache
    def settings(cls) -> Mapping[str, "Setting"]:
        """Its keys, in the order in which an export writes them."""
        return {name: Setting(name, field) for name, field in cls.model_fields.items()}

    @classmethod
    def keys_for(cls, given: Any) -> tuple[Collection[str], Collection[str]]:
        """The keys that a mapping needs, and all that it may have."""
        return [name for name, field in cls.model_fields.items() if field.is_required()], cls.model_fields

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        """Pydantic would refuse the same mistakes, but would not name the nearest key."""
        if isinstance(given, cls):
            return given
        required, known = cls.keys_for(given)
        if not isinstance(given, dict):
            raise ValueError(f"Expected a mapping with: {', '.join(sorted(known))}.")
        if unknown := [key for key in given if key not in known]:
            advice = suggestion(str(unknown[0]), known) or f" The keys are: {', '.join(sorted(known))}."
            raise ValueError(f"Unknown key {unknown[0]!r}.{advice}")
        if missing := [key for key in required if key not in given]:
            raise ValueError(f"The key {min(missing)!r} is missing.")
        return given


@dataclass(frozen=True)
class Setting:
    """One key of a spec, described for the code that builds a column, a file's key or a form field from it."""

    name: str
    field: FieldInfo

    @cached_property
    def type(self) -> Any:
        """What is stored: str, bool, int, float, datetime, list or dict."""
        return _stored_type(self.field.annotation)

    @property
    def is_list_of_texts(self) -> bool:
        return self.type is list and _stored_type(get_args(_bare(self.field.annotation))[0]) is str

    @property
    def is_optional(self) -> bool:
        return NoneType in get_args(self.field.annotation)

    @property
    def choices(self) -> tuple[str, ...]:
        bare = _bare(self.field.annotation)
        return get_args(bare) if get_origin(bare) is Literal else ()

    @property
    def help(self) -> str:
        return self.field.description or ""

    @property
    def is_required_in_file(self) -> bool:
        return self.field.is_required() or REQUIRED_IN_FILE in self.field.metadata

    def problem_with(self, value: Any) -> str:
        """The first thing that is wrong with the value, as a sentence. Empty if it is valid."""
        try:
            self._adapter.validate_python(value)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "value_error":
                return str(first["ctx"]["error"])
            return f"{'.'.join(map(str, first['loc']))}: {first['msg']}.".removeprefix(": ")
        return ""

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.field.rebuild_annotation())


def _bare(annotation: Any) -> Any:
    """The type without its `Annotated` and its `| None`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def _stored_type(annotation: Any) -> Any:
    bare = _bare(annotation)
    origin = get_origin(bare) or bare
    if origin is Literal:
        return str
    if issubclass(origin, Mapping | Spec):
        return dict
    return list if origin is tuple else origin
