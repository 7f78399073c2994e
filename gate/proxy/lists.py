"""Answers the four list methods, a page at a time."""

from bisect import bisect_right

from django.core import signing

from gate.proxy import offered, resume, rpc
from gate.proxy.requests import Request
from gate.proxy.rpc import Json, RpcError
from gate.proxy.tool_schemas import for_clients
from registry import resources

# Pages are large, because several clients read only the first one.
PAGE_SIZE = 1000

LISTS = {
    "tools/list": (resources.TOOL, "tools"),
    "prompts/list": (resources.PROMPT, "prompts"),
    "resources/list": (resources.RESOURCE, "resources"),
    "resources/templates/list": (resources.TEMPLATE, "resourceTemplates"),
}


def page(request: Request) -> Json:
    kind, field = LISTS[request.message.method]
    entries, cursor = offered.offered(request.caller, kind), request.message.params.get("cursor")
    # A cursor names the last entry sent, so a change between pages neither repeats nor skips the others.
    signer = signing.Signer(salt=f"gateway.cursor.{kind}")
    start = 0 if cursor is None else bisect_right(entries, _after(signer, cursor), key=lambda entry: entry.exposed)
    shown = entries[start : start + PAGE_SIZE]
    definitions = offered.definitions_of(shown)
    if kind == resources.TOOL:
        definitions = [for_clients(definition, is_modern=request.client.is_modern) for definition in definitions]
        if cursor is None and entries and request.caller.agent.attended:
            definitions.append(resume.DEFINITION)
    has_more = start + PAGE_SIZE < len(entries)
    return {field: definitions} | ({"nextCursor": signer.sign_object(shown[-1].exposed)} if has_more else {})


def _after(signer: signing.Signer, cursor: object) -> str:
    try:
        return str(signer.unsign_object(str(cursor)))
    except (signing.BadSignature, UnicodeError):
        raise RpcError(rpc.INVALID_PARAMS, "The cursor is not one that this list gave.") from None
