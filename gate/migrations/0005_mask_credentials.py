from typing import Any

from django.db import migrations, models


def ask_for_repairs(apps: Any, schema_editor: Any) -> None:
    """They take today's engine, so they run after the last migration."""
    if apps.get_model("gate", "Decision").objects.exists():
        for name in ("mask_credentials", "narrow_exceptions", "erase_free_pages"):
            apps.get_model("gate", "Repair").objects.create(name=name)


class Migration(migrations.Migration):
    dependencies = [("gate", "0004_answers_bound_and_revoked")]

    operations = [
        migrations.CreateModel(
            name="Repair",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=50, unique=True)),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RunPython(ask_for_repairs, migrations.RunPython.noop),
    ]
