from django.db import models


class HeldArguments(models.Model):
    """The exact arguments of a held call that carries a credential. They last only while its approval is open."""

    approval = models.OneToOneField("gate.Approval", models.CASCADE, primary_key=True, related_name="+")
    ciphertext = models.TextField(editable=False)

    class Meta:
        default_permissions = ()
        verbose_name = "held call"

    def __str__(self) -> str:
        return f"The arguments of {self.approval_id}"
