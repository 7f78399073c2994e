"""The `packs` section."""

from typing import Any

from registry.documents import values
from registry.documents.entries import Entry, Key, note_if_retired, retire_others, saving, written
from registry.models import RulePack
from registry.models.packs import validate_definition
from registry.packs.in_force import completed

KEYS = (Key("name", values.text, required=True), Key("retired", values.boolean))
DEFINITION_KEYS = ("description", "programs", "disposable", "scratch", "rules")


def apply(policy: Entry) -> None:
    entries = policy.named("packs", RulePack, KEYS, *DEFINITION_KEYS)
    stored = {pack.name: pack for pack in RulePack.objects.all()}
    for name, entry in entries.items():
        pack = stored.get(name) or RulePack(name=name)
        given = {key: entry.given[key] for key in DEFINITION_KEYS if key in entry}
        definition = completed(name, pack.definition | given)
        with entry.checking(), saving(pack):
            entry.assign(pack, KEYS)
            validate_definition(definition)
            pack.definition = definition
        note_if_retired(entry, "pack", name, retired=pack.retired)
    if policy.run.prune:
        retire_others(RulePack, entries)


def export(*, defaults: bool) -> dict[str, Any]:
    return {"packs": [written(pack, KEYS, defaults=defaults) | pack.definition for pack in RulePack.objects.all()]}
