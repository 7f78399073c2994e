"""Fields for a tool's settings. Each posts text, and describes its setting so that settings.js can draw controls."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from django.core.exceptions import ValidationError
from pydantic import TypeAdapter
from pydantic import ValidationError as SpecError

from registry.admin.fields import JsonField, KindsField, LinesField, WrittenField
from registry.admin.setting_words import CHOICES, Words, words_of
from registry.spec import Spec, values
from registry.spec.tools import CARRIED_KINDS, Carries

Shape = dict[str, Any]

_MISSING = re.compile(r"The key '(\w+)' is missing\.")


class SettingsMedia:
    js = ["trigate/settings.js"]
    css = {"all": ["trigate/settings.css"]}


def setting_field(spec: type[Spec], name: str, *, item: str = "", **options: Any) -> WrittenField:
    """`item` is what one row of a list is called."""
    setting = spec.settings()[name]
    annotation = setting.field.rebuild_annotation()
    shape = _shape(annotation, Words(name, item=item))
    # A description may end with an example for the policy file.
    options = {"help_text": re.sub(r"(:|, such as) [\[{].*", ".", setting.help), **options}
    field: WrittenField
    if shape["type"] == "kinds":
        field, written_as = KindsField(**options), "kinds"
    elif setting.is_list_of_texts and not setting.is_optional:
        field, written_as = LinesField(**options), "lines"
    else:
        field, written_as = JsonField(empty=None if setting.is_optional else setting.type, **options), "json"
    field.widget.attrs |= {"rows": 8, "data-shape": json.dumps(shape), "data-written-as": written_as}
    # On going back, a browser would put an abandoned edit into the hidden box, behind controls that do not show it.
    field.widget.attrs["autocomplete"] = "off"
    field.validators.append(lambda value: _validate(annotation, shape, value))
    return field


def _shape(annotation: Any, words: Words, marks: Sequence[Any] = ()) -> Shape:
    """`marks` are the validators that `Annotated` has put on the type so far."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _shape(inner[0], words, [*marks, *inner[1:]])
    if origin in (Union, UnionType) and inner[1:] == (NoneType,):
        shape = _shape(inner[0], words, marks)
        # A choice or a text has an empty state of its own.
        return shape if shape["type"] in ("choice", "text") else {"type": "optional", "of": shape}
    if _is(values.When, marks):
        return {"type": "conditions", "offers": not words.is_of_result}
    if origin is Literal:
        return _choice(inner)
    for mark in marks:
        if isinstance(check := getattr(mark, "func", None), values.OneOf):
            return _choice(check.choices)
    if origin is tuple:
        return {"type": "list", "of": _shape(inner[0], words), "item": words.item or "row"}
    if origin is Mapping and get_origin(get_args(inner[1])[0] if get_args(inner[1]) else None) is tuple:
        return {"type": "kinds", "of": _shape(inner[1], words._replace(item="argument")), "item": words.item or "kind"}
    if annotation is str:
        is_template = _is(values.Template, marks)
        is_path = is_template or _is(values.ArgumentPath, marks) or _is(values.ArgumentName, marks)
        return {"type": "text", "offers": is_path and not words.is_of_result, "joins": is_template}
    if isinstance(annotation, type) and issubclass(annotation, Spec):
        return _group(annotation)
    return {"type": "flag" if annotation is bool else "json"}


def _is(kind: Any, marks: Sequence[Any]) -> bool:
    return get_args(kind)[-1] in marks


def _choice(choices: Iterable[str]) -> Shape:
    worded = [(each, f"{each}: {CHOICES[each]}" if each in CHOICES else each) for each in choices]
    return {"type": "choice", "choices": worded}


@cache
def _group(spec: type[Spec]) -> Shape:
    keys = []
    for name, setting in spec.settings().items():
        words, is_kind = words_of(spec, name), (spec, name) == (Carries, "kind")
        shape = _choice(CARRIED_KINDS) if is_kind else _shape(setting.field.rebuild_annotation(), words)
        key = {"name": name, "label": words.label, "help": words.help, "shape": shape, "usual": words.is_usual}
        keys.append(key | {"required": setting.field.is_required(), "on": setting.field.default is True})
    return {"type": "group", "keys": keys, "kinds": CARRIED_KINDS if spec is Carries else None}


def _validate(annotation: Any, shape: Shape, value: Any) -> None:
    try:
        TypeAdapter(annotation).validate_python(value)
    except SpecError as error:
        raise ValidationError(list(dict.fromkeys(_problems(error, shape)))) from None


def _problems(error: SpecError, whole: Shape) -> Iterator[str]:
    """Each mistake, after the page's own words for where it is."""
    for each in error.errors():
        shape = whole["of"] if whole["type"] == "optional" else whole
        where: list[str] = []
        for step in each["loc"]:
            key = _key(shape, step)
            if isinstance(step, int):
                where[-1:] = [f"{shape.get('item', 'row').capitalize()} {step + 1}"]
            else:
                where.append(key.get("label", step))
            shape = key.get("shape") or shape.get("of") or {"type": "json"}
            shape = shape["of"] if shape["type"] == "optional" else shape
        problem = str(each["ctx"]["error"]) if each["type"] == "value_error" else f"{each['msg']}."
        if missing := _MISSING.fullmatch(problem):
            problem = f"“{_key(shape, missing[1]).get('label', missing[1])}” is missing."
        yield f"{', '.join(where)}: {problem}" if where else problem


def _key(shape: Shape, name: object) -> Shape:
    return next((key for key in shape.get("keys", ()) if key["name"] == name), {})
