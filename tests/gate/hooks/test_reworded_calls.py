from gate.models import Approval, Decision, ExpectedCall
from gate.services.callers import caller_for_key
from gate.services.hooks import Named, decision_behind
from tests.gate.hooks.conftest import Session
from tests.gate.hooks.test_with_the_gateway import gateway, geminis, labels  # noqa: F401
from tests.gate.policy.flow.test_credentials import TOKEN
from tests.support.registry import make_tool


def test_a_command_with_a_reworded_description_needs_no_second_approval(claude, ada):
    ada.answer(claude.use("Bash", {"command": "git reset --hard", "description": "Start again"})["decision"], "once")

    assert claude.gets("Bash", {"command": "git reset --hard main", "description": "Start again"}) == "ask"
    assert claude.gets("Bash", {"command": "git reset --hard", "description": "Retry"}) == "allow"


def test_a_result_finds_its_call_although_the_description_differs(claude, key):
    read = claude.use("Bash", {"command": "cat notes", "description": "Look"})["decision"]
    claude.use("Bash", {"command": "ls", "description": "Read"})

    call = Named("claude-code/Bash", {"command": "cat notes", "description": "Read"})
    found, is_exact = decision_behind(caller=caller_for_key(key), conversation=claude.id, call=call)

    assert (str(found.id), is_exact) == (read["id"], True)


def test_the_gateway_finds_the_hooks_conversation_although_an_ignored_argument_differs(gateway, key):  # noqa: F811
    make_tool("lab/look", "private", input_schema={"type": "object", "properties": {"why": {}}}, ignores=["why"])
    session, other = Session(key, "gemini"), Session(key, "gemini")
    session.send("BeforeTool", **geminis("lab__look") | {"tool_input": {"why": "One"}})
    other.send("BeforeTool", **geminis("lab__web"))

    assert gateway("lab__look", {"why": "Another"})

    assert (labels(session), labels(other)) == (["private"], [])


def test_an_announced_call_does_not_keep_its_id_in_clear(gateway, key):  # noqa: F811
    Session(key).use("mcp__trigate__lab__notes", tool_use_id=TOKEN)

    assert TOKEN not in repr(ExpectedCall.objects.values().get())


def test_a_credential_that_a_command_puts_together_or_that_names_its_folder_is_not_stored(claude):
    claude.use("Bash", {"command": "cat notes"})
    claude.send("PostToolUse", tool_name="Bash", tool_input={"command": "cat notes"}, tool_response={"stdout": TOKEN})

    assert claude.gets("Bash", {"command": f"rm -rf /srv/{TOKEN[:7]}''{TOKEN[7:]}"}) == "ask"
    assert claude.gets("Bash", {"command": "ls"}, cwd=f"/srv/{TOKEN}") == "allow"

    assert TOKEN not in repr([*Decision.objects.values(), *Approval.objects.values()])
