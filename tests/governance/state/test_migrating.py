"""A restore runs later migrations as opening the old database would."""

import pytest

from tests.governance.state.support import empty_install
from tests.governance.state.test_restoring import python
from tests.releases.support import RELEASES

pytestmark = pytest.mark.live

# Two migrations of an imagined later release: one uses the keys and the state folder, and one alters what it wrote.
RESTORE = """
import governance.startup
governance.startup.load_django()
import sys, governance.cli
from django.conf import settings
from django.db import migrations, models
from django.db.migrations.loader import MigrationLoader
from gate.audit.chain import head_locked, head_path
from registry.secrets import encryption, rekey

def rewrite(apps, editor):
    assert rekey.secret_key_matches() and (settings.TRIGATE_CATALOG_DIR / "notes.txt").exists()
    for secret in apps.get_model("registry", "ServerSecret").objects.filter(server__name="files"):
        secret.pk, secret.name = None, "COPY"
        secret.ciphertext = encryption.encrypt(encryption.decrypt(secret.ciphertext).upper())
        secret.save()
    with head_locked():
        head_path().write_text(head_path().read_text() + "rewritten")

def load_disk(loader, load=MigrationLoader.load_disk):
    load(loader)
    steps = [migrations.RunPython(rewrite), migrations.AddField("serversecret", "more", models.TextField(null=True))]
    for number, step in enumerate(steps):
        last = max(key for key in loader.disk_migrations if key[0] == "registry")
        name = f"0999_{number}"
        later = loader.disk_migrations["registry", name] = migrations.Migration(name, "registry")
        later.dependencies, later.operations = [last], [step]

MigrationLoader.load_disk = load_disk
sys.exit(governance.cli.main(["restore", BACKUP]))
"""
READ = """
import governance.startup
governance.startup.load_django()
from registry.secrets.encryption import decrypt
from registry.models import ServerSecret
print(decrypt(ServerSecret.objects.get(name="COPY").ciphertext))
"""


def test_migrations_get_the_backups_keys_and_files_and_may_alter_what_an_earlier_one_wrote():
    with empty_install() as gate:
        python(gate, RESTORE.replace("BACKUP", repr(str(RELEASES[0] / "trigate.backup"))))

        assert python(gate, READ) == "A-STORED-SECRET"
        assert (gate.state / "audit.head").read_text().endswith("rewritten")
        assert not list(gate.state.glob(".restoring-*"))
