"""Agents' keys, people's tokens and sign-in links: made here, shown once, kept as hashes."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from registry.models import Agent, AgentKey, PersonToken, SignInLink
from registry.models.agents import Credential

AGENT_KEY_PREFIX = "tgk_"
PERSON_TOKEN_PREFIX = "tgt_"
SIGN_IN_LINK_LIFETIME = timedelta(hours=1)

C = TypeVar("C", bound=Credential)


def digest_of(secret: str) -> str:
    # A fast hash is enough: the secrets are 256 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def agent_key_issue(*, agent: Agent, expires_at: datetime | None = None) -> str:
    return _issue(AgentKey, AGENT_KEY_PREFIX, agent=agent, expires_at=expires_at)


def person_token_issue(*, user: User, expires_at: datetime | None = None) -> str:
    return _issue(PersonToken, PERSON_TOKEN_PREFIX, user=user, expires_at=expires_at)


def sign_in_link_issue(*, user: User) -> str:
    """The secret part of a link that signs this user in once."""
    return _issue(SignInLink, "", user=user, expires_at=timezone.now() + SIGN_IN_LINK_LIFETIME)


def credential_revoke(*, credential: Credential) -> None:
    credential.revoked_at = credential.revoked_at or timezone.now()
    credential.save(update_fields=["revoked_at"])


def usable(credentials: QuerySet[C]) -> QuerySet[C]:
    return credentials.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), revoked_at=None)


def person_for_token(secret: str) -> User | None:
    tokens = PersonToken.objects.filter(digest=digest_of(secret), user__is_active=True)
    token = usable(tokens).select_related("user").first()
    return token.user if token else None


def sign_in_link_spend(secret: str) -> User | None:
    links = usable(SignInLink.objects.filter(digest=digest_of(secret)))
    link = links.filter(user__is_active=True).select_related("user").first()
    return link.user if link and links.update(revoked_at=timezone.now()) == 1 else None


def _issue(model: type[Credential], prefix: str, **fields: Any) -> str:
    secret = prefix + secrets.token_urlsafe(32)
    model._default_manager.create(digest=digest_of(secret), hint=secret[: len(prefix) + 4], **fields)
    return secret
