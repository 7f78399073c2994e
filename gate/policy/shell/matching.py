"""Applies command rules to the commands of a walk."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from gate.policy.model import Severity
from gate.policy.paths import is_inside
from gate.policy.shell.commands import Command
from gate.policy.shell.finding import read_find
from gate.policy.shell.marks import FILE_TEXT, MARK, UNKNOWN, is_known, located, shown
from gate.policy.shell.options import Arguments, Syntax, read_arguments
from gate.policy.shell.printing import printed_by
from gate.policy.shell.rules import SEPARATOR, CommandRule, Program, Rules
from gate.policy.shell.wording import filled
from gate.policy.verdict import Loss

_MOST_SUBCOMMANDS = 8
_PATTERN_SECONDS = 0.5
_PLACES = {"operands": slice(None), "first": slice(1), "last": slice(-1, None), "rest": slice(1, None)}
_FILE_OPTIONS = frozenset({"-f", "--file"})
# What a client reads itself: psql's and mysql's backslash commands, sqlite's dot commands, and the rows of a COPY.
_CLIENT_LINE = re.compile(r"^[ \t]*+(?:\\(?!copy.*\bstdin)|\.[a-z]).*|\\(?:g|G|gx|gset|gexec)[ \t]*$", re.MULTILINE)
_COPIED_ROWS = re.compile(r"^\\?copy\b[^\n]{0,500}\bstdin\b[^\n]*\n(?s:.*?)(?:^\\\.$|\Z)", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Matcher:
    rules: Rules
    project: str
    made: set[str]
    shell: Callable[[str, Command], list[Loss]]
    """Classifies a command that a rule's pattern found in another language."""

    def losses(self, command: Command) -> list[Loss]:
        found: list[Loss] = []
        for program in self.rules.programs.get(command.program, ()):
            if rules := program.rules_for(command.arguments):
                found += self._first_match(program, rules, command)
        for operator, path in command.redirections:
            if ">" in operator and path != "/dev/null":
                words = ["--empty", "--", path] if ">>" not in operator and _prints_nothing(command) else ["--", path]
                found += self.losses(Command(">", words, [], None, command.folder, command.remote, {}, {}))
        return found

    def _first_match(self, program: Program, rules: list[CommandRule], command: Command) -> list[Loss]:
        given = _arguments(command, program.syntax)
        found: list[Loss] = []
        if program.unless.given(given.options):
            return found
        leading = ""
        for rule in rules:
            count = 0
            if rule.subcommand:
                leading = leading or _leading(given.operands)
                if not (named := rule.subcommand.match(leading)):
                    continue
                count = named[0].count(SEPARATOR)
            read = given if rule.syntax is program.syntax else _arguments(command, rule.syntax)
            if not rule.fits(read.options):
                continue
            rest = Arguments(read.options, read.operands[count:]) if count else read
            case = _Case(rule, command, rest, given.operands[:count])
            if rule.reads:
                found += self._in_code(case)
            elif (operands := self._operands(case)) is not None:
                return found + case.loss(operands)
        return found

    def _operands(self, case: "_Case") -> list[str] | None:
        """Those that the rule is about, or None if it does not apply."""
        rule = case.rule
        operands = case.picked(rule.target) if rule.target else case.read.operands
        if rule.operands:
            operands = [word for word in operands if rule.operands.match(word)]
        if rule.excepted:
            operands = [word for word in operands if not rule.excepted.match(word)]
        if rule.paths and operands and not (operands := self._worth_keeping(operands, case)):
            return None
        return operands if rule.least <= len(operands) <= (len(operands) if rule.most is None else rule.most) else None

    def _worth_keeping(self, paths: Sequence[str], case: "_Case") -> list[str]:
        command = case.command
        folder = command.folder
        if command.program == "git":
            for step in case.read.values("-C"):
                folder = located(step, folder)
        kept = []
        for path in filter(None, paths):
            place = located(path, folder)
            if not self._is_disposable(place, case):
                kept.append(path if folder == self.project or not is_known(folder + path) else place)
        return kept

    def _is_scratch(self, path: str) -> bool:
        text = shown(path)
        if not text.startswith(self.rules.scratch):
            return False
        for folder in self.rules.scratch:
            # Not the folder itself, nor a glob or a variable that could be all of it.
            if text.startswith(folder) and text[len(folder) :][:1] not in "*?[{$…":
                # A project may itself lie in a scratch folder.
                if not self.project.startswith(folder):
                    return True
                return not (is_inside(path, self.project) or fnmatchcase(self.project + "/", path[:500] + "/*"))
        return False

    def _is_disposable(self, path: str, case: "_Case") -> bool:
        command = case.command
        # Writing to a folder fails, so a recursive removal may reach more than the script wrote.
        whole = command.program == ">" or command.remote or case.read.has("-r", "-R", "--recursive")
        if (path in self.made and not whole) or self._is_scratch(path):
            return True
        if command.remote:
            return False
        if self.project != ".":
            if not path.startswith(self.project + "/"):
                return False
            path = path[len(self.project) + 1 :]
        segments = path.split("/")
        if path.startswith(("/", "~", "\0", "../")) or ":" in segments[0]:
            return False
        return any(map(self.rules.disposable.match, [*segments, path]))

    def _in_code(self, case: "_Case") -> Iterator[Loss]:
        rule = case.rule
        for code in case.code():
            if rule.dialect:
                yield from _sql_losses(code, rule, case.command)
            elif rule.pattern:
                try:
                    matches = list(rule.pattern.finditer(code, timeout=_PATTERN_SECONDS))
                except TimeoutError:
                    yield Loss(Severity.IRREVERSIBLE, "Runs code that takes too long to check", rule.outcome.id)
                    continue
                if "shell" in rule.pattern.groupindex:
                    yield from (loss for each in matches for loss in self.shell(each["shell"] or "", case.command))
                    continue
                names = [(each[1] if rule.pattern.groups else each[0]) or UNKNOWN for each in matches]
                if names := self._worth_keeping(names, case) if rule.paths else names:
                    yield from case.loss(case.read.operands, names)


@dataclass(slots=True)
class _Case:
    """A command whose subcommand and flags fit a rule."""

    rule: CommandRule
    command: Command
    read: Arguments
    subcommand: list[str]

    def picked(self, names: Sequence[str]) -> list[str]:
        words: list[str] = []
        for name in names:
            words += self.read.operands[_PLACES[name]] if name in _PLACES else self.read.options.get(name, ())
        return words

    def code(self) -> Iterator[str]:
        written = self.command.written
        for name in self.rule.reads:
            if name == "stdin":
                # As with a script in a file, what another program prints is out of sight.
                texts = [self.command.stdin or "", *(text for key, text in written.items() if key in self._files())]
                yield from (text for text in texts if text.replace(FILE_TEXT, "").replace(UNKNOWN, "").strip())
            else:
                yield from (code for code in self.picked([name]) if code != FILE_TEXT)

    def _files(self) -> list[str]:
        return self.read.values(*_FILE_OPTIONS) + self.read.operands * (self.rule.dialect is None)

    def loss(self, operands: list[str], matches: Sequence[str] = ()) -> list[Loss]:
        outcome = self.rule.outcome
        if outcome.severity is None:
            return []
        own = {"operands": operands, "match": matches}
        summary = filled(outcome.says, lambda name: own[name] if name in own else self._named(name))
        return [Loss(outcome.severity, summary, outcome.id)]

    def _named(self, name: str) -> list[str]:
        if name in ("command", "subcommand"):
            return [" ".join([self.command.program] * (name == "command") + self.subcommand)]
        if "*" not in name:
            return self.picked([name])
        start, _, end = name.partition("*")
        return self.read.values(*(each for each in self.read.options if each.startswith(start) and each.endswith(end)))


def _arguments(command: Command, how: Syntax) -> Arguments:
    if command.program != "find":
        return read_arguments(command.arguments, how)
    search = read_find(command.arguments)
    return Arguments(read_arguments(search.expression, how).options, search.paths)


def _leading(operands: list[str]) -> str:
    return "".join([word[:200].replace(SEPARATOR, " ") + SEPARATOR for word in operands[:_MOST_SUBCOMMANDS]])


def _prints_nothing(command: Command) -> bool:
    if command.program == "cat":
        return command.arguments == ["/dev/null"]
    return command.program in ("", ":", "true", "echo", "printf") and not printed_by(command).strip()


def _sql_losses(code: str, rule: CommandRule, command: Command) -> list[Loss]:
    from gate.policy.carried.sql import sql_losses  # sqlglot is slow to import, and most commands hold no SQL.

    code = _CLIENT_LINE.sub(";", _COPIED_ROWS.sub(";", code.replace(FILE_TEXT, ";")))
    if any(MARK.fullmatch(statement.strip()) for statement in code.split(";")):
        summary = filled("Gives {} SQL that is not known until it runs", lambda _: [command.program])
        return [Loss(Severity.IRREVERSIBLE, summary, rule.outcome.id)]
    code = MARK.sub(lambda mark: mark[1] if mark[1].isidentifier() else "unknown_value", code)
    if not code.strip("; \t\n"):
        return []
    return [Loss(loss.severity, loss.summary, rule.outcome.id) for loss in sql_losses(code, rule.dialect)]
