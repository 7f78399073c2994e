"""Tells every process that something changed. An event is a hint to fetch again, never the data itself."""

from gate.models import Event

APPROVALS = "approvals"


def publish(topic: str, subject: object) -> None:
    """Call it inside the transaction that makes the change: the event is seen only if that commits."""
    Event.objects.create(topic=topic, subject=str(subject))
