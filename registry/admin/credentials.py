"""Agents' keys and people's tokens. A new secret appears in the answer to one POST and nowhere else."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold.widgets import UnfoldAdminSelectWidget

from registry import access
from registry.admin import display
from registry.admin.base import ReadOnlyAdmin, Rows, ScopedAdmin, ScopedFilter, person
from registry.admin.operations import Operation
from registry.admin.site import site
from registry.credentials import credential_revoke, person_token_issue
from registry.models import AgentKey, PersonToken
from registry.models.agents import Credential


class LifetimeForm(forms.Form):
    days = forms.TypedChoiceField(
        choices=[("", "Never expires"), *((days, f"Expires in {days} days") for days in (7, 30, 90, 365))],
        coerce=int,
        required=False,
        widget=UnfoldAdminSelectWidget({"aria-label": "Lifetime"}),
    )


def issue_page(
    page: ScopedAdmin, request: HttpRequest, issue: Callable[[datetime | None], str], **context: Any
) -> HttpResponse:
    """The site marks every answer as not to be stored."""
    form = LifetimeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        days = form.cleaned_data["days"]
        context["secret"] = issue(timezone.now() + timedelta(days=days) if days else None)
    return page.page(request, "issue", lifetime=form, public_url=settings.TRIGATE_PUBLIC_URL, **context)


def credential_state(credential: Credential) -> str:
    if credential.revoked_at:
        return "revoked"
    return "expired" if credential.expires_at and credential.expires_at <= timezone.now() else "active"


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
    select_related = ["agent"]
    list_display = ["starts_with", "agent", "state", "created_at", "expires_at"]
    fields = ["starts_with", "agent", "state", "created_at", "expires_at", "revoked_at"]
    list_filter = [("agent", ScopedFilter)]
    search_fields = ["agent__name", "hint"]
    operations = [_revoke(lambda user: _keys(user, access.agents_keyable(user), "change"))]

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
            lambda expires_at: person_token_issue(user=person(request), expires_at=expires_at),
            title="A new token",
            noun="token",
            about="A token lets a script use the API as you: it can answer held calls. Never give one to an agent.",
            back=self.url("changelist"),
        )

    @admin.display(ordering="user__username")
    def holder(self, token: PersonToken) -> str:
        return token.user.get_username()
