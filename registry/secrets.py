"""Moves passwords and tokens out of a server's command and URL, which people can read, behind placeholders."""

import re
from collections.abc import Sequence

PLACEHOLDER = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
OWNER_PLACEHOLDER = re.compile(r"\$\{owner:([A-Za-z_][A-Za-z0-9_]{0,99})\}")
OWNER_ADVICE = "Write ${owner:NAME}, with a name of up to 100 letters, digits and _."

# How the names of extracted secrets start.
EXTRACTED_PREFIXES = ("ARG_", "URL_")

_SECRET_NAME = re.compile(
    r"(token|secret|password|passwd|passphrase|authorization|cookie|(api|access|secret|private)key"
    r"|(\A|_)(key|pwd|pass|pat|auth|sig|signature|credentials?|bearer))\Z"
)
_USER_INFO = re.compile(r"(?<![A-Za-z0-9])(?P<scheme>[A-Za-z0-9]+)://(?P<user>[^\s/?#:]*)(:(?P<password>[^\s/?#]*))?@")
_QUOTED = r"""(?<=")[^"]+(?=")|(?<=')[^']+(?=')"""
# Each finds a name and a value inside one word, which may itself be a shell script or JSON.
_NAMED_VALUES = (
    re.compile(r"\A(?P<name>-[\w.-]+)=(?P<value>.+)\Z", re.DOTALL),
    re.compile(r"\A(?P<name>[\w.-]+)=(?P<value>\S+)\Z"),
    re.compile(r"[?&#](?P<name>[\w.-]+)=(?P<value>[^\s&#\"']+)"),
    re.compile(rf"""(\A|(?<=[\s;,]))(?P<name>[\w.-]+)=["']?(?P<value>{_QUOTED}|[^\s;"']+)"""),
    re.compile(rf"""(?<=\s)(?P<name>--[\w-]+) +["']?(?P<value>{_QUOTED}|[^\s;"'-][^\s;"']*)"""),
    re.compile(r"""(\A|(?<=[="']))(?P<name>[\w-]+):(?!//) *((?i:bearer|basic|token) +)?(?P<value>[^"']+)"""),
    re.compile(r'"(?P<name>[\w.-]+)"\s*:\s*"(?P<value>([^"\\]|\\.)+)"'),
)
_NOT_A_SECRET = re.compile(r"\$\{|\A(\$[A-Z_]+\Z|\.{0,2}/\w+[/.]|~/|[A-Za-z]:\\|(true|false|none)\Z)")


def secrets_extract(command: Sequence[str], url: str) -> tuple[list[str], str, dict[str, str]]:
    """The command and URL with `${NAME}` in place of each secret, and the values to store as env secrets.

    Filling the placeholders in gives back the very same text, and the same input always gets the same names.
    """
    found = _Found(placeholders_in(command, url))
    words = []
    for previous, word in zip(["", *command], command, strict=False):
        follows_flag = re.fullmatch(r"--?[\w-]+", previous) and not word.startswith("-")
        if follows_flag and _is_secret(previous, word):
            words.append(found.hide("ARG", previous, word))
        else:
            words.append(found.hide_within("ARG", word))
    return words, found.hide_within("URL", url), found.values


def placeholders_in(command: Sequence[str], url: str) -> set[str]:
    return {name for text in (*command, url) for name in PLACEHOLDER.findall(text)}


def has_malformed_owner(text: str) -> bool:
    return "${owner:" in OWNER_PLACEHOLDER.sub("", text)


def _words(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")


def _is_secret(name: str, value: str) -> bool:
    words = _words(name)
    is_switch = words.startswith(("no_", "disable_", "enable_", "use_", "skip_"))
    return bool(value and _SECRET_NAME.search(words)) and not is_switch and not _NOT_A_SECRET.search(value)


class _Found:
    def __init__(self, taken: set[str]) -> None:
        self.taken = taken
        self.values: dict[str, str] = {}

    def hide(self, place: str, hint: str, value: str) -> str:
        name = stem = f"{place}_{_words(hint).upper()[:60]}"
        number = 1
        while name in self.taken or name in self.values:
            number += 1
            name = f"{stem}_{number}"
        self.values[name] = value
        return f"${{{name}}}"

    def hide_within(self, place: str, text: str) -> str:
        def user_info(match: re.Match[str]) -> str:
            # A web address with a user and no password carries a token there.
            part = "password" if match["password"] else "user"
            is_name = part == "user" and not match["scheme"].lower().startswith("http")
            return match[0] if is_name or not match[part] or "${" in match[part] else replaced(match, part, part)

        def named(match: re.Match[str]) -> str:
            return replaced(match, "value", match["name"]) if _is_secret(match["name"], match["value"]) else match[0]

        def replaced(match: re.Match[str], group: str, hint: str) -> str:
            before, after = (
                match.string[match.start() : match.start(group)],
                match.string[match.end(group) : match.end()],
            )
            return before + self.hide(place, hint, match[group]) + after

        text = _USER_INFO.sub(user_info, text)
        for pattern in _NAMED_VALUES:
            text = pattern.sub(named, text)
        return text
