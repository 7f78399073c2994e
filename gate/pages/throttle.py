"""Limits guesses at passwords, across workers.

A browser in which a person has signed in before has a limit of its own, so no stranger's guesses shut it out.
"""

import ipaddress
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.crypto import get_random_string, salted_hmac

from gate.models.rates import PasswordAttempt

WINDOW = timedelta(minutes=15)
MAX_FOR_NAME_AT_ONE_PLACE = 5
MAX_FOR_NAME = 25
MAX_FOR_ADDRESS = 50
KNOWN_COOKIE = "trigate_browser"
KNOWN_FOR = timedelta(days=365)
THROTTLED = "throttled"


@contextmanager
def attempt(request: HttpRequest, username: str) -> Iterator[None]:
    """Counts the block as a failure if it raises, or raises a ValidationError in its place."""
    limits = _limits(request, username)
    # A refusal writes nothing, so that a flood of guesses cannot keep the database busy.
    _check(limits, [])
    # Counted before the password is checked, so that guesses sent together cannot overtake the count.
    own = [row.pk for row in PasswordAttempt.objects.bulk_create(PasswordAttempt(key=key) for key in limits)]
    try:
        _check(limits, own)
    except ValidationError:
        PasswordAttempt.objects.filter(pk__in=own).delete()
        raise
    PasswordAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    yield
    (PasswordAttempt.objects.filter(pk__in=own) | PasswordAttempt.objects.filter(key=next(iter(limits)))).delete()


def remember_browser(response: HttpResponseBase, username: str) -> None:
    response.set_signed_cookie(
        KNOWN_COOKIE,
        get_random_string(24),
        salt=_key("browser", username),
        max_age=KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _limits(request: HttpRequest, username: str) -> dict[str, int]:
    """The counter that covers the fewest people comes first."""
    if browser := request.get_signed_cookie(KNOWN_COOKIE, None, _key("browser", username), KNOWN_FOR):
        return {_key("known", browser): MAX_FOR_NAME_AT_ONE_PLACE}
    address = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        parsed = ipaddress.IPv6Address(address)
        # One subscriber holds a whole /64.
        address = str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return {
        _key("pair", address, username): MAX_FOR_NAME_AT_ONE_PLACE,
        _key("name", username): MAX_FOR_NAME,
        _key("address", address): MAX_FOR_ADDRESS,
    }


def _key(*parts: str) -> str:
    # Hashed, since people type passwords into the username box.
    return salted_hmac("trigate.throttle", repr(parts), algorithm="sha256").hexdigest()


def _check(limits: dict[str, int], own: list[int]) -> None:
    since = timezone.now() - WINDOW
    recent = PasswordAttempt.objects.filter(at__gt=since).exclude(pk__in=own).order_by("-at")
    full = [row.at for key, most in limits.items() for row in recent.filter(key=key)[most - 1 : most]]
    if full:
        minutes = math.ceil((max(full) - since).total_seconds() / 60)
        raise ValidationError(
            f"Too many wrong passwords. Try again in {minutes} minute{pluralize(minutes)}, or use a sign-in link.",
            code=THROTTLED,
            params={"seconds": minutes * 60},
        )
