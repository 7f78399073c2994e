"""Keeps the exact arguments of a held call whose approval shows them masked, so that it can be resumed."""

import json
from contextlib import suppress

from gate.models import Approval, HeldArguments
from gate.policy.arguments import texts_in
from gate.policy.flow.mask import WITHHELD
from registry.secrets import encryption


def arguments_keep(*, approval: Approval, exact: object, masked: object) -> None:
    # Repeats of a call share an approval, which may have been raised before the credential was watched.
    Approval.objects.filter(pk=approval.pk).update(arguments=masked)
    HeldArguments.objects.update_or_create(
        approval=approval, defaults={"ciphertext": encryption.encrypt(json.dumps(exact))}
    )


def arguments_of(approval: Approval) -> object:
    """As the agent sent them, or None if they are gone. A masked call must never run with its marks."""
    if kept := HeldArguments.objects.filter(approval=approval).first():
        with suppress(encryption.UnreadableSecretError):
            return json.loads(encryption.decrypt(kept.ciphertext))
    return None if any(WITHHELD in text for text in texts_in(approval.arguments)) else approval.arguments


def closed_arguments_erase() -> int:
    """A task of the worker, since nothing else happens when an approval runs out of time."""
    return HeldArguments.objects.exclude(approval__in=Approval.objects.open()).delete()[0]
