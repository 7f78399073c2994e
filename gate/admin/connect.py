"""One page from added servers to a client's key: it accepts, vets and grants them, as `trigate init` does."""

import shlex
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from gate.client.adapters import all_adapters, hook_adapters
from registry import access
from registry.admin import display
from registry.admin.base import person
from registry.admin.imports import MAX_PREVIEWED
from registry.admin.server_offers import ServerOffer
from registry.admin.site import site
from registry.importing.names import name_unique
from registry.models import Agent, Profile, Server
from registry.models.profiles import validate_plain_name
from registry.services import audience
from registry.services.credentials import agent_key_issue
from registry.services.setup import grant_add, server_add_from_catalog
from registry.services.unregistered import placeholders


class ClientForm(forms.Form):
    client = forms.ChoiceField(
        choices=lambda: [(name, adapter.title) for name, adapter in all_adapters().items()],
        error_messages={"required": "Choose a client."},
    )
    name = forms.CharField(required=False, max_length=64, validators=[validate_plain_name])

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if self.errors:
            return cleaned
        taken = {name for model in (Agent, Profile) for name in model.objects.values_list("name", flat=True)}
        if cleaned["name"] in taken:
            raise ValidationError(f"An agent or a profile is named {cleaned['name']} already. Choose another name.")
        return cleaned | {"name": cleaned["name"] or name_unique(cleaned["client"], taken)}


def connect_view(request: HttpRequest) -> HttpResponse:
    if not access.may_connect(person(request)):
        raise PermissionDenied
    if request.method == "POST":
        try:
            with transaction.atomic():
                return _grant(request) if "grant" in request.POST else _connect(request)
        except ValidationError as error:
            messages.error(request, f"Nothing was saved. {' '.join(error.messages)}")
        except IntegrityError:
            messages.error(request, "Nothing was saved. Someone has just taken that name.")
    named = _named(request.GET.getlist("server"), _servers(request))
    servers = named or _servers(request).exclude(pk__in=placeholders())
    offers = [ServerOffer(server, person(request)) for server in servers[:MAX_PREVIEWED]]
    for offer in offers:
        # A server that has been reviewed and is not vetted may have been stopped on purpose.
        is_wanted = bool(named) or offer.server.vetted or offer.is_new
        offer.is_ticked = str(offer.server.pk) in request.POST.getlist("chosen") if request.POST else is_wanted
        offer.seen_by = request.POST.get(f"{offer.server.pk}-audience", audience.UNKNOWN)
    client = next((server.name for server in named if server.name in hook_adapters()), "")
    return _page(
        request,
        "connect",
        title="Connect a client",
        offers=offers,
        has_more=bool(named) and _servers(request).count() > len(offers),
        form=ClientForm(request.POST or None, initial={"client": client}),
        profiles=_profiles(request),
        question=audience.QUESTION,
        answers=audience.ANSWERS.items(),
    )


def _servers(request: HttpRequest) -> QuerySet[Server]:
    user = person(request)
    grantable = access.permitted(user, Server, "grant_server")
    return access.changeable(user, Server).filter(pk__in=grantable, retired=False).select_related("status")


def _profiles(request: HttpRequest) -> QuerySet[Profile]:
    return access.changeable(person(request), Profile).filter(retired=False)


def _named(ids: list[str], rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.filter(pk__in=[int(each[:18]) for each in ids if each.isdecimal()])


def _accept(request: HttpRequest) -> list[Server]:
    chosen = set(request.POST.getlist("chosen"))
    servers = list(_named([*chosen], _servers(request).select_related(None)))
    if len(servers) < len(chosen):
        raise ValidationError("A server that you chose is retired, gone, or not yours to grant.")
    for server in servers:
        shown, unlabelled, seen_by = (
            request.POST.get(f"{server.pk}-{key}", "") for key in ("shown", "unlabelled", "audience")
        )
        ServerOffer(server, person(request)).accept(shown=shown, unlabelled=bool(unlabelled), seen_by=seen_by)
    return servers


def _grant(request: HttpRequest) -> HttpResponse:
    profile = _named(request.POST.getlist("profile"), _profiles(request)).first()
    if not profile or "chosen" not in request.POST:
        raise ValidationError("Choose a profile, and at least one server.")
    for server in _accept(request):
        is_added = grant_add(profile, server.name)
        outcome = f"granted to {profile}" if is_added else f"{profile} keeps the grants that it has for it"
        messages.success(request, f"{server} is vetted, and {outcome}.")
    return redirect(display.page_of(profile))


def _connect(request: HttpRequest) -> HttpResponse:
    form, user = ClientForm(request.POST), person(request)
    if not form.is_valid():
        raise ValidationError([str(error) for errors in form.errors.values() for error in errors])
    client, name = form.cleaned_data["client"], form.cleaned_data["name"]
    servers, hooked = _accept(request), hook_adapters().get(client)
    # The hook blocks whatever is not granted, also in the other clients that run it.
    own = {each: _built_in_tools(request, each) for each in (client, *hooked.also_run_by)} if hooked else {}
    has_hook = bool(own.get(client))
    servers += [server for server in own.values() if has_hook and server and server not in servers]
    if not servers:
        raise ValidationError("Choose at least one server, or the agent could call nothing.")
    profile = Profile.objects.create(name=name, description=f"What {all_adapters()[client].title} may call.")
    agent = Agent.objects.create(name=name, owner=user, profile=profile)
    for added in (profile, agent):
        access.curator_appoint(user, added)
    for server in servers:
        grant_add(profile, server.name)
    key = agent_key_issue(agent=agent)
    words = ["trigate", "connect", client, "--write", "--url", settings.TRIGATE_PUBLIC_URL]
    if hooked and has_hook != hooked.is_hooked_by_default:
        words.append("--hooks" if has_hook else "--no-hooks")
    return _page(
        request,
        "connected",
        title=f"The key for {agent}",
        agent=agent,
        adapter=all_adapters()[client],
        key=key,
        command=f"echo {key} | {shlex.join(words)}",
        granted=[ServerOffer(server, user) for server in servers],
        reached=[server for server in servers if server.is_reachable],
        has_hook=has_hook,
        ungranted=[all_adapters()[each].title for each, server in own.items() if not server],
    )


def _built_in_tools(request: HttpRequest, client: str) -> Server | None:
    """The vetted server for a client's own tools, if this person may add it or grant it."""
    user = person(request)
    if access.holds(user, Server, "add") and (added := server_add_from_catalog(name=client, vetted=True)):
        access.curator_appoint(user, added)
    # An MCP server may have a client's name too.
    declared = access.permitted(user, Server, "grant_server").filter(transport=Server.Transport.NONE)
    return declared.filter(name=client, vetted=True, retired=False).first()


def _page(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    page: Any = site.get_model_admin(Agent)
    response: HttpResponse = page.page(request, template, **context)
    return response


site.pages["connect"] = connect_view
