"""An agent of the OpenAI Agents SDK. Usage: python examples/with_openai_agents.py MODEL PROMPT"""

import asyncio
import sys

from agents import Agent, Model, RunConfig, Runner, function_tool
from office import read_inbox, send_mail

from gate.client import AsyncClient

TOOLS = [function_tool(read_inbox), function_tool(send_mail)]


async def run(model: Model | str, prompt: str) -> str:
    agent = Agent(name="Assistant", model=model, tools=TOOLS)
    async with AsyncClient() as gate:
        # With a session, name the conversation after it: gate.conversation(session.session_id).
        with gate.conversation():
            await gate.report_prompt(prompt)
            # A trace would carry the tools' results to a service that the gate does not see.
            result = await Runner.run(agent, prompt, run_config=RunConfig(tracing_disabled=True))
    return result.final_output


if __name__ == "__main__":
    print(asyncio.run(run(*sys.argv[1:])))
