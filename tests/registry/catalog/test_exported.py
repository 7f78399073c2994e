"""What each shipped entry stores, as the policy file writes it. A change to it should be one that somebody meant.

After editing an entry, rewrite the list with: python -m tests.registry.catalog.test_exported
"""

import json
from pathlib import Path

LISTED = Path(__file__).with_name("exported.txt")


def exported():
    from registry.catalog import catalog_load
    from registry.catalog.settings import default_settings

    defaults = default_settings()
    for name, entry in sorted(catalog_load().entries.items()):
        for tool in entry.tools.values():
            settings = {key: value for key, value in tool.settings.items() if value != defaults[key]}
            yield f"{name}/{tool.name} {json.dumps(settings, sort_keys=True)}"


def test_every_entry_exports_what_is_listed():
    assert list(exported()) == LISTED.read_text().splitlines()


if __name__ == "__main__":
    from governance.startup import load_django

    load_django()
    LISTED.write_text("".join(f"{line}\n" for line in exported()))
