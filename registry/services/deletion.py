"""Deletes a server or a pack, and with it each mention of its name, which a later one would inherit."""

from django.db import transaction
from django.db.models import QuerySet

from registry.models import FlowException, Grant, Profile, RulePack, Server, Tool
from registry.packs import builtin_packs


def grants_of(server: Server) -> QuerySet[Grant]:
    """Those that name it in full. A glob is also for other servers."""
    return Grant.objects.filter(tools__startswith=f"{server.name}/")


def carriers_of(server: Server) -> list[Tool]:
    """The tools of other servers whose calls carry calls to this one."""
    others = Tool.objects.exclude(server=server).only("carries")
    return [tool for tool in others if (tool.carries or {}).get("server") == server.name]


@transaction.atomic
def server_delete(*, server: Server) -> None:
    """Freezes and the refusals of other servers' tools stay, since only a person may lift one."""
    grants_of(server).delete()
    allowing = FlowException.objects.filter(effect=FlowException.Effect.ALLOW).exclude(tool__server=server)
    for exception in allowing.select_for_update(of=["self"], no_key=True):
        sources = exception.sources or []
        exception.sources = [source for source in sources if not source.startswith(f"{server.name}/")]
        if (sources and not exception.sources) or exception.place.startswith(f"{server.name}/"):
            exception.delete()
        elif exception.sources != sources:
            exception.save(update_fields=["sources"])
    server.delete()


def profiles_naming(pack: RulePack) -> list[Profile]:
    """Those that switch it off. A built-in pack outlives its extension, so it stays switched off."""
    profiles = () if pack.name in builtin_packs() else Profile.objects.all()
    return [profile for profile in profiles if pack.name in profile.packs_off]


@transaction.atomic
def pack_delete(*, pack: RulePack) -> None:
    for profile in profiles_naming(pack):
        profile.refresh_from_db(from_queryset=Profile.objects.select_for_update(no_key=True))
        profile.packs_off = [name for name in profile.packs_off if name != pack.name]
        profile.save(update_fields=["packs_off"])
    pack.delete()
