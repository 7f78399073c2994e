"""Follows one simple command: its redirections, what it does to the shell, and any command that it runs."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from types import MappingProxyType

from gate.policy.analyzers.shell.commands import Command, Redirection, Walk
from gate.policy.analyzers.shell.expansion import Expander, Scope, assignment_in, segments_of
from gate.policy.analyzers.shell.options import read_arguments, syntax
from gate.policy.analyzers.shell.output import printed_by
from gate.policy.analyzers.shell.parser import parse
from gate.policy.analyzers.shell.powershell.cmd import parse_cmd
from gate.policy.analyzers.shell.powershell.cmdlets import equivalent
from gate.policy.analyzers.shell.powershell.parser import parse_powershell
from gate.policy.analyzers.shell.syntax import Function, Plain, Redirect, Script, Simple, Word
from gate.policy.analyzers.shell.unknowns import (
    FILE_TEXT,
    MAX_DEPTH,
    TEARDOWN,
    UNKNOWN,
    UNKNOWN_PART,
    Unreadable,
    located,
    shown,
    too_deep,
    unknown,
)
from gate.policy.analyzers.shell.wrapper_forms import InnerCommand
from gate.policy.analyzers.shell.wrappers import WRAPPERS

PARSERS: dict[str, Callable[[str, int], Script]] = {"bash": parse, "powershell": parse_powershell, "cmd": parse_cmd}

_COMMAND_COST = 60
_DECLARES = frozenset({"export", "local", "declare", "typeset", "readonly"})
# Builtins, and programs whose effect on a later command is followed.
_FOLLOWED = frozenset(
    {"eval", "source", ".", "command", "builtin", "trap", "alias", "tee", "sed", "cd", "pushd", "popd"}
    | {"read", "mapfile", "readarray", "unset", "getopts", "printf", "set", "shift", "terraform", "tofu"}
)
_NOTHING: Mapping[str, str] = MappingProxyType({})
_STDIN = frozenset({"-", "/dev/stdin", "/dev/fd/0"})
_PLAN = syntax("-out -var -var-file -target", single_dash=True)
_READ = syntax("-d -n -N -p -t -u -i")
# Variables that by custom hold the program of that name.
_NAMES_A_PROGRAM = re.compile(
    r"(?:[a-z]+_)?"
    r"(python|py|pip|pytest|node|npm|yarn|pnpm|cc|cxx|make|cmake|go|cargo|java|mvn|gradle|ruby|perl|editor|visual|pager"
    r"|browser|sudo|shell|bash|rm|git|docker|kubectl|helm|terraform|aws|gcloud|psql|mysql|curl|wget|ssh|rsync|uv)"
    r"3?(?:_?(?:bin|cmd|exe|path))?"
)


@lru_cache(maxsize=512)
def _program_named(word: str) -> tuple[str, bool]:
    """Returns the program's name, and whether it may run other commands or change the shell's state."""
    name = word.rpartition("/")[2]
    if part := UNKNOWN_PART.fullmatch(name):
        custom = _NAMES_A_PROGRAM.fullmatch(part[1].lower())
        return custom[1].replace("shell", "sh") if custom else name, True
    # macOS and Windows find RM as rm, and npx takes name@version.
    program = (name.partition("@")[0] or name).lower().removesuffix(".exe").removesuffix(".cmd").removesuffix(".bat")
    return program, program in WRAPPERS or program in _FOLLOWED or "/" in word or "\0" in word


class CommandWalker(Expander):
    def __init__(self) -> None:
        super().__init__()
        self.walk = Walk([], [], set())
        self.depth = 0
        self.functions: dict[str, Function] = {}
        self.aliases: dict[str, str] = {}

    @abstractmethod
    def run(self, script: Script, scope: Scope, stdin: str | None) -> str:
        """Follows a script, and returns what it prints."""

    @abstractmethod
    def call(self, words: list[str], scope: Scope, stdin: str | None) -> str | None:
        """Follows a call to one of the script's own functions. Returns None if the words name no function."""

    def output_of(self, script: Script, scope: Scope) -> str:
        return self.run(script, scope.subshell(), None)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def plain(self, plain: Plain, scope: Scope, stdin: str | None, is_piped: bool = False) -> str:
        words = plain.words
        self.work += plain.size + 8 * len(words)
        if words[0] in _DECLARES:
            self._declare(words, scope.copy() if is_piped else scope)
            return ""
        return self.command(words, [], scope, stdin, is_piped)

    def simple(self, simple: Simple, scope: Scope, stdin: str | None) -> str:
        written, inside = simple.words, scope
        if written and assignment_in(written[0]):
            written, inside = self._assigned(written, scope)
        if written and isinstance(written[0], str) and written[0] in _DECLARES:
            self._declare(written, scope)
            written = written[:1] if simple.redirects else []
        words = self.fields(written, scope)
        if words and words[0] == "read":
            inside = scope
        if not simple.redirects:
            return self.command(words, [], inside, stdin) if words else ""
        redirections, stdin, outputs = self.redirected(simple.redirects, scope, stdin)
        output = self.command(words, redirections, inside, stdin)
        return self.write(outputs, output if words else stdin or "", scope)

    def _assigned(self, words: list[Word], scope: Scope) -> tuple[list[Word], Scope]:
        """Returns the words after the leading assignments, and the scope in which they run.

        If no words follow, the assignments change the current scope.
        """
        self.spend(_COMMAND_COST)
        assignments = list(takewhile(bool, map(assignment_in, words)))
        inside = scope if len(assignments) == len(words) else scope.copy()
        for word, found in zip(words, filter(None, assignments), strict=False):
            name = self.assign(word, found, inside, inside)
            if inside is not scope and name in inside.variables:
                inside.exported |= {name}
        return words[len(assignments) :], inside

    def _declare(self, words: Sequence[Word], scope: Scope) -> None:
        self.spend(_COMMAND_COST)
        for word in words[1:]:
            # These builtins also read an assignment that was quoted.
            given = word if assignment_in(word) else self.text(word, scope)
            found = assignment_in(given)
            name = self.assign(given, found, scope, scope) if found else self.text(given, scope)
            if words[0] == "export" and name in scope.variables:
                scope.exported |= {name}

    def redirected(
        self, redirects: list[Redirect], scope: Scope, stdin: str | None
    ) -> tuple[list[Redirection], str | None, list[Redirection]]:
        """Returns the redirections that name files, the standard input, and the redirections of standard output."""
        redirections, outputs = [], []
        for redirect in redirects:
            operator, target = redirect.operator, self.text(redirect.target, scope)
            if operator.startswith("<<"):
                stdin = target + "\n" * (operator == "<<<") if redirect.descriptor in ("", "0") else stdin
            elif not (operator.endswith("&") and (target.isdigit() or target == "-")):
                redirections.append(Redirection(operator, target))
                if operator == "<" and redirect.descriptor in ("", "0"):
                    stdin = "" if target == "/dev/null" else self.files.get(located(target, scope.folder), FILE_TEXT)
                elif ">" in operator and redirect.descriptor in ("", "1"):
                    outputs.append(redirections[-1])
        return redirections, stdin, outputs

    def write(self, outputs: Sequence[Redirection], text: str, scope: Scope) -> str:
        """Records the text as written to each output file, and returns what still reaches standard output."""
        for operator, path in outputs:
            key = located(path, scope.folder)
            if key.startswith("/dev/"):
                continue
            self.file_names.add(segments_of(key)[-1])
            if operator.endswith(">>"):
                self.files[key] = self.files.get(key, FILE_TEXT + "\n") + text
                self.spend(len(self.files[key]) // 64)
            else:
                self.files[key] = text
                if text and not scope.remote:
                    self.walk.made.add(key)
        return "" if outputs else text

    def command(
        self, words: list[str], redirections: list[Redirection], scope: Scope, stdin: str | None, is_piped: bool = False
    ) -> str:
        """Records and follows a command, and returns what it prints. In a pipeline, it cannot change the scope."""
        if words:
            words, stdin = equivalent(words, stdin, is_powershell=scope.is_powershell)
        name = words[0] if words else ""
        program, may_run_more = _program_named(name[-255:])
        written = self._written(words, scope) if self.file_names else _NOTHING
        environment = self._environment(scope) if scope.exported else _NOTHING
        command = Command(program, words[1:], redirections, stdin, scope.folder, scope.remote, written, environment)
        self.walk.commands.append(command)
        if words and (may_run_more or name in self.functions or name in self.aliases):
            scope = scope.copy() if is_piped else scope
            self.descend()
            output = self.call(words, scope, stdin) if self.functions else None
            if output is None:
                output = self._follow(name, command, scope)
            self.depth -= 1
        else:
            output = printed_by(command)
        self.spend(_COMMAND_COST + len(output))
        return output

    def _environment(self, scope: Scope) -> dict[str, str]:
        self.spend(len(scope.exported))
        return {name: value for name in scope.exported for value in scope.values(name)[:1]}

    def _written(self, words: list[str], scope: Scope) -> Mapping[str, str]:
        if self.file_names.isdisjoint(segments_of("/".join(words))):
            return _NOTHING
        names = [word.rpartition("=")[2].removeprefix("@") for word in words if word[:1] != "-" or "=" in word]
        return {name: text for name in names if (text := self.files.get(located(name, scope.folder))) is not None}

    def _follow(self, name: str, command: Command, scope: Scope) -> str:
        program, arguments, stdin = command.program, command.arguments, command.stdin
        if name in self.aliases:
            code = self.aliases.pop(name)
            inner = scope.copy()
            inner.variables["@"] = arguments
            output = self.code(f'{code} "$@"', inner, stdin)
            self.aliases[name] = code
            return output
        if "/" in name and (text := command.written.get(name)) and re.match(r"(?!#!)|#!.*sh\b", text):
            return self._inner(InnerCommand(arguments, file=name), scope, stdin)
        if "\0" in program and UNKNOWN_PART.fullmatch(program):
            if program != FILE_TEXT or arguments:
                self.walk.unread.append(f"is not known until it runs: {shown(' '.join([name, *arguments[:6]]))}")
            return UNKNOWN
        if program in WRAPPERS:
            outputs = []
            for wrapped in WRAPPERS[program](arguments, stdin):
                outputs.append(self._inner(wrapped, scope, stdin))
            if outputs and program != "find":
                return "".join(outputs)
        elif program in _FOLLOWED and (output_of_code := self._effect(command, scope)) is not None:
            return output_of_code
        return printed_by(command)

    def _effect(self, command: Command, scope: Scope) -> str | None:
        arguments, stdin = command.arguments, command.stdin
        match command.program:
            case "eval":
                return self.code(" ".join(arguments[arguments[:1] == ["--"] :]), scope, stdin)
            case "source" | "." if arguments:
                return self._file(arguments[0], scope, scope, stdin)
            case "command" | "builtin":
                read = read_arguments(arguments, syntax(""), until_operand=True)
                if read.has("-v", "-V"):
                    return "\n".join(read.operands)
                return self.command(read.operands, [], scope, stdin)
            case "trap" if len(code := [word for word in arguments if word[:1] != "-"]) > 1:
                self.code(code[0], scope.copy(), None)
            case "alias":
                self.aliases |= dict(word.split("=", 1) for word in arguments if "=" in word)
            case "tee":
                operator = ">>" if "-a" in arguments or "--append" in arguments else ">"
                self.write([Redirection(operator, word) for word in arguments if word[:1] != "-"], stdin or "", scope)
            case "sed" if not scope.remote and (suffixes := [word[2:] for word in arguments if word.startswith("-i.")]):
                self.walk.made.update(located(word + suffixes[0], scope.folder) for word in arguments)
            case "terraform" | "tofu":
                read = read_arguments(arguments, _PLAN)
                if read.has("-destroy") and read.operands[:1] == ["plan"]:
                    self.write([Redirection(">", path) for path in read.values("-out")], TEARDOWN, scope)
            case _:
                _change(command, scope)
        return None

    def _inner(self, inner: InnerCommand, scope: Scope, stdin: str | None) -> str:
        self.spend(_COMMAND_COST + sum(map(len, inner.words)) + 8 * len(inner.words))
        inherited = {} if inner.remote else {name: scope.values(name) for name in scope.exported}
        child = Scope(UNKNOWN if inner.remote else scope.folder, inner.remote or scope.remote, inherited)
        for name, value in inner.environment.items():
            child.set(name, [value])
        child.exported = frozenset(child.variables)
        if inner.folder:
            child.folder = located(inner.folder, child.folder)
        if inner.code is None and inner.file is None:
            return self.command(list(inner.words), [], child, stdin) if inner.words else UNKNOWN
        child.variables["@"] = list(inner.words)
        if inner.file is not None:
            return self._file(inner.file, scope, child, stdin)
        return self.code(inner.code or "", child, stdin, inner.language)

    def _file(self, path: str, scope: Scope, inside: Scope, stdin: str | None) -> str:
        if path in _STDIN:
            return self.code(stdin or "", inside, None)
        text = self.files.get(located(path, scope.folder))
        language = "powershell" if path.lower().endswith(".ps1") else "bash"
        return UNKNOWN if text is None else self.code(text, inside, stdin, language)

    def code(self, text: str, scope: Scope, stdin: str | None, language: str = "bash") -> str:
        self.spend(4 * len(text))
        try:
            script = PARSERS[language](
                text.replace(FILE_TEXT, FILE_TEXT + "\n") if text.startswith(FILE_TEXT) else text, self.depth
            )
        except Unreadable as problem:
            self.walk.unread.append(str(problem))
            return UNKNOWN
        outer, scope.is_powershell = scope.is_powershell, language == "powershell"
        output = self.run(script, scope, stdin)
        scope.is_powershell = outer
        return output


def _change(command: Command, scope: Scope) -> None:
    """Applies a builtin that changes the working folder or the variables."""
    arguments = command.arguments
    match command.program:
        case "cd" | "pushd" | "popd":
            named = [word for word in arguments if word == "-" or word[:1] != "-"]
            target = named[0] if named else "~" if command.program == "cd" else "-"
            # Only the last folder is remembered, so a second popd leads somewhere unknown.
            previous = UNKNOWN if command.program == "popd" else scope.folder
            scope.folder = scope.values("OLDPWD")[0] if target == "-" else located(target, scope.folder)
            scope.set("OLDPWD", [previous])
        case "read" | "mapfile" | "readarray":
            names = read_arguments(arguments, _READ if command.program == "read" else syntax("-d -n")).operands
            text = command.stdin or UNKNOWN
            whole = len(names) == 1 and text != FILE_TEXT and "\n" not in text.strip()
            for name in names:
                scope.set(name, [text.strip() if whole and text != UNKNOWN else unknown(name)])
        case "unset" | "getopts":
            for name in arguments:
                scope.variables.pop(name, None)
        case "printf" if arguments[:1] == ["-v"] and arguments[1:]:
            scope.variables.pop(arguments[1], None)
        case "set" if "--" in arguments:
            scope.variables["@"] = arguments[arguments.index("--") + 1 :]
        case "shift":
            scope.variables["@"] = [UNKNOWN] if arguments else scope.values("@")[1:] or [UNKNOWN]
