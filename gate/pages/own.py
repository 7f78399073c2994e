"""A person's own agents, keys, tokens and exceptions, and revoking them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from gate.pages import wording
from gate.pages.accounts import person
from gate.services.owners import agent_revoke
from registry import access
from registry.credentials import credential_revoke, usable
from registry.curation import exception_revoke
from registry.models import AgentKey, FlowException

PAGE_SIZE = 25


@login_required
@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    user = person(request)
    keys = Prefetch("keys", usable(AgentKey.objects.order_by("-pk")), to_attr="usable_keys")
    agents = user.agents.select_related("profile").prefetch_related(keys).order_by("retired", "name")
    theirs = access.exceptions_viewable(user) & FlowException.objects.in_force(timezone.now())
    theirs = theirs.filter(Q(agent__owner=user) | Q(author=user)).select_related(
        "agent", "profile", "author", "tool__server"
    )
    page = Paginator(theirs.prefetch_related("tool__labels"), PAGE_SIZE).get_page(request.GET.get("exceptions"))
    revocable = set(
        access.exceptions_revocable(user).filter(pk__in=[row.pk for row in page]).values_list("pk", flat=True)
    )
    context = {
        "agents": Paginator(agents, PAGE_SIZE).get_page(request.GET.get("agents")),
        "tokens": usable(user.tokens.order_by("-pk")),
        "exceptions_page": page,
        "exceptions": [(row, wording.exception_terms(row), row.pk in revocable) for row in page],
    }
    return render(request, "pages/agents.html", context)


def _done(request: HttpRequest, said: str) -> HttpResponse:
    messages.success(request, said)
    return redirect("own-agents")


@login_required
@require_POST
def revoke_agent(request: HttpRequest, pk: int) -> HttpResponse:
    agent = get_object_or_404(person(request).agents, pk=pk)
    agent_revoke(agent=agent)
    return _done(request, f"{agent} is retired, and its keys no longer work.")


@login_required
@require_POST
def revoke_key(request: HttpRequest, pk: int) -> HttpResponse:
    key = get_object_or_404(AgentKey, pk=pk, agent__owner=person(request))
    credential_revoke(credential=key)
    return _done(request, f"The key {key.hint}… no longer works.")


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(person(request).tokens, pk=pk)
    credential_revoke(credential=token)
    return _done(request, f"The token {token.hint}… no longer works.")


@login_required
@require_POST
def revoke_exception(request: HttpRequest, pk: int) -> HttpResponse:
    exception_revoke(exception=get_object_or_404(access.exceptions_revocable(person(request)), pk=pk))
    return _done(request, "The exception is revoked. Such a call is held for an answer again.")
