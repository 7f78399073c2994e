"""What a command reads besides the project. It goes by the command's words, and cannot see inside a program."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gate.policy import paths
from gate.policy.analyzers.shell import files
from gate.policy.analyzers.shell.changes import scratch_of
from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.git import git_command
from gate.policy.analyzers.shell.network import CLOUDS, DATABASES, INTERPRETER, Traffic
from gate.policy.analyzers.shell.options import read_arguments, syntax, word_set
from gate.policy.analyzers.shell.shipping import HostCommand, host_command
from gate.policy.analyzers.shell.unknowns import UNKNOWN_PART, located, shown
from gate.policy.model import Call
from gate.policy.places.model import Place
from gate.policy.project.sources import SERVER, TEMPORARY, is_kept_out, root_of, source_of

# These print nothing of what a file holds. A shell's code is followed as commands of its own.
_OPEN_NO_FILES = word_set(
    ": [ [[ { basename cd chmod df dirname du echo export false file find lsof mkdir mktemp pgrep pkill popd printf "
    "pushd pwd readlink realpath rm rmdir sleep stat tee test touch tree true type wc which sh bash zsh eval"
)
_PATTERN_FIRST = word_set("grep egrep fgrep rg ag sed gsed awk gawk jq yq tr")
# Options whose value is text, though it may look like a path.
_TEXT_OPTIONS = {
    **dict.fromkeys(
        ["grep", "egrep", "fgrep", "rg", "ag"], "-e --regexp -g --glob --include --exclude --exclude-dir -A -B -C -m -t"
    ),
    **dict.fromkeys(["sed", "gsed"], "-e --expression"),
    **dict.fromkeys(["awk", "gawk", "cut", "sort"], "-F -v -d -t"),
    **dict.fromkeys(["gh", "glab"], "-b --body -t --title -q --jq -f --raw-field -m --message --description"),
    "git": "-m --message --grep -S -G --format",
}
# These show what is kept in a service, or on this machine outside any file that they name.
_SERVICES = (
    CLOUDS | DATABASES | word_set("vault op doppler bw pass gopass security secret-tool sops pbpaste printenv history")
)
_SECRET_VARIABLE = re.compile(r"\0\w*(?:KEY|TOKEN|SECRET|PASS|CREDENTIAL|_URL|_DSN)\w*\0")
_PATH_IN_CODE = re.compile(
    r"""["']((?:~|\.\.|/Users|/home|/root|/etc|/mnt|/srv|/Volumes)/[^"'\n]{0,500}|\.env[\w.]*)["']"""
)
_SHOWS_ENVIRONMENT = re.compile(r"(?:print|log|dumps|stringify|dict)\((?:os\.environ|process\.env)\)")
# Any other variable at the start of a path is taken for a folder of the project, as it is when a file is written.
_FOLDER_ELSEWHERE = re.compile(r"\0(?:XDG_\w+|OLDPWD|\w*APPDATA|USERPROFILE|KUBECONFIG|\w+_CREDENTIALS\w*)\0")

Followed = tuple[Command, list[Traffic]]


def sources_of(followed: Sequence[Followed], call: Call) -> Iterator[Place]:
    # A name that is only known as the script runs may be one that it listed.
    opens_listed = any(UNKNOWN_PART.match(path) for command, _ in followed for path in files.read_by(command))
    for command, traffic in followed:
        if scratch := set(scratch_of(command, call)):
            call = replace(call, workspace=replace(call.workspace, scratch=call.workspace.scratch | scratch))
        if opens_listed or not _only_lists(command):
            yield from _sources(command, traffic, call)


def _only_lists(command: Command) -> bool:
    return command.program in ("ls", "fd") or (command.program == "rg" and "--files" in command.arguments)


def _sources(command: Command, traffic: list[Traffic], call: Call) -> Iterator[Place]:
    program = command.program
    if host := host_command(command):
        yield from (Place(SERVER, "repository", each) for each in host.repositories if not _is_own(host, each, call))
    elif program in _SERVICES or (program != "git" and any(each.brings_text > each.only_fetches for each in traffic)):
        yield Place(SERVER, "program", program)
    if _shows_environment(command):
        yield Place(SERVER, "program", "printenv")
    if command.remote:
        return
    yield from filter(None, (_source(path, call) for path in _files(command, call)))
    if (git := git_command(command)) and git.verb in ("add", "stage") and git.read.has("-f", "--force"):
        yield from (Place(SERVER, "path", shown(located(path, git.folder))) for path in git.operands or ["."])


def _source(path: str, call: Call) -> Place | None:
    if not (start := UNKNOWN_PART.match(path)):
        return None if path.startswith("/tmp/tmp.\0") else source_of(UNKNOWN_PART.sub("_", path), call)
    if ".." in path.split("/") or _FOLDER_ELSEWHERE.match(path):
        return Place(SERVER, "path", shown(path))
    below = UNKNOWN_PART.sub("_", path[start.end() :])
    return source_of(paths.normalize(below.lstrip("/"), call.folders.project), call) if below[:1] == "/" else None


def _is_own(host: HostCommand, repository: str, call: Call) -> bool:
    """Until the remotes are known, reading a repository that is named like the project's folder counts as its own."""
    folders = call.folders.project.lower().removeprefix(call.home.lower()).split("/")
    is_namesake = repository.rpartition("/")[2] in folders
    return host.is_own(repository, call) or (is_namesake and not call.workspace.repositories)


def _shows_environment(command: Command) -> bool:
    texts = [*command.arguments, command.stdin or ""]
    if command.program in ("env", "set"):
        return command.arguments in ([], ["-0"])
    if INTERPRETER.fullmatch(command.program):
        return any(map(_SHOWS_ENVIRONMENT.search, texts))
    return command.program in ("echo", "printf", "cat") and any(map(_SECRET_VARIABLE.search, texts))


def _files(command: Command, call: Call) -> Iterator[str]:
    program, git = command.program, git_command(command)
    folder = git.folder if git else command.folder
    yield from (located(each.path, command.folder) for each in command.redirections if not each.writes)
    if program in _OPEN_NO_FILES or (git and git.verb in ("check-ignore", "ls-files", "status", "worktree", "clone")):
        return
    texts = _TEXT_OPTIONS.get(program, "")
    read = read_arguments(command.arguments, syntax(f"{texts} -F" if program in ("gh", "glab", "git") else texts))
    operands = read.operands
    if program in _PATTERN_FIRST and not read.has("-e", "--regexp", "--expression", "-f", "--files"):
        operands = operands[1:]
    elif operands[:1] == ["api"]:
        operands = operands[2:]
    values = [value for name, given in read.options.items() if name not in texts.split() for value in given]
    values += (glob for glob in read.values("-g", "--glob", "--include") if is_kept_out(glob) and glob[0] != "!")
    words = [re.sub(r"\A[\w-]*=?[@<]", "", word) for word in [*operands, *values] if word and "\n" not in word]
    if INTERPRETER.fullmatch(program):
        words += [path for code in [*command.arguments, command.stdin or ""] for path in _PATH_IN_CODE.findall(code)]
    written = set(files.written_by(command)) if program not in ("sed", "gsed", "perl") else set()
    # Outside the project, a subcommand or a number would be taken for a file there, so a word must look like a path.
    is_outside = not root_of(paths.at_home(folder, call.home), call)
    in_temporary = f"{folder}/".startswith(TEMPORARY) and not paths.is_inside(folder, call.folders.project)
    yield from (
        located(word, folder) for word in words if word not in written and (not is_outside or re.search("[./]", word))
    )
    if not in_temporary and (command.stdin is None or operands):
        yield folder
