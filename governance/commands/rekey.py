"""Rotate the encryption key and re-encrypt every stored secret, while Trigate runs."""

import argparse
import sys
from pathlib import Path

from governance.cli import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--forget-old", action="store_true", help="drop the earlier keys from the key file")
    action.add_argument(
        "--accept", action="store_true", help="make this node's keys the database's, after one was lost or replaced"
    )
    action.add_argument("--force", action="store_true", help="rotate although other nodes have served this database")


def run(options: argparse.Namespace) -> None:
    from governance.startup import open_database

    open_database()
    from django.conf import settings

    from governance.checks import keys_require
    from governance.state.home import file_lock
    from registry.secrets import rekey

    with file_lock(settings.TRIGATE_HOME / "rekey.lock"):
        if options.accept:
            rekey.keys_accept()
            _reencrypt()
            print("This node's keys are now the database's. Every other node needs the same.")
            return
        keys_require()
        if (path := settings.TRIGATE_ENCRYPTION_KEY_FILE) is None:
            _follow_environment(options)
        elif options.forget_old:
            _forget_old(path)
        else:
            _rotate_file(path, is_forced=options.force)


def _rotate_file(path: Path, *, is_forced: bool) -> None:
    from django.db import connection

    from governance.state.home import key_folder, keys_store, new_key
    from registry.secrets import encryption, rekey

    others = [folder for folder in rekey.folders_recorded() if folder != key_folder()]
    if others and connection.vendor != "sqlite" and not is_forced:
        raise CommandError(
            f"{others[-1]} has served this database too, and would not get the new key. Give every node its keys "
            "in TRIGATE_ENCRYPTION_KEY, or add --force if that node is gone or shares this state folder."
        )
    # The new key is on disk before anything depends on it, and the earlier ones stay.
    keys_store(path, [new_key(), *encryption.keys()])
    _reencrypt()
    print(f"Back up {path}, then drop its earlier keys: trigate rekey --forget-old")


def _forget_old(path: Path) -> None:
    from governance.state.home import keys_store
    from registry.secrets import encryption

    _reencrypt()
    keys_store(path, encryption.keys()[:1])
    print("Only the newest key is kept.")


def _follow_environment(options: argparse.Namespace) -> None:
    from registry.secrets import encryption

    if options.forget_old:
        raise CommandError("The keys come from TRIGATE_ENCRYPTION_KEY. Run `trigate rekey`, then remove them there.")
    if len(encryption.keys()) < 2:
        raise CommandError(
            "The key comes from TRIGATE_ENCRYPTION_KEY, which this command cannot change. Restart every node with "
            '"OLD NEW" there, then with "NEW OLD", and run it again with that value.'
        )
    _reencrypt()
    print("TRIGATE_ENCRYPTION_KEY now needs only its first key, provided that every node has that one first.")


def _reencrypt() -> None:
    from registry.secrets.rekey import secrets_reencrypt

    done = secrets_reencrypt()
    print(f"Re-encrypted {done.changed} stored value{'' if done.changed == 1 else 's'}.")
    for table, count in done.unreadable.items():
        print(f"Warning: no key opens {count} of the {table} rows. Enter those values again.", file=sys.stderr)
