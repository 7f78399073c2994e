import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("gate", "0006_plain_model_names")]

    operations = [
        migrations.CreateModel(
            name="LayerMessage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("channel", models.CharField(db_index=True, max_length=100)),
                ("ciphertext", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RemoveField(model_name="lease", name="host"),
        migrations.RemoveField(model_name="lease", name="port"),
        migrations.AddField(model_name="lease", name="pid", field=models.PositiveIntegerField(default=0)),
        migrations.AlterField(
            model_name="lease",
            name="machine",
            field=models.CharField(help_text="Says where the process id is valid.", max_length=255),
        ),
    ]
