from django.db import migrations, models

import registry.fields
import registry.validators


def unbound_answers_suspend(apps, schema_editor):
    """An "always" without a recipient covered every target of its tool. The gate then narrows those that it can."""
    answers = apps.get_model("registry", "FlowException").objects.filter(effect="allow", agent__isnull=False)
    for answer in answers.filter(revoked_at=None, sources__isnull=False).select_related("tool"):
        tool = answer.tool
        if any(tool.targets.values()) or tool.carries or tool.labels.filter(name="privileged").exists():
            answers.filter(pk=answer.pk).update(awaits_confirmation=True)


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0003_tool_ignores"),
    ]

    operations = [
        migrations.AddField(
            model_name="flowexception",
            name="awaits_confirmation",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="An answer that names no targets allows nothing until confirmed.",
            ),
        ),
        migrations.AddField(
            model_name="flowexception",
            name="privileged",
            field=models.BooleanField(
                blank=True,
                help_text="Whether it allows a privileged call. Unset: if the tool has that label.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="flowexception",
            name="targets",
            field=registry.fields.JsonTextField(
                blank=True,
                help_text="If given, it holds only for these targets, by kind. They are compared whole.",
                null=True,
                validators=[registry.validators.validate_scope],
            ),
        ),
        migrations.RunPython(unbound_answers_suspend, migrations.RunPython.noop),
    ]
