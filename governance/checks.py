"""Settings that are unsafe to serve with. An error stops the start; TRIGATE_SILENCED_CHECKS lifts one by its id."""

import sys
from collections.abc import Iterable, Iterator
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.core.checks import CheckMessage, Error

from governance.cli import CommandError
from registry.secrets import encryption, rekey

_SHORTEST_KEY = 32
_NEW_KEY = "Make one with: openssl rand -hex 32."


def register() -> None:
    for check in (_addresses, _keys):
        checks.register(check, checks.Tags.security)
    checks.register(_proxy, checks.Tags.security, deploy=True)


def findings(*, deploy: bool = False) -> list[CheckMessage]:
    """Django's checks and ours, with those that need the database."""
    found = [*checks.run_checks(include_deployment_checks=deploy), *_database_keys()]
    return [finding for finding in found if not finding.is_silenced()]


def described(finding: CheckMessage) -> str:
    return " ".join(filter(None, [str(finding.msg), finding.hint, f"({finding.id})"]))


def start_check() -> None:
    _stop_at_error(findings())


def keys_require() -> None:
    """For a command that may store a secret, which the other nodes must be able to read."""
    _stop_at_error(finding for finding in _database_keys() if not finding.is_silenced())


def _stop_at_error(found: Iterable[CheckMessage]) -> None:
    errors = []
    for finding in found:
        if finding.is_serious():
            errors.append(described(finding))
        else:
            print(f"Warning: {described(finding)}", file=sys.stderr)
    if errors:
        raise CommandError(" ".join(errors))


def _addresses(**_: Any) -> list[CheckMessage]:
    found: list[CheckMessage] = []
    if _is_exposed(settings.TRIGATE_PUBLIC_URL):
        problem = f"{settings.TRIGATE_PUBLIC_URL} is plain HTTP, so keys and sessions would cross the network readable."
        hint = "Put a TLS proxy in front, and set TRIGATE_PUBLIC_URL to its https:// address."
        found.append(Error(problem, hint, id="trigate.E001"))
    if "*" in settings.ALLOWED_HOSTS:
        problem = "TRIGATE_ALLOWED_HOSTS accepts every name, so any site can point its own at this gate."
        found.append(Error(problem, "List the names instead of *.", id="trigate.E002"))
    if any(ip_network(network).prefixlen == 0 for network in settings.TRIGATE_TRUSTED_PROXIES):
        problem = "TRIGATE_TRUSTED_PROXIES covers every address, so anyone can forge forwarded headers."
        found.append(Error(problem, "List only your proxies' addresses.", id="trigate.E003"))
    if settings.TRIGATE_OIDC and _is_exposed(settings.TRIGATE_OIDC.issuer):
        problem = "TRIGATE_OIDC_ISSUER is plain HTTP, so whoever is on the path can sign in as anyone."
        found.append(Error(problem, "Use its https:// address.", id="trigate.E004"))
    return found


def _keys(**_: Any) -> list[CheckMessage]:
    found: list[CheckMessage] = []
    if _is_weak(settings.SECRET_KEY):
        problem = f"The secret key (TRIGATE_SECRET_KEY) has under {_SHORTEST_KEY} characters, or hardly varies."
        found.append(Error(problem, _NEW_KEY, id="trigate.E005"))
    if _is_weak("".join(encryption.keys()[:1])):
        problem = f"The encryption key (TRIGATE_ENCRYPTION_KEY) has under {_SHORTEST_KEY} characters, or hardly varies."
        hint = f"{_NEW_KEY} Put it before the old one, with a space between, and run: trigate rekey."
        found.append(Error(problem, hint, id="trigate.E006"))
    for path in (settings.TRIGATE_HOME / name for name in ("secret.key", "encryption.key")):
        if path.exists() and path.stat().st_mode & 0o006:
            found.append(Error(f"{path} is open to every user.", f"Run: chmod 600 {path}", id="trigate.E007"))
    return found


def _database_keys() -> Iterator[CheckMessage]:
    hint = "Give this node the same {} as the others. If that key is lost or was replaced, run: trigate rekey --accept."
    if not rekey.secret_key_matches():
        problem = "The secret key is not the one that this database was set up with."
        yield Error(problem, hint.format("TRIGATE_SECRET_KEY or secret.key"), id="trigate.E008")
    if not rekey.encryption_key_matches():
        problem = "The encryption key is not the one that this database was set up with."
        yield Error(problem, hint.format("TRIGATE_ENCRYPTION_KEY or encryption.key"), id="trigate.E009")


def _proxy(**_: Any) -> list[CheckMessage]:
    if settings.TRIGATE_TRUSTED_PROXIES or not settings.TRIGATE_PUBLIC_URL.startswith("https:"):
        return []
    problem = "No proxy is trusted, so Trigate cannot tell which requests came over TLS."
    return [checks.Warning(problem, "Set TRIGATE_TRUSTED_PROXIES to the proxy's address.", id="trigate.W001")]


def _is_weak(key: str) -> bool:
    return len(key) < _SHORTEST_KEY or len(set(key)) < 5


def _is_exposed(url: str) -> bool:
    parts = urlsplit(url)
    host = parts.hostname or ""
    if parts.scheme == "https" or host == "localhost" or host.endswith(".localhost"):
        return False
    try:
        return not ip_address(host).is_loopback
    except ValueError:
        return True
