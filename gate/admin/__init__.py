"""The log's admin pages, one module a model. All are read-only."""

from gate.admin import approvals, conversations, decisions, home, stains

__all__ = ["approvals", "conversations", "decisions", "home", "stains"]
