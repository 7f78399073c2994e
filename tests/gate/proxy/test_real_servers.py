"""The official client, in both eras, against real servers behind `trigate serve` with two workers."""

import asyncio
import os
import shutil
import subprocess
import threading
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from gate.gateway_names import listed_names
from registry import resources
from tests.gate.proxy.clients import META, MODERN
from tests.support.live import LiveGate
from tests.support.node import node_server
from tests.support.requirements import PATH, require_program

pytestmark = [pytest.mark.live, pytest.mark.once]

ERAS = {"auto": MODERN, "legacy": "2025-11-25"}
DOCUMENT = "demo://resource/static/document/architecture.md"
TEMPLATE = "demo://resource/dynamic/text/{resourceId}"


class QuietPages(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    (folder / "notes.txt").write_text("première ligne\n日本語\n", encoding="utf-8")
    (folder / "dot.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 400)
    git = [require_program("git"), "-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    for words in (["init"], ["add", "notes.txt"], ["commit", "-m", "Begin"]):
        subprocess.run([*git, *words], cwd=folder, env={"HOME": str(folder)}, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def calls(work):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietPages, directory=work)) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        page, repo = f"http://127.0.0.1:{site.server_port}/notes.txt", {"repo_path": str(work)}
        yield [
            ("files", "read_text_file", {"path": f"{work}/notes.txt"}),
            ("files", "read_text_file", {"path": f"{work}/missing.txt"}),
            ("files", "read_media_file", {"path": f"{work}/dot.png"}),
            ("files", "list_directory", {"path": str(work)}),
            ("files", "write_file", {"path": f"{work}/out/dot.txt", "content": "é"}),
            ("git", "git_status", repo),
            ("git", "git_log", repo),
            ("git", "git_show", repo | {"revision": "nope"}),
            ("fetch", "fetch", {"url": page, "raw": True}),
            ("fetch", "fetch", {"url": page + ".gone", "raw": True}),
            ("everything", "echo", {"message": "日本語"}),
            ("everything", "get-sum", {"a": 1, "b": 2.5}),
            ("everything", "get-tiny-image", {}),
            ("everything", "get-structured-content", {"location": "Chicago"}),
            ("everything", "get-resource-links", {"count": 2}),
            ("everything", "get-annotated-message", {"messageType": "error", "includeImage": True}),
            ("everything", "trigger-long-running-operation", {"duration": 0.2, "steps": 2}),
            ("everything", "trigger-elicitation-request", {}),
        ]
        site.shutdown()


@pytest.fixture(scope="module")
def commands(work):
    # The calls run at once, and the temporary file of a write must not show in the others' listings.
    (work / "out").mkdir()
    (work / "out/dot.txt").touch()
    return {
        "files": node_server("filesystem", work),
        "everything": node_server("everything"),
        "git": [shutil.which("mcp-server-git", path=PATH)],
        # Its only page is the one that `calls` serves on loopback.
        "fetch": [shutil.which("mcp-server-fetch", path=PATH), "--ignore-robots-txt", "--allow-private-ips"],
    }


@pytest.fixture(scope="module")
def gate(commands, calls):
    names = {server: {tool for owner, tool, _ in calls if owner == server} for server in commands}
    others = {resources.PROMPT: "args-prompt", resources.RESOURCE: DOCUMENT, resources.TEMPLATE: TEMPLATE}
    names["everything"] |= {resources.name_of(kind, key) for kind, key in others.items()}
    tools = {server: [{"name": name, "labels": [], "destructive": []} for name in names[server]] for server in names}
    policy = {
        "users": [{"name": "ada"}],
        "servers": [{"name": name, "command": commands[name], "vetted": True, "tools": tools[name]} for name in tools],
        "profiles": [{"name": "all", "grants": [{"tools": "*", "level": "full"}]}],
        "agents": [{"name": "bot", "owner": "ada", "profile": "all"}],
    }
    with LiveGate(policy, workers=2) as live:
        yield live
        assert "Traceback" not in live.log()


async def answer(context, params):
    return ElicitResult(action="accept", content={"name": "Ada"})


@asynccontextmanager
async def through(gate, mode):
    # With no connection kept, the requests spread over the workers.
    limits, headers = httpx2.Limits(max_keepalive_connections=0), {"Authorization": f"Bearer {gate.key()}"}
    async with httpx2.AsyncClient(headers=headers, limits=limits, timeout=120, trust_env=False) as http:
        transport = streamable_http_client(f"{gate.url}/mcp", http_client=http)
        async with Client(transport, mode=mode, elicitation_callback=answer) as client:
            assert client.protocol_version == ERAS[mode]
            yield client


def plain(model):
    """Without the marks of an era, and of who answered."""
    dumped = model.model_dump(by_alias=True, exclude_none=True, exclude={"result_type", "ttl_ms", "cache_scope"})
    return dumped | {
        "_meta": {key: value for key, value in dumped.get("_meta", {}).items() if not key.startswith(META)}
    }


async def observe(clients, calls, name_of):
    seen, progress = {}, []

    async def note(*step):
        progress.append(step)

    async def call(server, tool, arguments):
        listed = {each.name: each for each in (await clients[server].list_tools()).tools}
        result = await clients[server].call_tool(name_of(server, tool), arguments, progress_callback=note)
        seen[f"{server} {tool} {arguments}"] = plain(listed[name_of(server, tool)]) | {"name": tool}, plain(result)

    await asyncio.gather(*(call(*each) for each in calls))
    everything = clients["everything"]
    prompt = await everything.get_prompt(name_of("everything", "args-prompt"), {"city": "Oslo"})
    # Its text tells the time.
    dynamic = (await everything.read_resource(TEMPLATE.format(resourceId=3))).contents[0].text.partition(" at ")[0]
    document = await everything.read_resource(DOCUMENT)
    return seen | {"prompt": plain(prompt), "document": plain(document), "template": dynamic, "progress": progress}


@pytest.fixture(scope="module")
def direct(commands, calls, tmp_path_factory):
    env = {"HOME": str(tmp_path_factory.mktemp("home")), "PATH": os.defpath + os.pathsep + PATH}

    async def run():
        async with AsyncExitStack() as stack:
            clients = {}
            for name, (program, *arguments) in commands.items():
                server = StdioServerParameters(command=program, args=arguments, env=env)
                client = Client(server, mode="legacy", elicitation_callback=answer)
                clients[name] = await stack.enter_async_context(client)
            return await observe(clients, calls, lambda _, tool: tool)

    return asyncio.run(run())


@pytest.mark.parametrize("mode", ERAS)
def test_every_definition_and_answer_is_the_servers_own(gate, direct, commands, calls, mode):
    async def run():
        async with through(gate, mode) as client:
            return await observe(dict.fromkeys(commands, client), calls, lambda *pair: listed_names([pair])[pair])

    assert asyncio.run(run()) == direct
    assert len(direct["progress"]) == 2 and "Ada" in str(direct["everything trigger-elicitation-request {}"])
    assert sum(seen[1]["isError"] for seen in direct.values() if isinstance(seen, tuple)) == 3
