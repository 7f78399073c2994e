"""How far a server has come from its import to being vetted, and what it waits for."""

from functools import cached_property

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q

from registry import access
from registry.catalog import Match, catalog_match
from registry.drift import awaits_review
from registry.importing.storing import values_missing
from registry.launching import command_warnings
from registry.models import Server, ServerStatus, Tool
from registry.tasks import BUSY

MOST_LISTED = 30


class Standing:
    def __init__(self, server: Server, user: User) -> None:
        self.server, self.user = server, user
        self.is_paused = server.paused and server.is_reachable and not server.retired
        is_contacted = server.is_reachable and not server.paused and not server.retired
        self.status: ServerStatus | None = getattr(server, "status", None) if is_contacted else None
        self.is_busy = bool(self.status and self.status.state in BUSY)

    @cached_property
    def may_curate(self) -> bool:
        return access.changeable(self.user, Server).filter(pk=self.server.pk).exists()

    @property
    def may_start(self) -> bool:
        return self.may_curate and access.may_set_command(self.user, self.server)

    @cached_property
    def missing(self) -> list[str]:
        try:
            return values_missing(self.server) if self.is_paused else []
        except ValidationError:
            # Starting it names the cause.
            return []

    @property
    def warnings(self) -> list[str]:
        return command_warnings(self.server.command, self.server.cwd)

    @cached_property
    def _waiting_pins(self) -> list[str]:
        return list(self.server.tools.filter(awaits_review()).values_list("pin", flat=True))

    @property
    def new_count(self) -> int:
        return self._waiting_pins.count("")

    @property
    def changed_count(self) -> int:
        return len(self._waiting_pins) - self.new_count

    @property
    def waiting_count(self) -> int:
        return len(self._waiting_pins)

    @cached_property
    def match(self) -> Match | None:
        """The catalog entry, while it has something to give."""
        try:
            match = catalog_match(self.server) if self.may_curate and not self.server.retired else None
        except ValidationError:
            return None
        return match if match and (match.new or match.outdated) else None


def standings_waiting(user: User) -> list[Standing]:
    """The servers that this person curates and that wait for someone, those that have drifted first."""
    waits = (
        Q(pk__in=Tool.objects.filter(awaits_review()).values("server"))
        | Q(vetted=False)
        | (Q(paused=True) & ~Q(pk__in=Tool.objects.values("server")))
    )
    servers = access.changeable(user, Server).filter(waits, retired=False).select_related("status")
    standings = [Standing(server, user) for server in servers]
    drifted = [each for each in standings if each.status and each.status.drifted_at]
    return [*drifted, *(each for each in standings if each not in drifted)][:MOST_LISTED]
