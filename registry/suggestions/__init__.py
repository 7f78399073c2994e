"""Suggests what a tool does, for a person to confirm. Nothing here runs at call time.

Importing this needs no database, so that `trigate classify` works without one.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from registry.suggestions.offline import suggest_offline
from registry.suggestions.suggestion import ProposedRule, Suggestion

if TYPE_CHECKING:
    from registry.models import Tool

__all__ = ["ProposedRule", "Suggestion", "suggest_offline", "suggestions_for"]


def suggestions_for(tools: Iterable[Tool]) -> dict[int, Suggestion]:
    """A suggestion for each tool's current definition, by primary key, in at most two queries. It writes nothing."""
    from registry.suggestions.store import suggestions_read

    return suggestions_read(list(tools))
