"""Users and groups. Whoever edits them can give themselves anything, so only superusers do."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.models import Group, Permission, User
from django.db.models import Q
from django.http import HttpRequest
from unfold import forms
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelect2MultipleWidget

from registry import access
from registry.admin import display
from registry.admin.base import Rows, person
from registry.admin.site import site
from registry.models import Agent


class SuperusersOnly(ModelAdmin):
    filter_horizontal = ()

    def has_module_permission(self, request: HttpRequest) -> bool:
        return access.may_hand_out_permissions(person(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    has_change_permission = has_delete_permission = has_view_permission

    def get_queryset(self, request: HttpRequest) -> Rows:
        rows: Rows = super().get_queryset(request)
        return rows if self.has_module_permission(request) else rows.none()

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Permission:
            ours = Permission.objects.filter(content_type__app_label__in=["registry", "gate"])
            kwargs["queryset"] = ours.exclude(content_type__model__endswith="permission").select_related("content_type")
        kwargs["widget"] = UnfoldAdminSelect2MultipleWidget
        return db_field.formfield(**kwargs)


@admin.register(User, site=site)
class UserAdmin(SuperusersOnly, auth.UserAdmin[User]):  # type: ignore[misc]
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    add_fieldsets: Any = auth.UserAdmin.add_fieldsets
    change_password_form = forms.AdminPasswordChangeForm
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
        if Agent.objects.filter(Q(owner__in=objs) | Q(approvals__answered_by__in=objs)).exists():
            return [], {}, set(), ["This person owns agents or answered held calls. Switch off Active instead."]
        rows, counts, _, protected = super().get_deleted_objects(objs, request)
        return rows, counts, set(), protected

    def role(self, user: User) -> str:
        return display.badge("inactive" if not user.is_active else "superuser" if user.is_superuser else "member")

    @admin.display(description="Groups")
    def group_names(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all()) or display.NOTHING


@admin.register(Group, site=site)
class GroupAdmin(SuperusersOnly, auth.GroupAdmin):  # type: ignore[misc]
    pass
