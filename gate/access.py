"""Which people may see and answer what agents asked: the agent's owner, its approvers and auditors."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from gate.models import Approval, Conversation, Decision, Stain
from registry.access import agents_answerable
from registry.models import Agent


def is_auditor(user: User) -> bool:
    return user.has_perm("gate.view_decision")


def agents_overseen(user: User) -> QuerySet[Agent]:
    if not user.is_active:
        return Agent.objects.none()
    return Agent.objects.filter(Q(owner=user) | Q(pk__in=agents_answerable(user)))


def decisions_viewable(user: User) -> QuerySet[Decision]:
    return Decision.objects.all() if is_auditor(user) else Decision.objects.filter(agent__in=agents_overseen(user))


def conversations_viewable(user: User) -> QuerySet[Conversation]:
    if is_auditor(user) or user.has_perm("gate.view_conversation"):
        return Conversation.objects.all()
    return Conversation.objects.filter(agent__in=agents_overseen(user))


def approvals_viewable(user: User) -> QuerySet[Approval]:
    if is_auditor(user) or user.has_perm("gate.view_approval"):
        return Approval.objects.all()
    return Approval.objects.filter(agent__in=agents_overseen(user))


def approvals_answerable(user: User) -> QuerySet[Approval]:
    return Approval.objects.filter(agent__in=agents_answerable(user))


def stains_clearable(user: User) -> QuerySet[Stain]:
    if user.has_perm("gate.change_stain"):
        return Stain.objects.all()
    return Stain.objects.filter(agent__in=agents_answerable(user))


def stains_viewable(user: User) -> QuerySet[Stain]:
    if is_auditor(user) or user.has_perm("gate.view_stain") or user.has_perm("gate.change_stain"):
        return Stain.objects.all()
    return Stain.objects.filter(agent__in=agents_overseen(user))
