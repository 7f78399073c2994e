"""A 2026-07-28 server whose one tool asks the user for a name."""

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def list_tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="greet", input_schema={"type": "object"})])


async def call_tool(context, params):
    if params.input_responses:
        return types.CallToolResult(
            content=[types.TextContent(text=f"Hello, {params.input_responses['who'].content['name']}")]
        )
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    question = types.ElicitRequest(params=types.ElicitRequestFormParams(message="Who?", requested_schema=schema))
    return types.InputRequiredResult(input_requests={"who": question}, request_state="asked")


async def main():
    server = Server("asking", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
