"""What agents asked."""

from gate.models.approvals import Approval
from gate.models.conversations import Conversation
from gate.models.decisions import Decision
from gate.models.events import Event
from gate.models.evidence import Mark, SightedResult
from gate.models.hooks import Announcement
from gate.models.leases import Lease
from gate.models.meters import Meter
from gate.models.parcels import Parcel
from gate.models.seals import Seal
from gate.models.stains import Stain
from gate.models.tallies import Tally, TallyMark

__all__ = [
    "Announcement",
    "Approval",
    "Conversation",
    "Decision",
    "Event",
    "Lease",
    "Mark",
    "Meter",
    "Parcel",
    "Seal",
    "SightedResult",
    "Stain",
    "Tally",
    "TallyMark",
]
