"""The push services that the server may send to."""

import os
import re

from django.core.exceptions import ImproperlyConfigured

# These are the push services of Chrome, Chromium, Firefox, Edge and Safari.
_BROWSERS = "fcm.googleapis.com jmt17.google.com *.push.services.mozilla.com *.notify.windows.com *.push.apple.com"


def _origins(given: str) -> list[str]:
    origins: list[str] = []
    for host in given.lower().replace(",", " ").split():
        if host == "default":
            origins += _origins(_BROWSERS)
        elif not re.fullmatch(r"(https?://)?(\*\.)?[a-z0-9][a-z0-9.-]*(:[0-9]{1,5})?", host):
            raise ImproperlyConfigured(
                "TRIGATE_PUSH_HOSTS must be `default`, `none`, or hosts such as push.example.org and *.example.org."
            )
        elif host != "none":
            origins.append(host if "://" in host else f"https://{host}")
    return origins


TRIGATE_PUSH_ORIGINS = _origins(os.environ.get("TRIGATE_PUSH_HOSTS", "").strip() or "default")
