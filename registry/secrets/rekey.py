"""Re-encrypts what is stored, and tells whether this node's keys are the database's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.apps import apps
from django.db import models, transaction
from django.utils.crypto import salted_hmac

from registry.models import KeyCheck, ServerSecret
from registry.secrets import encryption

_BATCH = 200


@dataclass
class Rekeyed:
    changed: int = 0
    # By table: the values that no key opens. They are left as they are.
    unreadable: Counter[str] = field(default_factory=Counter)


def encrypted_columns() -> Iterator[tuple[type[models.Model], str]]:
    for model in apps.get_models():
        for column in model._meta.local_concrete_fields:
            if column.name == "ciphertext" or column.name.endswith("_ciphertext"):
                yield model, column.name


def secrets_reencrypt() -> Rekeyed:
    """Brings every value under the first key. It repeats until a pass finds none that was written meanwhile."""
    changed = 0
    while True:
        done = Rekeyed()
        # The key check comes last, so that it names the new key only once the rest needs it.
        for model, column in sorted(encrypted_columns(), key=lambda each: each[0] is KeyCheck):
            _reencrypt(model, column, done)
        if not done.changed:
            return Rekeyed(changed, done.unreadable)
        changed += done.changed


def _reencrypt(model: type[models.Model], column: str, done: Rekeyed) -> None:
    rows = model._base_manager.order_by("pk")
    rest = rows
    while batch := list(rest.values_list("pk", column)[:_BATCH]):
        rest = rows.filter(pk__gt=batch[-1][0])
        for pk, stored in batch:
            if not stored or encryption.is_under_first_key(stored):
                continue
            try:
                fresh = encryption.encrypt(encryption.decrypt(stored))
            except encryption.UnreadableSecretError:
                done.unreadable[str(model._meta.verbose_name)] += 1
            else:
                # Only if it is unchanged: a value that somebody has just entered stays.
                done.changed += rows.filter(pk=pk, **{column: stored}).update(**{column: fresh})


def secret_key_matches() -> bool:
    return not KeyCheck.objects.exclude(digest=_secret_key_digest()).exists()


def encryption_key_matches() -> bool:
    sample = KeyCheck.objects.first() or ServerSecret.objects.order_by("pk").last()
    try:
        return sample is None or encryption.decrypt(sample.ciphertext) is not None
    except encryption.UnreadableSecretError:
        return False


@transaction.atomic
def keys_record(*, folder: str) -> None:
    """The first node to serve a database records its keys there. `folder` says where this node keeps its own."""
    # Neither statement is a change of policy, so neither goes through `save`.
    KeyCheck.objects.bulk_create([_key_check()], ignore_conflicts=True)
    folders = KeyCheck.objects.select_for_update().get().folders
    if folder not in folders:
        KeyCheck.objects.update(folders=[*folders, folder][-50:])


def keys_accept() -> None:
    """Makes this node's keys the database's."""
    check = _key_check()
    KeyCheck.objects.bulk_create([check], ignore_conflicts=True)
    KeyCheck.objects.update(digest=check.digest, ciphertext=check.ciphertext, folders=[])


def folders_recorded() -> list[str]:
    return [folder for check in KeyCheck.objects.all() for folder in check.folders]


def _key_check() -> KeyCheck:
    return KeyCheck(pk=1, digest=_secret_key_digest(), ciphertext=encryption.encrypt("trigate"))


def _secret_key_digest() -> str:
    return salted_hmac("key check", "trigate", algorithm="sha256").hexdigest()
