"""Which files are the project's own, and the places that stand for the project and for everything else."""

import fnmatch
import re

from gate.policy import paths
from gate.policy.model import Call
from gate.policy.places.model import Place

SERVER = "local"


def _any_of(globs: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs.split())), re.IGNORECASE)


# Projects keep files of these names out of git, so they count as ignored even where the hook says nothing.
_IGNORED = _any_of(
    ".env .env.* .env[*?]* *.env .envrc .dev.vars *.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa id_ecdsa id_ed25519 "
    ".netrc .npmrc .pypirc .pgpass .git-credentials credentials credentials.json secrets.json secrets.y*ml "
    "secrets.toml .secrets service-account*.json *.tfvars *.tfstate *.local.json *.local.y*ml *.local.toml "
    "local_settings.py"
)
_TEMPLATES = _any_of("*.example *.sample *.template *.dist *.example.* process.env *.meta.env")
# What lies here tells nothing that the project does not: installed software, and the client's instructions and notes.
_INSTALLED = _any_of(
    "/dev/* /bin/* /lib/* /usr/* /opt/homebrew/* /nix/store/* /System/* /Applications/* /etc/os-release "
    "*/node_modules/* */site-packages/* */.venv/* ~/go/pkg/mod/* ~/.cargo/registry/* ~/.rustup/* ~/.m2/repository/* "
    "~/.gradle/caches/* ~/.nuget/packages/* ~/.nvm/* ~/.pyenv/* ~/.bun/* ~/.local/bin/* ~/.local/share/mise/* "
    "~/.agents/* ~/.claude/skills/* ~/.claude/plugins/* ~/.claude/commands/* ~/.claude/agents/* ~/.claude/plans/* "
    "~/.claude/CLAUDE.md ~/.codex/skills/* ~/.codex/plugins/* ~/.codex/AGENTS.md ~/.gemini/extensions/*"
)
# Git ignores these because they are built from the project's own files.
_BUILT = _any_of("build dist out target coverage htmlcov .next .nuxt __pycache__ test-results playwright-report vendor")
_CLIENTS_NOTES = r"(?:~/\.claude/projects/{0}/(?:memory|[^/]+/tool-results)|(?:/private)?/tmp/claude[^/]*/{0})/"


def project_of(call: Call) -> Place | None:
    """None if the call is made in no project. The home folder and those above it are too wide to be one."""
    root = paths.normalize(call.folders.project)
    if not paths.is_rooted(root) or root == "/" or paths.is_inside(paths.normalize(call.home), root):
        return None
    return Place(SERVER, "project", root, is_own=True)


def root_of(path: str, call: Call) -> str:
    """The project's folder or worktree that this path is a part of. Empty if there is none."""
    known = call.workspace
    roots = {paths.normalize(call.folders.project), *known.worktrees} - {paths.normalize(call.home)}
    root = max((each for each in roots if paths.is_inside(path, each)), key=len, default="")
    if root and any(len(each) > len(root) for each in _covered(path, known.foreign)):
        return ""
    return root


def source_of(path: str, call: Call) -> Place | None:
    """The place that reading this path, or glob, adds to the project. None if it adds nothing."""
    path = paths.at_home(path, call.home)
    name, home = path.rpartition("/")[2], paths.normalize(call.home)
    if path in call.workspace.made:
        return None
    if not _IGNORED.match(name) or _TEMPLATES.match(name):
        short = "~" + path[len(home) :] if call.home and paths.is_inside(path, home) else path
        if (
            root_of(path, call)
            or _INSTALLED.match(f"{short}/")
            or _INSTALLED.match(short)
            or _is_derived(path, short, call)
        ):
            return None
    return Place(SERVER, "path", path)


def _is_derived(path: str, short: str, call: Call) -> bool:
    """Whether it was made from the project: by the conversation, by a build, or by the client as it worked there."""
    known, project = call.workspace, paths.normalize(call.folders.project)
    if re.match(_CLIENTS_NOTES.format(re.sub(r"[^A-Za-z0-9]", "-", project)), short):
        return True
    if holders := _covered(path, known.foreign):
        return paths.is_inside(path, project) and all(_BUILT.match(each.rpartition("/")[2]) for each in holders)
    return not known.made.isdisjoint(paths.lineage(path))


def _covered(glob: str, foreign: frozenset[str]) -> list[str]:
    """The foreign paths that this one lies in, or matches as a glob."""
    found = [each for each in paths.lineage(glob) if each in foreign] if foreign else []
    if "*" in glob or "?" in glob:
        # As in a shell, a wildcard matches neither a slash nor a leading dot.
        shape = glob.count("/"), glob.count("/.")
        found += [each for each in fnmatch.filter(foreign, glob) if (each.count("/"), each.count("/.")) == shape]
    return found
