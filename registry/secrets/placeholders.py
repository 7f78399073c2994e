"""Rewrites every client's placeholders as `${NAME}`, and fills them in.

Nothing is read from this process's environment: a pasted config could otherwise send our own keys to its server.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from registry.importing.imported import ImportedServer
from registry.importing.server_entries import command_words
from registry.secrets.extraction import PLACEHOLDER, placeholders_in, secrets_extract

_WRITTEN = re.compile(
    r"\$\{\{?\s*(?:(?P<source>env|input|file|config|localEnv|secrets|user_config)[:.])?(?P<name>[^{}]+?)"
    r"(?::-(?P<default>[^{}]*))?\s*\}\}?"
    r"|\{env:(?P<braced>\w+)\}|%(?P<windows>[A-Z][A-Z0-9_]{2,})%(?![0-9A-F]{2})"
    r"|(?<![^\s=:/])<(?P<angled>[A-Za-z][\w -]{1,60})>(?!.*</)"
    r"|(?<![^\s=])\$(?P<bare>[A-Z][A-Z0-9_]+)(?=\Z|/)"
)
_SAMPLE = re.compile(
    r"(?i)(?<![^\s=])(?:[a-z]{2,5}[-_])?(?:(?:your|insert|replace|enter|paste)[-_][\w-]+|[\w-]+[-_]here|x{4,}|\.{3})\Z"
)
_CREDENTIAL = re.compile(r"(?i)key|token|secret|pass|pwd|auth|cred|cookie|sig|dsn|conn|ur[li]|(\b|_)pat(\b|_)")


@dataclass
class Connection:
    """How a server is reached. `${NAME}` in the command or URL stands for the variable NAME of `env`."""

    command: list[str]
    url: str
    cwd: str
    env: dict[str, str] = field(repr=False)
    headers: dict[str, str] = field(repr=False)

    @property
    def missing(self) -> list[str]:
        """The placeholders that have no value yet."""
        undefined = placeholders_in(self.command, self.url) - self.env.keys()
        return sorted(undefined | placeholders_in([*self.env.values(), *self.headers.values()], self.cwd))

    def filled(self, values: Mapping[str, str]) -> "Connection":
        """An empty value drops the variables and headers that need it. Secrets in the command and URL move to `env`."""
        values = {name: values[name] for name in self.missing if name in values}
        undefined = (placeholders_in(self.command, self.url) - self.env.keys()) & values.keys()
        hidden = {name: values[name] for name in undefined if is_credential(name)}
        shown = {name: values[name] for name in undefined - hidden.keys()}

        def kept(texts: Mapping[str, str]) -> dict[str, str]:
            dropped = {name for name, value in values.items() if not value}
            return {key: _fill(text, values) for key, text in texts.items() if not placeholders_in([], text) & dropped}

        env = kept(self.env) | hidden
        command = [_fill(word, shown) for word in self.command]
        # A second import knows a server by this result, so ids are hidden as they always were.
        command, url, extracted = secrets_extract(command, _fill(self.url, shown), taken=env, hide_ids=True)
        return Connection(command, url, _fill(self.cwd, values), env | extracted, kept(self.headers))


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.search(name))


def connection_of(entry: ImportedServer) -> tuple[Connection, dict[str, str]]:
    """Also gives what the config says to enter for each placeholder."""
    hints: dict[str, str] = {}
    known = {"userHome": str(Path.home()), "HOME": str(Path.home()), "pathSeparator": "/", "/": "/"}
    if entry.workspace:
        known |= dict.fromkeys(("workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR"), entry.workspace)
        known["workspaceFolderBasename"] = Path(entry.workspace).name

    def rewrite(found: re.Match[str]) -> str:
        written = next(filter(None, found.group("name", "braced", "windows", "angled", "bare")))
        if written in known:
            return known[written]
        if found["default"] is not None and written not in entry.env:
            return found["default"]
        name = _variable(written.rpartition("/")[2] if found["source"] == "file" else written)
        name += "_SECRET" if written in entry.secret_inputs and not is_credential(name) else ""
        hints[name] = entry.inputs.get(written, "")
        return f"${{{name}}}"

    def plain(text: str) -> str:
        return _WRITTEN.sub(rewrite, text)

    def value(name: str, text: str) -> str:
        # A variable that defaults to something when the client's own is unset.
        text = re.sub(rf"\$\{{{re.escape(name)}:-([^{{}}]*)\}}", r"\1", text)
        is_short = is_credential(name) and len(text) < 200
        return plain(_SAMPLE.sub(f"${{{_variable(name)}}}", text) if is_short else text)

    def word(text: str) -> str:
        return plain(re.sub(r"(?<![^\s=/])YOUR[-_][A-Z_-]+\b", lambda found: f"${{{_variable(found[0])}}}", text))

    env = {name: value(name, text) for name, text in entry.env.items()}
    own = {name: text for name, text in env.items() if not PLACEHOLDER.search(text)}
    cwd = plain(entry.cwd)
    if entry.workspace and cwd and not re.match(r"[/~$]|[A-Za-z]:", cwd):
        cwd = str(Path(entry.workspace, cwd))
    connection = Connection(
        command=[word(each) for each in command_words(entry)],
        url=word(entry.url),
        cwd=cwd if entry.command else "",
        env={name: _fill(text, own) for name, text in env.items()},
        headers={name: _fill(value(name, text), own) for name, text in entry.headers.items()},
    )
    return connection.filled({}), hints


def _variable(written: str) -> str:
    name = re.sub(r"\W+", "_", written.strip(), flags=re.ASCII).strip("_")[:100]
    return name if name[:1].isalpha() else f"VALUE_{name}".rstrip("_")


def _fill(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
