"""An agent with no framework. Usage: python examples/plain_loop.py MODEL PROMPT"""

import json
import sys

from office import gate, read_inbox, send_mail
from openai import OpenAI
from pydantic import TypeAdapter

TOOLS = {tool.__name__: tool for tool in (read_inbox, send_mail)}
DEFINITIONS = [
    {
        "type": "function",
        "function": {"name": name, "description": tool.__doc__, "parameters": TypeAdapter(tool).json_schema()},
    }
    for name, tool in TOOLS.items()
]


def run(openai: OpenAI, model: str, prompt: str) -> str:
    messages = [{"role": "user", "content": prompt}]
    with gate.conversation():
        gate.report_prompt(prompt)
        while True:
            reply = openai.chat.completions.create(model=model, messages=messages, tools=DEFINITIONS).choices[0].message
            if not reply.tool_calls:
                return reply.content
            messages.append(reply.to_dict())
            for call in reply.tool_calls:
                result = TOOLS[call.function.name](**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


if __name__ == "__main__":
    print(run(OpenAI(), *sys.argv[1:]))
