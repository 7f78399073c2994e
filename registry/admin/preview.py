"""A Preview button beside Save. The registry rehearses the save; the app that keeps the log says what it would do."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, ClassVar, Protocol

from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse

from registry.admin.base import PartAdmin, ScopedAdmin, person
from registry.models import Profile, Tool

_BUTTON = "_preview"


class Preview(Protocol):
    """Made while the policy is still as it was."""

    def capture(self) -> None:
        """Called while the database reads as if the form were saved. It holds the write lock, so be quick."""

    def respond(self, request: HttpRequest) -> HttpResponse:
        """Called once the save is rolled back."""


class Previewable(ScopedAdmin):
    """For a profile, a tool, or a part of either."""

    previewer: ClassVar[Callable[[User, Profile | Tool], Preview] | None] = None
    change_form_outer_before_template: Any = "admin/trigate/preview_slot.html"

    def changeform_view(self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if _BUTTON not in request.POST:
            return super().changeform_view(request, object_id, *args, **kwargs)
        if not self._offers_preview(is_new=object_id is None):
            raise Http404
        subject = self._subject(request, object_id)
        preview = Previewable.previewer(person(request), subject) if Previewable.previewer and subject else None
        with transaction.atomic():
            response: Any = super().changeform_view(request, object_id, *args, **kwargs)
            form_page = getattr(response, "context_data", None)
            if preview and not form_page:
                preview.capture()
            transaction.set_rollback(True)
        if form_page or not preview:
            return self.page(request, "preview_mistakes", mistakes=list(_mistakes(form_page)) if form_page else [])
        return preview.respond(request)

    def message_user(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        # Django would announce the save that is being rolled back.
        if _BUTTON not in request.POST:
            super().message_user(request, *args, **kwargs)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        row = context["original"]
        if self._offers_preview(is_new=row is None) and (row is None or self.has_change_permission(request, row)):
            attrs = {
                "hx-post": request.path,
                "hx-include": f"#{self.opts.model_name}_form",
                "hx-vals": f'{{"{_BUTTON}": "1"}}',
                "hx-target": "#preview",
                "hx-swap": "innerHTML show:top",
            }
            button = SimpleNamespace(action_name=_BUTTON, description="Preview", icon="", attrs=attrs)
            context["actions_submit_line"] = [button, *context.get("actions_submit_line", ())]
        return super().render_change_form(request, context, *args, **kwargs)

    def _offers_preview(self, *, is_new: bool) -> bool:
        """A new profile or tool has no past."""
        return Previewable.previewer is not None and not (is_new and self.model in (Profile, Tool))

    def _subject(self, request: HttpRequest, object_id: str | None) -> Any:
        row = self.row_or_404(request, object_id) if object_id else None
        if isinstance(row, Profile | Tool) or not isinstance(self, PartAdmin):
            return row
        if row is not None:
            return getattr(row, self.whole)
        chosen = request.POST.get(self.whole, "")
        return self.choices(person(request), self.whole).filter(pk=chosen).first() if chosen.isdecimal() else None


def _mistakes(form_page: dict[str, Any]) -> Iterator[str]:
    forms = [form_page["adminform"].form]
    for inline in form_page["inline_admin_formsets"]:
        forms += inline.formset.forms
        yield from inline.formset.non_form_errors()
    for form in forms:
        for name, errors in form.errors.items():
            yield " ".join(errors if name == NON_FIELD_ERRORS else [f"{form[name].label}:", *errors])
