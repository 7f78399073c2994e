"""Agents' keys and people's tokens. A new secret appears in the answer to one POST and nowhere else."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold.widgets import UnfoldAdminSelectWidget

from registry import access
from registry.admin import display
from registry.admin.base import ReadOnlyAdmin, Rows, ScopedAdmin, ScopedFilter, person
from registry.admin.operations import Operation
from registry.admin.site import site
from registry.admin.status import key_status
from registry.models import Agent, AgentKey, PersonToken
from registry.models.agents import Credential
from registry.services.credentials import credential_revoke, credential_state, person_token_issue
from registry.services.freezes import is_frozen


def _lifetimes() -> list[tuple[object, str]]:
    most = settings.TRIGATE_KEY_MAX_DAYS
    shorter = [(days, f"Expires in {days} days") for days in (7, 30, 90, 365) if not most or days < most]
    return [("", f"Expires in {most} days" if most else "Never expires"), *shorter]


class LifetimeForm(forms.Form):
    days = forms.TypedChoiceField(
        choices=_lifetimes,
        coerce=int,
        required=False,
        widget=UnfoldAdminSelectWidget({"aria-label": "Lifetime"}),
    )
    overlap_hours = forms.TypedChoiceField(
        choices=[
            ("", "Keep the earlier ones"),
            (168, "Rotate: earlier ones stop in a week"),
            (24, "Rotate: earlier ones stop in a day"),
            (0, "Rotate: earlier ones stop now"),
        ],
        coerce=lambda hours: timedelta(hours=int(hours)),
        empty_value=None,
        required=False,
        widget=UnfoldAdminSelectWidget({"aria-label": "Earlier ones"}),
    )


def issue_page(page: ScopedAdmin, request: HttpRequest, issue: Callable[..., str], **context: Any) -> HttpResponse:
    """The site marks every answer as not to be stored."""
    form = LifetimeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        days = form.cleaned_data["days"]
        expires_at = timezone.now() + timedelta(days=days) if days else None
        context["secret"] = issue(expires_at=expires_at, overlap=form.cleaned_data["overlap_hours"])
    return page.page(request, "issue", lifetime=form, public_url=settings.TRIGATE_PUBLIC_URL, **context)


def _revoke(rows: Callable[[User], Rows]) -> Operation:
    return Operation(
        "revoke",
        "Revoke",
        "Revoked",
        "key_off",
        lambda credential: credential_revoke(credential=credential),
        rows=rows,
        applies=lambda credential: credential.revoked_at is None,
    )


def _keys(user: User, agents: Rows, *verbs: str) -> Rows:
    return AgentKey.objects.filter(Q() if access.holds(user, AgentKey, *verbs) else Q(agent__in=agents))


def _tokens(user: User, *verbs: str) -> Rows:
    return PersonToken.objects.filter(Q() if access.holds(user, PersonToken, *verbs) else Q(user=user))


class CredentialAdmin(ReadOnlyAdmin):
    ordering = ["-pk"]

    def starts_with(self, credential: Credential) -> str:
        return f"{credential.hint}…"

    def state(self, credential: Credential) -> str:
        return display.badge(credential_state(credential))


@admin.register(AgentKey, site=site)
class KeyAdmin(CredentialAdmin):
    select_related = ["agent__owner"]
    list_display = ["starts_with", "agent", "state", "created_at", "expires_at"]
    fields = ["starts_with", "agent", "state", "created_at", "expires_at", "revoked_at"]
    list_filter = [("agent", ScopedFilter)]
    search_fields = ["agent__name", "hint"]
    operations = [_revoke(lambda user: _keys(user, access.agents_keyable(user), "change"))]

    def get_queryset(self, request: HttpRequest) -> Rows:
        frozen = Agent.objects.filter(is_frozen(Agent), pk=OuterRef("agent"))
        rows: Rows = super().get_queryset(request).annotate(is_frozen=Exists(frozen))
        return rows

    def state(self, credential: Any) -> str:
        return display.badge(key_status(credential, is_frozen=credential.is_frozen))

    def viewable(self, user: User) -> Rows:
        return _keys(user, access.agents_viewable(user), "view", "change")


@admin.register(PersonToken, site=site)
class TokenAdmin(CredentialAdmin):
    select_related = ["user"]
    list_display = ["starts_with", "holder", "state", "created_at", "expires_at"]
    fields = ["starts_with", "holder", "state", "created_at", "expires_at", "revoked_at"]
    search_fields = ["user__username", "hint"]
    operations = [_revoke(lambda user: _tokens(user, "change"))]

    def viewable(self, user: User) -> Rows:
        return _tokens(user, "view", "change")

    def may_add(self, user: User) -> bool:
        return True

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """Always one's own: a token acts as its holder."""
        return issue_page(
            self,
            request,
            lambda **terms: person_token_issue(user=person(request), **terms),
            title="A new token",
            noun="token",
            about="A token lets a script use the API as you: it can answer held calls. Never give one to an agent.",
            back=self.url("changelist"),
        )

    @admin.display(ordering="user__username")
    def holder(self, token: PersonToken) -> str:
        return token.user.get_username()
