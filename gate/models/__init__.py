"""What agents asked."""

from gate.models.approvals import Approval
from gate.models.attempts import PasswordAttempt
from gate.models.conversations import Conversation
from gate.models.daily_counts import DailyCount, DailyCountPosition
from gate.models.decisions import Decision
from gate.models.events import Event
from gate.models.evidence import EvidenceHash, ResultTokens
from gate.models.expected_calls import ExpectedCall
from gate.models.held_arguments import HeldArguments
from gate.models.leases import Lease
from gate.models.notifications import Destination, Notice, PushKey, PushSubscription
from gate.models.rates import AgentRate
from gate.models.repairs import Repair
from gate.models.seals import Seal
from gate.models.tainted_targets import TaintedTarget
from gate.models.worker_messages import WorkerMessage

__all__ = [
    "AgentRate",
    "Approval",
    "Conversation",
    "DailyCount",
    "DailyCountPosition",
    "Decision",
    "Destination",
    "Event",
    "EvidenceHash",
    "ExpectedCall",
    "HeldArguments",
    "Lease",
    "Notice",
    "PasswordAttempt",
    "PushKey",
    "PushSubscription",
    "Repair",
    "ResultTokens",
    "Seal",
    "TaintedTarget",
    "WorkerMessage",
]
