"""The gate's admin pages, one module a model. Those of the log are read-only."""

from gate.admin import approvals, connect, conversations, decisions, destinations, gallery, home, tainted_targets

__all__ = ["approvals", "connect", "conversations", "decisions", "destinations", "gallery", "home", "tainted_targets"]
