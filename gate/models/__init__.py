"""What agents asked."""

from gate.models.approvals import Approval
from gate.models.attempts import PasswordAttempt
from gate.models.conversations import Conversation
from gate.models.daily_counts import Tally, TallyMark
from gate.models.decisions import Decision
from gate.models.events import Event
from gate.models.evidence import Mark, SightedResult
from gate.models.expected_calls import Announcement
from gate.models.held_arguments import HeldArguments
from gate.models.leases import Lease
from gate.models.notifications import Destination, Notice, PushKey, PushSubscription
from gate.models.rates import Meter
from gate.models.repairs import Repair
from gate.models.seals import Seal
from gate.models.tainted_targets import Stain
from gate.models.worker_messages import Parcel

__all__ = [
    "Announcement",
    "Approval",
    "Conversation",
    "Decision",
    "Destination",
    "Event",
    "HeldArguments",
    "Lease",
    "Mark",
    "Meter",
    "Notice",
    "Parcel",
    "PasswordAttempt",
    "PushKey",
    "PushSubscription",
    "Repair",
    "Seal",
    "SightedResult",
    "Stain",
    "Tally",
    "TallyMark",
]
