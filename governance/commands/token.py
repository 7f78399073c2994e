"""Make an API token for a person and print it, or rotate, list or revoke theirs. Only a token's hash is kept."""

import argparse
from typing import Any

from governance.cli import CommandError
from governance.commands import _credentials
from governance.commands._operator import operating


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER", help="the user's name")
    _credentials.add_arguments(parser, "token")


def run(options: argparse.Namespace) -> None:
    with operating("token"):
        from django.contrib.auth.models import User

        from registry.documents.entries import look_up
        from registry.services.credentials import person_token_issue

        user = look_up(options.user, {user.username: user for user in User.objects.all()}, "user")

        def issue(**terms: Any) -> str:
            if not user.is_active:
                raise CommandError(f"The user {user} is not active, so a token would not work.")
            return person_token_issue(user=user, **terms)

        _credentials.run(options, "token", user.tokens.all(), issue)
