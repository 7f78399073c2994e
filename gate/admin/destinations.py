"""Where notices are sent. Whoever edits these makes the server send anywhere, so only superusers may."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminPasswordWidget

from gate.models.notifications import Destination, Notice
from gate.notifications.destinations import destination_delete, destination_save, service_of
from gate.notifications.notices import channel_test
from registry.admin import display
from registry.admin.base import Rows, ScopedAdmin
from registry.admin.forms import ScopedForm
from registry.admin.operations import Operation
from registry.admin.site import site


class DestinationForm(ScopedForm):
    url = forms.CharField(
        label="Apprise URL",
        max_length=4000,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text="Such as ntfys://ntfy.example.org/topic or mailtos://user:password@example.org?to=ada@example.org. "
        "It is stored encrypted and never shown again.",
    )

    class Meta:
        help_texts = {
            "user": "It is told of the calls that this person may answer, and of drift in the servers they curate.",
            "group": "Or of those of any member of this group.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.fields["url"].required = False
            self.fields["url"].help_text = "Leave it empty to keep the stored one."

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if url:
            service_of(url)
        return url


@admin.register(Destination, site=site)
class DestinationAdmin(ScopedAdmin):
    form = DestinationForm
    select_related = ["user", "group"]
    readonly_fields = ["service", "state", "last_sent", "last_failure"]
    add_fieldsets = [(None, {"fields": ["name", "url", "user", "group"]})]
    fieldsets = [
        (None, {"fields": ["name", "url", "user", "group", "paused"]}),
        ("Sending", {"fields": [*readonly_fields]}),
    ]
    list_display = ["name", "service", "tells", "state", "last_sent", "last_failure"]
    search_fields = ["name", "user__username", "group__name"]
    operations = [
        Operation(
            "test",
            "Send a test",
            "Reload in a moment to see how the test went for",
            "send",
            lambda row: channel_test(channel=row),
        )
    ]

    def viewable(self, user: User) -> Rows:
        return Destination.objects.all() if user.is_superuser else Destination.objects.none()

    changeable = deletable = viewable

    def may_add(self, user: User) -> bool:
        return user.is_superuser

    may_open = may_add

    def choices(self, user: User, field: str) -> Rows:
        return User.objects.order_by("username") if field == "user" else Group.objects.order_by("name")

    def get_queryset(self, request: HttpRequest) -> Rows:
        rows: Rows = (
            super()
            .get_queryset(request)
            .annotate(is_testing=Exists(Notice.objects.filter(kind=Notice.Kind.TEST, destinations=OuterRef("pk"))))
        )
        return rows

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        destination_save(destination=obj, url=form.cleaned_data["url"])

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        destination_delete(destination=obj)

    def tells(self, destination: Destination) -> str:
        return f"Group {destination.group}" if destination.group else str(destination.user)

    def state(self, destination: Destination) -> str:
        if getattr(destination, "is_testing", False):
            return display.badge("queued")
        if destination.paused or destination.failures:
            return display.badge("paused" if destination.paused else "failed")
        return display.badge("active" if destination.last_sent_at else "untested")

    def last_sent(self, destination: Destination) -> str:
        return display.ago(destination.last_sent_at)

    @admin.display(description="Last error")
    def last_failure(self, destination: Destination) -> str:
        if not destination.last_error:
            return display.NOTHING
        return format_html("{} ({})", destination.last_error, display.ago(destination.last_error_at))
