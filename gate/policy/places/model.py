"""A place, and the places of one call."""

from dataclasses import dataclass, field

from registry.spec import Visibility

SITE, THREAD, TABLE = "site", "thread", "table"
PARTY, TOOL = "party", "tool"
"""A recipient counts as a place, and so does wherever a tool writes when its call names nothing."""
MAX_PLACES = 200
"""Of one call or one result."""
_LONGEST_ID = 500


@dataclass(frozen=True, slots=True)
class Place:
    """A repository, a channel, a document, a table or the like. Its server, kind and id are its identity."""

    server: str
    kind: str
    id: str
    """Empty if the call does not tell which place it is. Such a place is not even the same as itself."""
    visibility: Visibility | None = field(default=None, compare=False)
    """Who can see it, if that is known without a result."""
    within: "Place | None" = field(default=None, compare=False)
    """The place that holds it, and whose audience it has unless it has a visibility of its own."""
    is_own: bool = field(default=False, compare=False)
    """It is the project's own, or this very call creates it, so it counts as chosen by the user."""
    name: str = field(default="", compare=False)
    """Another word by which the user may name it."""
    scope: "Place | None" = field(default=None, compare=False)
    """The place that the user must have chosen too for `name` to mean this one, such as a table's database."""
    is_current: bool = field(default=False, compare=False)
    """It stands for wherever the server's last result left off, which only the conversation knows."""

    def __post_init__(self) -> None:
        # An id is stored and shown, so one that is unfit for that counts as unknown.
        if len(self.id) > _LONGEST_ID or not self.id.isprintable():
            object.__setattr__(self, "id", "")
        if not self.id or len(self.name) > _LONGEST_ID or not self.name.isprintable():
            object.__setattr__(self, "name", "")

    @property
    def key(self) -> str:
        """As exceptions and the policy file write it."""
        return f"{self.server}/{self.kind}:{self.id}"

    @classmethod
    def parse(cls, key: str) -> "Place":
        server, _, rest = key.partition("/")
        kind, _, id = rest.partition(":")
        return cls(server, kind, id)


@dataclass(frozen=True, slots=True)
class StepPlaces:
    """The places of one step. A step that has them is judged by them, and any other by its parties alone."""

    reads: tuple[Place, ...] = ()
    writes: tuple[Place, ...] | None = ()
    """None if only its reads are known, so that its write is judged by its parties alone."""
    is_complete: bool = False
    """It reads nothing else. Otherwise a private or untrusted step with no place reads an unknown one."""
    is_listing: bool = False
    """It returns only names and ids."""
    awaits_reads: bool = False
    """Its result will say which places it read."""
    moves: tuple[str, ...] = ()
    """The kinds of place whose current one its result will give."""
