"""Whether a command can reach the network, and which hosts it names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.options import read_arguments, syntax, word_set
from gate.policy.analyzers.shell.requests import requests_of
from gate.policy.analyzers.shell.unknowns import is_known
from gate.policy.flow.parties import UNKNOWN_PARTY, Party, links_in, parse
from gate.policy.guard import LOOPBACK
from gate.policy.model import Reach


@dataclass(frozen=True, slots=True)
class Traffic:
    parties: list[Party] = field(default_factory=list)
    brings_text: bool = False
    only_fetches: bool = False
    reach: Reach = Reach.PARTIES


_IS_LOOPBACK = re.compile(rf"(?:{LOOPBACK})(?::\d+)?")
_ANYWHERE = Traffic([UNKNOWN_PARTY], brings_text=True)
# These programs never follow a link in their arguments.
_LOCAL = word_set(
    "echo printf cat tee grep egrep fgrep rg ag sed gsed jq yq tr cut sort diff find ls test [ [[ export read cd "
    "touch mkdir cp mv rm true : pytest apply_patch applypatch basename dirname wc head tail"
)
_WRAPPING = word_set(
    "sh bash zsh dash ksh pwsh powershell cmd eval env sudo timeout xargs nice nohup time command exec watch parallel"
)
INTERPRETER = re.compile(r"(?:python|pypy|node|deno|bun|ruby|perl|php|rscript|lua|osascript)[\d.]*")
_LIBRARY = r"(?:requests|httpx|aiohttp|urllib[23]|socket|smtplib|ftplib|pycurl|paramiko|axios)"
# This matches a use of a network library. A bare name is not enough, since it may be a test's or a package's.
_NETWORK_CODE = re.compile(
    rf"\b(?:{_LIBRARY}\.(?!gethostname)\w+\(|import {_LIBRARY} as|from {_LIBRARY} import"
    rf"|__import__\([\"'](?:{_LIBRARY}|urllib|http)"
    r"|urllib\.request|from urllib import|urlopen|http\.client|(?<!def )fetch\(|axios\(|XMLHttpRequest|WebSocket\("
    r"|Net::|LWP|HTTP::Tiny|IO::Socket|TCPSocket|open-uri|fsockopen|curl_init|inet[46]?/(?:tcp|udp)/"
    r"|(?:require\(|import\(|from )[\"'](?:node:)?(?:https?|http2|net|tls|dgram|dns|axios|undici|node-fetch)[\"'])"
)
_STARTS_PROGRAM = re.compile(r"system|[pP]open|subprocess|exec|spawn|passthru|getline|qx|%x|`|\| ?\"|\b(?:run|call)\(")
_NETWORK_PROGRAM = re.compile(r"[\"'`({/ ](?:curl|wget|nc|ssh|scp)[\"' ]")
_STRING_END = re.compile(r"[\"'`](?=[),])")
# Variables that send a program's traffic to another host.
_ADDRESS_VARIABLE = re.compile(
    r"(?:https?|all|ftp)_proxy|\w+_index_url|uv_(?:default_)?index|npm_config_registry|(?:gh|gitlab|docker)_host"
    r"|aws_endpoint_url\w*",
    re.IGNORECASE,
)
_REROUTING_SETTING = re.compile(r"proxy|hostname|sshcommand|insteadof|\.(?:push)?url=", re.IGNORECASE)
_CODE_HOSTS = word_set("github.com api.github.com gist.github.com gitlab.com")
_BROWSERS = word_set("lynx w3m links elinks aria2c axel")
_TUNNELS = word_set("ngrok cloudflared lt localtunnel bore")
_REROUTING = ("-x", "--proxy", "--preproxy", "--socks5", "--resolve", "--connect-to", "-K", "--config", "--doh-url")
_HOST_FIRST = {
    **dict.fromkeys(["ssh", "sftp", "mosh"], "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -P -Q -R -S -W -w"),
    **dict.fromkeys(["nc", "ncat", "netcat", "telnet", "ftp", "lftp", "tftp"], "-w -p -s -i -q -e -c -X -x -u"),
}
_LOOKUPS = word_set("dig nslookup host drill ping ping6 traceroute mtr whois nmap")
_MAILERS = word_set("mail mailx mutt sendmail msmtp swaks")
DATABASES = word_set("psql pg_dump pg_restore mysql mariadb mysqldump redis-cli mongosh mongo")
CLOUDS = word_set("aws gcloud gsutil bq az kubectl helm rclone s3cmd vercel netlify flyctl wrangler firebase heroku")
_PUBLISHING = {
    **dict.fromkeys(["npm", "yarn", "pnpm", "bun", "cargo", "poetry", "uv", "hatch", "flit"], "publish"),
    **dict.fromkeys(["docker", "podman", "gem"], "push"),
    "twine": "upload",
    "mvn": "deploy",
}
_ONLY_READS = re.compile(
    r"(?:get|list|describe|show)(?:-[\w-]+)?|ls|logs?|view|status|diff|checks|checkout|clone|download|watch|search|top"
    r"|version|help|config|template|lint|explain|browse|kustomize|dependency|history|wait|cluster-info|api-resources"
)
_CHANGES = re.compile(r"(?:cp|mv|rm|r?sync|copy|move|put|create|update|upload|apply|deploy|delete|install|exec)[\w-]*")


def traffic_of(command: Command) -> list[Traffic]:
    """Returns the command's network traffic, which is none if it stays on this machine."""
    sockets = [each.path.split("/")[3] for each in command.redirections if re.match("/dev/(tcp|udp)/", each.path)]
    found = [Traffic(_hosts(sockets), True)] if _hosts(sockets) else []
    program = command.program
    if publisher := _publisher(command):
        return [*found, Traffic([parse(f"{publisher} registry"), *_links(command.arguments)], reach=Reach.PUBLIC)]
    if program in _LOCAL or program in _WRAPPING or command.arguments in (["--help"], ["--version"]):
        return found
    given = (value for name, value in command.environment.items() if value and _ADDRESS_VARIABLE.fullmatch(name))
    if elsewhere := _hosts(given):
        found.append(Traffic(elsewhere, True))
    traffic = _reader(program)(command)
    return [*found, traffic] if traffic else found


def _publisher(command: Command) -> str:
    """Returns the program's name if the command uploads to a package registry, and otherwise an empty string."""
    program, words = command.program, command.arguments
    if INTERPRETER.fullmatch(program) and words[:1] == ["-m"] and words[1:]:
        program, words = words[1], words[2:]
    if program not in _PUBLISHING or "--dry-run" in words:
        return ""
    read = read_arguments(words, syntax("--registry -w --workspace --filter -C --prefix --context --directory"))
    return program if _PUBLISHING[program] in read.operands[:3] or read.has("--push") else ""


def _reader(program: str) -> Callable[[Command], Traffic | None]:
    kinds: list[tuple[Iterable[str], Callable[[Command], Traffic | None]]] = [
        (("curl", "wget", "http", "https", "xh", "xhs"), _http),
        (("git",), _git),
        (("gh", "glab"), _code_host),
        (("scp", "rsync"), _copy),
        ((*_HOST_FIRST, *_LOOKUPS, *DATABASES, *_BROWSERS, "getent", "socat", "openssl"), _connection),
        (_TUNNELS, lambda _: Traffic([UNKNOWN_PARTY], True, reach=Reach.PUBLIC)),
        (("awk", "gawk", "mawk"), _inline_code),
        (_MAILERS, _mail),
        (CLOUDS, _cloud),
    ]
    fallback = _code if INTERPRETER.fullmatch(program) else _other
    return next((reader for programs, reader in kinds if program in programs), fallback)


def _http(command: Command) -> Traffic | None:
    requests = requests_of(command)
    parties = _hosts(request.address for request in requests)
    if command.program == "curl" and read_arguments(command.arguments, syntax("-d -H -o -u -A")).has(*_REROUTING):
        parties.append(UNKNOWN_PARTY)
    if command.program != "curl" and any(
        re.match(r"(?:-e|--execute=)?\w+_proxy ?=|--proxy\b", word) for word in command.arguments
    ):
        parties.append(UNKNOWN_PARTY)
    # A header or an option that a command fills in can carry as much as a body.
    is_plain = all(is_known(word) and not word.startswith("@") for word in command.arguments)
    only_fetches = is_plain and all(request.method in ("GET", "HEAD") and not request.has_body for request in requests)
    return Traffic(parties, True, only_fetches) if parties else None


def _git(command: Command) -> Traffic | None:
    read = read_arguments(command.arguments, syntax("-C -c -b --branch --depth -o -m --git-dir --work-tree"))
    verb, *rest = read.operands[read.operands[:1] == ["lfs"] :] or [""]
    if verb not in word_set("push send-email fetch pull clone ls-remote archive remote submodule"):
        return None
    named = [word for word in [*rest, *read.values("--remote", "--repo")] if re.match(r".*://|[\w.@-]+\.\w+:", word)]
    if not named and verb in ("push", "fetch", "pull", "clone", "ls-remote"):
        # The first operand may be `host:path` with no dot in the host. In later operands, a colon belongs to a refspec.
        named = [word for word in rest[:1] if re.match(r"[\w.@-]+:", word)]
    parties = _hosts(word if "://" in word else word.rpartition("@")[2].replace(":", "/", 1) for word in named)
    if any(map(_REROUTING_SETTING.search, read.values("-c"))) or read.has("--upload-pack", "--receive-pack", "--exec"):
        return Traffic([*parties, UNKNOWN_PARTY], True)
    if verb in ("push", "send-email"):
        remote = rest[0] if rest else "origin"
        if named or remote.startswith(("/", ".")):
            return Traffic(parties) if parties else None
        return Traffic([parse(f"git remote {remote}") if is_known(remote) else UNKNOWN_PARTY])
    if verb == "remote":
        return Traffic(parties) if parties else None
    if parties or (rest and not is_known(rest[0])):
        return Traffic(parties or [UNKNOWN_PARTY], True, True)
    # The remote is already configured, so nothing that the agent chose is sent.
    return Traffic(brings_text=True, reach=Reach.SELF) if verb in ("fetch", "pull") else None


def _code_host(command: Command) -> Traffic | None:
    options = "-R --repo -X --method -f -F --field --raw-field --input -H -q --hostname"
    read = read_arguments(command.arguments, syntax(options))
    words = read.operands[:2]
    if not words or words[0] in ("auth", "config", "alias", "completion", "help") or read.has("--help", "-h"):
        return None
    if words[0] == "api":
        sends = read.has("-f", "-F", "--field", "--raw-field", "--input")
        only_reads = (read.last("-X", "--method") or ("POST" if sends else "GET")).upper() == "GET"
        if words[1:] == ["graphql"] and not read.has("--input"):
            fields = read.values("-f", "-F", "--field", "--raw-field")
            only_reads = all(is_known(each) and not re.search("mutation|=@", each) for each in fields)
    else:
        only_reads = any(map(_ONLY_READS.fullmatch, words))
    if only_reads:
        places = [*read.operands, *read.values("-R", "--repo")]
        named = [word for word in places if re.match(r"\w+://|[\w-]+(?:\.[\w-]+)+/[^/]+/", word)]
        named = [word for word in named if word.split("://")[-1].partition("/")[0] not in _CODE_HOSTS]
        parties = _hosts([*named, *(host for host in read.values("--hostname") if host not in _CODE_HOSTS)])
        return Traffic(parties, True, reach=Reach.PARTIES if parties else Reach.SELF)
    # A command does not say whether its repository is public.
    return Traffic([_name(read.last("-R", "--repo") or f"{command.program} {words[0]}")], reach=Reach.PUBLIC)


def _copy(command: Command) -> Traffic | None:
    operands = read_arguments(command.arguments, syntax("-e -i -P -o -F -J --exclude --include")).operands
    remote = [word for word in operands if re.match(r"(?![A-Z]:[\\/])[^/]+:", word)]
    parties = _hosts(word if "://" in word else word.partition(":")[0] for word in remote)
    return Traffic(parties, brings_text=operands[-1] not in remote) if parties else None


def _connection(command: Command) -> Traffic | None:
    program, words = command.program, command.arguments
    if program in _HOST_FIRST:
        read = read_arguments(words, syntax(_HOST_FIRST[program]), until_operand=True)
        named = [*read.operands[:1], *read.values("-J", "-x")] if not read.has("-l") or program == "ssh" else ["\0\0"]
        named += ["\0\0" for setting in read.values("-o") if _REROUTING_SETTING.search(setting)]
    elif program in _LOOKUPS or program in _BROWSERS or (program == "getent" and "hosts" in "".join(words[:1])):
        operands = read_arguments(words, syntax("-c -p -W -w -t -i -o")).operands
        named = [word.lstrip("@") for word in operands if "." in word or not is_known(word)]
    elif program in DATABASES:
        named = [*read_arguments(words, syntax("-h --host -c -e")).values("-h", "--host")]
        named += [word for word in words if re.match(r"[\w+]+://", word)]
        named += [host for word in words for host in re.findall(r"^(?:\w+=\S+ )*host=(\S+)", word)]
        named += [word for word in words[:1] if program.startswith("mongo") and re.match(r"\w+\.[\w.:-]+/", word)]
        named += filter(None, map(command.environment.get, ("PGHOST", "MYSQL_HOST")))
    elif program == "socat":
        named = [word.split(":")[1] for word in words if re.match(r"(?i)(tcp|udp|ssl|openssl)[\w-]*:", word)]
    else:
        named = read_arguments(words, syntax("-connect", single_dash=True)).values("-connect")
        named += [word for word in words[1:] if words[0] == "s_client" and re.fullmatch(r"[^/]+:\d+", word)]
    parties = _hosts(named)
    return Traffic(parties, True) if parties else None


def _mail(command: Command) -> Traffic:
    return Traffic([_name(word) for word in command.arguments if "@" in word or not is_known(word)] or [UNKNOWN_PARTY])


def _cloud(command: Command) -> Traffic | None:
    read = read_arguments(command.arguments, syntax("--*  -n -o"))
    elsewhere = _hosts(read.values("--endpoint-url", "--server"))
    # The first verb counts: a later word may be a file that is called `config` or `logs`.
    verb = next((word for word in read.operands[:4] if _ONLY_READS.fullmatch(word) or _CHANGES.fullmatch(word)), "")
    is_idle = read.has("--help") or (not read.operands and command.program != "vercel")
    if not elsewhere and (is_idle or _ONLY_READS.fullmatch(verb)):
        return _ANYWHERE if UNKNOWN_PARTY in _links(read.operands) else None
    return Traffic([*elsewhere, *_links(read.operands)] or [parse(f"{command.program} account")])


def _code(command: Command) -> Traffic | None:
    return _inline_code(command) or _other(command)


def _uses_network(code: str) -> bool:
    return bool(_NETWORK_CODE.search(code) or (_STARTS_PROGRAM.search(code) and _NETWORK_PROGRAM.search(code)))


def _inline_code(command: Command) -> Traffic | None:
    """Searches the code that the command gives an interpreter for the usual ways of using the network."""
    code = [*command.arguments, command.stdin or "", *command.written.values()]
    if not any(map(_uses_network, code)):
        return None
    named = [link for text in code for link in links_in(_STRING_END.sub(" ", text).replace("\0", "\\"))]
    outside = [link for link in named if not _IS_LOOPBACK.fullmatch(link.host)]
    return Traffic(outside, True) if outside else None if named else _ANYWHERE


def _other(command: Command) -> Traffic | None:
    """Any program may follow a link that it is given as an argument of its own."""
    parties = _links(command.arguments)
    return Traffic(parties, True) if parties else None


def _links(words: Iterable[str]) -> list[Party]:
    links = (
        re.fullmatch(r"(?:--?[\w-]+=|-[a-zA-Z]|[\w.-]+ ?@ ?)?((?!file:)[a-z][\w+.-]*://.+)", word, re.DOTALL)
        for word in words
    )
    return _hosts(link[1] for link in links if link)


def _hosts(addresses: Iterable[str]) -> list[Party]:
    """Returns a party for each address that is not on this machine."""
    parties = []
    for address in addresses:
        # A scheme counts only at the start, since a query may hold another address.
        scheme, _, rest = address.partition("://") if re.match(r"[\w+.-]+://", address) else ("", "", address)
        authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
        host = authority.rpartition("@")[2]
        # An address such as sqlite:///app.db is a local path, except to web clients, which would read a host out of it.
        is_path = rest.startswith("/") and not re.search("(?i)http|ftp|ws", scheme) and "host=" not in rest
        if is_path and (scheme or not rest.startswith("//")):
            continue
        if scheme in ("file", "unix") or (
            "\\" not in authority and _IS_LOOPBACK.fullmatch(re.sub(r":\0\w*\0$", "", host))
        ):
            continue
        # A login name is no part of the party, except on the web, where it may disguise the host.
        plain = address if scheme.lower().startswith("http") else host + rest[len(authority) :]
        parties.append(parse(plain, is_link=True) if is_known(plain) else UNKNOWN_PARTY)
    return parties


def _name(text: str) -> Party:
    return parse(text) if is_known(text) else UNKNOWN_PARTY
