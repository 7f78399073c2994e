"""Users and groups. Whoever edits them can give themselves anything, so only superusers do."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.contrib.auth import admin as auth
from django.contrib.auth.models import Group, Permission, User
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from unfold import forms
from unfold.widgets import UnfoldAdminSelect2MultipleWidget

from registry import access
from registry.admin import display
from registry.admin.base import Rows, ScopedAdmin
from registry.admin.forms import ScopedForm
from registry.admin.site import site
from registry.models import Agent, FlowException, Profile
from registry.services.changes import holder_delete, holder_record, holder_recording, holder_state


class SuperusersOnly(ScopedAdmin):
    filter_horizontal = ()

    def may_add(self, user: User) -> bool:
        return access.may_hand_out_permissions(user)

    may_open = may_add

    def viewable(self, user: User) -> Rows:
        rows: Rows = self.model._default_manager.all()
        return rows if self.may_open(user) else rows.none()

    changeable = deletable = viewable

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Permission:
            ours = Permission.objects.filter(content_type__app_label__in=["registry", "gate"])
            kwargs["queryset"] = ours.exclude(content_type__model__endswith="permission").select_related("content_type")
        kwargs["widget"] = UnfoldAdminSelect2MultipleWidget
        return db_field.formfield(**kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        form.state_before = holder_state(self.model._default_manager.get(pk=obj.pk)) if change else {}
        super().save_model(request, obj, form, change)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        holder_record(form.instance, form.state_before)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        holder_delete(obj)

    def log_change(self, *args: Any, **kwargs: Any) -> Any:
        """Django's own log holds only what came before Changes recorded people."""

    log_addition = log_change

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        earlier = LogEntry.objects.filter(
            content_type__app_label="auth", content_type__model=self.opts.model_name, object_id=object_id
        )
        return super().history_view(request, object_id, {"earlier": earlier.select_related("user")})


class UserForm(ScopedForm, forms.UserChangeForm):
    pass


class NewUserForm(ScopedForm, forms.UserCreationForm):
    pass


@admin.register(User, site=site)
class UserAdmin(SuperusersOnly, auth.UserAdmin[User]):  # type: ignore[misc]
    form = UserForm
    add_form = NewUserForm
    add_fieldsets: Any = auth.UserAdmin.add_fieldsets
    change_password_form = forms.AdminPasswordChangeForm
    panel = "admin/trigate/person.html"
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email", "is_active"]}),
        (
            "Permissions on everything",
            {
                "fields": ["is_superuser", "groups", "user_permissions"],
                "description": "To let someone look after one server or profile, name them as a curator on its page.",
            },
        ),
    ]
    list_display = ["username", "role", "email", "group_names", "last_login"]
    list_filter = ["is_superuser", "is_active", "groups"]

    def get_queryset(self, request: HttpRequest) -> Rows:
        return super().get_queryset(request).prefetch_related("groups")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # So that the last superuser cannot lock everyone out.
        return ["is_active", "is_superuser"] if obj == request.user else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        if request.user in objs:
            return [], {}, set(), ["This is your own account. Another superuser can delete it."]
        return super().get_deleted_objects(objs, request)

    def kept_because(self, row: User) -> str:
        if Agent.objects.filter(Q(owner=row) | Q(approvals__answered_by=row)).exists():
            return "This person owns agents or answered held calls. Switch off Active instead."
        return ""

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        if request.method != "POST" or not self.has_change_permission(request):
            return super().user_change_password(request, id, form_url)
        with transaction.atomic(), holder_recording(user := self.row_or_404(request, id)):
            response = super().user_change_password(request, id, form_url)
            user.refresh_from_db()
        return response

    def panel_context(self, request: HttpRequest, row: User) -> dict[str, Any]:
        return {"dependents": _dependents(row)}

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        vars(request)["_deactivated"] = "is_active" in form.changed_data and not form.instance.is_active

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        response = super().response_change(request, obj)
        if vars(request)["_deactivated"] and any(_dependents(obj).values()):
            messages.warning(request, f"{obj} is deactivated. Check what depends on them, below.")
            return redirect(display.page_of(obj))
        return response

    def role(self, user: User) -> str:
        return display.badge("inactive" if not user.is_active else "superuser" if user.is_superuser else "member")

    @admin.display(description="Groups")
    def group_names(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all()) or display.NOTHING


def _dependents(user: User) -> dict[str, Rows]:
    answers = FlowException.objects.in_force(timezone.now()).filter(author=user)
    return {
        "agents": user.agents.filter(retired=False),
        "answers": answers.select_related("agent", "profile", "tool__server"),
        "profiles": _approved_by(User.objects.filter(pk=user.pk)).exclude(
            pk__in=_approved_by(User.objects.filter(is_active=True).exclude(pk=user.pk))
        ),
    }


def _approved_by(people: Rows) -> Rows:
    """The profiles in use that name any of these people as approver, in person or through a group."""
    codename = access.APPROVER_PERMISSION
    return Profile.objects.filter(
        Q(user_permissions__permission__codename=codename, user_permissions__user__in=people)
        | Q(group_permissions__permission__codename=codename, group_permissions__group__user__in=people),
        retired=False,
    ).distinct()


@admin.register(Group, site=site)
class GroupAdmin(SuperusersOnly, auth.GroupAdmin):  # type: ignore[misc]
    pass
