from django.db import migrations, models

RENAMED = [
    ("Announcement", "ExpectedCall"),
    ("Mark", "EvidenceHash"),
    ("Meter", "AgentRate"),
    ("Parcel", "WorkerMessage"),
    ("SightedResult", "ResultTokens"),
    ("Stain", "TaintedTarget"),
    ("Tally", "DailyCount"),
    ("TallyMark", "DailyCountPosition"),
]


def changes_rename(apps, schema_editor):
    apps.get_model("registry", "Change").objects.filter(model="stain").update(model="taintedtarget")


class Migration(migrations.Migration):
    dependencies = [("gate", "0005_mask_credentials")]

    operations = [
        # The tables keep their names.
        *(migrations.AlterModelTable(old, f"gate_{old.lower()}") for old, _ in RENAMED),
        *(migrations.RenameModel(old, new) for old, new in RENAMED),
        migrations.AlterModelOptions(
            "taintedtarget",
            {
                "default_permissions": (),
                "permissions": [
                    ("view_stain", "Can view untrusted target"),
                    ("change_stain", "Can change untrusted target"),
                ],
                "verbose_name": "untrusted target",
            },
        ),
        migrations.AlterField(
            "taintedtarget",
            "agent",
            models.ForeignKey("registry.agent", models.PROTECT, related_name="tainted_targets"),
        ),
        migrations.AlterField(
            "taintedtarget",
            "read_by",
            models.ManyToManyField("registry.agent", blank=True, related_name="tainted_targets_read"),
        ),
        migrations.RunPython(changes_rename, migrations.RunPython.noop),
    ]
