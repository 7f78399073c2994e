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
    "/dev/* /bin/* /lib/* /usr/* /opt/homebrew/* /home/linuxbrew/* /nix/store/* /System/Library/* /Applications/* "
    "/Library/Developer/* /Library/Frameworks/* /etc/os-release /proc/cpuinfo /proc/meminfo /proc/version "
    "~/go/bin/* ~/.cargo/bin/* ~/.asdf/* ~/.rbenv/* ~/.sdkman/* ~/.pub-cache/* ~/.cache/uv/* ~/.local/share/uv/* "
    "*/node_modules/* */site-packages/* */.venv/* ~/go/pkg/mod/* ~/.cargo/registry/* ~/.rustup/* ~/.m2/repository/* "
    "~/.gradle/caches/* ~/.nuget/packages/* ~/.nvm/* ~/.pyenv/* ~/.bun/* ~/.local/bin/* ~/.local/share/mise/* "
    "~/.agents/* ~/.claude/skills/* ~/.claude/plugins/* ~/.claude/commands/* ~/.claude/agents/* ~/.claude/plans/* "
    "~/.claude/CLAUDE.md ~/.codex/skills/* ~/.codex/plugins/* ~/.codex/AGENTS.md ~/.gemini/extensions/* "
    "~/.claude/rules/* ~/.codex/*/SKILL.md ~/.codex/prompts/* ~/.gemini/skills/* ~/.gemini/GEMINI.md ~/.cursor/skills/*"
)
# These lie among installed software, and hold settings, databases or people's own work.
_NOT_INSTALLED = _any_of(
    "/dev/shm/* /usr/ /usr/home/* /usr/src/* /usr/local/ /usr/local/src/* /usr/local/etc/* /usr/local/var/* "
    "/opt/homebrew/ /opt/homebrew/etc/* /opt/homebrew/var/* /home/linuxbrew/*/etc/* /home/linuxbrew/*/var/*"
)
# Git ignores these because they are built from the project's own files.
_BUILT = _any_of("build dist out target coverage htmlcov .next .nuxt __pycache__ test-results playwright-report vendor")
_CLIENTS_NOTES = r"(?:~/\.claude/projects/{0}/(?:memory|[^/]+/tool-results)|(?:/private)?/tmp/claude[^/]*/{0})/"
# Editors and worktree managers keep a project's worktrees in such a folder, beside the project or in it.
_WORKTREE = r"(?:/\.claude/|/\.|[._-]+)worktrees/[^/]+"
TEMPORARY = ("/tmp/", "/private/tmp/", "/var/tmp/", "/var/folders/")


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
    home = paths.normalize(call.home)
    if path in call.workspace.made:
        return None
    short = "~" + path[len(home) :] if call.home and paths.is_inside(path, home) else path
    if not is_kept_out(path) and (root_of(path, call) or _is_installed(short) or _is_derived(path, short, call)):
        return None
    return Place(SERVER, "path", path)


def is_kept_out(glob: str) -> bool:
    """Whether it has, or stands for, a name that projects keep out of git."""
    name = glob.rpartition("/")[2]
    if name.startswith(".") and any(fnmatch.fnmatchcase(each, name[:255]) for each in (".env", ".env.local")):
        return True
    return bool(_IGNORED.match(name)) and not _TEMPLATES.match(name)


def _is_installed(path: str) -> bool:
    return bool(_INSTALLED.match(f"{path}/") or _INSTALLED.match(path)) and not _NOT_INSTALLED.match(f"{path}/")


def _is_derived(path: str, short: str, call: Call) -> bool:
    """Whether it was made from the project: by the conversation, by a build, or by the client as it worked there."""
    known, project = call.workspace, paths.normalize(call.folders.project)
    if re.match(_CLIENTS_NOTES.format(re.sub(r"[^A-Za-z0-9]", "-", project)), short):
        return True
    if holders := _covered(path, known.foreign):
        return paths.is_inside(path, project) and all(_BUILT.match(each.rpartition("/")[2]) for each in holders)
    above = paths.lineage(path)
    return not (known.made.isdisjoint(above) and known.scratch.isdisjoint(above)) or _is_named_as_worktree(path, call)


def _is_named_as_worktree(path: str, call: Call) -> bool:
    """Only until git has listed the worktrees. If the project is one itself, its main checkout counts too."""
    project = paths.normalize(call.folders.project)
    if any(paths.is_inside(project, each) for each in call.workspace.worktrees):
        return False
    main = re.sub(rf"{_WORKTREE}\Z", "", project)
    is_narrow = not paths.is_inside(paths.normalize(call.home), main or "/")
    return is_narrow and bool(re.match(rf"{re.escape(main)}(?:{_WORKTREE})?(?:/|\Z)", path))


def _covered(glob: str, foreign: frozenset[str]) -> list[str]:
    """The foreign paths that this one lies in, or matches as a glob."""
    found = [each for each in paths.lineage(glob) if each in foreign] if foreign else []
    if "*" in glob or "?" in glob:
        # As in a shell, a wildcard matches neither a slash nor a leading dot.
        shape = glob.count("/"), glob.count("/.")
        found += [each for each in fnmatch.filter(foreign, glob) if (each.count("/"), each.count("/.")) == shape]
    return found
