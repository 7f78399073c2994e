"""Merges a posted form with what changed after its page was opened.

A page carries the values that it opened with. A field that the person left alone takes the value that is stored now.
Where both sides changed one field, the form comes back unsaved.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django import forms
from django.core import signing
from django.core.exceptions import BadRequest
from django.http import QueryDict
from django.utils.text import Truncator

OPENED = "_opened"

# A field's value, as the texts that a browser posts for it.
Value = list[str]
# Each row's values by field. The page's own row has the key "", and an inline row its prefix and id.
Snapshot = dict[str, dict[str, Value]]


class Page:
    """A change page's unbound forms. Of each formset it also holds whether the person may edit the rows."""

    def __init__(self, form: Any, formsets: Sequence[tuple[Any, bool]], relies_on: dict[str, str]) -> None:
        self.form, self.formsets = form, formsets
        self.snapshot: Snapshot = {"": _stored(form), "relies on": {name: [text] for name, text in relies_on.items()}}
        for formset, is_editable in formsets:
            for row in formset.initial_forms:
                self.snapshot[f"{formset.prefix} {row.instance.pk}"] = _stored(row) if is_editable else {}

    def signed(self) -> str:
        return signing.dumps(self.snapshot, salt=OPENED, compress=True)


class Merge:
    """`data` is what the person would have posted had they opened the page now."""

    def __init__(self, posted: QueryDict, page: Page) -> None:
        self.page, self.data = page, posted.copy()
        self.kept: list[str] = []
        self.conflicts: list[str] = []
        token = posted.get(OPENED)
        try:
            # A script that posts no snapshot means every value that it sends.
            self._opened: Snapshot = signing.loads(token, salt=OPENED) if token else page.snapshot
        except signing.BadSignature:
            raise BadRequest("The form is damaged. Open its page again.") from None
        for name, value in page.snapshot["relies on"].items():
            if self._opened["relies on"].get(name) != value:
                self.conflicts.append(f"{name} changed after you opened this page. Check it, then save again.")
        self._merge_row("", page.form, self.data)
        for formset, _ in page.formsets:
            if f"{formset.prefix}-TOTAL_FORMS" in posted:
                self._merge_formset(formset)

    def _merge_row(self, key: str, form: Any, data: QueryDict, *, is_posted: bool = True) -> None:
        opened = self._opened.get(key, {}) if is_posted else {}
        for name, theirs in self.page.snapshot[key].items():
            field, base = form[name], opened.get(name)
            if base == theirs:
                continue
            widget, mine = field.field.widget, _posted(field, data)
            label = f"{field.label} of the {_title(form)}" if key else str(field.label)
            if base is None:
                _write(widget, data, name, theirs)
                continue
            clashes = _is_edit(field, mine, base) and mine != theirs and not _is_set(widget)
            if clashes or "DELETE" in data:
                self.conflicts.append(
                    f"{label} was changed to {_described(field, theirs)} after you opened this page. "
                    "Your edit is below: save again to overrule that change."
                )
            else:
                self.kept.append(f"{label} is now {_described(field, theirs)}.")
            if _is_set(widget):
                added, removed = set(mine) - set(base), set(base) - set(mine)
                _write(widget, data, name, sorted((set(theirs) | added) - removed))
            elif not clashes:
                _write(widget, data, name, theirs)

    def _merge_formset(self, formset: Any) -> None:
        prefix, noun = formset.prefix, formset.model._meta.verbose_name
        posted = _rows_take(self.data, prefix)
        stored = {str(row["id"]): row for row in posted if row.get("id")}
        rows = []
        for form in formset.initial_forms:
            pk = str(form.instance.pk)
            key, is_posted = f"{prefix} {pk}", pk in stored
            rows.append(stored.pop(pk, QueryDict(f"id={pk}", mutable=True)))
            self._merge_row(key, form, rows[-1], is_posted=is_posted)
            if key not in self._opened:
                self.kept.append(f"The {_title(form)} was added.")
        for pk, row in stored.items():
            opened, blank = self._opened.get(f"{prefix} {pk}", {}), formset.empty_form
            name = " ".join(text for field in list(opened)[:2] for text in opened[field])
            is_edited = any(_is_edit(blank[each], _posted(blank[each], row), base) for each, base in opened.items())
            if is_edited and "DELETE" not in row:
                self.conflicts.append(
                    f"The {noun} “{name}” was deleted after you opened this page. "
                    "Your version is below as a new row: save again to add it, or remove it first."
                )
                row["id"] = ""
            else:
                self.kept.append(f"The {noun} “{name}” was deleted." if name else f"A {noun} was deleted.")
        self.data[f"{prefix}-INITIAL_FORMS"] = str(len(rows))
        rows += [row for row in posted if not row.get("id")]
        self.data[f"{prefix}-TOTAL_FORMS"] = str(len(rows))
        for index, row in enumerate(rows):
            for name, texts in row.lists():
                self.data.setlist(f"{prefix}-{index}-{name}", texts)


def _rows_take(data: QueryDict, prefix: str) -> list[QueryDict]:
    """Removes a formset's rows from the data, and returns them under their fields' bare names."""
    rows: dict[int, QueryDict] = defaultdict(lambda: QueryDict(mutable=True))
    for key in list(data):
        if found := re.fullmatch(rf"{re.escape(prefix)}-(\d{{1,9}})-(.+)", key):
            rows[int(found[1])].setlist(found[2], data.getlist(key))
            del data[key]
    return [rows[index] for index in sorted(rows)]


def _stored(form: Any) -> dict[str, Value]:
    values = {}
    for field in form.visible_fields():
        if _is_secret(field.field.widget):
            # The page never holds a secret, so a digest of its ciphertext shows whether it was replaced.
            values[field.name] = [hashlib.sha256(form.instance.ciphertext.encode()).hexdigest()]
        elif not field.field.disabled and field.name != "DELETE":
            values[field.name] = _texts(field.field.widget, field.value())
    return values


def _posted(field: Any, data: QueryDict) -> Value:
    widget = field.field.widget
    return _texts(widget, widget.value_from_datadict(data, {}, field.name))


def _texts(widget: Any, value: Any) -> Value:
    if isinstance(widget, forms.CheckboxInput):
        return ["on"] if value else []
    if isinstance(widget, forms.MultiWidget):
        parts: Any = value if isinstance(value, list) else widget.decompress(value)
        return [text for each, part in zip(widget.widgets, parts, strict=True) for text in _texts(each, part)]
    shown = widget.format_value(value)
    return sorted(shown) if isinstance(shown, list) else [str(shown or "").replace("\r\n", "\n").strip()]


def _write(widget: Any, data: QueryDict, name: str, value: Value) -> None:
    if isinstance(widget, forms.MultiWidget):
        for index, text in enumerate(value):
            data[f"{name}_{index}"] = text
    elif not value or _is_secret(widget):
        data.pop(name, None)
    else:
        data.setlist(name, value)


def _is_edit(field: Any, mine: Value, base: Value) -> bool:
    return any(mine) if _is_secret(field.field.widget) else mine != base


def _is_secret(widget: Any) -> bool:
    return isinstance(widget, forms.PasswordInput)


def _is_set(widget: Any) -> bool:
    return getattr(widget, "allow_multiple_selected", False)


def _title(form: Any) -> str:
    return f"{form.instance._meta.verbose_name} “{form.instance}”"


def _described(field: Any, value: Value) -> str:
    if _is_secret(field.field.widget):
        return "another secret"
    if isinstance(field.field.widget, forms.CheckboxInput):
        return "on" if value else "off"
    labels = {str(key): str(label) for key, label in getattr(field.field, "choices", ())}
    text = ", ".join(labels.get(text, text) for text in value if text)
    return f"“{Truncator(text).chars(300)}”" if text else "empty"
