"""Finds the servers in a config, wherever its client keeps them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from registry.importing import server_json
from registry.importing.imported import (
    Config,
    ConfigError,
    EntryError,
    ImportedServer,
    NotForImportError,
    list_of,
    mapping_of,
)
from registry.importing.names import name_guess
from registry.importing.server_entries import Context, command_words, entry_read, is_entry
from registry.importing.syntax import config_decode, documents_parse
from registry.mcp.launchers import package_of, program_name
from registry.text import printable

MAX_BYTES = 64 * 2**20
MAX_SERVERS = 500

_SECTIONS = ("mcpServers", "mcp_servers", "context_servers", "servers", "mcp.servers")
# What may stand around a section: VS Code's settings, a workspace file and a dev container.
_WRAPPERS = ("mcp", "settings", "customizations", "vscode", "experimental.context_servers")
_PROJECT_FILE = re.compile(
    r"(.*)/(?:\.mcp\.json|\.(?:vscode|cursor|gemini|zed|codex|roo|amazonq|kiro/settings|continue/mcpServers)/[^/]+)"
)
_GEMINI_KEYS = {"selectedAuthType", "contextFileName", "excludeMCPServers", "allowMCPServers", "general", "security"}
_GEMINI_ENTRY_KEYS = {"httpUrl", "trust", "includeTools", "excludeTools"}

Found = tuple[str, Any, Context]


def config_read(content: bytes | str, *, name: str, path: PurePath | None = None, own: Collection[str] = ()) -> Config:
    """`path` is where the file lies on this host, and `own` holds the addresses of this Trigate."""
    if len(content) > MAX_BYTES:
        raise ConfigError(f"{name} is larger than {MAX_BYTES // 2**20} MiB, the most that a config may hold.")
    text = content if isinstance(content, str) else config_decode(content, name)
    config, has_section = Config(), False
    for document in documents_parse(text, name):
        context = Context(client=_client(document, path or PurePath(name)), workspace=_workspace(path))
        sections = list(_sections(document, context, config)) or _bare(document, context)
        has_section |= bool(sections)
        found = [each for section, within in sections for each in _members(section, within, config)]
        if len(found) + len(config.entries) > MAX_SERVERS:
            raise ConfigError(f"{name} lists more than {MAX_SERVERS} servers. Import them in parts.")
        for each in found:
            _add(config, *each, own=own)
    if not has_section:
        looked_for = "mcpServers, servers, mcp_servers, context_servers or extensions"
        raise ConfigError(f"{name} lists no servers: it has no {looked_for}, and no entry with a command or a url.")
    if config.problems and not config.entries:
        raise ConfigError(f"{name} has no server that can be imported. {' '.join(config.problems[:5])}")
    return config


def _client(document: Any, path: PurePath) -> str:
    settings = mapping_of(document)
    entries = mapping_of(settings.get("mcpServers", settings)).values()
    is_gemini = (
        path.parent.name == ".gemini"
        or "gemini" in path.name.lower()
        or settings.keys() & _GEMINI_KEYS
        or mapping_of(settings.get("mcp")).keys() & {"allowed", "excluded"}
        or "theme" in mapping_of(settings.get("ui"))
        or any(mapping_of(entry).keys() & _GEMINI_ENTRY_KEYS for entry in entries)
    )
    return "codex" if "mcp_servers" in settings else "gemini" if is_gemini else ""


def _workspace(path: PurePath | None) -> str:
    found = _PROJECT_FILE.fullmatch(path.as_posix()) if path else None
    return found[1] or "/" if found else ""


def _sections(document: Any, context: Context, config: Config) -> Iterator[tuple[Any, Context]]:
    settings = mapping_of(document)
    context = replace(context, inputs=list_of(settings.get("inputs")) or context.inputs)
    for key in _SECTIONS:
        if key in getattr(settings, "repeated", ()):
            config.problems.append(f"{key} is written twice, and only the last is read. Merge the two.")
        if key in settings and not _is_whole_entry(settings[key]):
            yield settings[key], replace(context, disabled=switched_off(settings, settings[key]))
    # Goose's section. Other programs list their plug-ins under this key too.
    extensions = settings.get("extensions")
    if any("type" in mapping_of(each) for each in list_of(extensions) or mapping_of(extensions).values()):
        yield extensions, context
    for key in _WRAPPERS:
        inner = mapping_of(settings.get(key))
        if nested := list(_sections(inner, context, config) if inner else ()):
            yield from nested
        elif key == "mcp" and any(map(_is_whole_entry, inner.values())):
            yield inner, context
    for project, own in mapping_of(settings.get("projects")).items():
        if "mcpServers" in mapping_of(own):
            folder = printable(project, 2000)
            yield from _sections(own, replace(context, project=folder, workspace=folder), config)


def _is_whole_entry(value: Any) -> bool:
    """As opposed to a section in which a server happens to be named `command` or `url`."""
    return is_entry(value) and not any(is_entry(each) for key, each in value.items() if key != "transport")


def switched_off(settings: dict[str, Any], section: Any) -> frozenset[str]:
    lists = mapping_of(settings.get("mcp"))
    off = [lists.get("excluded"), settings.get("excludeMCPServers"), settings.get("disabledMcpServers")]
    allowed = list_of(lists.get("allowed")) or list_of(settings.get("allowMCPServers"))
    unlisted = [name for name in mapping_of(section) if allowed and name not in allowed]
    return frozenset(str(name) for names in [*off, unlisted] for name in list_of(names))


def _bare(document: Any, context: Context) -> list[tuple[Any, Context]]:
    """A section without its key, or one entry alone."""
    if server_json.is_listing(document) or _is_whole_entry(document):
        return [([document], context)]
    values = document if isinstance(document, list) else mapping_of(document).values()
    if any(
        is_entry(each) or is_entry(mapping_of(each).get("transport")) or server_json.is_listing(each) for each in values
    ):
        return [(document, context)]
    return []


def _members(section: Any, context: Context, config: Config) -> list[Found]:
    if isinstance(section, list):
        names = [next(filter(None, map(mapping_of(each).get, ("name", "id", "uses"))), "") for each in section]
        return [(str(name), each, context) for name, each in zip(names, section, strict=True)]
    if not isinstance(section, dict | None):
        config.problems.append("The list of servers must be an object, with each server under its name.")
    for name in getattr(section, "repeated", ()):
        if not _is_comment(name, section[name]):
            config.left_out.append(f"{printable(name, 80)}: It is written twice, and only the last is read.")
    return [(name, each, context) for name, each in mapping_of(section).items() if not _is_comment(name, each)]


def _is_comment(name: str, value: Any) -> bool:
    return name.startswith(("//", "#", "$", "_comment")) and not isinstance(value, dict)


def _add(config: Config, name: str, written: Any, context: Context, *, own: Collection[str]) -> None:
    is_listing = server_json.is_listing(written)
    label = printable(server_json.listing_name(written) if is_listing else name, 80) or "An entry without a name"
    label += f" (in {context.project})" if context.project else ""
    try:
        for entry in server_json.listing_read(written) if is_listing else [entry_read(name, written, context)]:
            if is_trigate(entry, own):
                raise NotForImportError("It points at Trigate itself.")
            entry.name = entry.name or name_guess(command_words(entry), entry.url)
            config.entries.append(entry)
    except NotForImportError as error:
        config.left_out.append(f"{label}: {error}")
    except EntryError as error:
        config.problems.append(f"{label}: {error}")
    except RecursionError:
        config.problems.append(f"{label}: It is nested too deeply.")


def is_trigate(entry: ImportedServer, own: Collection[str]) -> bool:
    words = command_words(entry)
    package = package_of(words)
    programs = {*map(program_name, words), package.name if package else ""}
    addresses = {_address(word) for word in [entry.url, *words]}
    return (
        (bool({"stdio", "wrap"} & set(words)) and bool(programs & {"trigate", "governance"}))
        or any(f"{_address(each)}/mcp" in addresses for each in own if each)
        or (entry.name.lower() == "trigate" and any(each.endswith("/mcp") for each in addresses))
        or any(re.search(r"\btgk_|TRIGATE_KEY", value) for value in entry.headers.values())
    )


def _address(url: str) -> str:
    return re.sub(r"//(localhost|\[::1\])(?=[:/]|\Z)", "//127.0.0.1", url.lower().partition("?")[0].rstrip("/"))
