from typing import Any

from django.db import migrations, models
from django.db.models.functions import Left, StrIndex


def find_local_stains(apps: Any, schema_editor: Any) -> None:
    """The log shows which paths a hook wrote. Where it no longer does, a stain stays shared."""
    remote = apps.get_model("registry", "Server").objects.filter(transport__in=["http", "sse"])
    hooked = apps.get_model("gate", "Decision").objects.filter(id=models.OuterRef("decision"), door="hook")
    hooked = hooked.annotate(server=Left("tool", StrIndex("tool", models.Value("/")) - 1))
    local = hooked.exclude(server__in=remote.values("name"))
    apps.get_model("gate", "Stain").objects.filter(models.Exists(local), kind="path").update(is_local=True)


class Migration(migrations.Migration):
    dependencies = [("gate", "0002_held_arguments"), ("registry", "0001_initial")]

    operations = [
        migrations.RemoveConstraint(model_name="stain", name="one_stain_per_target_and_agent"),
        migrations.AddField(
            model_name="stain",
            name="is_local",
            field=models.BooleanField(default=False, help_text="A path on the machine of the agent's owner."),
        ),
        migrations.AddField(
            model_name="stain",
            name="read_by",
            field=models.ManyToManyField(blank=True, related_name="stains_read", to="registry.agent"),
        ),
        migrations.AddConstraint(
            model_name="stain",
            constraint=models.UniqueConstraint(
                fields=("key", "agent", "is_local"), name="one_stain_per_place_and_agent"
            ),
        ),
        migrations.RunPython(find_local_stains, migrations.RunPython.noop),
    ]
