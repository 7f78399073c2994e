"""The address that people and agents use, and what follows from it."""

import os
from urllib.parse import urlsplit

# Links in held calls start with this. `trigate serve` sets it from its host and port unless it is given.
TRIGATE_PUBLIC_URL = (os.environ.get("TRIGATE_PUBLIC_URL") or "http://127.0.0.1:8000").rstrip("/")
_public = urlsplit(TRIGATE_PUBLIC_URL)

DEBUG = False
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    *filter(None, [_public.hostname]),
    *os.environ.get("TRIGATE_ALLOWED_HOSTS", "").replace(",", " ").split(),
]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
# Cookies are shared between the ports of one host, so ours carry their own names.
SESSION_COOKIE_NAME = "trigate_session"
CSRF_COOKIE_NAME = "trigate_csrf"
X_FRAME_OPTIONS = "DENY"

LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refused request is its caller's business, and its path may hold a sign-in token.
    "loggers": {"django.request": {"level": "ERROR"}},
}
