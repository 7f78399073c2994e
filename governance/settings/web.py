"""The address that people and agents use, and what follows from it."""

import os
from contextlib import suppress
from ipaddress import ip_network
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

from governance.state.home import remembered_url


def _origin(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url.strip().rstrip("/"))
        extras = parts.path or parts.query or parts.fragment or "@" in parts.netloc
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not extras:
            # Written as a browser writes its Origin header.
            default_port = ":443" if parts.scheme == "https" else ":80"
            return parts._replace(netloc=parts.netloc.lower().removesuffix(default_port))
    raise ImproperlyConfigured("TRIGATE_PUBLIC_URL must be an address with no path, such as https://gate.example.org.")


def _listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def _networks(name: str) -> list[str]:
    try:
        return [str(ip_network(word, strict=False)) for word in _listed(name)]
    except ValueError:
        raise ImproperlyConfigured(
            f"{name} must list IP addresses or networks, such as 127.0.0.1,10.0.4.0/24."
        ) from None


# Links start with this. `trigate serve` sets it from its host and port unless it is given; other commands follow.
_public = _origin(os.environ.get("TRIGATE_PUBLIC_URL") or remembered_url() or "http://127.0.0.1:8000")
TRIGATE_PUBLIC_URL = _public.geturl()

DEBUG = False
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    split_domain_port(_public.netloc)[0],
    *_listed("TRIGATE_ALLOWED_HOSTS"),
]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
# Cookies are shared between the ports of one host, so ours carry their own names.
SESSION_COOKIE_NAME = "trigate_session"
CSRF_COOKIE_NAME = "trigate_csrf"

# Only from these does the web server believe X-Forwarded-Proto and X-Forwarded-For.
TRIGATE_TRUSTED_PROXIES = _networks("TRIGATE_TRUSTED_PROXIES")
# W002 looks for Django's middleware by name; `refuse_framing` sends the same header, on static files too.
SILENCED_SYSTEM_CHECKS = ["security.W002", *_listed("TRIGATE_SILENCED_CHECKS")]
# Without a trusted proxy every request looks plain, and a redirect would loop.
if _public.scheme == "https" and TRIGATE_TRUSTED_PROXIES:
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    # Probes ask a node directly, and a request with a key has already sent it.
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|livez|readyz|metrics)$", r"^api/v1/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and the browsers' preload list, are for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
