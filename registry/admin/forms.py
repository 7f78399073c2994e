"""What the admin's model forms share."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from django import forms
from django.contrib.admin.utils import flatten_fieldsets
from django.contrib.auth.models import User

from registry import access
from registry.admin.fields import JsonField, LinesField, WrittenField, holder_name
from registry.spec import Spec

F = TypeVar("F", bound="ScopedForm")


class ScopedForm(forms.ModelForm[Any]):
    """Knows who is filling it in."""

    user: User
    # Where the person's edits meet changes that were made after they opened the page.
    conflicts: Sequence[str] = ()
    # Each HoldersField's permissions. Its holders are those of the first.
    holder_fields: ClassVar[dict[str, tuple[str, ...]]] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, codenames in self.holder_fields.items():
            if name in self.fields and self.instance.pk:
                self.initial[name] = [holder_name(holder) for holder in access.holders(self.instance, codenames[0])]

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name, field in self.fields.items():
            # Text cannot spell every stored value, so a box that nobody touched keeps its own.
            if isinstance(field, WrittenField) and self.instance.pk and name not in self.changed_data:
                self.cleaned_data[name] = self.initial.get(name)
                self.errors.pop(name, None)
        return self.cleaned_data

    def full_clean(self) -> None:
        super().full_clean()
        for conflict in self.conflicts:
            self.add_error(None, conflict)

    def save_holders(self) -> None:
        for name, codenames in self.holder_fields.items():
            if name in self.changed_data:
                access.holders_set(target=self.instance, codenames=codenames, wanted=self.cleaned_data[name])


def _box(spec: type[Spec], name: str) -> WrittenField:
    setting = spec.settings()[name]
    if setting.is_list_of_texts and not setting.is_optional:
        return LinesField(help_text=f"{setting.help} One on each line.")
    return JsonField(empty=None if setting.is_optional else setting.type, help_text=setting.help)


def with_boxes(spec: type[Spec], box: Callable[[type[Spec], str], WrittenField] = _box) -> Callable[[type[F]], type[F]]:
    """Gives a form a text box for each list or mapping of the spec that has no field. Django makes the rest."""

    def decorate(form: type[F]) -> type[F]:
        for name, setting in spec.settings().items():
            if setting.type in (list, dict):
                form.declared_fields.setdefault(name, box(spec, name))
        return form

    return decorate


def with_other_keys(spec: type[Spec], fieldsets: Any) -> Any:
    """Adds to the last fieldset every key of the spec that none of them names."""
    *first, (title, options) = fieldsets
    placed = flatten_fieldsets(fieldsets)
    others = [name for name in spec.settings() if name not in placed]
    return [*first, (title, options | {"fields": [*options["fields"], *others]})]


def curator_permissions(model: Any) -> tuple[str, ...]:
    """The permission to change comes first: it is what makes a curator."""
    return tuple(sorted(access.CURATOR_PERMISSIONS[model], key=lambda codename: not codename.startswith("change_")))


def for_user(form: Any, user: User, conflicts: Sequence[str] = ()) -> Any:
    return type(form.__name__, (form,), {"user": user, "conflicts": conflicts})
