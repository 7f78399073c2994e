"""The edits that put a surveyed client behind the gate."""

import os
import re

from gate.client.adapters.base import HookAdapter
from gate.client.connect.edits import Launch, gateway_edits, hook_edits, own_command
from gate.client.connect.installer import AnyEdit, Removal
from gate.client.connect.wrapping import Wrap
from gate.client.files import home_folder
from gate.client.machine import Machine
from governance.onboarding.survey import Client, Found, Route
from governance.service.managers import manager_for
from registry.importing.server_entries import command_words


def launch_for(client: Client, machine: Machine, url: str) -> Launch:
    # Whoever edits the service's file chooses what answers on the gate's port.
    guarded = (manager_for(home_folder(), machine).file,) if client.installation.is_from_init else ()
    return Launch(own_command(), url, client.installation.key_file, os.environ.get("TRIGATE_TIMEOUT", ""), guarded)


def edits_for(client: Client, machine: Machine, url: str) -> list[AnyEdit]:
    launch = launch_for(client, machine, url)
    edits: list[AnyEdit] = []
    if isinstance(client.adapter, HookAdapter):
        edits += hook_edits(client.adapter, machine, None, launch)
    if client.has_gateway or any(found.route is Route.GATEWAY for found in client.servers):
        edits += gateway_edits(client.adapter, machine, None, launch)
    for found in client.servers:
        if found.route is Route.GATEWAY:
            edits.append(Removal(found.file, found.where))
        elif found.route is Route.WRAP:
            name, command = found.name or found.key, command_words(found.entry)
            if client.is_hooked and needs_new_key(found):
                edits.append(Wrap(found.file, (*found.where[:-1], name), name, command, launch, found.key))
            else:
                edits.append(Wrap(found.file, found.where, name, command, launch))
    return edits


def needs_new_key(found: Found) -> bool:
    """The hook finds a server by its entry's key, whatever that key's case and punctuation."""
    return bool(found.name) and re.sub(r"[^a-z0-9]", "_", found.key.lower()) != found.name.replace("-", "_")
