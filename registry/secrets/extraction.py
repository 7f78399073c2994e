"""Moves passwords and tokens out of a server's command and URL, which people can read, behind placeholders."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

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
# A key that no name gives away: a whole word, or a whole part of a URL's path or query.
_KEY = (
    r"(?:eyJ[\w-]+\.[\w-]+\.[\w-]+"
    r"|(?=[\w-]*\d[\w-]*\d)(?=[\w-]*[A-Za-z0-9]{12})(?=[\w-]*[A-Za-z])\w[\w-]{19,}(?:=|%3[Dd]){0,2})"
)
_KEY_IN_URL = re.compile(rf"(?<!//)(?:(?<=[?&#])(?P<name>[\w.-]+)=|(?<=[/=?#]))(?P<key>{_KEY})(?=[/?&#]|\Z)")
_WEB_ADDRESS = re.compile(r"""(?i)(?:https?|wss?)://[^\s"']+""")
_ID_NAME = re.compile(r"(\A|_)(id|ref|rev|commit|sha|project|tenant|workspace|database)\Z")


def secrets_extract(
    command: Sequence[str], url: str, *, taken: Iterable[str] = (), hide_ids: bool = False
) -> tuple[list[str], str, dict[str, str]]:
    """The command and URL with `${NAME}` in place of each secret, and the values to store as env secrets.

    Filling the placeholders in gives back the very same text, and the same input always gets the same names.
    None is among `taken`. What looks like a key but is called an id stays, unless `hide_ids` is set: a secret is also
    hidden in the server's results, where agents need their ids.
    """
    found = _Found({*taken, *placeholders_in(command, url)}, hide_ids)
    words = []
    for previous, word in zip(["", *command], command, strict=False):
        follows_flag = re.fullmatch(r"--?[\w-]+", previous) and not word.startswith("-")
        if follows_flag and _is_secret(previous, word):
            words.append(found.hide("ARG", previous, word))
        elif words and re.fullmatch(_KEY, word):
            words.append(word if follows_flag and found.spares(previous) else found.hide_unnamed("ARG", word))
        else:
            word = found.hide_within("ARG", word)
            words.append(_WEB_ADDRESS.sub(lambda address: found.hide_in_address("ARG", address[0]), word))
    return words, found.hide_in_address("URL", found.hide_within("URL", url)), found.values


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
    def __init__(self, taken: set[str], hide_ids: bool) -> None:
        self.taken, self.hide_ids = taken, hide_ids
        self.values: dict[str, str] = {}

    def hide(self, place: str, hint: str, value: str) -> str:
        stem = f"{place}_{_words(hint).upper()[:60]}"
        return self._store(value, (f"{stem}_{number}" if number > 1 else stem for number in count(1)))

    def hide_unnamed(self, place: str, value: str) -> str:
        return self._store(value, (f"{place}_VALUE_{number}" for number in count(1)))

    def _store(self, value: str, names: Iterable[str]) -> str:
        name = next(name for name in names if name not in self.taken and name not in self.values)
        self.values[name] = value
        return f"${{{name}}}"

    def spares(self, name: str) -> bool:
        return not self.hide_ids and bool(_ID_NAME.search(_words(name)))

    def hide_in_address(self, place: str, address: str) -> str:
        def hidden(match: re.Match[str]) -> str:
            if self.spares(match["name"] or ""):
                return match[0]
            return match[0].removesuffix(match["key"]) + self.hide_unnamed(place, match["key"])

        return _KEY_IN_URL.sub(hidden, address)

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
