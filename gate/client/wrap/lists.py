"""Reads the wrapped server's lists, and answers the client with what the gate offers of them."""

import asyncio
import os
import sys
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from gate.client.bridge.messages import META_PREFIX, Message, mapping
from gate.client.settings import ClientError
from gate.client.wrap.gate import Gate, Json
from gate.client.wrap.process import ServerProcess
from registry.mcp import limits
from registry.mcp.redaction import Redactor

_METHOD_NOT_FOUND = -32601
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 15


class List(NamedTuple):
    kind: str
    field: str
    capability: str


LISTS = {
    "tools/list": List("tool", "tools", "tools"),
    "prompts/list": List("prompt", "prompts", "prompts"),
    "resources/list": List("resource", "resources", "resources"),
    "resources/templates/list": List("template", "resourceTemplates", "resources"),
}


class Lists:
    def __init__(self, process: ServerProcess, gate: Gate, emit: Callable[[Message], None]) -> None:
        self._process, self._gate, self._emit = process, gate, emit
        self._redactor = Redactor.of_environment(os.environ)
        # By method: the fingerprints of this copy's definitions, until the server says that they have changed.
        self._fingerprints: dict[str, dict[str, str]] = {}
        self._changes = Counter[str]()
        # By method: the gate's revision when it last withheld something.
        self._withheld: dict[str, str] = {}
        # By capability: the `params` of each notice that the client is to get when that list changes.
        self._listeners: dict[str, list[Json]] = {}
        self._watch: asyncio.Task[None] | None = None

    async def answer(self, request: Message) -> Message:
        """The whole list on one page. A modern client is told not to keep it, since a review can change it."""
        page, report = await self._report(request.method, request)
        if report is None:
            return Message.of(**page.body | {"id": request.id})
        for note in report["notes"]:
            print(f"trigate: {note}", file=sys.stderr)
        result = {key: value for key, value in page.result.items() if key != "nextCursor"}
        return Message.of(
            id=request.id, result=private(request, result | {LISTS[request.method].field: report["offered"]})
        )

    async def fingerprints(self, method: str, call: Message) -> dict[str, str]:
        if method in self._fingerprints:
            return self._fingerprints[method]
        _, report = await self._report(method, call)
        return dict(report["fingerprints"]) if report else {}

    async def described(self, request: Message, result: Json) -> Json:
        """The result of `initialize` or `server/discover`, with only those instructions that a person accepted."""
        result = private(request, dict(result))
        said = self._redactor.redact_answer([result.pop("instructions", None)])
        with suppress(ClientError):
            for text in (await self._gate.report_list("instructions", said))["offered"]:
                result["instructions"] = text
        if not request.revision:
            capabilities = mapping(result.get("capabilities"))
            for name in capabilities.keys() & {each.capability for each in LISTS.values()}:
                capabilities[name] = mapping(capabilities[name]) | {"listChanged": True}
                self._listeners[name] = [{}]
        return result

    def notice(self, message: Message) -> None:
        """Takes note of a message that the server sends to the client."""
        for method, each in LISTS.items():
            if message.method == f"notifications/{each.capability}/list_changed":
                self._fingerprints.pop(method, None)
                self._changes[method] += 1
        if message.method == "notifications/subscriptions/acknowledged":
            for name, is_granted in mapping(message.params.get("notifications")).items():
                if is_granted and name.endswith("ListChanged"):
                    self._listeners[name.removesuffix("ListChanged")] = [{"_meta": message.meta}]

    def close(self) -> None:
        if self._watch:
            self._watch.cancel()

    async def _report(self, method: str, cause: Message) -> tuple[Message, Json | None]:
        """The server's last page, and the gate's answer unless that page is an error."""
        changes, entries = self._changes[method], list[Any]()
        page = await self._read(method, cause, entries)
        if "result" not in page.body:
            if mapping(page.body.get("error")).get("code") == _METHOD_NOT_FOUND:
                self._fingerprints[method] = {}
            return page, None
        entries = self._redactor.redact_answer(entries)
        report = await self._gate.report_list(LISTS[method].kind, entries, is_modern=bool(cause.revision))
        if changes == self._changes[method]:
            self._fingerprints[method] = report["fingerprints"]
        self._withheld.pop(method, None)
        if len(report["offered"]) < len(report["fingerprints"]):
            self._withheld[method] = report["revision"]
            if not self._watch or self._watch.done():
                self._watch = asyncio.create_task(self._tell_of_reviews())
        return page, report

    async def _read(self, method: str, cause: Message, entries: list[Any]) -> Message:
        own = {key: value for key, value in cause.meta.items() if key.startswith(META_PREFIX)}
        params: Json = {"_meta": own} if cause.revision else {}
        followed: list[object] = []
        while len(followed) < limits.LISTING_PAGES and len(entries) < limits.LISTING_TOOLS:
            page = await self._process.ask(Message.of(id=f"trigate-{uuid.uuid4().hex}", method=method, params=params))
            if isinstance(listed := page.result.get(LISTS[method].field), list):
                # Pages that go round in a loop repeat entries, which does not make them duplicates.
                entries += [entry for entry in listed if not followed or entry not in entries]
            if (cursor := page.result.get("nextCursor")) is None or cursor in followed:
                break
            followed.append(cursor)
            params["cursor"] = cursor
        return page

    async def _tell_of_reviews(self) -> None:
        """While something is withheld, asks the gate whether that has changed."""
        pause: float = _FIRST_PAUSE_SECONDS
        while self._withheld:
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
            with suppress(ClientError):
                revision = await self._gate.revision()
                stale = [method for method, seen in self._withheld.items() if seen != revision]
                self._withheld = {method: seen for method, seen in self._withheld.items() if seen == revision}
                for name in {LISTS[method].capability for method in stale}:
                    for params in self._listeners.get(name, ()):
                        self._emit(Message.of(method=f"notifications/{name}/list_changed", params=params))


def private(request: Message, result: Json) -> Json:
    return result | {"ttlMs": 0, "cacheScope": "private"} if request.revision else result
