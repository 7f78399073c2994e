"""What `trigate key` and `trigate token` share."""

import argparse
import re
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from governance.cli import CommandError

if TYPE_CHECKING:
    from django.db.models import QuerySet

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DEFAULT_OVERLAP = timedelta(days=1)


def add_arguments(parser: argparse.ArgumentParser, noun: str) -> None:
    parser.add_argument(
        "--expires", metavar="WHEN", type=_expiry, help="a time from now (12h, 90d) or a date (2031-01-31, in UTC)"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--rotate", action="store_true", help=f"let the earlier {noun}s expire after the overlap")
    action.add_argument("--list", action="store_true", help=f"list the {noun}s instead of making one")
    action.add_argument("--revoke", metavar="START", help=f"revoke the {noun} that --list shows so, or `all`")
    parser.add_argument("--overlap", metavar="TIME", type=_duration, help="with --rotate (default: 1d; 0 for none)")


def run(options: argparse.Namespace, noun: str, held: "QuerySet[Any]", issue: Callable[..., str]) -> None:
    if options.overlap is not None and not options.rotate:
        raise CommandError("--overlap goes with --rotate.")
    if options.expires and (options.list or options.revoke is not None):
        raise CommandError(f"--expires is for a new {noun}, and --list and --revoke make none.")
    if options.list:
        _list(held)
    elif options.revoke is not None:
        _revoke(held, noun, options.revoke)
    else:
        overlap = (_DEFAULT_OVERLAP if options.overlap is None else options.overlap) if options.rotate else None
        print(issue(expires_at=options.expires, overlap=overlap))
        if overlap is not None:
            print(f"Earlier {noun}s stop working by {_shown(datetime.now(UTC) + overlap)}.", file=sys.stderr)


def _list(held: "QuerySet[Any]") -> None:
    from registry.services.credentials import credential_state

    print(f"{'START':<10}{'STATE':<9}{'ISSUED':<22}EXPIRES")
    for each in held.order_by("pk"):
        expires = _shown(each.expires_at) if each.expires_at else "never"
        print(f"{each.hint:<10}{credential_state(each):<9}{_shown(each.created_at):<22}{expires}")


def _revoke(held: "QuerySet[Any]", noun: str, start: str) -> None:
    from registry.services.credentials import credential_revoke, digest_of, usable

    chosen = list(usable(held) if start == "all" else held.filter(digest=digest_of(start)) or held.filter(hint=start))
    if not chosen and start != "all":
        # What was typed may be a whole secret, so it is not repeated.
        raise CommandError(f"None of the {noun}s starts so. --list shows how each starts.")
    for each in chosen:
        credential_revoke(credential=each)
    print(f"Revoked {', '.join(each.hint for each in chosen) or 'nothing'}.")


def _shown(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _duration(text: str) -> timedelta:
    if text == "0":
        return timedelta()
    if found := re.fullmatch(r"([0-9]{1,5})([smhdw])", text):
        return timedelta(**{_UNITS[found[2]]: int(found[1])})
    raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 30m, 12h, 90d or 2w")


def _expiry(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text) if "-" in text else datetime.now(UTC) + _duration(text)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2031-01-31") from None
    if moment <= datetime.now(UTC):
        raise argparse.ArgumentTypeError(f"{text!r} is not in the future")
    return moment
