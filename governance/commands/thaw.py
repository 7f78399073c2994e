"""Lift the freeze that was set with the same words. Other freezes stay."""

import argparse

from governance.cli import CommandError
from governance.commands import _freezes
from governance.commands._operator import operating


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _freezes.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    _freezes.check(options)
    with operating("thaw"):
        from registry.models import Freeze
        from registry.services.freezes import freeze_thaw

        was_frozen = freeze_thaw(kind=options.kind, name=options.name)
        left = ", ".join(map(str, Freeze.objects.all()))
    named, rest = (
        Freeze(kind=options.kind, name=options.name),
        f"Still frozen: {left}." if left else "Nothing is frozen.",
    )
    if not was_frozen:
        raise CommandError(f"There is no freeze on {named}. {rest}")
    print(f"Thawed {named}. {rest}")
