from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models.expressions import RawSQL
from django.http import HttpRequest
from django.template.loader import render_to_string

from registry import access
from registry.admin import display
from registry.admin.base import ReadOnlyAdmin, Rows, person
from registry.admin.site import site
from registry.models import Change, Profile, Server


@admin.register(Change, site=site)
class ChangeAdmin(ReadOnlyAdmin):
    has_history = False
    list_display = ["at", "actor", "via", "did", "model", "name"]
    fields = ["at", "actor", "via", "did", "model", "name", "difference"]
    list_filter = ["action", "model", "via", "at"]
    search_fields = ["object_name", "actor"]
    show_full_result_count = False

    def viewable(self, user: User) -> Rows:
        return access.changes_viewable(user)

    def may_open(self, user: User) -> bool:
        wholes: list[Rows] = [
            access.viewable(user, Server),
            access.viewable(user, Profile),
            access.agents_viewable(user),
        ]
        return access.holds(user, Change, "view") or any(rows.exists() for rows in wholes)

    def get_list_filter(self, request: HttpRequest) -> Any:
        # The other two find their choices by running the list's query again, and a curator's is slow.
        return self.list_filter if access.holds(person(request), Change, "view") else ["action", "at"]

    def get_queryset(self, request: HttpRequest) -> Rows:
        rows = super().get_queryset(request)
        if access.holds(person(request), Change, "view"):
            return rows
        # A list copies its query many times, and a curator's is slow to build. So it is built once.
        if "_changes_sql" not in vars(request):
            vars(request)["_changes_sql"] = rows.order_by().values("pk").query.sql_with_params()
        return Change.objects.filter(pk__in=RawSQL(*vars(request)["_changes_sql"]))

    @admin.display(description="Action", ordering="action")
    def did(self, change: Change) -> str:
        return display.badge(change.action)

    @admin.display(description="Object", ordering="object_name")
    def name(self, change: Change) -> str:
        return display.text(change.object_name)

    @admin.display(description="Fields")
    def difference(self, change: Change) -> str:
        return render_to_string("admin/trigate/fields.html", {"change": change})
