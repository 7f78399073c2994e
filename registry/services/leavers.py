"""When a person or a group goes, their keys do not come back and nobody inherits their right to answer."""

from typing import Any

from django.contrib.auth.models import Group, User
from django.db.models import QuerySet, signals

from registry import access
from registry.models import Agent, AgentKey, Profile, ProfileGroupPermission, ProfileUserPermission
from registry.services.credentials import credential_revoke


def connect() -> None:
    signals.pre_save.connect(_agent_saving, Agent)
    signals.post_save.connect(_person_saved, User)
    signals.pre_delete.connect(_person_deleting, User)
    for model in (ProfileUserPermission, ProfileGroupPermission):
        signals.post_delete.connect(_permission_deleted, model)


def _agent_saving(instance: Agent, raw: bool, **_: Any) -> None:
    """The owner who hands an agent over still knows its keys, so those work only while that person is active."""
    if raw or not (former := User.objects.filter(agents=instance.pk or 0).exclude(pk=instance.owner_id).first()):
        return
    keys = instance.keys.filter(former_owner=None, revoked_at=None)
    if former.is_active:
        keys.update(former_owner=former)
    else:
        _revoke(keys)


def _person_saved(instance: User, raw: bool, **_: Any) -> None:
    if not raw and not instance.is_active:
        _person_deleting(instance)


def _person_deleting(instance: User, **_: Any) -> None:
    _revoke(AgentKey.objects.filter(former_owner=instance, revoked_at=None))


def _revoke(keys: QuerySet[AgentKey]) -> None:
    for key in keys:
        credential_revoke(credential=key)


def _permission_deleted(instance: Any, origin: Any, **_: Any) -> None:
    """Taking a name off the list of approvers is a choice about the profile. Deleting a user or a group is not."""
    deleted = origin.model if isinstance(origin, QuerySet) else origin.__class__
    if not issubclass(deleted, (User, Group)) or instance.permission.codename != access.APPROVER_PERMISSION:
        return
    profile = Profile.objects.get(pk=instance.content_object_id)
    if profile.owners_answer and not access.holders(profile, access.APPROVER_PERMISSION):
        profile.owners_answer = False
        profile.save(update_fields=["owners_answer"])
