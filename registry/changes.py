"""Records who changed the registry, and tells every process that the policy changed.

Both hang on `save` and `delete`, so no door can forget them. Code that changes policy with `update` or
`bulk_create` must call `change_record` itself.
"""

import json
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.db.models import signals
from django.http import HttpRequest, HttpResponse

from registry.models import Change, PolicyVersion, ServerStatus, SignInLink, StoredSuggestion
from registry.models.agents import Credential

_UNRECORDED = (Change, PolicyVersion, ServerStatus, SignInLink, StoredSuggestion)


_SECRET_FIELDS = frozenset({"ciphertext", "digest"})
# Their digests, or the settings that they stand for, are recorded beside them.
_BULKY_FIELDS = frozenset({"definition", "pinned_definition", "from_catalog"})


@dataclass(frozen=True)
class Actor:
    via: str
    user: User | AnonymousUser | None = None
    name: str = "trigate"

    @property
    def person(self) -> User | None:
        return self.user if self.user is not None and self.user.is_authenticated else None


_actor: ContextVar[Actor | None] = ContextVar("actor", default=None)
_batch: ContextVar[list[Change] | None] = ContextVar("batch", default=None)


@contextmanager
def acting(via: str, *, user: User | AnonymousUser | None = None, name: str = "trigate") -> Iterator[None]:
    """Attributes the changes made inside to this user, or without one to this name."""
    token = _actor.set(Actor(via, user, name))
    try:
        yield
    finally:
        _actor.reset(token)


@contextmanager
def batched() -> Iterator[None]:
    """Records the changes made inside all at once, at the end. It belongs inside their transaction."""
    batch: list[Change] = []
    token = _batch.set(batch)
    try:
        yield
    finally:
        _batch.reset(token)
    if batch:
        Change.objects.bulk_create(batch, batch_size=500)
        policy_version_bump()


def current_actor() -> Actor:
    return _actor.get() or Actor("code")


def attribute_changes(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with acting("web", user=request.user):
            return get_response(request)

    return middleware


def change_record(instance: models.Model, action: Change.Action, fields: dict[str, list[Any]]) -> None:
    actor = current_actor()
    change = Change(
        user_id=actor.person.pk if actor.person else None,
        actor=actor.person.get_username() if actor.person else actor.name,
        via=actor.via,
        action=action,
        model=instance._meta.model_name or "",
        object_id=str(instance.pk),
        object_name=str(instance)[:300],
        fields=json.loads(json.dumps(fields, default=str)),
    )
    if (batch := _batch.get()) is not None:
        batch.append(change)
        return
    change.save()
    # Keys are looked up on every request, never cached.
    if not isinstance(instance, Credential):
        policy_version_bump()


def policy_version_bump() -> None:
    version = secrets.randbits(62)
    if not PolicyVersion.objects.update(version=version):
        PolicyVersion.objects.update_or_create(pk=1, defaults={"version": version})


def watch(watched: Iterable[type[models.Model]]) -> None:
    for model in watched:
        if model not in _UNRECORDED:
            signals.pre_save.connect(_remember_stored, model)
            signals.post_save.connect(_record_save, model)
            # Before the delete, while the rows that name it still exist; Django does both in one transaction.
            signals.pre_delete.connect(_record_delete, model)


def _values(instance: models.Model) -> dict[str, Any]:
    return {field.name: field.value_from_object(instance) for field in instance._meta.concrete_fields}


def _remember_stored(sender: type[models.Model], instance: models.Model, raw: bool, **_: Any) -> None:
    stored = None if raw or instance.pk is None else sender._base_manager.filter(pk=instance.pk).first()
    instance.__dict__["_stored_values"] = _values(stored) if stored else {}


def _record_save(
    instance: models.Model, created: bool, raw: bool, update_fields: frozenset[str] | None, **_: Any
) -> None:
    before = instance.__dict__.pop("_stored_values")
    changed = {
        name: ["hidden", "hidden"] if name in _SECRET_FIELDS else [before.get(name), value]
        for name, value in _values(instance).items()
        if name not in _BULKY_FIELDS and value != before.get(name) and (update_fields is None or name in update_fields)
    }
    if changed and not raw:
        change_record(instance, Change.Action.CREATED if created else Change.Action.CHANGED, changed)


def _record_delete(instance: models.Model, **_: Any) -> None:
    lost = {
        name: [value, None] for name, value in _values(instance).items() if name not in _SECRET_FIELDS | _BULKY_FIELDS
    }
    change_record(instance, Change.Action.DELETED, lost)
