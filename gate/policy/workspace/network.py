"""Whether a command can reach the network, and which hosts it names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from gate.policy.model import Reach
from gate.policy.parties import UNKNOWN_PARTY, Party, links_in, parse
from gate.policy.shell import Command, is_known, requests_of
from gate.policy.shell.options import read_arguments, syntax
from gate.policy.workspace.guarding import LOOPBACK


@dataclass(frozen=True, slots=True)
class Traffic:
    parties: list[Party] = field(default_factory=list)
    brings_text: bool = False
    only_fetches: bool = False
    reach: Reach = Reach.PARTIES


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_IS_LOOPBACK = re.compile(rf"(?:{LOOPBACK})(?::\d+)?")
_ANYWHERE = Traffic([UNKNOWN_PARTY], brings_text=True)
# A link in their arguments is only text.
_LOCAL = _set(
    "echo printf cat tee grep egrep fgrep rg ag sed gsed awk jq yq tr cut sort diff find ls test [ [[ export read cd "
    "touch mkdir cp mv rm true : pytest apply_patch applypatch basename dirname wc head tail"
)
_WRAPPING = _set(
    "sh bash zsh dash ksh eval env sudo timeout xargs nice nohup time command exec watch parallel npx uv uvx"
)
_INTERPRETER = re.compile(r"(?:python|pypy|node|deno|bun|ruby|perl|php|pwsh|powershell|rscript|lua|osascript)[\d.]*")
_NETWORK_CODE = re.compile(
    r"\b(?:urllib\d?|urlopen|requests\.\w+\(|httpx\.\w+\(|aiohttp|http\.client|socket\.\w+\(|smtplib|ftplib|fetch\(|axios"
    r"|XMLHttpRequest|WebSocket\(|Net::|LWP|IO::Socket|TCPSocket|open-uri|fsockopen|curl|wget|Invoke-(?:Web|Rest)"
    r"|require\([\"'](?:node:)?(?:https?|net|dgram|dns)[\"']\))"
)
_REROUTING = ("-x", "--proxy", "--preproxy", "--socks5", "--resolve", "--connect-to", "-K", "--config", "--doh-url")
_HOST_FIRST = {
    **dict.fromkeys(["ssh", "sftp", "mosh"], "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -P -Q -R -S -W -w"),
    **dict.fromkeys(["nc", "ncat", "netcat", "telnet", "ftp", "lftp", "tftp"], "-w -p -s -i -q -e -c -X -x -u"),
}
_LOOKUPS = _set("dig nslookup host drill ping ping6 traceroute mtr whois nmap")
_MAILERS = _set("mail mailx mutt sendmail msmtp swaks")
_DATABASES = _set("psql pg_dump pg_restore mysql mariadb mysqldump redis-cli mongosh mongo")
_CLOUDS = _set("aws gcloud gsutil bq az kubectl helm rclone s3cmd vercel netlify flyctl wrangler firebase heroku")
_PUBLISHING = {
    **dict.fromkeys(["npm", "yarn", "pnpm", "cargo", "poetry", "uv", "hatch", "flit"], "publish"),
    **dict.fromkeys(["docker", "podman", "gem"], "push"),
    "twine": "upload",
    "mvn": "deploy",
}
_ONLY_READS = re.compile(
    r"(?:get|list|describe|show)(?:-[\w-]+)?|ls|logs?|view|status|diff|checks|checkout|clone|download|watch|search|top"
    r"|version|help|config|template|lint|explain|browse"
)


def traffic_of(command: Command) -> list[Traffic]:
    """Empty for a command that stays on this machine."""
    sockets = [each.path.split("/")[3] for each in command.redirections if re.match("/dev/(tcp|udp)/", each.path)]
    found = [Traffic(_hosts(sockets), True)] if _hosts(sockets) else []
    program = command.program
    if (
        program in _PUBLISHING
        and _PUBLISHING[program] in command.arguments[:3]
        and "--dry-run" not in command.arguments
    ):
        return [*found, Traffic([parse(f"{program} registry"), *_links(command.arguments)], reach=Reach.PUBLIC)]
    if program in _LOCAL or program in _WRAPPING or command.arguments in (["--help"], ["--version"]):
        return found
    traffic = _reader(program)(command)
    return [*found, traffic] if traffic else found


def _reader(program: str) -> Callable[[Command], Traffic | None]:
    kinds: list[tuple[Iterable[str], Callable[[Command], Traffic | None]]] = [
        (("curl", "wget", "http", "https", "xh", "xhs"), _http),
        (("git",), _git),
        (("gh", "glab"), _forge),
        (("scp", "rsync"), _copy),
        ((*_HOST_FIRST, *_LOOKUPS, *_DATABASES, "socat", "openssl"), _connection),
        (_MAILERS, _mail),
        (_CLOUDS, _cloud),
    ]
    fallback = _code if _INTERPRETER.fullmatch(program) else _other
    return next((reader for programs, reader in kinds if program in programs), fallback)


def _http(command: Command) -> Traffic | None:
    requests = requests_of(command)
    parties = _hosts(request.address for request in requests)
    if command.program == "curl" and read_arguments(command.arguments, syntax("-d -H -o -u -A")).has(*_REROUTING):
        parties.append(UNKNOWN_PARTY)
    # A header or an option that a command fills in can carry as much as a body.
    is_plain = all(is_known(word) and not word.startswith("@") for word in command.arguments)
    only_fetches = is_plain and all(request.method in ("GET", "HEAD") and not request.has_body for request in requests)
    return Traffic(parties, True, only_fetches) if parties else None


def _git(command: Command) -> Traffic | None:
    read = read_arguments(command.arguments, syntax("-C -c -b --branch --depth -o -m --git-dir --work-tree"))
    verb, *rest = read.operands or [""]
    if verb not in _set("push send-email fetch pull clone ls-remote archive remote submodule"):
        return None
    named = [word for word in [*rest, *read.values("--remote", "--repo")] if re.match(r".*://|[\w.@-]+\.\w+:", word)]
    parties = _hosts(word if "://" in word else word.rpartition("@")[2].replace(":", "/", 1) for word in named)
    if verb in ("push", "send-email"):
        remote = rest[0] if rest else "origin"
        if named or remote.startswith(("/", ".")):
            return Traffic(parties) if parties else None
        return Traffic([parse(f"git remote {remote}") if is_known(remote) else UNKNOWN_PARTY])
    if verb == "remote":
        return Traffic(parties) if parties else None
    if parties or (rest and not is_known(rest[0])):
        return Traffic(parties or [UNKNOWN_PARTY], True, True)
    # From a remote that is set up already: nothing that the agent chose goes out.
    return Traffic(brings_text=True, reach=Reach.SELF) if verb in ("fetch", "pull") else None


def _forge(command: Command) -> Traffic | None:
    read = read_arguments(command.arguments, syntax("-R --repo -X --method -f -F --field --raw-field --input -H -q"))
    words = read.operands[:2]
    if not words or words[0] in ("auth", "config", "alias", "completion", "help") or read.has("--help", "-h"):
        return None
    if words[0] == "api":
        sends = read.has("-f", "-F", "--field", "--raw-field", "--input")
        only_reads = (read.last("-X", "--method") or ("POST" if sends else "GET")).upper() == "GET"
    else:
        only_reads = any(map(_ONLY_READS.fullmatch, words))
    if only_reads:
        return Traffic(brings_text=True, reach=Reach.SELF)
    # A command does not say whether its repository is public.
    return Traffic([_name(read.last("-R", "--repo") or f"{command.program} {words[0]}")], reach=Reach.PUBLIC)


def _copy(command: Command) -> Traffic | None:
    operands = read_arguments(command.arguments, syntax("-e -i -P -o -F -J --exclude --include")).operands
    remote = [word for word in operands if re.match(r"[^/]+:", word)]
    parties = _hosts(word if "://" in word else word.partition(":")[0] for word in remote)
    return Traffic(parties, brings_text=operands[-1] not in remote) if parties else None


def _connection(command: Command) -> Traffic | None:
    program, words = command.program, command.arguments
    if program in _HOST_FIRST:
        read = read_arguments(words, syntax(_HOST_FIRST[program]), until_operand=True)
        named = [*read.operands[:1], *read.values("-J", "-x")] if not read.has("-l") or program == "ssh" else ["\0\0"]
    elif program in _LOOKUPS:
        operands = read_arguments(words, syntax("-c -p -W -w -t -i")).operands
        named = [word.lstrip("@") for word in operands if "." in word or not is_known(word)]
    elif program in _DATABASES:
        named = [*read_arguments(words, syntax("-h --host -c -e")).values("-h", "--host")]
        named += [word for word in words if re.match(r"[\w+]+://", word)]
    elif program == "socat":
        named = [word.split(":")[1] for word in words if re.match(r"(?i)(tcp|udp|ssl|openssl)[\w-]*:", word)]
    else:
        named = read_arguments(words, syntax("-connect", single_dash=True)).values("-connect")
    parties = _hosts(named)
    return Traffic(parties, True) if parties else None


def _mail(command: Command) -> Traffic:
    return Traffic([_name(word) for word in command.arguments if "@" in word or not is_known(word)] or [UNKNOWN_PARTY])


def _cloud(command: Command) -> Traffic | None:
    read = read_arguments(command.arguments, syntax("--*  -n -o"))
    elsewhere = _hosts(read.values("--endpoint-url", "--server"))
    if not elsewhere and (
        not read.operands or read.has("--help") or any(map(_ONLY_READS.fullmatch, read.operands[:4]))
    ):
        return None
    return Traffic([*elsewhere, *_links(read.operands)] or [parse(f"{command.program} account")])


def _code(command: Command) -> Traffic | None:
    """An interpreter: code that the command itself gives it is searched for the usual ways out."""
    code = [*command.arguments, command.stdin or "", *command.written.values()]
    if not any(map(_NETWORK_CODE.search, code)):
        return _other(command)
    named = [link for text in code for link in links_in(text.replace("\0", "\\"))]
    outside = [link for link in named if not _IS_LOOPBACK.fullmatch(link.host)]
    return Traffic(outside, True) if outside else None if named else _ANYWHERE


def _other(command: Command) -> Traffic | None:
    """Any program may follow a link that it is given as an argument of its own."""
    parties = _links(command.arguments)
    return Traffic(parties, True) if parties else None


def _links(words: Iterable[str]) -> list[Party]:
    links = (
        re.fullmatch(r"(?:--?[\w-]+=|[\w.-]+ ?@ ?)?((?!file:)[a-z][\w+.-]*://.+)", word, re.DOTALL) for word in words
    )
    return _hosts(link[1] for link in links if link)


def _hosts(addresses: Iterable[str]) -> list[Party]:
    """Those that are not this machine."""
    parties = []
    for address in addresses:
        scheme, _, rest = address.rpartition("://") if address.count("://") < 2 else address.partition("://")
        authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
        host = authority.rpartition("@")[2]
        if scheme == "file" or ("\\" not in authority and _IS_LOOPBACK.fullmatch(re.sub(r":\0\w*\0$", "", host))):
            continue
        # A login name is no part of the party, except on the web, where it may disguise the host.
        plain = address if scheme.lower().startswith("http") else host + rest[len(authority) :]
        parties.append(parse(plain, is_link=True) if is_known(plain) else UNKNOWN_PARTY)
    return parties


def _name(text: str) -> Party:
    return parse(text) if is_known(text) else UNKNOWN_PARTY
