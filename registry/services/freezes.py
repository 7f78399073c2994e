"""Freezes and thaws. A freeze also follows what it covers to another name or profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, Model, OuterRef, Q, Value, signals
from django.db.models.functions import Concat

from registry.models import Agent, Freeze, Profile, Server, Tool
from registry.services.changes import current_actor

Kind = Freeze.Kind
MODELS: dict[str, type[Model]] = {Kind.SERVER: Server, Kind.TOOL: Tool, Kind.PROFILE: Profile, Kind.AGENT: Agent}


@transaction.atomic
def freeze_set(*, kind: str, name: str = "", why: str = "") -> Freeze:
    """Freezing again takes the freeze over, and keeps its reason unless another is given."""
    actor = current_actor()
    user = actor.person
    terms = {"user": user, "actor": user.get_username() if user else actor.name, "follows": None}
    Freeze(kind=kind, name=name, why=why, **terms).clean_fields()
    return Freeze.objects.update_or_create(kind=kind, name=name, defaults=terms | ({"why": why} if why else {}))[0]


def freeze_thaw(*, kind: str, name: str = "") -> bool:
    """False if there was no such freeze."""
    return Freeze.objects.filter(kind=kind, name=name).delete()[0] > 0


@contextmanager
def freezes_kept() -> Iterator[None]:
    """The freezes in force outlast a replacement of the database inside the block."""
    before = list(Freeze.objects.all())
    yield
    kept: dict[int | None, Freeze] = {}
    for each in before:
        # The user's id may be another person's by now.
        terms = {"why": each.why, "actor": each.actor, "user": None, "follows": kept.get(each.follows_id)}
        kept[each.pk] = Freeze.objects.update_or_create(kind=each.kind, name=each.name, defaults=terms)[0]
        Freeze.objects.filter(pk=kept[each.pk].pk).update(at=each.at)


def name_in(model: type[Model], ref: type[F] = F) -> Any:
    """A row's name as a freeze holds it."""
    return Concat(ref("server__name"), Value("/"), ref("name")) if model is Tool else ref("name")


def is_frozen(model: type[Model]) -> Exists:
    """Whether a freeze covers the row: its own, its server's or profile's, or that of everything."""
    covers = Q(kind=Kind.ALL) | Q(kind=model._meta.model_name, name=name_in(model, OuterRef))
    if whole := {Tool: Kind.SERVER, Agent: Kind.PROFILE}.get(model):
        covers |= Q(kind=whole, name=OuterRef(f"{whole}__name"))
    return Exists(Freeze.objects.filter(covers))


def connect() -> None:
    for model in MODELS.values():
        signals.pre_save.connect(_row_saving, model)


def _row_saving(sender: type[Model], instance: Any, raw: bool, **_: Any) -> None:
    if raw or not Freeze.objects.exists():
        return
    kind = str(sender._meta.model_name)
    stored: Any = sender._default_manager.filter(pk=instance.pk).first()
    if sender is Server:
        for name in _former_names(instance, stored):
            _follow(kind, name, kind, instance.name)
            for tool in Freeze.objects.filter(kind=Kind.TOOL, name__startswith=f"{name}/"):
                _follow(Kind.TOOL, tool.name, Kind.TOOL, instance.name + tool.name.removeprefix(name))
    elif stored and stored.name != instance.name:
        _follow(kind, str(stored), kind, str(instance))
    if sender is Agent and stored and stored.profile_id != instance.profile_id:
        _follow(Kind.PROFILE, stored.profile.name, kind, instance.name)


def _former_names(server: Server, stored: Server | None) -> list[str]:
    """A policy file renames a server by adding another that is reached in the same way."""
    names = [stored.name] if stored and stored.name != server.name else []
    connection = (server.command, server.url)
    if any(connection) and not (stored and (stored.command, stored.url) == connection):
        names += [
            other.name for other in Server.objects.exclude(pk=server.pk) if (other.command, other.url) == connection
        ]
    return names


def _follow(kind: str, name: str, new_kind: str, new_name: str) -> None:
    if freeze := Freeze.objects.filter(kind=kind, name=name).first():
        terms = {"why": freeze.why, "user": freeze.user, "actor": freeze.actor, "follows": freeze}
        own = Freeze.objects.get_or_create(kind=new_kind, name=new_name, defaults=terms)[0]
        if own.user_id not in (None, freeze.user_id):
            # It now stands for both freezes, so the person who set it may not lift it alone.
            own.user = None
            own.save(update_fields=["user"])
