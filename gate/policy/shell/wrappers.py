"""Programs that run another command, and how each takes it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gate.policy.shell.finding import read_find
from gate.policy.shell.marks import FILE_TEXT, UNKNOWN
from gate.policy.shell.options import Syntax, read_arguments, syntax

_MOST_INPUTS = 32
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


@dataclass(slots=True)
class Inner:
    """A command as words, as shell code, or as the name of a script."""

    words: Sequence[str] = ()
    code: str | None = None
    file: str | None = None
    folder: str = ""
    remote: bool = False
    environment: dict[str, str] = field(default_factory=dict)
    """With code or a file, `words` are its positional parameters."""


Unwrap = Callable[[Sequence[str], str | None], Iterable[Inner]]


@dataclass(frozen=True, slots=True)
class _Prefix:
    """Takes options, then a fixed number of operands, then the command."""

    how: Syntax
    skips: int = 0
    inert: str = ""
    """Flags with which it runs nothing."""
    chdir: str = ""
    code: str = ""
    """Options whose value is shell code."""
    joins: bool = False
    """It joins the words and gives them to a shell."""
    remote: bool = False
    shell: str = ""
    """With no command it starts a shell: always (`*`), or with one of these flags."""

    def __call__(self, arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
        read = read_arguments(arguments, self.how, until_operand=True)
        for _ in range(self.skips):
            later = read_arguments(read.operands[1:], self.how, until_operand=True)
            read.operands = later.operands
            read.options |= later.options
        if read.has("--help", *self.inert.split()):
            return
        words = read.operands
        inner = Inner(folder=read.last(*self.chdir.split()), remote=self.remote)
        for at, word in enumerate(words):
            if _ASSIGNMENT.match(word):
                name, _, inner.environment[name] = word.partition("=")
            elif word != "-":
                inner.words = words[at:]
                break
        if code := read.values(*self.code.split()):
            inner.code, inner.words = " ".join([*code, *inner.words]), ()
        elif self.joins and words:
            inner.code, inner.words = " ".join(words), ()
        elif not inner.words and (self.shell == "*" or read.has(*self.shell.split())):
            inner.words = ["sh"]
        yield inner


_SHELL = syntax("-o -O --rcfile --init-file")


def _shell(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    plain = ["-o" if word in ("+o", "+O") else "-e" if word in ("+e", "+x", "+u") else word for word in arguments]
    # Unlike getopt, a shell reads on after the o of -oc.
    plain = [re.sub(r"^(-[a-z]*?)o([a-z]+)$", r"\1\2o", word) if word[:1] == "-" else word for word in plain]
    read = read_arguments(plain, _SHELL, until_operand=True)
    if read.has("-n", "--help", "--version"):
        return
    if read.has("-c", "--command"):
        yield Inner(read.operands[2:], code=" ".join([*read.values("--command"), *read.operands[:1]]))
    elif read.has("-s") or not read.operands:
        yield Inner(read.operands, file="-")
    else:
        yield Inner(read.operands[1:], file=read.operands[0])


_SU = syntax("-c --command --session-command -s --shell -g --group -G -u --user -w")


def _su(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    read = read_arguments(arguments, _SU)
    folder = "~" if read.has("-l", "--login") or "-" in read.operands else ""
    if code := read.last("-c", "--command", "--session-command"):
        yield Inner(code=code, folder=folder)
    elif read.has("-u", "--user"):
        yield Inner(read_arguments(arguments, _SU, until_operand=True).operands)
    else:
        yield Inner(file="-", folder=folder)


def _inputs(stdin: str | None, *, by_line: bool) -> list[str]:
    text = UNKNOWN if stdin is None or stdin == FILE_TEXT else stdin
    found = [line for line in text.split("\n") if line] if by_line else text.split()
    return found if len(found) <= _MOST_INPUTS else [*found[:_MOST_INPUTS], UNKNOWN]


_XARGS = syntax(
    "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -s -S --max-chars --process-slot-var",
    attached="-i -e -l",
)


def _xargs(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    read = read_arguments(arguments, _XARGS, until_operand=True)
    if read.has("--help", "--version"):
        return
    words = read.operands or ["echo"]
    stdin = None if read.has("-a", "--arg-file") else stdin
    if read.has("-I", "-J", "-i", "--replace"):
        slot = read.last("-I", "-J", "-i", "--replace") or "{}"
        for line in _inputs(stdin, by_line=True) or [UNKNOWN]:
            yield Inner(_filled(words, slot, line))
    else:
        yield Inner([*words, *_inputs(stdin, by_line=read.has("-0", "--null", "-d"))])


def _filled(words: Sequence[str], slot: str, value: str) -> list[str]:
    # A value with shell syntax in it is a name all the same, and a long one would multiply the text.
    in_code = value if re.fullmatch(r"[\w\0./*~:@%+=,?-]{1,200}", value) else UNKNOWN
    return [value if word == slot else word.replace(slot, in_code) for word in words]


_PARALLEL = syntax(
    "-j --jobs -P -n -N -L -a --arg-file -I -S --sshlogin -d --delimiter -C --colsep --joblog --results --timeout "
    "--delay --halt --retries --tmpdir --workdir --wd --env --max-args --load --memfree --tagstring"
)


def _parallel(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    cut = next((at for at, word in enumerate(arguments) if word.startswith(":::")), len(arguments))
    read = read_arguments(arguments[:cut], _PARALLEL, until_operand=True)
    if read.has("--dry-run", "--dryrun", "--help", "--version"):
        return
    listed = [word for word in arguments[cut:] if word != ":::"]
    if any(word.startswith(":::") for word in listed) or read.has("-a", "--arg-file"):
        listed = [FILE_TEXT]
    code, slot = " ".join(read.operands), read.last("-I") or "{}"
    code = re.sub(r"\{(?:\d+|\d*[./]+)\}", UNKNOWN, code)
    for value in _inputs("\n".join(listed) or stdin, by_line=True):
        filled = _filled([code if slot in code else f"{code} {slot}"], slot, value)[0] if code else value
        yield Inner(code=filled, remote=read.has("-S", "--sshlogin"))


def _find(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    search = read_find(arguments)
    for words in search.commands:
        for path in search.paths:
            yield Inner(_filled(words, "{}", path))


_FD = syntax("-e --extension -t --type -E --exclude -d --max-depth -S --size --changed-within --changed-before")


def _fd(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    for at, word in enumerate(arguments):
        if word in ("-x", "-X", "--exec", "--exec-batch"):
            read = read_arguments(arguments[:at], _FD)
            names = [f"*.{end}" for end in read.values("-e", "--extension")] or read.operands[:1] or ["*"]
            paths = [f"{root}/**/{name}" for root in read.operands[1:9] or ["."] for name in names[:_MOST_INPUTS]]
            yield Inner([*(each for each in arguments[at + 1 :] if each not in ("{}", ";")), *paths])
            return


def _after_dashes(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    if "--" in arguments:
        yield Inner(arguments[arguments.index("--") + 1 :])


def _remote_option(*names: str) -> Unwrap:
    """For `gcloud compute ssh` and its kind: the code is in an option, or after `--`."""

    def unwrap(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
        for code in read_arguments(arguments, Syntax(frozenset(names))).values(*names):
            yield Inner(code=code, remote=True)
        for inner in _after_dashes(arguments, stdin):
            yield from _SSH(["host", *inner.words], stdin) if inner.words else ()

    return unwrap


def _subcommands(values: str, table: dict[str, Unwrap]) -> Unwrap:
    how = syntax(values)

    def unwrap(arguments: Sequence[str], stdin: str | None) -> Iterable[Inner]:
        if table.keys().isdisjoint(arguments):
            return ()
        words = read_arguments(arguments, how, until_operand=True).operands
        return table[words[0]](words[1:], stdin) if words and words[0] in table else ()

    return unwrap


_CONTAINER_VALUES = syntax(
    "-e --env --env-file -u --user -w --workdir -v --volume --volumes-from --mount -p --publish --name --network --net "
    "--entrypoint --platform -l --label -h --hostname -m --memory --cpus --gpus --add-host --cap-add --cap-drop "
    "--dns --link --restart --pull --security-opt --shm-size --tmpfs --ulimit --pid --ipc --runtime --log-driver "
    "--log-opt --index --detach-keys -a --attach --expose --group-add --userns --health-cmd --cidfile --sysctl --device"
)


def _container(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    read = read_arguments(arguments, _CONTAINER_VALUES, until_operand=True)
    words = [*read.values("--entrypoint"), *read.operands[1:]]
    if words[:1] == ["--"]:
        words = words[1:]
    if read.operands and not read.has("--help"):
        image = read.operands[0].partition(":")[0].rpartition("/")[2]
        if words and not read.has("--entrypoint") and image in _TOOL_IMAGES:
            yield Inner([_TOOL_IMAGES[image], *words], remote=True)
        yield Inner(words, remote=True, folder=read.last("-w", "--workdir"))


_TOOL_IMAGES = {"aws-cli": "aws", "kubectl": "kubectl", "helm": "helm", "terraform": "terraform", "curl": "curl"}
_KUBECTL = "-n --namespace --context --kubeconfig --cluster --user -s --server --as --token -v --request-timeout"
_POD = _Prefix(syntax(_KUBECTL + " -c --container"), skips=1, remote=True)


def _pod(arguments: Sequence[str], stdin: str | None) -> Iterator[Inner]:
    for inner in _after_dashes(arguments, stdin) if "--" in arguments else _POD(arguments, stdin):
        inner.remote = True
        yield inner


def _prefix(values: str = "") -> _Prefix:
    return _Prefix(syntax(values))


def _runner(values: str = "", verbs: str = "run") -> Unwrap:
    chdir = "--directory -C --cwd --dir --prefix"
    run = _Prefix(syntax(f"{values} {chdir}"), chdir=chdir)
    return _subcommands(f"{values} {chdir}", dict.fromkeys(verbs.split(), run))


_SSH = _Prefix(
    syntax("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"),
    skips=1,
    inert="-G -V -N",
    joins=True,
    remote=True,
    shell="*",
)
_IN_CONTAINER: dict[str, Unwrap] = {"exec": _container, "run": _container}
_COMPOSE = _subcommands(
    "-f --file -p --project-name --profile --env-file --project-directory --ansi --progress", _IN_CONTAINER
)
_DOCKER = _subcommands(
    "-H --host -c --context --config -l --log-level -n --namespace",
    {**_IN_CONTAINER, "container": _subcommands("", _IN_CONTAINER), "compose": _COMPOSE},
)
_NPX = _Prefix(syntax("-p --package -c --call -w --workspace"), code="-c --call")
_UV = (
    "--with --with-requirements --with-editable --from -p --python --project --group --extra --package --env-file "
    "--index --index-url --only-group --no-group"
)
_SUDO = _Prefix(
    syntax("-u --user -g --group -C -D --chdir -h --host -p --prompt -R --chroot -r --role -t --type -T -U"),
    inert="-l --list -v -V -e --version",
    chdir="-D --chdir",
    shell="-s -i --shell --login",
)
_SLURM = "-p --partition -n --ntasks -N --nodes -c --cpus-per-task -t --time --mem -A --account -J --job-name --gres -o"

WRAPPERS: dict[str, Unwrap] = {
    **dict.fromkeys(["sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh"], _shell),
    **dict.fromkeys(["nohup", "setsid", "busybox", "toybox", "unbuffer", "chronic", "fakeroot"], _prefix()),
    **dict.fromkeys(["noglob", "torsocks", "eatmydata", "catchsegv", "valgrind"], _prefix()),
    **dict.fromkeys(["sudo", "doas", "pkexec", "run0"], _SUDO),
    **dict.fromkeys(["su", "runuser"], _su),
    **dict.fromkeys(["docker", "podman", "nerdctl"], _DOCKER),
    **dict.fromkeys(["docker-compose", "podman-compose"], _COMPOSE),
    **dict.fromkeys(["kubectl", "oc"], _subcommands(_KUBECTL, dict.fromkeys(["exec", "run", "debug", "rsh"], _pod))),
    **dict.fromkeys(["npx", "bunx", "pnpx"], _NPX),
    **dict.fromkeys(["pnpm", "yarn"], _runner("--filter -F", "exec dlx")),
    **dict.fromkeys(["poetry", "pipenv", "pdm", "hatch", "pixi", "rye", "pipx"], _runner("-e --environment --spec")),
    **dict.fromkeys(["conda", "mamba", "micromamba"], _runner("-n --name -p")),
    **dict.fromkeys(["aws-vault", "op", "doppler", "dotenv", "dotenvx", "mise", "infisical"], _after_dashes),
    **dict.fromkeys(["timeout", "gtimeout"], _Prefix(syntax("-s --signal -k --kill-after"), skips=1)),
    **dict.fromkeys(["taskset", "chrt", "gosu", "su-exec"], _Prefix(syntax(""), skips=1)),
    **dict.fromkeys(["fd", "fdfind"], _fd),
    **dict.fromkeys(["proxychains", "proxychains4"], _prefix("-f")),
    **dict.fromkeys(["at", "batch"], lambda arguments, stdin: iter([Inner(file="-")])),
    **dict.fromkeys(
        ["singularity", "apptainer"],
        _subcommands("", {"exec": _Prefix(syntax("-B --bind --env --pwd -H --home"), skips=1)}),
    ),
    "env": _Prefix(
        syntax("-u --unset -C --chdir -S --split-string -P -a"), chdir="-C --chdir", code="-S --split-string"
    ),
    "exec": _prefix("-a"),
    "nice": _prefix("-n --adjustment"),
    "ionice": _prefix("-c --class -n --classdata"),
    "stdbuf": _prefix("-i -o -e --input --output --error"),
    "time": _prefix("-f --format -o --output"),
    "strace": _prefix("-o -e -p -s -u -E -P"),
    "ltrace": _prefix("-o -e -p -s -u"),
    "caffeinate": _prefix("-t -w"),
    "xvfb-run": _prefix("-s --server-args -n -f -e"),
    "sshpass": _prefix("-p -f -d -P"),
    "cross-env": _prefix(),
    "unshare": _prefix(),
    "systemd-run": _prefix("-u --unit -p --property --uid --gid -E --setenv --on-active --on-calendar --description"),
    "srun": _prefix(_SLURM),
    "sbatch": _Prefix(syntax(_SLURM + " --wrap"), code="--wrap", shell="*"),
    "nsenter": _Prefix(syntax("-t --target -S -G"), remote=True, shell="*"),
    "chroot": _Prefix(syntax("--userspec --groups"), skips=1, remote=True, shell="*"),
    "flock": _Prefix(syntax("-w --timeout --wait -E -c --command"), skips=1, code="-c --command"),
    "script": _Prefix(syntax("-c --command"), skips=1, code="-c --command"),
    "watch": _Prefix(syntax("-n --interval -q --equexit"), joins=True),
    "screen": _prefix("-S -c -T -t"),
    "tmux": _subcommands(
        "-L -S -f",
        dict.fromkeys(
            ["new", "new-session", "new-window", "split-window", "run-shell"],
            _Prefix(syntax("-s -n -t -c -x -y -e"), joins=True, chdir="-c"),
        ),
    ),
    "nix-shell": lambda arguments, stdin: (
        Inner(code=code) for code in read_arguments(arguments, syntax("--run --command")).values("--run", "--command")
    ),
    "ssh": _SSH,
    "vagrant": _subcommands("", {"ssh": _remote_option("-c", "--command")}),
    "gcloud": _subcommands("--project --account", {"compute": _subcommands("", {"ssh": _remote_option("--command")})}),
    "xargs": _xargs,
    "parallel": _parallel,
    "find": _find,
    "npm": _subcommands("--prefix -w --workspace", {"exec": _NPX, "x": _NPX}),
    "uv": _runner(_UV),
    "uvx": _prefix(_UV),
    "bundle": _runner(verbs="exec"),
    "direnv": _subcommands("", {"exec": _Prefix(syntax(""), skips=1)}),
    "git": _subcommands(
        "-C -c --git-dir --work-tree",
        {
            "submodule": _subcommands("", {"foreach": _Prefix(syntax(""), joins=True)}),
            "bisect": _subcommands("", {"run": _prefix()}),
            "rebase": lambda arguments, stdin: (
                Inner(code=code) for code in read_arguments(arguments, syntax("-x --exec")).values("-x", "--exec")
            ),
        },
    ),
}
