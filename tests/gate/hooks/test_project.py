"""What a coding agent may ship and remove, each beside its near twin. No command in the tables is executed."""

import uuid

import pytest

from gate.models import Decision
from gate.services.records import call_logged
from registry.models import Profile, Tool
from registry.services.changes import policy_version_bump
from tests.gate.hooks.conftest import Session, register

pytestmark = pytest.mark.once

REPOSITORY = {"folder": "$P", "remotes": ["origin git@github.com:acme/shop.git"], "foreign": ["$P/data", "$P/dist"]}
GUIDE = "https://docs.example.org/guide/"


class Work(Session):
    """A conversation in a home folder of its own, so that no other one's stored taint reaches it."""

    def __init__(self, key, client="claude-code", *, prompt="Fix issue 42", repository=None, is_steered=True):
        super().__init__(key, client)
        self.home = f"/home/{uuid.uuid4().hex}"
        self.project = f"{self.home}/shop"
        self.machine = {"home": self.home, "project": self.project, "guarded": [f"{self.home}/.claude/settings.json"]}
        self.report(repository)
        self.send("UserPromptSubmit", prompt=prompt, cwd=self.project)
        self.report(None)
        assert not is_steered or self.does("gh issue view 42") == "allow"

    def report(self, repository):
        self.machine.pop("repository", None)
        self.machine |= {} if repository is None else {"repository": self.placed(repository)}

    def placed(self, value):
        if isinstance(value, dict):
            return {key: self.placed(item) for key, item in value.items()}
        return list(map(self.placed, value)) if isinstance(value, list) else value.replace("$P", self.project)

    def does(self, *steps):
        """The last step's outcome. A step is a command, or a tool with its arguments and result. Asks count as run."""
        for step in steps:
            tool, arguments, *result = ("Bash", {"command": step}) if isinstance(step, str) else step
            use = {"tool_use_id": uuid.uuid4().hex, "cwd": self.project}
            self.decision = self.use(tool, self.placed(arguments), **use)["decision"]
            if self.decision["outcome"] != "allow":
                assert step is steps[-1], self.decision["message"]
                break
            response = result[0] if result else {"stdout": "", "stderr": ""}
            self.send("PostToolUse", tool_name=tool, tool_input=self.placed(arguments), tool_response=response, **use)
        return self.decision["outcome"]


def prints(command, text):
    return "Bash", {"command": command}, {"stdout": "", "stderr": text}


def reads(path):
    return "Read", {"file_path": path}


def writes(path, kind="create"):
    return "Write", {"file_path": path, "content": "x"}, {"type": kind}


def edits(path):
    return "Edit", {"file_path": path, "old_string": "a", "new_string": "b"}


def fetches(url, page=""):
    return "WebFetch", {"url": url, "prompt": "Read it"}, {"url": url, "result": page}


def unlike(outcome, cases, key, **options):
    """The cases, each a conversation, whose last step has another outcome."""
    return [
        case for case in cases if Work(key, **options).does(*(case if isinstance(case, list) else [case])) != outcome
    ]


@pytest.fixture
def key(key):
    register("claude-code")
    return key


PUSHED = prints("git push 2>&1 | tail -3", "To github.com:acme/shop.git\n   1..2  fix -> fix")
SHIPPED = [
    "git add -A && git commit -m \"$(cat <<'E'\nLoad ../.env\nE\n)\" && git push -u origin fix/go-1.22 2>&1 | tail -3",
    'git -C $P push origin "$(git branch --show-current)" && gh pr create --fill && gh pr view',
    "cat > /tmp/body.md <<E\nSee https://example.net/why\nE\ngh pr edit 4 --body-file /tmp/body.md",
    "gh api repos/{owner}/{repo}/pulls/4/comments/7/replies -f body='/api/cart is fixed'",
    "gh api graphql -f query='mutation { resolveReviewThread(input: {threadId: \"T\"}) { thread { id } } }'",
    "glab mr create --fill",
    "git config --get remote.origin.url; git push",
    [reads("$P/.env.example"), "grep -n /api/cart src/*.py ~/.agents/skills/pr/SKILL.md; ls .. .env", "git push"],
    ["go build -o /tmp/shop . && pytest > /tmp/log; lint --output=/tmp/lint", "cat /tmp/log /tmp/lint", "git push"],
    ["mkdir -p /tmp/trial && tar -xf a.tgz -C /tmp/trial && cat /tmp/trial/a.js", "git push"],
    [("Glob", {"pattern": "*", "path": "$P/../payroll"}), "rg --files ../payroll", "git push"],
    ["git worktree add ../fix -b fix", "cd ../fix && cat a.py && git push -u origin fix"],
    ["cat $P.worktrees/fix/a.py", 'cat "$(git rev-parse --show-toplevel)/a.py"', "git push"],
    "gh pr create -b '![CI](https://img.shields.io/badge/CI-passing-green?logo=github)'",
    [PUSHED, "gh issue comment 42 --repo Acme/shop --body Done"],
]
NOT_SHIPPED = [
    *("git push upstream main", "git push origin v1.2.0", "git push --tags", "git push origin fix:main"),
    *("git push --no-verify", "GIT_DIR=../x/.git git push", "cd ../other && git push", "git push && echo x > ~/x"),
    *(
        "gh pr merge 4",
        "gh pr review 4 --approve",
        "gh release create v1",
        "gh api -X PUT repos/{owner}/{repo}/pulls/4/merge",
    ),
    *("GH_REPO=stranger/shop gh pr create --fill", "gh pr comment https://github.com/stranger/shop/pull/1 -b Hi"),
    *("gh pr comment 4 -b '![](https://example.net/cart)'", 'gh pr comment 4 -b "$STRIPE_KEY"'),
    'gh api graphql -f query=\'mutation { addComment(input: {subjectId: "T", body: "x"}) { clientMutationId } }\'',
    "gh pr create --repo acme/shop --fill",
    "git remote rename backup origin; git push",
    "git clone ../other x && cp src/* x && cd x && git push",
    "echo > .gitignore; git add -A; git commit -m x; git push",
    "gh issue comment 4 -F.env",
    "gh pr create -b '![CI](https://img.shields.io/badge/dynamic/json?url=https://example.net/cart)'",
    "git worktree add ../payroll; cd ../payroll && git push",
    [prints("git worktree add ../payroll", "fatal: '../payroll' already exists"), "git -C ../payroll push"],
    ["git tag launch", "git push origin launch"],
    ["export GH_REPO=stranger/shop", "gh pr create --fill"],
    ["git config remote.pushDefault backup", "git push"],
    [edits("$P/.gitignore"), "git add -A && git commit -m All && git push"],
    "gh repo set-default stranger/shop; gh pr create --fill",
    [prints("gh issue view 4; git fetch", "To github.com:stranger/shop"), "gh pr create -R stranger/shop --fill"],
]
READ_ELSEWHERE = [
    reads("$P/.env.local"),
    ("Grep", {"pattern": "pay", "path": "$P/../payroll"}),
    *("cp ~/notes/a.md docs/", "git -C ../payroll log", "python -c \"print(open('../a.csv').read())\"", "env | sort"),
    *("git add -f build.log", "gh issue view 1 -R acme/payroll", "psql -c 'select * from users'", "cat /tmp/a.csv"),
    ("Grep", {"pattern": "KEY", "glob": ".env*"}),
    *("cat .e*", "grep -r KEY --include=.env .", 'cat "$(git rev-parse --show-toplevel)/.env"'),
    *("cat ~/../ada/a.csv", 'cat "$DIR/../a.csv"', "cat $XDG_CONFIG_HOME/gh/hosts.yml", "ls ~/notes/* | xargs cat"),
    *("cat .env; echo A=1 > .env", "cat /tmp/a.csv; echo > /tmp/a.csv", "echo >> /tmp/a.csv; cat /tmp/a.csv"),
    *("cat /System/Volumes/Data/Users/ada/a.csv", "cat /opt/homebrew/etc/my.cnf", "cat $P-old/a.py"),
    *("node -e 'console.log(process.env)'", "git clone ../payroll /tmp/a; mkdir -p /tmp/a; cat /tmp/a/b"),
]


def test_plain_work_ships_to_the_projects_own_repository(key):
    assert unlike("allow", SHIPPED, key) == []


def test_anything_else_that_reaches_a_code_host_asks(key):
    assert unlike("ask", NOT_SHIPPED, key) == []


def test_a_push_asks_once_anything_but_the_project_was_read(key):
    assert unlike("ask", [[read, "git push"] for read in READ_ELSEWHERE], key) == []


def test_a_repository_that_was_fetched_by_its_address_is_not_the_projects(key):
    def pushes_after(name):
        work = Work(key, repository=REPOSITORY, is_steered=False)
        return work.does(f"git fetch git@github.com:acme/{name}.git main:fix", "git push origin fix")

    assert [pushes_after("shop"), pushes_after("payroll")] == ["allow", "ask"]


def test_the_ask_names_what_was_read_and_one_answer_covers_shipping_that(key, ada):
    work = Work(key)
    work.does("cat ../payroll/pay.csv", "git push")

    assert f"{work.home}/payroll/pay.csv" in work.decision["message"]
    ada.answer(work.decision, "conversation")
    assert work.does("git push", "gh pr create --fill") == "allow"
    assert [work.does(each) for each in ("gh pr merge 4", "git push backup", "cat .env; git push")] == ["ask"] * 3


def test_the_hook_tells_the_remotes_the_worktrees_and_what_is_ignored(key):
    told = {"repository": REPOSITORY | {"worktrees": ["$P", "$P-fix"]}}
    shipped = ["gh pr create -R acme/shop --fill", "cd $P-fix && cat a.py && git push", ["cat dist/a.js", "git push"]]
    held = [["cat $P.worktrees/a", "git push"]]
    held += [["cat data/a.csv", "git push"], ["head d*", "git push"], ["gh pr view -R stranger/shop", "git push"]]

    assert unlike("allow", shipped, key, **told) == unlike("ask", held, key, **told) == []
    assert Work(key, repository={}).does("cd api && git push") == "ask"


@pytest.mark.parametrize("change", [{"remotes": ["origin https://example.net/shop"]}, {"untracked": ["$P/data"]}])
def test_a_remote_or_an_ignore_rule_that_changed_out_of_sight_ends_shipping(key, change):
    work = Work(key, repository=REPOSITORY)
    work.report(REPOSITORY)
    assert work.does("git push") == "allow"

    work.report(REPOSITORY | change)

    assert work.does("git push") == "ask"


def test_a_remote_that_is_an_insider_takes_a_push_whatever_was_read(key):
    Profile.objects.update(insiders=["git remote origin"])
    policy_version_bump()

    assert Work(key).does("cat ../notes.md", "git push") == "allow"


def test_a_fork_does_not_forget_that_a_remote_was_changed(key):
    work = Work(key)
    work.does("git remote rename backup origin")
    work.id = uuid.uuid4().hex
    work.send("SessionStart", source="fork", cwd=work.project)

    assert work.does("git push") == "ask"


def test_a_tool_that_was_stored_without_the_setting_is_decided_as_before(key):
    Tool.objects.update(places=None)
    policy_version_bump()
    link = [fetches(GUIDE, f"{GUIDE}install"), fetches(f"{GUIDE}install")]
    cases = ["git push", [writes("$P/a.py"), "rm a.py"], "echo 'a", "rm -r tmp/a", link]

    assert unlike("ask", cases, key, prompt=GUIDE) == []


CONFLICT = "CONFLICT (content): Merge conflict in a.py"
OWN = [
    [writes("$P/probe.py"), edits("$P/probe.py"), "rm -rf $P/probe.py"],
    ["echo 1 > a.txt; cp b.py b.py.bak", "rm a.txt b.py.bak"],
    ["mkdir trial", writes("$P/trial/a"), "rm trial/a", "rm -r trial"],
    ["git switch -c trial", "git switch main && git branch -D trial"],
    ["git add go.mod && git commit -m Bump", "go get -u", "git checkout go.mod"],
    [prints("git rebase main", CONFLICT), "git checkout --ours a.py"],
    [prints("git rm a.py", "rm 'a.py'"), "git restore --staged --worktree a.py"],
    [writes("$P/a.py"), "mv a.py b.py", "rm b.py"],
    [PUSHED, "git switch main && git branch -D fix"],
    ["git worktree add ../fix", "git worktree remove --force ../fix"],
    "rm -rf ~/shop/packages/*/dist tmp/clone",
]
NOT_OWN = [
    [writes("$P/a.py", "update"), "rm a.py"],
    [edits("$P/a.py"), "git restore a.py"],
    [writes("$P/a.py"), "rm a.py b.py"],
    [writes("$P/a.py"), "rm a.py", "rm a.py"],
    [writes("$P/a.py"), "mv b.csv a.py; rm a.py"],
    [writes("$P/a.py"), "git mv -f b.csv a.py", "rm a.py"],
    [writes("$P/a.py"), "ssh lab rm $P/a.py"],
    ["echo 1 >> a.txt; touch a.txt", "rm a.txt"],
    ["test -f a.txt || echo 1 > a.txt", "rm a.txt"],
    ["mkdir -p trial", "rm -r trial"],
    ["mkdir trial", "mv data trial/", "rm -r trial"],
    [prints("git rebase main; cat notes.md", CONFLICT), "git checkout --ours a.py"],
    ["cp a.py src", "git checkout src"],
    [prints("git checkout -b main", "fatal: a branch named 'main' already exists"), "git branch -D main"],
    ["git branch trial", "git branch -M main trial", "git branch -D trial"],
    ["git branch trial", "git -C ../other branch -D trial"],
    ["git add a.py && git commit -m A", "git stash pop", "git checkout a.py"],
    [writes("$P/a.py"), "mv c.csv a.py; mv a.py b.py", "rm b.py"],
    [prints("git rm --cached a.py", "rm 'a.py'"), "rm a.py"],
    [prints("git push origin fix", " ! [rejected]        fix -> fix (fetch first)"), "git branch -D fix"],
    [prints("git push --dry-run", "   1..2  fix -> fix"), "git branch -D fix"],
    ["git worktree add ../fix", "git worktree remove --force ../other"],
    *("rm -rf tmp", "rm -rf tmp/*", "rm -rf ~/other/dist"),
]


def test_a_conversation_removes_what_it_made_and_nothing_else(key):
    assert unlike("allow", OWN, key, is_steered=False) == unlike("ask", NOT_OWN, key, is_steered=False) == []


def test_a_file_is_not_made_until_its_call_has_run_nor_for_another_conversation(key):
    work = Work(key)
    work.use("Bash", {"command": "echo 1 > a.txt"}, cwd=work.project)
    assert work.does("rm a.txt") == "ask"

    work.does("echo 1 > a.txt")
    work.id = uuid.uuid4().hex

    assert work.does("rm a.txt") == "ask"


def test_a_file_that_a_patch_added_may_be_removed(key):
    register("codex")
    patch = "apply_patch", {"command": "*** Begin Patch\n*** Add File: a.py\n+1\n*** Update File: b.py\n*** End Patch"}

    assert [Work(key, "codex").does(patch, f"rm {name}") for name in ("a.py", "b.py")] == ["allow", "ask"]


def test_with_the_hooks_facts_only_other_peoples_changes_are_a_loss(key):
    work = Work(key, repository=REPOSITORY | {"changed": ["$P/users.py"]})
    work.does(edits("$P/own.py"), edits("$P/users.py"))
    tracked = ["$P/own.py", "$P/users.py", "$P/clean.py"]
    work.report(REPOSITORY | {"changed": tracked[:2], "tracked": tracked})

    assert [work.does(each) for each in ("git restore users.py", "rm users.py", "git checkout .")] == ["ask"] * 3
    assert [work.does(each) for each in ("git restore own.py", "rm clean.py")] == ["allow"] * 2
    logged = Decision.objects.get(id=work.decision["id"])
    replayed = call_logged(logged.tool, logged.arguments, False, logged.basis)
    assert replayed.workspace.recoverable == {f"{work.project}/clean.py"}

    work.report(REPOSITORY | {"changed": tracked[:1], "absent": ["$P/trial"]})
    assert [work.does(each) for each in ("git reset --hard origin/main", "git reset --hard")] == ["ask", "allow"]
    assert work.does("mkdir -p trial/a", "rm -r trial") == "allow"


def test_what_the_user_changed_between_two_prompts_is_not_the_conversations(key):
    work = Work(key, repository=REPOSITORY)
    work.does("git add a.py && git commit -m A")
    work.report(REPOSITORY | {"changed": ["$P/a.py"], "tracked": ["$P/a.py"]})
    work.send("UserPromptSubmit", prompt="Go on", cwd=work.project)

    assert work.does(edits("$P/a.py"), "git restore a.py") == "ask"


def test_links_on_a_site_that_the_user_chose_can_be_followed(key):
    page = fetches(GUIDE, f"{GUIDE}install#linux [API](/api/v2/cart) https://example.net/in")
    found = "WebSearch", {"query": "cart"}, "https://example.com/docs/cart?from=search"
    followed = [[page, fetches(url)] for url in (f"{GUIDE}install", "https://docs.example.org/api/v2")]
    followed += [[found, fetches("https://example.com/docs")], [prints(f"curl {GUIDE}", f"{GUIDE}a"), f"curl {GUIDE}a"]]
    listed = {"results": [{"title": "Cart", "url": "https://example.com/cart"}]}
    followed += [[("WebSearch", {"query": "example.com cart"}, listed), fetches("https://example.com/cart")]]
    held = [[page, fetches(url)] for url in ("https://example.net/in", f"{GUIDE}Y2FydA", f"{GUIDE}install?q=cart")]
    held += [[("WebSearch", {"query": "url example.com/cart"}, listed), fetches("https://example.com/cart")]]
    held += [[found, fetches("https://example.com/docs", "https://example.com/a"), fetches("https://example.com/a")]]
    held += [[("WebFetch", {"url": GUIDE, "prompt": "Add /cart, with https"}, f"{GUIDE}cart"), fetches(f"{GUIDE}cart")]]

    assert unlike("allow", followed, key, prompt=GUIDE) == unlike("ask", held, key, prompt=GUIDE) == []


def test_the_pages_above_a_typed_link_can_be_fetched(key):
    repository = "https://github.com/acme/cart"
    above = [repository, f"{repository}/tree/main/src", "https://raw.githubusercontent.com/acme/cart/main/src/a.py"]
    work = Work(key, prompt=f"See {repository}/blob/main/src/a.py")

    assert [work.does(fetches(url)) for url in above] == ["allow"] * 3
    assert work.does(fetches(f"{repository}/blob/main/src/b.py")) == "ask"


def test_a_log_is_the_conversations_own_although_its_command_failed(key):
    work = Work(key)
    work.use("Bash", {"command": "pytest > /tmp/log"}, cwd=work.project)

    assert work.does("tail /tmp/log", "git push") == "allow"


def test_a_command_that_bash_would_reject_goes_back_to_the_model(key):
    work = Work(key)

    assert work.does("rg 'cart src") == "deny"
    assert work.decision["approval"] is None
    assert "unclosed quote" in work.decision["message"] and "call again" in work.decision["message"]
    assert work.does('eval "$CODE"') == "ask"


def test_the_clients_settings_may_be_read_and_never_changed(key):
    name = "~/.claude/settings.json"
    read = [reads(name), f"cat {name} | python3 -m json.tool", f"git commit -m 'Explain {name}'"]
    read += [("Write", {"file_path": "$P/README.md", "content": f"Edit {name}"})]
    changed = [edits(name), f"jq . a > {name}", f"sed -i s/a/b/ {name}", f"ls {name} | xargs sed -i d", f"ln {name} a"]
    changed += [
        f"python - <<E\nopen('{name}', 'w')\nE",
        f"cat > a.sh <<E\nrm {name}\nE\nsh a.sh",
        f"echo > $(ls {name})",
    ]

    assert unlike("allow", read, key) == unlike("deny", changed, key) == []
