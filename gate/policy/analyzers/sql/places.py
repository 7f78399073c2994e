"""Gives a call that carries SQL the places and labels of what the SQL does."""

from collections.abc import Iterable
from dataclasses import replace

from gate.policy.analyzers.analysis import code_in
from gate.policy.analyzers.sql.tables import Tables, tables_of
from gate.policy.model import PRIVATE, PRIVILEGED, WRITES, Arguments, Reach, Tool
from gate.policy.places.calls import places_of
from gate.policy.places.model import MAX_PLACES, TABLE, Place, StepPlaces
from gate.policy.steps import Step, links_of
from registry.spec import Visibility

_BY_REACH: dict[Reach, Visibility] = {Reach.SELF: "self", Reach.ORGANIZATION: "organization"}
# These only describe the other tables.
_DEFINITIONS = ("information_schema.", "sqlite_master", "sqlite_schema")


def with_tables(step: Step) -> Step:
    tables = _tables(step.tool, step.arguments)
    places = _places(step.tool, step.arguments, step.reach, tables)
    if not places.writes:
        # Only the SQL is known to write nothing. An override may know more about the call.
        labels = step.labels if PRIVILEGED in step.labels or step.destinations else step.labels - {WRITES}
        return replace(step, places=places, labels=labels)
    added = {WRITES, *[PRIVATE] * bool(places.reads), *[PRIVILEGED] * any(each.is_privileged for each in tables)}
    return replace(
        step, places=places, labels=step.labels | added, links=step.links or links_of(step.tool, step.arguments)
    )


def table_places(tool: Tool, arguments: Arguments) -> StepPlaces:
    return _places(tool, arguments, tool.reach, _tables(tool, arguments))


def _tables(tool: Tool, arguments: Arguments) -> list[Tables]:
    dialect = tool.settings.carries.dialect or None if tool.settings.carries else None
    found = [tables_of(each, dialect) if isinstance(each, str) else None for each in code_in(tool, arguments)]
    return [each or Tables(is_exact=False) for each in found or [None]]


def _places(tool: Tool, arguments: Arguments, reach: Reach, tables: list[Tables]) -> StepPlaces:
    declared = places_of(tool, arguments) or StepPlaces()
    databases = [*dict.fromkeys([*(declared.writes or ()), *declared.reads])]
    database = databases[0] if databases else None
    visibility = (database and database.visibility) or _BY_REACH.get(reach)
    created = {name for each in tables for name in each.created} if len(tables) == 1 else set()

    def placed(names: Iterable[str]) -> tuple[Place, ...]:
        prefix = f"{database.id}/" if database else ""
        return tuple(
            Place(tool.server, TABLE, prefix + name, visibility, is_own=name in created, name=name, scope=database)
            for name in sorted(set(names))
        )

    read = {name for each in tables for name in each.read}
    reads = placed(name for name in read if not name.lower().startswith(_DEFINITIONS))
    writes = placed(name for each in tables for name in each.written)
    is_exact = all(each.is_exact for each in tables) and len(reads) + len(writes) <= MAX_PLACES
    if not is_exact or len(databases) > 1 or (database and not database.id):
        unknown = (Place(tool.server, TABLE, "", visibility),)
        return StepPlaces(unknown, unknown if writes or not is_exact else ())
    return StepPlaces(reads, writes, is_complete=True, is_listing=not reads)
