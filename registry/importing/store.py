"""Adds imported servers to the registry, paused, and starts one when a person agrees."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from registry.importing.imported import ImportedServer
from registry.importing.names import name_fit, name_unique
from registry.mcp.launchers import command_warnings
from registry.models import Server, ServerSecret
from registry.models.tools import fingerprint_of
from registry.secrets.encryption import UnreadableSecretError
from registry.secrets.extraction import PLACEHOLDER
from registry.secrets.placeholders import Connection, connection_of
from registry.services.unregistered import placeholders
from registry.text import printable

# Their values are stored as secrets and so not shown, yet they decide what code a command runs.
_STEERS_CODE = re.compile(
    r"(?i)PATH|NODE_OPTIONS|PYTHON(PATH|HOME)|BASH_ENV|(DY)?LD_\w+|NPM_CONFIG_\w+|(UV|PIP)_\w*INDEX\w*"
)


@dataclass
class Proposal:
    """What importing one entry would do."""

    entry: ImportedServer
    name: str
    connection: Connection
    hints: dict[str, str]
    key: str
    # Its key if it was imported without its project's folder, as earlier releases did.
    former_key: str
    # The server that it already is, in the registry or earlier in this import.
    same_as: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def shown(self) -> str:
        """The command or URL, with no secret in it."""
        return printable(shlex.join(self.connection.command) or self.connection.url, most=100_000)

    @property
    def written_name(self) -> str:
        return printable(self.entry.name, 80)

    @property
    def secret_names(self) -> list[str]:
        return [printable(name, 80) for name in [*self.connection.env, *self.connection.headers]]


def import_plan(entries: Iterable[ImportedServer]) -> list[Proposal]:
    servers = {server.name: server for server in Server.objects.exclude(pk__in=placeholders())}
    imported = {server.origin.get("key"): server.name for server in servers.values()}
    proposals = [_proposal(entry) for entry in entries]
    taken, firsts = set(servers), dict[str, Proposal]()
    # An entry whose name needs no fitting keeps it, whatever the order.
    for each in sorted(proposals, key=lambda each: each.name != each.entry.name):
        whole = fingerprint_of([each.name, each.entry.transport, vars(each.connection)])
        first = firsts.setdefault(whole, each)
        if first is not each:
            each.same_as = first.same_as or first.name
        elif known := imported.get(each.key) or imported.get(each.former_key):
            each.same_as = known
        elif each.name in servers and _was_added_by_hand(servers[each.name], each.connection):
            each.same_as = each.name
        else:
            wanted, each.name = each.name, name_unique(each.name, taken)
            imported[each.key] = each.name
            if not each.entry.alternative and each.name != wanted:
                each.notes.append(f"The name {wanted} is taken.")
            taken.add(each.name)
    return proposals


def _proposal(entry: ImportedServer) -> Proposal:
    connection, hints = connection_of(entry)
    # Without the secrets, so that a renewed token does not make it another server.
    identity = [entry.name, entry.project, connection.command, connection.url]
    former_key = fingerprint_of([*identity, connection.cwd])
    connection.cwd = connection.cwd or _project_folder(entry)
    key = fingerprint_of([*identity, connection.cwd])
    notes = [*entry.notes, *command_warnings(connection.command, connection.cwd)]
    if entry.disabled:
        notes.insert(0, "It is switched off in the config, so it stays paused.")
    if any(re.match(r"(?i)cmd(\.exe)?\Z|[a-z]:\\", word) for word in connection.command):
        notes.append("This is a Windows command. Change it to one that runs on Trigate's host.")
    if any(re.search(r"(?i)/path/to/|/(your[-_]?)?username/", word) for word in connection.command):
        notes.append("The command holds a sample path. Change it to a real one.")
    if steering := [name for name in connection.env if _STEERS_CODE.fullmatch(name)]:
        notes.append(
            f"It sets {', '.join(steering)}, which can change what the command runs. Check that in the config."
        )
    return Proposal(entry, name_fit(entry.name), connection, hints, key, former_key, notes=notes)


def _project_folder(entry: ImportedServer) -> str:
    """Where the client starts a project's server. A file in the home folder belongs to no project."""
    is_project = entry.command and os.path.isdir(entry.workspace) and Path(entry.workspace) != Path.home().resolve()  # noqa: PTH112
    return entry.workspace if is_project else ""


def _was_added_by_hand(server: Server, connection: Connection) -> bool:
    return not server.origin and (server.command, server.url) == (connection.command, connection.url)


@transaction.atomic
def server_import(*, proposal: Proposal, values: Mapping[str, str]) -> Server:
    """Raises ValidationError, and then stores nothing of this entry."""
    entry = proposal.entry
    server = Server(
        name=proposal.name,
        description=entry.description,
        transport=entry.transport,
        paused=True,
        origin={"key": proposal.key, "off": entry.tools_off, "only": entry.tools_only},
    )
    server.timeout_seconds = max(server.timeout_seconds, entry.timeout_seconds)
    placeholders().filter(name=server.name).delete()
    try:
        _store(server, proposal.connection.filled(values))
    except IntegrityError:
        raise ValidationError("Another server has just taken this name.") from None
    return server


@transaction.atomic
def server_reconnect(*, server: Server, connection: Connection) -> None:
    """Replaces how a server is reached, as after a token was renewed. Its tools and their pins stay."""
    server.refresh_from_db(from_queryset=Server.objects.select_for_update())
    _store(server, connection)


def values_missing(server: Server) -> list[str]:
    return _stored_connection(server).missing


@transaction.atomic
def server_fill(*, server: Server, values: Mapping[str, str]) -> None:
    """Gives a paused server's placeholders their values. What already has one is left as it is."""
    server.refresh_from_db(from_queryset=Server.objects.select_for_update())
    stored = _stored_connection(server)
    if server.paused and values.keys() & set(stored.missing):
        _store(server, stored.filled(values))


@transaction.atomic
def server_start(*, server: Server) -> None:
    """Records that a person agrees to run or contact the server. The caller then syncs it."""
    server.refresh_from_db(from_queryset=Server.objects.select_for_update())
    if server.paused:
        if missing := values_missing(server):
            raise ValidationError(f"It still needs a value for {', '.join(missing)}.")
        server.clean()
        server.paused = False
        server.save(update_fields=["paused"])


def _stored_connection(server: Server) -> Connection:
    try:
        secrets = [(secret.kind, secret.name, secret.reveal()) for secret in server.secrets.all()]
    except UnreadableSecretError as error:
        raise ValidationError(str(error)) from None
    env, headers = ({name: value for each, name, value in secrets if each == kind} for kind in ("env", "header"))
    return Connection(server.command, server.url, server.cwd, env, headers)


def _store(server: Server, connection: Connection) -> None:
    server.command, server.url, server.cwd = connection.command, connection.url, connection.cwd
    server.clean_fields()
    server.validate_unique()
    if not PLACEHOLDER.match(server.url):
        server.clean()
    server.save()
    stored = {(secret.kind, secret.name): secret for secret in server.secrets.all()}
    for kind, values in (("env", connection.env), ("header", connection.headers)):
        for name, value in values.items():
            secret = stored.pop((kind, name), None) or ServerSecret(server=server, kind=kind, name=name)
            if not secret.pk or secret.reveal() != value:
                _conceal(secret, value)
    for dropped in stored.values():
        dropped.delete()


def _conceal(secret: ServerSecret, value: str) -> None:
    try:
        secret.clean_fields(exclude=["server", "ciphertext"])
    except ValidationError:
        raise ValidationError("The name of a variable or header may hold only letters, digits, _, . and -.") from None
    if "\0" in value or (secret.kind == ServerSecret.Kind.HEADER and re.search(r"[\r\n]", value)):
        raise ValidationError(f"The value of {secret.name} cannot hold a line break or a NUL.")
    secret.conceal(value)
    secret.save()
