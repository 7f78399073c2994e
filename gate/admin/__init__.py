"""The gate's admin pages, one module a model. Those of the log are read-only."""

from gate.admin import approvals, conversations, decisions, destinations, home, tainted_targets

__all__ = ["approvals", "conversations", "decisions", "destinations", "home", "tainted_targets"]
