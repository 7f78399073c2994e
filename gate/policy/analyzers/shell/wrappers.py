"""Programs that run another command, and how each takes it."""

import base64
import re
from collections.abc import Iterable, Iterator, Sequence

from gate.policy.analyzers.shell.options import read_arguments, syntax
from gate.policy.analyzers.shell.unknowns import UNKNOWN
from gate.policy.analyzers.shell.wrapper_forms import (
    InnerCommand,
    Prefix,
    Unwrap,
    after,
    as_program,
    code_in,
    each_operand,
    either,
    prefix,
    subcommands,
)
from gate.policy.analyzers.shell.xargs import fd, find, parallel, xargs

_SHELL = syntax("-o -O --rcfile --init-file")


def _shell(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    plain = ["-o" if word in ("+o", "+O") else "-e" if word in ("+e", "+x", "+u") else word for word in arguments]
    # Unlike getopt, a shell reads on after the o of -oc.
    plain = [re.sub(r"^(-[a-z]*?)o([a-z]+)$", r"\1\2o", word) if word[:1] == "-" else word for word in plain]
    read = read_arguments(plain, _SHELL, until_operand=True)
    if read.has("-n", "--help", "--version"):
        return
    if read.has("-c", "--command"):
        yield InnerCommand(read.operands[2:], code=" ".join([*read.values("--command"), *read.operands[:1]]))
    elif read.has("-s") or not read.operands:
        yield InnerCommand(read.operands, file="-")
    else:
        yield InnerCommand(read.operands[1:], file=read.operands[0])


_POWERSHELL_VALUE = re.compile(r"-(?:ex\w*|ep|w\w*|[io]\w*format|[io]f?|config\w*|settings\w*|version)")


def _powershell(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    """Its options ignore case and may be shortened. The code is all that follows them."""
    words, folder = list(arguments), ""
    while words and re.fullmatch(r"(?:--?|/)[A-Za-z]+", words[0]):
        option = "-" + words.pop(0).lstrip("-/").lower()
        if "-command".startswith(option):
            break
        if "-file".startswith(option) and words[:1] != ["-"]:
            yield InnerCommand(words[1:], file="".join(words[:1]), folder=folder)
            return
        if option == "-ec" or "-encodedcommand".startswith(option):
            try:
                words = [base64.b64decode("".join(words[:1]), validate=True).decode("utf-16-le").replace("\0", "")]
            except ValueError:
                words = [UNKNOWN]
            break
        if words and _POWERSHELL_VALUE.fullmatch(option):
            value = words.pop(0)
            folder = value if option.startswith(("-wd", "-wo")) else folder
    code = (stdin or "") if words in ([], ["-"]) else " ".join(words)
    yield InnerCommand(code=code, folder=folder, language="powershell")


def _cmd(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    # Git Bash needs the slash doubled.
    at = next((at for at, word in enumerate(arguments) if re.match("(?i)//?[ckr]", word)), len(arguments))
    # The line may follow the switch without a space.
    words = [*filter(None, (word.lstrip("/")[1:] for word in arguments[at : at + 1])), *arguments[at + 1 :]]
    line = " ".join(f'"{word}"' if " " in word and words[1:] else word for word in words)
    yield InnerCommand(code=line or stdin or "", language="cmd")


_SU = syntax("-c --command --session-command -s --shell -g --group -G -u --user -w")


def _su(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    read = read_arguments(arguments, _SU)
    folder = "~" if read.has("-l", "--login") or "-" in read.operands else ""
    if code := read.last("-c", "--command", "--session-command"):
        yield InnerCommand(code=code, folder=folder)
    elif read.has("-u", "--user"):
        yield InnerCommand(read_arguments(arguments, _SU, until_operand=True).operands)
    else:
        yield InnerCommand(file="-", folder=folder)


_CONTAINER_VALUES = syntax(
    "-e --env --env-file -u --user -w --workdir -v --volume --volumes-from --mount -p --publish --name --network --net "
    "--entrypoint --platform -l --label -h --hostname -m --memory --cpus --gpus --add-host --cap-add --cap-drop "
    "--dns --link --restart --pull --security-opt --shm-size --tmpfs --ulimit --pid --ipc --runtime --log-driver "
    "--log-opt --index --detach-keys -a --attach --expose --group-add --userns --health-cmd --cidfile --sysctl --device"
)


def _container(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    read = read_arguments(arguments, _CONTAINER_VALUES, until_operand=True)
    words = [*read.values("--entrypoint"), *read.operands[1:]]
    if words[:1] == ["--"]:
        words = words[1:]
    if read.operands and not read.has("--help"):
        image = read.operands[0].partition(":")[0].rpartition("/")[2]
        if words and not read.has("--entrypoint") and image in _TOOL_IMAGES:
            yield InnerCommand([_TOOL_IMAGES[image], *words], remote=read.operands[0] or UNKNOWN)
        yield InnerCommand(words, remote=read.operands[0] or UNKNOWN, folder=read.last("-w", "--workdir"))


_TOOL_IMAGES = {"aws-cli": "aws", "kubectl": "kubectl", "helm": "helm", "terraform": "terraform", "curl": "curl"}
_KUBECTL = "-n --namespace --context --kubeconfig --cluster --user -s --server --as --token -v --request-timeout"
_REMOTE_AFTER_DASHES = after("--", remote=True)
_ENTER = frozenset({"Enter", "ENTER", "C-m", "C-j"})
_POD = Prefix(syntax(_KUBECTL + " -c --container"), skips=1, remote=True)


def _pod(arguments: Sequence[str], stdin: str | None) -> Iterable[InnerCommand]:
    return (_REMOTE_AFTER_DASHES if "--" in arguments else _POD)(arguments, stdin)


def _ssh_after_dashes(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    for inner in after("--")(arguments, stdin):
        yield from _SSH([UNKNOWN, *inner.words], stdin) if inner.words else ()


_ANSIBLE = syntax("-m --module-name -a --args")


def _ansible(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    read = read_arguments(arguments, _ANSIBLE)
    module = read.last("-m", "--module-name").rpartition(".")[2]
    if module in ("", "command", "shell", "raw") and not read.has("-C", "--check", "--list-hosts"):
        yield InnerCommand(code=read.last("-a", "--args"), remote=UNKNOWN)


def _keys(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    """Yields the code that `tmux send-keys` types into a terminal, whose folder is not known."""
    words = read_arguments(arguments, syntax("-t -N -c"), until_operand=True).operands
    if any(word in _ENTER for word in words):
        yield InnerCommand(
            code="".join("\n" if word in _ENTER else word for word in words if word != "C-c"), folder=UNKNOWN
        )


def _git(arguments: Sequence[str], stdin: str | None) -> Iterable[InnerCommand]:
    if "-c" not in arguments:
        return _GIT(arguments, stdin)
    read = read_arguments(arguments, syntax(_GIT_VALUES), until_operand=True)
    name, *rest = read.operands or [""]
    alias = dict(setting.partition("=")[::2] for setting in read.values("-c")).get(f"alias.{name}")
    if alias is None:
        return _GIT(arguments, stdin)
    return [InnerCommand(rest, code=(alias[1:] if alias.startswith("!") else f"git {alias}") + ' "$@"')]


def _jar(arguments: Sequence[str], stdin: str | None) -> Iterator[InnerCommand]:
    """`java -jar tool.jar` counts as the program `tool`, so that a pack can name it."""
    for inner in after("-jar")(arguments, stdin):
        if inner.words and (name := re.search(r"([\w-]+?)(?:-[\d.]+)?\.jar\Z", inner.words[0][-255:])):
            yield InnerCommand([name[1], *inner.words[1:]])


def _runner(values: str = "", verbs: str = "run") -> Unwrap:
    chdir = "--directory -C --cwd --dir --prefix"
    run = Prefix(syntax(f"{values} {chdir}"), chdir=chdir)
    return subcommands(f"{values} {chdir}", dict.fromkeys(verbs.split(), run))


_SSH = Prefix(
    syntax("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"),
    skips=1,
    inert="-G -V -N",
    joins=True,
    remote=True,
    shell="*",
)
_IN_CONTAINER: dict[str, Unwrap] = {"exec": _container, "run": _container}
_COMPOSE = subcommands(
    "-f --file -p --project-name --profile --env-file --project-directory --ansi --progress", _IN_CONTAINER
)
_DOCKER = subcommands(
    "-H --host -c --context --config -l --log-level -n --namespace",
    {**_IN_CONTAINER, "container": subcommands("", _IN_CONTAINER), "compose": _COMPOSE},
)
_NPX = Prefix(syntax("-p --package -c --call -w --workspace"), code="-c --call")
_UV = (
    "--with --with-requirements --with-editable --from -p --python --project --group --extra --package --env-file "
    "--index --index-url --only-group --no-group"
)
_SUDO = Prefix(
    syntax("-u --user -g --group -C -D --chdir -h --host -p --prompt -R --chroot -r --role -t --type -T -U"),
    inert="-l --list -v -V -e --version",
    chdir="-D --chdir",
    login="-i --login",
    shell="-s -i --shell --login",
)
_ON_MANY_HOSTS = Prefix(syntax("-w -x -g -h -H -l -p -t -u -f -o -e -O -R"), joins=True, remote=True)
_BUNDLED = {"kubectl": as_program("kubectl"), **dict.fromkeys(["helm", "helm3"], as_program("helm"))}
_GCLOUD_VALUES = "--project --account --configuration"
_GCLOUD = {"compute": subcommands("", {"ssh": either(code_in("--command", remote=True), _ssh_after_dashes)})}
_NEW_PANES = ("new", "new-session", "new-window", "split-window", "run-shell")
_PANE = Prefix(syntax("-s -n -t -c -x -y -e"), joins=True, chdir="-c")
_AROUND_A_RUN = "-p --prepare -s --setup -c --cleanup"
_GIT_VALUES = "-C -c --git-dir --work-tree"
_GIT = subcommands(
    _GIT_VALUES,
    {
        "submodule": subcommands("", {"foreach": Prefix(syntax(""), joins=True)}),
        "bisect": subcommands("", {"run": prefix()}),
        "rebase": code_in("-x --exec"),
    },
)
_SLURM = "-p --partition -n --ntasks -N --nodes -c --cpus-per-task -t --time --mem -A --account -J --job-name --gres -o"

WRAPPERS: dict[str, Unwrap] = {
    **dict.fromkeys(["sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh"], _shell),
    **dict.fromkeys(["nohup", "setsid", "busybox", "toybox", "unbuffer", "chronic", "fakeroot"], prefix()),
    **dict.fromkeys(["noglob", "torsocks", "eatmydata", "catchsegv", "valgrind"], prefix()),
    **dict.fromkeys(["sudo", "doas", "pkexec", "run0"], _SUDO),
    **dict.fromkeys(["su", "runuser"], _su),
    **dict.fromkeys(["docker", "podman", "nerdctl"], _DOCKER),
    **dict.fromkeys(["docker-compose", "podman-compose"], _COMPOSE),
    **dict.fromkeys(["kubectl", "oc"], subcommands(_KUBECTL, dict.fromkeys(["exec", "run", "debug", "rsh"], _pod))),
    **dict.fromkeys(["npx", "bunx", "pnpx"], _NPX),
    **dict.fromkeys(["pnpm", "yarn"], _runner("--filter -F", "exec dlx")),
    **dict.fromkeys(["poetry", "pipenv", "pdm", "hatch", "pixi", "rye", "pipx"], _runner("-e --environment --spec")),
    **dict.fromkeys(["conda", "mamba", "micromamba"], _runner("-n --name -p")),
    **dict.fromkeys(["aws-vault", "op", "doppler", "dotenv", "dotenvx", "mise", "infisical"], after("--")),
    **dict.fromkeys(["lxc", "incus", "multipass"], subcommands("", {"exec": _pod})),
    **dict.fromkeys(["fly", "flyctl"], subcommands("", {"ssh": code_in("-C --command", remote=True)})),
    **dict.fromkeys(["pdsh", "pssh", "parallel-ssh", "clush"], _ON_MANY_HOSTS),
    **dict.fromkeys(["microk8s", "k3s", "k0s", "minikube"], subcommands("-p --profile", _BUNDLED)),
    **dict.fromkeys(["prlimit", "shx", "firejail", "dbus-run-session"], prefix()),
    **dict.fromkeys(["timeout", "gtimeout"], Prefix(syntax("-s --signal -k --kill-after"), skips=1)),
    **dict.fromkeys(["taskset", "chrt", "gosu", "su-exec"], Prefix(syntax(""), skips=1)),
    **dict.fromkeys(["fd", "fdfind"], fd),
    **dict.fromkeys(["proxychains", "proxychains4"], prefix("-f")),
    **dict.fromkeys(["at", "batch"], lambda arguments, stdin: iter([InnerCommand(file="-")])),
    **dict.fromkeys(
        ["singularity", "apptainer"],
        subcommands("", {"exec": Prefix(syntax("-B --bind --env --pwd -H --home"), skips=1)}),
    ),
    "env": Prefix(
        syntax("-u --unset -C --chdir -S --split-string -P -a"), chdir="-C --chdir", code="-S --split-string"
    ),
    "exec": prefix("-a"),
    "nice": prefix("-n --adjustment"),
    "ionice": prefix("-c --class -n --classdata"),
    "stdbuf": prefix("-i -o -e --input --output --error"),
    "time": prefix("-f --format -o --output"),
    "strace": prefix("-o -e -p -s -u -E -P"),
    "ltrace": prefix("-o -e -p -s -u"),
    "caffeinate": prefix("-t -w"),
    "xvfb-run": prefix("-s --server-args -n -f -e"),
    "sshpass": prefix("-p -f -d -P"),
    "cross-env": prefix(),
    "unshare": prefix(),
    "systemd-run": prefix("-u --unit -p --property --uid --gid -E --setenv --on-active --on-calendar --description"),
    "srun": prefix(_SLURM),
    "sbatch": Prefix(syntax(_SLURM + " --wrap"), code="--wrap", shell="*"),
    "nsenter": Prefix(syntax("-t --target -S -G"), remote=True, shell="*"),
    "chroot": Prefix(syntax("--userspec --groups"), skips=1, remote=True, shell="*"),
    "flock": Prefix(syntax("-w --timeout --wait -E -c --command"), skips=1, code="-c --command"),
    "script": Prefix(syntax("-c --command"), skips=1, code="-c --command"),
    "watch": Prefix(syntax("-n --interval -q --equexit"), joins=True),
    "screen": prefix("-S -c -T -t"),
    "tmux": subcommands("-L -S -f", {**dict.fromkeys(_NEW_PANES, _PANE), "send-keys": _keys, "send": _keys}),
    "nix-shell": code_in("--run --command"),
    "nix": subcommands("", dict.fromkeys(["develop", "shell"], after("-c", "--command"))),
    "ssh": _SSH,
    "vagrant": subcommands("", {"ssh": either(code_in("-c --command", remote=True), _ssh_after_dashes)}),
    "gcloud": subcommands(_GCLOUD_VALUES, {**_GCLOUD, **dict.fromkeys(["alpha", "beta"], subcommands("", _GCLOUD))}),
    "ansible": _ansible,
    "adb": subcommands("-s -t -H -P", {"shell": Prefix(syntax(""), joins=True, remote=True, shell="*")}),
    "heroku": subcommands("", {"run": Prefix(syntax("-a --app -r --remote -e -s"), joins=True, remote=True)}),
    "ip": subcommands("", {"netns": subcommands("", {"exec": Prefix(syntax(""), skips=1)})}),
    "sg": Prefix(syntax("-c"), skips=1, code="-c", joins=True),
    "wsl": prefix("-d --distribution -u --user --cd"),
    "numactl": prefix("-N --cpunodebind -m --membind -C --physcpubind -i --interleave -p --preferred"),
    "setpriv": prefix("--reuid --regid --groups --inh-caps --bounding-set"),
    "entr": prefix(),
    "watchexec": Prefix(syntax("-e --exts -w --watch -i --ignore -f --filter -d --debounce"), joins=True),
    "concurrently": each_operand("-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes"),
    "hyperfine": either(code_in(_AROUND_A_RUN), each_operand(f"{_AROUND_A_RUN} -w --warmup -r --runs -n -S --shell")),
    "xargs": xargs,
    **dict.fromkeys(["parallel", "env_parallel", "sem"], parallel),
    "java": _jar,
    "pwsh": _powershell,
    "powershell": _powershell,
    "cmd": _cmd,
    "find": find,
    "npm": subcommands("--prefix -w --workspace", {"exec": _NPX, "x": _NPX}),
    "uv": _runner(_UV),
    "uvx": prefix(_UV),
    "bundle": _runner(verbs="exec"),
    "direnv": subcommands("", {"exec": Prefix(syntax(""), skips=1)}),
    "git": _git,
}
