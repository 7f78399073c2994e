"""The HTTP requests that `curl`, `wget` and HTTPie would send."""

import json
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.options import Arguments, read_arguments, syntax
from gate.policy.analyzers.shell.unknowns import FILE_TEXT, UNKNOWN, UNKNOWN_PART, is_known, located

_ADDRESS = re.compile(r"(?:[^/?#:]*+://)?([^/?#]*+)([^?#]*+)(?:\?([^#]*+))?")
_OVERRIDE = re.compile(r"x-(?:http-method(?:-override)?|method-override):\s*(\S+)", re.IGNORECASE)
# JSON readers take this as a number outside quotes and as text inside them, so it can stand for any unknown part.
_JSON_UNKNOWN = "-Infinity"

_NEXT = frozenset({"--next", "-:"})
_CURL_BODIES = ("-d", "--data", "--data-ascii", "--data-binary", "--data-urlencode", "--json")
_CURL = syntax(
    " ".join(_CURL_BODIES) + " --data-raw -X --request --url --url-query -F --form --form-string -T --upload-file "
    "-H --header -o --output --output-dir -u --user -A --user-agent -b --cookie -c --cookie-jar -e --referer "
    "-x --proxy -U --proxy-user -m --max-time --connect-timeout -w --write-out -K --config -D --dump-header -E --cert "
    "--key --cacert --capath -r --range -C --continue-at --retry --retry-delay --retry-max-time --resolve "
    "--limit-rate --max-redirs --oauth2-bearer --unix-socket --interface --noproxy --netrc-file --proto --trace "
    "--trace-ascii --stderr --aws-sigv4 --variable --max-filesize --request-target -z -Y -y -Q -t -P "
    "--connect-to"
)
_WGET = syntax(
    "--method --body-data --body-file --post-data --post-file --header -O --output-document -o --output-file -a -P "
    "--directory-prefix -i --input-file -U --user-agent -t --tries -T --timeout -w --wait -e --execute --user "
    "--password --http-user --http-password --load-cookies --save-cookies --referer --ca-certificate -l -A -R -D -B",
    attached="-n",
)
_HTTPIE = syntax("-a --auth -A --auth-type -o --output -p --print --session --timeout --verify --proxy --raw --cert")


@dataclass(slots=True)
class Request:
    method: str
    host: str
    """The host, with any port. If the address starts with a variable, the host is unknown and may hide some path."""
    path: str
    fields: dict[str, list[str]]
    """The fields of the query and of the body's top level, as text."""
    open_ended: bool
    """Part of the query or body could not be read, so it may hold any field."""
    address: str = ""
    """The address as it was written."""
    has_body: bool = False


class _Transfer(NamedTuple):
    method: str
    addresses: list[str]
    bodies: list[str]


def requests_of(command: Command, methods: Container[str] | None = None) -> list[Request]:
    """Returns the command's requests. With `methods`, it leaves out those that are known to use another method."""
    requests: list[Request] = []
    for transfer in CLIENTS[command.program](command) if command.program in CLIENTS else ():
        if methods is None or transfer.method in methods or not is_known(transfer.method):
            requests += _requests(*transfer)
    return requests


def _file(name: str, command: Command) -> str:
    if name in ("-", "/dev/stdin"):
        return command.stdin or FILE_TEXT
    return command.written.get(name, FILE_TEXT)


def _curl(command: Command) -> Iterator[_Transfer]:
    for divides, words in groupby(command.arguments, _NEXT.__contains__):
        read = read_arguments(list(words), _CURL)
        if divides or read.has("-h", "--help", "-V", "--version"):
            continue
        bodies = [_file(body[1:], command) if body[:1] == "@" else body for body in read.values(*_CURL_BODIES)]
        bodies += read.values("--data-raw", "-F", "--form", "--form-string")
        usual = "POST" if bodies and not read.has("-G", "--get") else "GET"
        if uploads := [_file(name, command) for name in read.values("-T", "--upload-file")]:
            usual = "PUT"
        method = _method(read, read.last("-X", "--request") or usual)
        addresses = [*read.operands, *read.values("--url")]
        yield _Transfer(method, addresses, [*bodies, *uploads, *read.values("--url-query")])


def _wget(command: Command) -> Iterator[_Transfer]:
    read = read_arguments(command.arguments, _WGET)
    if not read.has("-h", "--help", "-V", "--version"):
        bodies = read.values("--body-data", "--post-data")
        bodies += [_file(name, command) for name in read.values("--body-file", "--post-file")]
        listed = [line for name in read.values("-i", "--input-file") for line in _file(name, command).split()]
        method = _method(read, read.last("--method") or ("POST" if bodies else "GET"))
        yield _Transfer(method, read.operands + listed, bodies)


def _httpie(command: Command) -> Iterator[_Transfer]:
    read = read_arguments(command.arguments, _HTTPIE)
    words = read.operands
    if words and not read.has("--offline", "--help", "--version"):
        named = len(words) > 1 and words[0].isalpha()
        items = [re.sub(":=|==", "=", item, count=1) for item in words[named + 1 :] if "=" in item]
        bodies = [*items, *read.values("--raw"), *filter(None, [command.stdin])]
        yield _Transfer(words[0].upper() if named else "POST" if bodies else "GET", [words[named]], bodies)


def _method(read: Arguments, given: str) -> str:
    for header in read.values("-H", "--header"):
        if found := _OVERRIDE.match(header):
            given = found[1]
    return given.strip().upper()


def _requests(method: str, addresses: list[str], bodies: list[str]) -> Iterator[Request]:
    shared: dict[str, list[str]] = {}
    unread = [not _add_fields(body, shared) for body in bodies]
    # When another operand spells out an address, an operand that is only a variable more likely holds options.
    for address in [each for each in addresses if not UNKNOWN_PART.fullmatch(each)] or addresses:
        if parts := _ADDRESS.match(address.strip()):
            fields: dict[str, list[str]] = {}
            whole = _add_fields(parts[3] or "", fields)
            fields = (
                shared | {name: shared.get(name, []) + values for name, values in fields.items()} if fields else shared
            )
            path = located("/" + unquote(parts[2].replace("%00", "")).lstrip("/"), "/").removeprefix(UNKNOWN + "/")
            yield Request(
                method,
                parts[1].rpartition("@")[2],
                path,
                fields,
                any(unread) or not whole,
                address.strip(),
                bool(bodies),
            )


def _add_fields(text: str, fields: dict[str, list[str]]) -> bool:
    """Adds the fields of a query or a body, and returns whether all of the text could be read."""
    if not (text := text.strip()):
        return True
    if not text.startswith(("{", "[")):
        pairs = parse_qsl(text, keep_blank_values=True)
        for name, value in pairs:
            fields.setdefault(name, []).append(value)
        return all(is_known(name) for name, _ in pairs)
    try:
        members = json.loads(UNKNOWN_PART.sub(_JSON_UNKNOWN, text), object_pairs_hook=tuple, strict=False)
    except (ValueError, RecursionError):
        return False
    if not isinstance(members, tuple):
        return True
    for name, member in members:
        fields.setdefault(name, []).append(_as_text(member))
    return not any(_JSON_UNKNOWN in name for name, _ in members)


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ""
    return (value if isinstance(value, str) else json.dumps(value)).replace(_JSON_UNKNOWN, UNKNOWN)


CLIENTS: dict[str, Callable[[Command], Iterator[_Transfer]]] = {
    "curl": _curl,
    "wget": _wget,
    **dict.fromkeys(["http", "https", "xh", "xhs"], _httpie),
}
