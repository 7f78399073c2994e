"""A server's `env` and `headers`, and the secrets taken out of its command and URL."""

import re
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError

from registry.documents import values
from registry.documents.entries import Entry
from registry.models import Server, ServerSecret
from registry.secrets.encryption import UnreadableSecretError
from registry.secrets.extraction import (
    EXTRACTED_PREFIXES,
    OWNER_ADVICE,
    OWNER_PLACEHOLDER,
    PLACEHOLDER,
    has_malformed_owner,
    placeholders_in,
)

KINDS = {"env": ServerSecret.Kind.ENV, "headers": ServerSecret.Kind.HEADER}
# Each is also a key, which lists the variables and headers that have it.
SECRECIES = (ServerSecret.Secrecy.SECRET.value, ServerSecret.Secrecy.PLAIN.value)
STORED = "${stored}"

_REFERENCE = re.compile(r"\$\$\{|\$\{([^{}]*)(\}?)")
_VARIABLE = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(?::-(.*))?", re.DOTALL)
_DEFAULT = re.compile(r":-[^{}]*(?=\})")
_HOLDS_NO_SECRET = re.compile(
    rf"((?i:bearer|basic|token) )?(({PLACEHOLDER.pattern}|{OWNER_PLACEHOLDER.pattern})[:/ ]?)+"
)


class _UnsetVariableError(ValidationError):
    pass


def apply(entry: Entry, server: Server, extracted: Mapping[str, str], formerly_used: set[str]) -> None:
    """`formerly_used` holds the placeholders that the command and URL had before this apply."""
    _apply_kind(entry, "headers", server, {}, kept=set())
    used = placeholders_in(server.command, server.url)
    defined = _apply_kind(entry, "env", server, extracted, kept=used)
    _check_placeholders(entry, server, defined)
    orphans = {name for name in formerly_used - used if name.startswith(EXTRACTED_PREFIXES)}
    if "env" not in entry:
        server.secrets.filter(kind=ServerSecret.Kind.ENV, name__in=orphans).delete()
    for secrecy in SECRECIES:
        _apply_secrecy(entry, server, secrecy)


def export(server: Server) -> dict[str, Any]:
    secrets = server.secrets.all()
    sources = {
        key: {
            secret.name: secret.source or _owner_template(secret) or STORED for secret in secrets if secret.kind == kind
        }
        for key, kind in KINDS.items()
    }
    return sources | {key: sorted({each.name for each in secrets if each.secrecy == key}) for key in SECRECIES}


def _apply_secrecy(entry: Entry, server: Server, secrecy: str) -> None:
    if (names := entry.get(secrecy, values.texts)) is None:
        return
    secrets = list(ServerSecret.objects.filter(server=server))
    for name in sorted(set(names) - {secret.name for secret in secrets}):
        # It may be the value that was written here by mistake, so it is not quoted.
        entry.refuse(f"Item {names.index(name) + 1} is not the name of one of the server's env or headers.", secrecy)
    if secrecy == ServerSecret.Secrecy.PLAIN and set(names) & set(entry.get("secret", values.texts) or ()):
        entry.refuse("A name cannot be both secret and plain.", secrecy)
    for secret in secrets:
        if (secret.name in names) != (secret.secrecy == secrecy):
            secret.secrecy = secrecy if secret.name in names else ServerSecret.Secrecy.GUESS
            secret.save(update_fields=["secrecy"])


def _owner_template(secret: ServerSecret) -> str:
    """A value typed in the admin is exported too, if it is nothing but owners' placeholders."""
    try:
        value = secret.reveal()
    except UnreadableSecretError:
        return ""
    return _source_of(value) if OWNER_PLACEHOLDER.search(value) and not PLACEHOLDER.search(value) else ""


def _apply_kind(entry: Entry, key: str, server: Server, extracted: Mapping[str, str], *, kept: set[str]) -> set[str]:
    """Returns the names that are now defined."""
    stored = {secret.name: secret for secret in server.secrets.filter(kind=KINDS[key])}
    given = entry.get(key, values.mapping)

    def secret_named(name: str) -> ServerSecret:
        return stored.get(name) or ServerSecret(server=server, kind=KINDS[key], name=name)

    seen = set()
    for name, template in (given or {}).items():
        with entry.checking(key, name):
            if key == "headers" and name.lower() in seen:
                raise ValidationError("This header is given twice: case does not tell headers apart.")
            seen.add(name.lower())
            if name not in extracted:
                _apply_one(secret_named(name), values.text(template), entry.run.environ)
            elif template != STORED:
                raise ValidationError("The secret written in the command or URL is stored under this name. Drop one.")
    for name, value in extracted.items():
        _store(secret_named(name), value, "")
    for name in () if given is None else sorted(stored.keys() - given.keys() - kept):
        stored[name].delete()
    return {*stored, *(given or {}), *extracted}


def _check_placeholders(entry: Entry, server: Server, defined: set[str]) -> None:
    for key, texts in (("command", server.command), ("url", [server.url])):
        if key in entry and any("${owner:" in text for text in texts):
            entry.refuse(
                '${owner:NAME} belongs in env or headers. Write ${NAME} here, and env: {NAME: "${owner:NAME}"}.', key
            )
        for name in sorted(placeholders_in(texts, "") - defined) if key in entry else ():
            entry.refuse(f'${{{name}}} is filled from this server\'s env. Add env: {{{name}: "${{{name}}}"}}.', key)


def _apply_one(secret: ServerSecret, template: str, environ: Mapping[str, str]) -> None:
    secret.clean_fields(exclude=["server", "ciphertext"])
    if template == STORED:
        if secret.pk is None:
            raise ValidationError(f"{STORED} keeps a stored value, and there is none. Give a value or a ${{VARIABLE}}.")
        return
    if has_malformed_owner(template) or "$${owner:" in template:
        raise ValidationError(OWNER_ADVICE)
    source = _source_of(template)
    try:
        value = values.text(_REFERENCE.sub(lambda reference: _resolve(reference, environ), template))
    except _UnsetVariableError:
        if source and secret.source == source:
            return
        raise
    if secret.kind == ServerSecret.Kind.HEADER and re.search(r"[\r\n]", value):
        raise ValidationError("A header's value cannot hold a line break.")
    _store(secret, value, source)


def _source_of(template: str) -> str:
    """What an export may show. A default, or any other literal text, could itself be the secret."""
    bare = _DEFAULT.sub("", template)
    return bare if len(bare) <= 500 and _HOLDS_NO_SECRET.fullmatch(bare) else ""


def _resolve(reference: re.Match[str], environ: Mapping[str, str]) -> str:
    if reference[0] == "$${":
        return "${"
    if reference[1].startswith("owner:"):
        return reference[0]
    variable = _VARIABLE.fullmatch(reference[1])
    if not variable or not reference[2] or variable[1] == "stored":
        raise ValidationError(f"Write ${{NAME}}, ${{NAME:-default}}, {STORED} alone, or $${{ for a literal ${{.")
    name, default = variable.groups()
    if value := environ.get(name):
        return value
    if default is None:
        raise _UnsetVariableError(f"The environment variable {name} is not set, or is empty.")
    return default


def _store(secret: ServerSecret, value: str, source: str) -> None:
    # Encrypting again would give another ciphertext, and so a change.
    try:
        is_same = (
            secret.pk is not None
            and source in (secret.source, _owner_template(secret) or None)
            and secret.reveal() == value
        )
    except UnreadableSecretError:
        is_same = False
    if not is_same:
        secret.conceal(value, source=source)
        secret.save()
