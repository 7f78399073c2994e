"""Reads what the provider said about a person."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings

from registry.services.identities import Claims, SignInRefusedError


def claims_from(id_token: Mapping[str, Any], userinfo: Mapping[str, Any]) -> Claims:
    oidc = settings.TRIGATE_OIDC
    subject = _text(id_token.get("sub"), 255)
    if not subject or str(id_token.get("iss")).rstrip("/") != oidc.issuer:
        raise SignInRefusedError("The provider sent no ID token of the issuer that Trigate is set up for.")
    if userinfo and userinfo.get("sub") != subject:
        raise SignInRefusedError("The provider's two answers are about different people.")
    # Providers differ in which of the two holds the groups.
    said = {**userinfo, **id_token}
    # An address counts only if the same set of claims marks it as verified.
    verified = (each.get("email") for each in (id_token, userinfo) if each.get("email_verified") in (True, "true"))
    email = _text(next(verified, ""), 254)
    groups = _at(said, oidc.groups_claim)
    username = email if oidc.username_claim == "email" else _text(_at(said, oidc.username_claim), 150) or email
    return Claims(
        issuer=oidc.issuer,
        subject=subject,
        username=username,
        email=email,
        first_name=_text(said.get("given_name"), 150),
        last_name=_text(said.get("family_name"), 150),
        groups=[name for name in (groups if isinstance(groups, list) else [groups]) if isinstance(name, str)],
    )


def _at(said: Mapping[str, Any], name: str) -> object:
    """A claim by its whole name, which may be a URL, or else by a path such as realm_access.roles."""
    if name in said:
        return said[name]
    found: object = said
    for part in name.split("."):
        found = found.get(part) if isinstance(found, Mapping) else None
    return found


def _text(value: object, longest: int) -> str:
    return value if isinstance(value, str) and len(value) <= longest and value.isprintable() else ""
