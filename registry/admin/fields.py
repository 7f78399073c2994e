"""Form fields that spare people raw JSON."""

import json
import shlex
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from unfold import widgets

from registry.access import Holder


def text_area(example: str = "", rows: int = 3) -> forms.Widget:
    return widgets.UnfoldAdminTextareaWidget(
        {"rows": rows, "placeholder": example, "spellcheck": "false", "data-code": True}
    )


class WrittenField(forms.Field):
    """A list or a mapping that is edited as text."""

    rows = 3

    def __init__(self, *, example: str = "", **options: Any) -> None:
        super().__init__(**{"required": False, "widget": text_area(example, self.rows), **options})

    def read(self, text: str) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> str:
        raise NotImplementedError

    def prepare_value(self, value: Any) -> str:
        return value if isinstance(value, str) else self.write(value) if value else ""

    def to_python(self, value: Any) -> Any:
        return self.read((value or "").replace("\r\n", "\n").strip())

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool((data or "").replace("\r\n", "\n").strip() != self.prepare_value(initial).strip())


class LinesField(WrittenField):
    def read(self, text: str) -> list[str]:
        return [line.strip() for line in text.split("\n") if line.strip()]

    def write(self, value: list[str]) -> str:
        return "\n".join(value)


class KindsField(WrittenField):
    """`kind: value` on each line, for {kind: [value, ...]}."""

    rows = 2

    def read(self, text: str) -> dict[str, list[str]]:
        kinds: dict[str, list[str]] = {}
        for line in filter(str.strip, text.split("\n")):
            kind, colon, value = (part.strip() for part in line.partition(":"))
            if not kind or not colon:
                raise ValidationError(f"“{line.strip()}” needs a kind and a colon before it, such as path:")
            kinds.setdefault(kind, []).extend([value] if value else [])
        return kinds

    def write(self, value: dict[str, list[str]]) -> str:
        return "\n".join(f"{kind}: {item}".strip() for kind, items in value.items() for item in items or [""])


class CommandField(WrittenField):
    rows = 2

    def read(self, text: str) -> list[str]:
        try:
            return shlex.split(text.replace("\\\n", " "))
        except ValueError as error:
            raise ValidationError(f"This is not a whole command line: {str(error).lower()}.") from None

    def write(self, value: list[str]) -> str:
        return shlex.join(value)


class JsonField(WrittenField):
    """An empty box stands for `empty()`, or for null."""

    rows = 2

    def __init__(self, *, empty: type[Any] | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.empty = empty

    def read(self, text: str) -> Any:
        try:
            value = json.loads(text or "null")
        except json.JSONDecodeError as error:
            raise ValidationError(f"Not JSON: {error.msg} at line {error.lineno}, column {error.colno}.") from None
        except (RecursionError, ValueError):
            raise ValidationError("This JSON is nested too deeply, or holds too long a number.") from None
        if value in (None, "", [], {}):
            return self.empty() if self.empty else None
        return value

    def write(self, value: Any) -> str:
        line = json.dumps(value)
        return line if len(line) <= 80 else json.dumps(value, indent=2)


class CheckboxesField(forms.MultipleChoiceField):
    def __init__(self, choices: Iterable[tuple[str, str]], **options: Any) -> None:
        widget = widgets.UnfoldAdminCheckboxSelectMultipleWidget
        super().__init__(**{"choices": list(choices), "required": False, "widget": widget, **options})


def holder_name(holder: Holder) -> str:
    return f"group:{holder.name}" if isinstance(holder, Group) else holder.get_username()


def _everyone() -> dict[str, Holder]:
    everyone: list[Holder] = [*User.objects.order_by("username"), *Group.objects.order_by("name")]
    return {holder_name(holder): holder for holder in everyone}


class HoldersField(forms.MultipleChoiceField):
    """Users and groups, named as in a policy file."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            choices=lambda: [(name, name) for name in _everyone()],
            required=False,
            widget=widgets.UnfoldAdminSelect2MultipleWidget,
            **options,
        )

    def clean(self, value: Any) -> list[Holder]:
        chosen = super().clean(value)
        return [holder for name, holder in _everyone().items() if name in chosen]
