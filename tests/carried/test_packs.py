import pytest
from django.contrib.auth.models import User

from gate.models import Decision
from gate.pages.arguments import ON_PAGE, lay_out
from gate.services.policies import current_policy
from registry.models import Agent, RulePack
from registry.packs import builtin_packs
from registry.rulepacks import packs_in_force
from tests.policyfile.support import apply, assert_round_trips, exported, lab, mistakes, tool
from tests.support.agents import AgentClient

pytestmark = pytest.mark.django_db

WIPE = {"id": "wipe", "command": "labctl wipe", "says": "Wipes the run {operands}"}
POLICY = lab(tool("bash", "writes", carries={"kind": "shell", "argument": "command"}), vetted=True) | {
    "users": [{"name": "ada"}],
    "profiles": [{"name": "p", "grants": [{"tools": "*", "level": "full"}]}],
    "agents": [{"name": "bot", "owner": "ada", "profile": "p"}],
}


@pytest.fixture
def run():
    apply(POLICY)
    agent = AgentClient(Agent.objects.get())
    return lambda command: agent.decide("lab/bash", {"command": command})


def test_a_pack_from_the_file_holds_at_once_and_until_it_is_pruned(run):
    assert run("labctl wipe r7")["outcome"] == "allow"

    apply({"packs": [{"name": "lab", "rules": [WIPE]}]})
    assert run("labctl wipe r7")["destructive"]["summary"] == "Wipes the run r7"

    apply(POLICY, prune=True)
    assert run("labctl wipe r7")["outcome"] == "allow"


def test_a_profile_can_switch_a_pack_off(run):
    assert run("git reset --hard")["outcome"] == "ask"

    apply({"profiles": [{"name": "p", "packs_off": ["git"]}]})

    assert run("git reset --hard")["outcome"] == "allow"


def test_a_built_in_name_extends_that_pack_and_a_known_id_replaces_its_rule():
    first, *others = builtin_packs()["git"]["rules"]

    apply({"packs": [{"name": "git", "rules": [WIPE | {"id": first["id"]}, WIPE]}]})

    assert packs_in_force()["git"]["rules"] == [WIPE | {"id": first["id"]}, *others, WIPE]
    assert builtin_packs()["git"]["rules"][0] == first


def test_packs_are_compiled_once_for_each_version():
    apply(POLICY)
    rules = current_policy().shell_rules(frozenset())

    assert current_policy().shell_rules(frozenset()) is rules


def test_packs_survive_an_export():
    apply({"packs": [{"name": "lab", "rules": [WIPE]}], "profiles": [{"name": "p", "packs_off": ["lab", "git"]}]})
    text = exported()

    assert_round_trips()
    RulePack.objects.all().delete()
    apply(text)

    assert exported() == text


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ({"packs": [{"name": "lab", "rules": [{"id": "wipe", "command": "labctl"}]}]}, "says"),
        ({"packs": [{"name": "lab", "rule": []}]}, "Did you mean rules?"),
        ({"profiles": [{"name": "p", "packs_off": ["gitt"]}]}, "Did you mean git?"),
        (lab(tool("t", carries={"kind": "sql"})), "'argument' is missing"),
        (lab(tool("t", carries={"kind": "sql", "argument": "q", "dialect": "postgress"})), "Did you mean postgres?"),
    ],
)
def test_a_mistake_is_named(policy, said):
    assert said in " ".join(mistakes(policy))


def test_the_admin_lists_the_built_in_packs_and_adds_one(client, administrator):
    client.force_login(administrator)
    assert "/in-force/git/" in client.get("/admin/registry/rulepack/").text

    refused = client.post("/admin/registry/rulepack/add/", {"name": "lab", "definition": '{"rules": [{}]}'})
    client.post(
        "/admin/registry/rulepack/add/", {"name": "lab", "definition": str({"rules": [WIPE]}).replace("'", '"')}
    )

    assert "needs &#x27;id&#x27;" in refused.text
    assert "Wipes the run" in client.get("/admin/registry/rulepack/in-force/lab/").text


def test_other_staff_can_neither_read_nor_add_packs(client):
    client.force_login(User.objects.create(username="eve", is_staff=True))

    statuses = [client.get(f"/admin/registry/rulepack/{page}").status_code for page in ("", "in-force/git/", "add/")]

    assert statuses == [403, 403, 403]


def test_a_decisions_page_links_to_the_pack_rule_that_fired(run, client, administrator):
    run("git reset --hard")
    client.force_login(administrator)

    assert "/in-force/git/#" in client.get(f"/admin/gate/decision/{Decision.objects.get().pk}/change/").text


@pytest.mark.parametrize("inner", [{"code": "a = 1\nb = 2", "n": 1}, '{"code": "a = 1\\nb = 2", "n": 1}'])
def test_a_script_inside_a_dispatch_is_shown_line_by_line(inner):
    fields = lay_out({"tool": "run", "args": inner}, ON_PAGE).fields

    assert [(field.name, field.text) for field in fields] == [
        ("tool", "run"),
        ("args.code", "a = 1\nb = 2"),
        ("args.n", "1"),
    ]
