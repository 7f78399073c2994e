"""Print a link that signs a person in once, within an hour."""

import argparse

from governance.cli import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER", nargs="?", help="whom it signs in (default: the first administrator)")


def run(options: argparse.Namespace) -> None:
    from governance.startup import open_database

    open_database()
    from django.contrib.auth.models import User

    from governance.sign_in import first_administrator, sign_in_url

    user = first_administrator() if options.user is None else User.objects.filter(username=options.user).first()
    if user is None:
        raise CommandError(f"There is no user named {options.user!r}. Add one in the admin or in a policy file.")
    if not user.is_active:
        raise CommandError(f"The user {options.user!r} is deactivated, and cannot sign in.")
    print(sign_in_url(user))
