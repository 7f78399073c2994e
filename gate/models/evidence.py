"""What conversations keep of prompts and results: keyed hashes alone."""

from django.db import models

from gate.models.conversations import Conversation
from registry.fields import JsonTextField


class EvidenceHash(models.Model):
    """A token that somebody vouched for, or a record with its parties."""

    RECORD = 0

    pk = models.CompositePrimaryKey("conversation_id", "digest", "kind")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="marks", db_index=False)
    digest = models.BigIntegerField()
    kind = models.SmallIntegerField(help_text="RECORD, or the number of a voucher.")
    members = JsonTextField(null=True, help_text="For a record: [[party, insider pattern]].")

    class Meta:
        db_table = "gate_mark"
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.kind}: {self.digest}"


class ResultTokens(models.Model):
    """The tokens of one untrusted result, so that an ask can say where a party first appeared."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="sighted_results")
    decision = models.UUIDField()
    tool = models.CharField(max_length=200)
    digests = models.BinaryField(help_text="Sorted, eight bytes each.")

    class Meta:
        db_table = "gate_sightedresult"
        default_permissions = ()

    def __str__(self) -> str:
        return self.tool
