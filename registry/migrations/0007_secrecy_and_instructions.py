from typing import Any

from django.db import migrations, models


def keep_hidden(apps: Any, schema_editor: Any) -> None:
    """The rule for new values hides less, and no stored value may start to show."""
    apps.get_model("registry", "ServerSecret").objects.update(secrecy="cautious")


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0006_wrapped_servers"),
    ]

    operations = [
        migrations.AddField(
            model_name="server",
            name="shared",
            field=models.BooleanField(
                default=False,
                help_text="If it allows only one copy of itself, agents of different owners may use that same process.",
            ),
        ),
        migrations.AddField(
            model_name="serversecret",
            name="secrecy",
            field=models.CharField(
                choices=[
                    ("guess", "If it looks secret"),
                    ("cautious", "If it might be secret"),
                    ("secret", "Always: it is secret"),
                    ("plain", "Never: it is a plain setting"),
                ],
                default="guess",
                max_length=8,
                verbose_name="hidden in results",
            ),
        ),
        migrations.AddField(
            model_name="tool",
            name="revealed",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AlterField(
            model_name="tool",
            name="kind",
            field=models.CharField(
                choices=[
                    ("tool", "Tool"),
                    ("resource", "Resource"),
                    ("template", "Resource template"),
                    ("prompt", "Prompt"),
                    ("instructions", "Instructions"),
                ],
                default="tool",
                editable=False,
                max_length=12,
            ),
        ),
        migrations.RunPython(keep_hidden, migrations.RunPython.noop),
    ]
