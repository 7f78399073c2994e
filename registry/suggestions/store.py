"""Keeps each tool's suggestion for as long as its definition and the classifier stay the same."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace

from registry.models import Server, StoredSuggestion, Tool
from registry.models.tools import fingerprint_of
from registry.suggestions.endpoint import Endpoint, OutageError
from registry.suggestions.features import read
from registry.suggestions.model import with_answer, with_failure
from registry.suggestions.offline import VERSION, suggest_one
from registry.suggestions.server_kind import Setting, setting_of
from registry.suggestions.suggestion import Suggestion
from registry.suggestions.tasks import model_key, model_suggestions_queue


def suggestions_read(tools: Sequence[Tool]) -> dict[int, Suggestion]:
    rows = {row.pk: row for row in StoredSuggestion.objects.filter(tool__in=[tool.pk for tool in tools])}
    # A tool that a policy file declared, or one from before an upgrade, has nothing stored until its next sync.
    lacking = {tool.pk: tool for tool in tools if not _is_current(rows.get(tool.pk), tool)}
    settings = _settings({tool.server_id for tool in lacking.values()})
    found = {}
    for tool in tools:
        if tool.pk in lacking:
            offline = suggest_one(tool.definition, read(tool.definition), settings[tool.server_id])
        else:
            offline = Suggestion.from_json(rows[tool.pk].offline)
        found[tool.pk] = _with_model(offline, tool, rows.get(tool.pk))
    return found


def suggestions_refresh(*, server: Server) -> None:
    """Stores a suggestion for each tool that lacks a current one. It belongs in the transaction that stores tools."""
    tools = list(Tool.objects.filter(server=server, listed=True))
    rows = {row.pk: row for row in StoredSuggestion.objects.filter(tool__server=server).defer("offline")}
    readings = [read(tool.definition) for tool in tools]
    setting = setting_of(readings)
    kind = fingerprint_of(astuple(setting))
    fresh = [
        StoredSuggestion(
            tool=tool, key=_key(tool), setting=kind, offline=suggest_one(tool.definition, reading, setting).as_json()
        )
        for tool, reading in zip(tools, readings, strict=True)
        if not _is_current(rows.get(tool.pk), tool) or rows[tool.pk].setting != kind
    ]
    StoredSuggestion.objects.bulk_create(
        fresh, update_conflicts=True, unique_fields=["tool"], update_fields=["key", "setting", "offline"]
    )
    model_suggestions_queue(server=server)


def _with_model(offline: Suggestion, tool: Tool, row: StoredSuggestion | None) -> Suggestion:
    try:
        endpoint = Endpoint.configured()
    except OutageError as mistake:
        return with_failure(offline, str(mistake))
    if endpoint is None or row is None or not tool.listed or tool.kind != "tool":
        return offline
    if row.model_key != model_key(endpoint, tool):
        return replace(offline, pending=True)
    if row.model_failure:
        return with_failure(offline, row.model_failure)
    return with_answer(offline, row.model_answer, model=endpoint.model, tool=tool.name)


def _key(tool: Tool) -> str:
    return f"{VERSION}:{tool.fingerprint}"


def _is_current(row: StoredSuggestion | None, tool: Tool) -> bool:
    return row is not None and row.key == _key(tool)


def _settings(server_ids: Iterable[int]) -> dict[int, Setting]:
    readings = defaultdict(list)
    for server_id, definition in Tool.objects.filter(server__in=server_ids, listed=True).values_list(
        "server", "definition"
    ):
        readings[server_id].append(read(definition))
    return {server_id: setting_of(readings[server_id]) for server_id in server_ids}
