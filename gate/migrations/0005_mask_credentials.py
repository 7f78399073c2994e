"""Takes watched credentials out of what the first release stored.

That release marked each such decision as `withheld`, and left the credential everywhere but in its arguments.
Its flows and exceptions hold none: they named only parties, and a credential on its way to a party was denied.
"""

import json
from contextlib import suppress
from functools import cache

from django.db import migrations
from django.utils import timezone

from gate.audit import chain
from gate.audit.rows import LAYOUTS, rows_between, tag
from gate.policy.arguments import texts_in
from gate.policy.leaks import SHORTEST, Credential, Watchlist, credential
from gate.policy.mask import WITHHELD, Mask
from gate.services.digests import fingerprints
from gate.services.records import basis_masked, target_masked
from gate.services.watchlists import credentials_found, credentials_in_setting
from registry import encryption

LAYOUT = LAYOUTS[1]
OPEN_STATES = ("pending", "approved")


def mask_stored(apps, editor):
    marked = apps.get_model("gate", "Decision").objects.filter(basis__contains='"withheld":true')
    if not marked.exists():
        return
    if editor.connection.vendor == "sqlite":
        # Otherwise the text stays in the file's free space.
        editor.execute("PRAGMA secure_delete=ON")
    settings = Watchlist(settings_credentials(apps), fingerprints())

    @cache
    def watchlists_of(conversation_id):
        seen = apps.get_model("gate", "Conversation").objects.get(pk=conversation_id).credentials
        return [settings, Watchlist((Credential(*each) for each in seen), fingerprints())]

    masks, words = {}, {}
    for decision in marked.order_by("sequence").iterator():
        watchlists, call = watchlists_of(decision.conversation_id), (decision.conversation_id, decision.digest)
        if decision.approval_id:
            masks[call] = mask_approval(apps, decision, watchlists) or masks.get(call)
        if decision.outcome == "allow":
            mask_stains(apps, decision, watchlists)
        if decision.arguments is not None:
            words[decision.sequence] = words_left(decision, masks.get(call))
    mask_log(apps, words)


def settings_credentials(apps):
    for model in ("ServerSecret", "OwnerSecret"):
        for name, stored in apps.get_model("registry", model).objects.values_list("name", "ciphertext"):
            with suppress(encryption.UnreadableSecretError):
                kind = name if model == "ServerSecret" else "credential"
                for value in credentials_in_setting(kind, encryption.decrypt(stored)):
                    yield credential(value, "settings", fingerprints())


def mask_approval(apps, decision, watchlists):
    """Returns the call's mask, or None if the approval no longer has the credential."""
    approvals = apps.get_model("gate", "Approval").objects.filter(pk=decision.approval_id)
    approval = approvals.get()
    exact, logged = approval.arguments, decision.arguments or {}
    if exact is None or any(WITHHELD in text for text in texts_in(exact)):
        return None
    # The log shows which arguments held one. Where it can no longer be found in them, they go whole.
    held = [value for name, value in exact.items() if logged.get(name, WITHHELD) == WITHHELD]
    has_forgotten = approval.conversation.ended_at is not None
    unexplained = [value for value in held if has_forgotten or not any(each.leaks_in(value) for each in watchlists)]
    mask = Mask(watchlists, exact, [text for text in texts_in(unexplained) if len(text) >= SHORTEST])
    if approval.state in OPEN_STATES and approval.expires_at > timezone.now():
        kept = apps.get_model("gate", "HeldArguments").objects
        kept.update_or_create(approval=approval, defaults={"ciphertext": encryption.encrypt(json.dumps(exact))})
    approvals.update(arguments=mask.exact(exact), **said(approval, mask.quoted))
    return mask


def mask_stains(apps, decision, watchlists):
    stains = apps.get_model("gate", "Stain").objects
    for stain in stains.filter(decision=decision.id):
        # A conversation forgets its credentials when it ends, but some can be told by their shape.
        shaped = Watchlist(credentials_found(stain.target, "shape"), fingerprints())
        target = target_masked(stain.kind, stain.target, Mask([*watchlists, shaped], stain.target))
        if target == stain.target:
            continue
        key = f"{stain.kind}\0{target.lower()}".encode(errors="replace")[:1000]
        if twin := stains.filter(key=key, agent_id=stain.agent_id, is_local=stain.is_local).first():
            stains.filter(pk=twin.pk).update(cleared_at=twin.cleared_at and stain.cleared_at)
            stain.delete()
        else:
            stains.filter(pk=stain.pk).update(key=key, target=target)


def said(row, hide):
    loss = row.destructive
    return {
        "findings": [{**finding, "message": hide(finding["message"])} for finding in row.findings],
        "destructive": loss and {**loss, "summary": hide(loss["summary"])},
    }


def words_left(decision, mask):
    """The columns to rewrite. Without the call's exact arguments, nobody can tell which words quote the credential."""
    basis = dict(decision.basis)
    if mask:
        return {"message": mask.quoted(decision.message), "basis": basis_masked(basis, mask)} | said(
            decision, mask.quoted
        )
    basis.pop("stained", None)
    # These denials quote nothing of the arguments.
    if not decision.findings or (decision.reason in ("secret_flow", "not_granted") and len(decision.findings) == 1):
        return {"basis": basis}
    return {"message": WITHHELD, "basis": basis} | said(decision, lambda _: WITHHELD)


def mask_log(apps, words):
    """A seal records the change as it does an erasure, under the key and beside the chain, whose heads still hold."""
    decisions, seals = apps.get_model("gate", "Decision").objects, apps.get_model("gate", "Seal").objects
    while words:
        sequence = next(iter(words))
        seal = seals.filter(after__lt=sequence, through__gte=sequence).first()
        if seal is None:
            decisions.filter(sequence=sequence).update(**words.pop(sequence))
            continue
        own = {each: words.pop(each) for each in range(sequence, seal.through + 1) if each in words}
        # A seal or a row that was edited is left as evidence.
        if seal.digest != chain.seal_digest(seal) or seal.erased_at or seal.remains or seal.erasure_digest:
            continue
        remains = {each: erasable for each, (_, erasable) in chain.tags_of(seal).items()}
        for each, columns in own.items():
            if remains.get(each) == erasable_tag(each):
                decisions.filter(sequence=each).update(**columns)
                remains[each] = erasable_tag(each)
        seal.remains = b"".join(remains.values())
        seal.erasure_digest = chain.erasure_digest(seal)
        seal.save(update_fields=["remains", "erasure_digest"])


def erasable_tag(sequence):
    return tag(next(rows_between(LAYOUT, sequence - 1, sequence)), LAYOUT.erasable)


def compact(apps, editor):
    """Earlier updates left copies in SQLite's free pages. A restore runs in a transaction, and brings none."""
    database = editor.connection
    marked = apps.get_model("gate", "Decision").objects.filter(basis__contains='"withheld":true')
    if database.vendor == "sqlite" and not database.in_atomic_block and marked.exists():
        editor.execute("VACUUM")
        editor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("gate", "0004_answers_bound_and_revoked"), ("registry", "0001_initial")]

    operations = [
        migrations.RunPython(mask_stored, migrations.RunPython.noop, atomic=True),
        migrations.RunPython(compact, migrations.RunPython.noop),
    ]
