"""A LangGraph agent. Usage: python examples/with_langgraph.py MODEL PROMPT (with langchain-openai installed)"""

import sys

from langchain_core.language_models import BaseChatModel
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from office import gate, read_inbox, send_mail

TOOLS = [read_inbox, send_mail]


def run(model: BaseChatModel, prompt: str) -> str:
    with_tools = model.bind_tools(TOOLS)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [with_tools.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(TOOLS))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")

    # With a checkpointer, name the conversation after the thread: gate.conversation(thread_id).
    with gate.conversation():
        gate.report_prompt(prompt)
        return graph.compile().invoke({"messages": [("user", prompt)]})["messages"][-1].text


if __name__ == "__main__":
    from langchain_openai import ChatOpenAI

    print(run(ChatOpenAI(model=sys.argv[1]), sys.argv[2]))
