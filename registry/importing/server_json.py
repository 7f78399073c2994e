"""Reads the MCP Registry's server.json, whose packages and remotes are each a way to run one server."""

import re
from typing import Any

from registry.importing.imported import EntryError, ImportedServer, list_of, mapping_of, text_of
from registry.text import printable

# For each kind of package: the program that runs it, its usual options, and what joins the version to the name.
_RUNNERS = {
    "npm": ("npx", ["-y"], "@"),
    "pypi": ("uvx", [], "=="),
    "oci": ("docker", ["run", "-i", "--rm"], ":"),
    "docker": ("docker", ["run", "-i", "--rm"], ":"),
    "nuget": ("dnx", ["--yes"], "@"),
}


def is_listing(value: Any) -> bool:
    listing = mapping_of(mapping_of(value).get("server", value))
    is_registrys = "server.schema.json" in str(listing.get("$schema"))
    has_ways = any(isinstance(listing.get(key), list) for key in ("packages", "remotes"))
    return isinstance(listing.get("name"), str) and (has_ways or is_registrys)


def listing_name(value: dict[str, Any]) -> str:
    return str(value.get("server", value)["name"])


def listing_read(value: dict[str, Any]) -> list[ImportedServer]:
    """The first way that Trigate can use, then the others as alternatives."""
    listing = _camel_case(value.get("server", value))
    entries, obstacles = list[ImportedServer](), list[str]()
    for key, read in (("packages", _package), ("remotes", _remote)):
        for way in list_of(listing.get(key)):
            entry = ImportedServer(name=text_of(listing["name"], "name"), transport="stdio")
            try:
                read(entry, mapping_of(way))
            except EntryError as error:
                obstacles.append(str(error))
                continue
            entry.description, entry.alternative = _text(listing, "description"), bool(entries)
            entries.append(entry)
    if not entries:
        raise EntryError(" ".join(obstacles) or "It lists no package and no remote.")
    return entries


def _camel_case(value: Any) -> Any:
    """Early versions of the format wrote registry_type for registryType, and so on."""
    if isinstance(value, list):
        return [_camel_case(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        re.sub(r"_([a-z])", lambda found: found[1].upper(), key): (
            {name: _camel_case(variable) for name, variable in mapping_of(each).items()}
            if key == "variables"
            else _camel_case(each)
        )
        for key, each in value.items()
    }


def _package(entry: ImportedServer, package: dict[str, Any]) -> None:
    kind = _text(package, "registryType") or _text(package, "registryName")
    identifier, version = _text(package, "identifier") or _text(package, "name"), _text(package, "version")
    if kind not in _RUNNERS or not identifier or identifier.startswith("-"):
        raise EntryError(f"Trigate has no command for its {printable(kind, 20) or 'unnamed'} package.")
    if mapping_of(package.get("transport")).get("type", "stdio") != "stdio":
        raise EntryError("Its package serves HTTP. Start it yourself, and add its address as a server.")
    program, usual, joint = _RUNNERS[kind]
    entry.command = _text(package, "runtimeHint") or program
    entry.env = _named_values(entry, package.get("environmentVariables"))
    given = _arguments(entry, package.get("runtimeArguments"))
    own = _arguments(entry, package.get("packageArguments"))
    if joint == ":":
        passed = [word for name in entry.env if name not in given for word in ("-e", name)]
        options = [*usual, *(word for word in given if word not in usual), *passed]
    else:
        options = [*(word for word in usual if word not in given and entry.command == program), *given]
    has_version = version in ("", "latest") or (joint == ":" and ":" in identifier.rpartition("/")[2])
    target = identifier if has_version else f"{identifier}{joint}{version}"
    entry.args = [target, *options, *["--"] * bool(own), *own] if kind == "nuget" else [*options, target, *own]


def _remote(entry: ImportedServer, remote: dict[str, Any]) -> None:
    entry.transport = "sse" if (remote.get("type") or remote.get("transportType")) == "sse" else "http"
    entry.url = _templated(entry, _text(remote, "url"), remote)
    if not re.match(r"https?://|\$\{", entry.url):
        raise EntryError("Its remote has no http:// or https:// address.")
    entry.headers = _named_values(entry, remote.get("headers"))


def _named_values(entry: ImportedServer, inputs: Any) -> dict[str, str]:
    values, optional = {}, []
    for given in map(mapping_of, list_of(inputs)):
        name = _text(given, "name")
        if (value := _value(entry, given, name)) is not None:
            values[name] = value
        else:
            optional.append(printable(name, 60))
    if optional:
        entry.notes.append(f"It also takes {', '.join(optional)}. Add those that you need to the server's secrets.")
    return values


def _arguments(entry: ImportedServer, arguments: Any) -> list[str]:
    words = []
    for given in map(mapping_of, list_of(arguments)):
        flag = _text(given, "name") if given.get("type") == "named" else ""
        flag = f"--{flag}" if flag and not flag.startswith("-") else flag
        is_switch = given.get("format") == "boolean" or flag in ("-y", "-i", "--rm", "--yes")
        if flag and is_switch and not given.keys() & {"value", "default"}:
            words += [flag] if given.get("isRequired", "format" not in given) else []
        elif (value := _value(entry, given, _text(given, "valueHint") or flag.lstrip("-") or "argument")) is not None:
            words += [word for word in (flag, value) if word]
    return words


def _value(entry: ImportedServer, given: dict[str, Any], name: str) -> str | None:
    """None for an optional input that has no value."""
    for key in ("value", "default"):
        if given.get(key) is not None:
            return _templated(entry, _text(given, key), given)
    return _placeholder(entry, name, given) if given.get("isRequired") else None


def _templated(entry: ImportedServer, text: str, owner: dict[str, Any]) -> str:
    def fill(found: re.Match[str]) -> str:
        variable = mapping_of(mapping_of(owner.get("variables")).get(found[1]))
        known = _text(variable, "value") or _text(variable, "default")
        return known or _placeholder(entry, found[1], {"isSecret": owner.get("isSecret")} | variable)

    return re.sub(r"(?<!\$)\{([A-Za-z_][\w-]*)\}", fill, text)


def _placeholder(entry: ImportedServer, name: str, given: dict[str, Any]) -> str:
    name = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    entry.inputs[name] = printable(_text(given, "description"), 200)
    entry.secret_inputs += [name] if given.get("isSecret") else []
    return f"${{input:{name}}}"


def _text(given: dict[str, Any], key: str) -> str:
    return "" if given.get(key) is None else text_of(given[key], key)
