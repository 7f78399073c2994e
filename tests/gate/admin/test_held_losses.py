from tests.support.agents import AgentClient
from tests.support.registry import make_agent, make_tool


def test_the_home_page_shows_a_held_calls_losses_and_counts_the_rest(owner, client):
    make_tool("lab/shell", "writes", carries={"kind": "shell", "argument": "command"})
    command = "; ".join(f"rm file{number}" for number in range(7))
    AgentClient(make_agent(owner=owner)).decide("lab/shell", {"command": command})
    client.force_login(owner)

    page = client.get("/admin/").text

    assert all(f"Deletes file{number} (it cannot be undone)" in page for number in range(5))
    assert "And 2 more findings." in page
