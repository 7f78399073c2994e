"""The process log, the metrics, and how long the decision log keeps arguments."""

import os

from django.core.exceptions import ImproperlyConfigured

from governance.server.logs import OWN_LOGGERS, SafeFormatter
from governance.settings import state


def _choice(variable: str, default: str, *others: str) -> str:
    chosen = os.environ.get(variable, "").strip().lower() or default
    if chosen not in (default, *others):
        raise ImproperlyConfigured(f"{variable} must be one of {', '.join((default, *others))}.")
    return chosen


_days = os.environ.get("TRIGATE_RETENTION_DAYS", "").strip() or "30"
if not (_days.isdecimal() and len(_days) <= 5 and int(_days) <= 36_500):
    raise ImproperlyConfigured("TRIGATE_RETENTION_DAYS must be a whole number of days up to 36500, or 0 for ever.")
TRIGATE_RETENTION_DAYS = int(_days)

TRIGATE_METRICS_TOKEN = os.environ.get("TRIGATE_METRICS_TOKEN", "").strip()
if TRIGATE_METRICS_TOKEN and not (len(TRIGATE_METRICS_TOKEN) >= 16 and TRIGATE_METRICS_TOKEN.isascii()):
    raise ImproperlyConfigured(
        "TRIGATE_METRICS_TOKEN must be at least 16 ASCII characters: try `openssl rand -hex 24`."
    )

_level = _choice("TRIGATE_LOG_LEVEL", "warning", "debug", "info", "error").upper()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {
            "()": SafeFormatter,
            "as_json": _choice("TRIGATE_LOG_FORMAT", "text", "json") == "json",
            "secrets": [state.SECRET_KEY, *state.TRIGATE_ENCRYPTION_KEYS],
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    # Below warnings, libraries log addresses and whole messages, so the level opens up only Trigate's own loggers.
    "root": {"handlers": ["stderr"], "level": "ERROR" if _level == "ERROR" else "WARNING"},
    "loggers": {
        **{name: {"level": _level} for name in OWN_LOGGERS},
        # Naming this logger drops Django's own handlers, which would mail whole tracebacks.
        "django": {"level": "WARNING"},
        # A refused request is its caller's business, and its path may hold a sign-in token.
        "django.request": {"level": "ERROR"},
        "django-q": {"handlers": ["stderr"], "propagate": False},
    },
}
