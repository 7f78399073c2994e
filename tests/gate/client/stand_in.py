"""The SDK's own server over HTTP, in the gate's place, with faults on demand."""

import asyncio
import socket
import threading

import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response

from tests.support.live import eventually

SCHEMA = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}


class StandIn:
    def __init__(self):
        self.requests, self.calls, self.cancelled = [], [], []
        # None, "hang", "drop", or a response to give to everything.
        self.fault = None
        self._forgotten = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        server = Server("stand-in", on_list_tools=self._list, on_call_tool=self._call)
        self._manager = StreamableHTTPSessionManager(server)
        options = {"interface": "asgi3", "lifespan": "off", "log_config": None, "timeout_graceful_shutdown": 1}
        self._server = uvicorn.Server(uvicorn.Config(self._app, **options))
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self):
        self._thread.start()
        eventually(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()

    def forget_sessions(self):
        self._forgotten |= {headers["mcp-session-id"] for _, headers in self.requests if "mcp-session-id" in headers}

    async def _serve(self):
        async with self._manager.run():
            await self._server.serve([self._listener])

    async def _app(self, scope, receive, send):
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        self.requests.append((scope["method"], headers))
        if headers.get("mcp-session-id") in self._forgotten:
            await Response(status_code=404)(scope, receive, send)
        elif self.fault == "hang":
            while (await receive())["type"] != "http.disconnect":
                pass
        elif self.fault == "drop":
            await Response(": no answer\n\n", media_type="text/event-stream")(scope, receive, send)
        else:
            await (self.fault or self._manager.handle_request)(scope, receive, send)

    async def _list(self, context, params):
        return types.ListToolsResult(
            tools=[types.Tool(name=name, input_schema=SCHEMA) for name in ("écho", "wait", "ask", "change")]
        )

    async def _call(self, context, params):
        self.calls.append(params.name)
        text = (params.arguments or {}).get("region", "")
        if params.name == "wait":
            await context.session.report_progress(1, 2)
            try:
                await asyncio.Event().wait()
            finally:
                self.cancelled.append(params.name)
        elif params.name == "ask":
            schema = {"type": "object", "properties": {"name": {"type": "string"}}}
            answer = await context.session.elicit_form("Who?", schema, related_request_id=context.request_id)
            text = answer.content["name"]
        elif params.name == "change":
            await context.session.send_tool_list_changed()
        return types.CallToolResult(content=[types.TextContent(text=text)])
