"""Lets whoever runs the `trigate` command into the pages, so that no default password is needed."""

from contextlib import suppress
from itertools import chain, count

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from registry.services.credentials import sign_in_link_issue


def first_administrator() -> User:
    """The oldest active superuser. If there is none, one is made, with no password."""
    administrators = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    names = chain(["admin"], (f"admin{number}" for number in count(2)))
    while (administrator := administrators.first()) is None:
        # Someone else's account that is called `admin` is neither promoted nor revived.
        name = next(names)
        with suppress(IntegrityError), transaction.atomic():
            User.objects.create_superuser(name)
    return administrator


def sign_in_url(user: User) -> str:
    return f"{settings.TRIGATE_PUBLIC_URL}/sign-in/{sign_in_link_issue(user=user)}/"


def sign_in_offer(*, on_terminal: bool) -> str:
    """What `trigate serve` says about signing in.

    Anything but a terminal is probably a log that others read, so it gets a link only while nobody has been in yet.
    """
    administrator = first_administrator()
    settled = any(user.last_login or user.has_usable_password() for user in User.objects.filter(is_superuser=True))
    if settled and not on_terminal:
        return "For a one-time sign-in link, run: trigate link"
    return f"Sign in as {administrator} (works once, within an hour): {sign_in_url(administrator)}"
