"""Who is calling: an agent by its key, or a person by a token."""

from typing import Any, cast

from django.contrib.auth.models import AnonymousUser, User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from gate.http.asgi import bearer_secret
from gate.services.callers import Caller, caller_for_key
from registry.services.credentials import PERSON_TOKEN_PREFIX, person_for_token


class BearerAuthentication(BaseAuthentication):
    """An agent is never a user: it has no permission of its owner's."""

    def authenticate(self, request: Request) -> tuple[User | AnonymousUser, Caller | None] | None:
        header = request.META.get("HTTP_AUTHORIZATION", "")
        if not header:
            return None
        if not (secret := bearer_secret(header)):
            raise AuthenticationFailed("Send the secret as: Authorization: Bearer SECRET.")
        if secret.startswith(PERSON_TOKEN_PREFIX):
            if person := person_for_token(secret):
                return person, None
        elif caller := caller_for_key(secret):
            return AnonymousUser(), caller
        raise AuthenticationFailed("The secret is unknown, expired or revoked, or its holder is no longer active.")

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="trigate"'


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        description = "An agent's key (`trigate key AGENT`) or a person's token (`trigate token USER`)."
        return {"type": "http", "scheme": "bearer", "description": description}


class Nobody(BasePermission):
    """The default, so that a view which names no caller is closed."""

    def has_permission(self, request: Request, view: object) -> bool:
        return False


class IsAgent(BasePermission):
    message = "This route takes an agent's key, not a person's token."

    def has_permission(self, request: Request, view: object) -> bool:
        return caller_of(request) is not None


class IsPerson(BasePermission):
    message = "This route takes a person's token, not an agent's key."

    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.is_authenticated


def caller_of(request: Request) -> Caller | None:
    auth: object = request.auth
    return auth if isinstance(auth, Caller) else None


def agent_of(request: Request) -> Caller:
    """For views behind IsAgent."""
    return cast(Caller, request.auth)


def person_of(request: Request) -> User:
    """For views behind IsPerson."""
    return cast(User, request.user)
