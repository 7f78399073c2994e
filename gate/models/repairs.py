from django.db import models


class Repair(models.Model):
    """Work on stored data that a migration asks for, and that today's code does once the migrations are done."""

    name = models.CharField(max_length=50, unique=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
