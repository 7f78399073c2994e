import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gate", "0007_messages_between_workers"),
        ("registry", "0007_secrecy_and_instructions"),
    ]

    operations = [
        migrations.CreateModel(
            name="ResultLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(help_text="A keyed hash of the URI.", max_length=32)),
                ("tool", models.CharField(help_text="The tool or prompt whose result held the link.", max_length=200)),
                ("expires_at", models.DateTimeField(db_index=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="registry.agent"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("agent", "digest"), name="one_link_per_uri")],
            },
        ),
    ]
