import pytest
from django.contrib.auth.models import User

from gate.models import Decision
from gate.pages.arguments import ON_PAGE, lay_out
from gate.services.policies import current_policy
from registry.admin.pack_rules import shown_rules
from registry.admin.packs import DefinitionField
from registry.models import Agent, RulePack
from registry.packs import builtin_packs
from registry.packs.in_force import packs_in_force
from tests.registry.policyfile.support import apply, assert_round_trips, exported, lab, mistakes, tool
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

    assert packs_in_force()["git"]["rules"] == [WIPE, WIPE | {"id": first["id"]}, *others]
    assert builtin_packs()["git"]["rules"][0] == first


def test_an_added_rule_is_not_hidden_by_a_general_built_in_one(run):
    exempt = {"id": "keys", "command": "aws ec2 delete-key-pair", "severity": "none"}

    apply({"packs": [{"name": "aws", "rules": [exempt]}]})

    assert [run(f"aws ec2 delete-{what}")["outcome"] for what in ("key-pair", "vpc")] == ["allow", "ask"]


def test_an_extension_needs_no_rules_of_its_own():
    apply({"packs": [{"name": "files", "disposable": ["renders"]}]})

    assert_round_trips()
    assert packs_in_force()["files"]["disposable"][-1] == "renders"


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


def test_the_admin_takes_yaml_and_names_the_line_of_a_mistake(run, client, administrator):
    client.force_login(administrator)

    refused = client.post("/admin/registry/rulepack/add/", {"name": "files", "definition": "scratch: /a\nscratch: /b"})
    client.post("/admin/registry/rulepack/add/", {"name": "files", "definition": "disposable: renders"})

    assert "line 2" in refused.text
    assert run("rm -rf renders")["outcome"] == "allow"


@pytest.mark.parametrize("name", builtin_packs())
def test_a_built_in_rule_can_be_copied_from_its_page_into_the_form(name):
    pack = builtin_packs()[name]

    copied = [DefinitionField().read(rule.source)["rules"][0] for rule in shown_rules(name, pack)]

    assert copied == pack["rules"]


def test_a_packs_page_shows_what_each_rule_matches_and_where_it_came_from(client, administrator):
    rules = [WIPE | {"flags": "--all", "says": "<b>{operands}"}, WIPE | {"id": "uninstall"}]
    apply({"packs": [{"name": "helm", "rules": rules}]})
    client.force_login(administrator)

    page = client.get("/admin/registry/rulepack/in-force/helm/")

    assert [rule.origin for rule in page.context["rules"]] == ["added", "", "replaced", ""]
    assert "<code>labctl wipe</code>" in page.text
    assert "<code>--all</code>" in page.text
    assert "&lt;b&gt;<var>operands</var>" in page.text


def test_a_curator_sees_which_of_their_own_profiles_do_without_a_pack(client):
    eve = User.objects.create(username="eve", is_staff=True)
    apply({"profiles": [{"name": "ours", "curators": ["eve"], "packs_off": ["git"]}]})
    apply({"profiles": [{"name": "zulu", "packs_off": ["git"]}]})
    client.force_login(eve)

    for page in ("", "in-force/git/"):
        text = client.get(f"/admin/registry/rulepack/{page}").text
        assert (">ours</a>" in text, "zulu" in text, "/add/" in text) == (True, False, False)


def test_an_approver_reads_each_destructive_part_once_on_a_line_of_its_own(run, client):
    held = run("docker volume rm a\ngcloud projects delete b")
    client.force_login(User.objects.get(username="ada"))

    page = client.get(f"/approvals/{held['approval']['id']}/").text

    assert [page.count(f"<li><bdi>{finding['message']}</bdi></li>") for finding in held["findings"]] == [1, 1]
    assert "Why it is held" not in page


def test_other_staff_can_neither_read_nor_add_packs(client):
    client.force_login(User.objects.create(username="eve", is_staff=True))

    statuses = [client.get(f"/admin/registry/rulepack/{page}").status_code for page in ("", "in-force/git/", "add/")]

    assert statuses == [403, 403, 403]


def test_a_decisions_page_links_to_the_rule_and_shows_the_commands_lines(run, client, administrator):
    run("git fetch\ngit reset --hard")
    client.force_login(administrator)

    page = client.get(f"/admin/gate/decision/{Decision.objects.get().pk}/change/").text

    assert "/in-force/git/#" in page
    assert "git fetch\ngit reset --hard" in page


@pytest.mark.parametrize("inner", [{"code": "a = 1\nb = 2", "n": 1}, '{"code": "a = 1\\nb = 2", "n": 1}'])
def test_a_script_inside_a_dispatch_is_shown_line_by_line(inner):
    fields = lay_out({"tool": "run", "args": inner}, ON_PAGE).fields

    assert [(field.name, field.text) for field in fields] == [
        ("tool", "run"),
        ("args.code", "a = 1\nb = 2"),
        ("args.n", "1"),
    ]
