"""The catalog's entries, each ready to add."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst

from gate.client.adapters import hook_adapters
from registry import access
from registry.admin.base import person
from registry.admin.imports import after_adding, may_import
from registry.admin.site import site
from registry.catalog import catalog_load
from registry.models import Server
from registry.services.setup import server_add_from_catalog
from registry.services.unregistered import placeholders


def gallery_view(request: HttpRequest) -> HttpResponse:
    page: Any = site.get_model_admin(Server)
    if not page.has_add_permission(request):
        raise PermissionDenied
    if request.method == "POST":
        return _add(request, request.POST.get("entry", ""))
    catalog = catalog_load()
    theirs = access.viewable(person(request), Server).exclude(catalog="").exclude(pk__in=placeholders())
    groups: dict[bool, list[object]] = {True: [], False: []}
    for name, entry in sorted(catalog.entries.items(), key=lambda pair: capfirst(pair[1].title)):
        users = [server for server in theirs if server.catalog == name]
        is_added = any(server.name == name for server in users)
        groups[name in hook_adapters()].append((entry, users, is_added))
    response: HttpResponse = page.page(
        request,
        "gallery",
        title="Add from the catalog",
        groups=groups.items(),
        problems=catalog.problems,
        may_import=may_import(page, request),
    )
    return response


def _add(request: HttpRequest, name: str) -> HttpResponse:
    try:
        with transaction.atomic():
            if not (server := server_add_from_catalog(name=name, vetted=name in hook_adapters())):
                raise ValidationError(f"There is a server named {name} already.")
            access.curator_appoint(person(request), server)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect("admin:catalog")
    messages.success(request, f"Added {server}.")
    return after_adding(request, [server])


site.pages["catalog"] = gallery_view
