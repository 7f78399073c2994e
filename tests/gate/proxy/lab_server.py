"""A stdio MCP server (2025-11-25) with tools, prompts and resources, which notes each message in FOLDER/journal."""

import json
import queue
import sys
import threading
import uuid
from pathlib import Path

FORM = {"message": "Which name?", "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}}
LINK = {"mode": "url", "message": "Sign in", "url": "https://lab.example/sign-in", "elicitationId": "e1"}
WHOLE = {
    "content": [
        {"type": "text", "text": "日本語", "annotations": {"priority": 1}},
        {"type": "image", "data": "aGk=", "mimeType": "image/png"},
        {"type": "resource_link", "uri": "lab://readme", "name": "readme"},
    ],
    "structuredContent": {"n": [1, None, 2.5, 10**20]},
    "_meta": {"example.org/n": 1},
    "unheardOf": True,
}
ROUTED = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
NAMES = ["echo", "whole", "notes", "web", "send", "purge", "steps", "hang", "ask", "fail", "get-sum"]
LISTS = {
    "tools/list": {
        "tools": [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]
        + [{"name": "routed", "inputSchema": ROUTED}]
    },
    "prompts/list": {"prompts": [{"name": "greet", "arguments": [{"name": "who", "required": True}]}]},
    "resources/list": {
        "resources": [{"uri": "lab://readme", "name": "readme"}, {"uri": "lab://pages/pay", "name": "pay"}]
    },
    "resources/templates/list": {"resourceTemplates": [{"uriTemplate": "lab://pages/{page}", "name": "pages"}]},
}

writing, answers = threading.Lock(), {}


def send(**message):
    with writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask(params):
    question = uuid.uuid4().hex
    answers[question] = queue.Queue()
    send(id=question, method="elicitation/create", params=params)
    return answers[question].get()


def call(name, arguments, meta):
    if "answer" in arguments:
        return arguments["answer"]
    if name == "hang":
        threading.Event().wait()
    if name == "fail":
        return {"error": {"code": arguments.get("code", 17), "message": "It broke", "data": {"why": "rust"}}}
    if name == "steps" and "progressToken" in meta:
        for step in (1, 2):
            send(
                method="notifications/progress",
                params={"progressToken": meta["progressToken"], "progress": step, "total": 2},
            )
    if name == "ask":
        arguments = {
            "answers": [ask(LINK if arguments.get("link") else FORM) for _ in range(arguments.get("times", 1))]
        }
    return {"result": WHOLE if name == "whole" else {"content": [], "structuredContent": arguments}}


def reply(method, params):
    if method == "initialize":
        capabilities, info = {"tools": {}, "prompts": {}, "resources": {}}, {"name": "lab", "version": "1"}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": info}}
    if method == "tools/call":
        return call(params["name"], params.get("arguments") or {}, params.get("_meta") or {})
    if method == "prompts/get":
        content = {"type": "text", "text": f"Hello, {params['arguments']['who']}"}
        return {"result": {"messages": [{"role": "user", "content": content}]}}
    if method == "resources/read":
        text = "Write to ada@lab.example" if params["uri"] == "lab://readme" else f"All of {params['uri']}"
        return {"result": {"contents": [{"uri": params["uri"], "text": text}]}}
    return {"result": LISTS[method]} if method in LISTS else {"error": {"code": -32601, "message": "No such method"}}


def serve(message):
    send(id=message["id"], **reply(message["method"], message.get("params") or {}))


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        with Path(sys.argv[1], "journal").open("a") as journal:
            journal.write(json.dumps({"message": message}) + "\n")
        if "method" not in message:
            answers[message["id"]].put(message.get("result"))
        elif "id" in message:
            threading.Thread(target=serve, args=[message], daemon=True).start()
