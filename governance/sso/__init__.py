"""Sign-in through OpenID Connect.

django-allauth speaks the protocol, and `registry.services.identities` decides whose account it is.
None of allauth's own routes is mounted and its tables stay empty, so there is no sign-up page, and the
feature can be switched off again.
"""

from django.conf import settings
from django.http import HttpRequest


def template_context(request: HttpRequest) -> dict[str, str]:
    return {"sso_name": settings.TRIGATE_OIDC.name if settings.TRIGATE_OIDC else ""}
