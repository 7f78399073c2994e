from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from registry.models import Identity


class NoPasswordOnceLinked(ModelBackend):
    """With a password of their own, someone whom the provider has dropped could still come in, groups and all."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **kwargs: Any
    ) -> User | None:
        if Identity.objects.filter(issuer=settings.TRIGATE_OIDC.issuer, user__username=username or "").exists():
            raise PermissionDenied
        return None
