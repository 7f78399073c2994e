import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import registry.fields


class Migration(migrations.Migration):
    dependencies = [
        ("gate", "0003_stains_by_machine"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="revoked_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="approval",
            name="revoked_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="approval",
            name="arguments",
            field=registry.fields.JsonTextField(
                help_text="As the agent sent them, with credentials masked; null once erased.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="approval",
            name="flows",
            field=registry.fields.JsonTextField(
                default=list, help_text="What a lasting answer is bound to: the tool, parties, sources and targets."
            ),
        ),
    ]
