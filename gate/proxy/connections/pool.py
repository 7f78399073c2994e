"""Takes each call to the one web process that holds its agent's connection to the server."""

import asyncio
import logging
from contextlib import suppress
from contextvars import Context
from dataclasses import replace

from django.db import Error as DatabaseError

from gate.proxy.connections import records
from gate.proxy.connections.records import Holder, Key, Target
from gate.proxy.connections.relay import NOT_DELIVERED, HolderGoneError, HolderSilentError, MovedError, Relay
from gate.proxy.connections.reports import in_background
from gate.proxy.connections.requests import Json, Request
from gate.proxy.connections.slots import Slot, Slots
from registry.mcp.errors import UpstreamFailure

UPKEEP_SECONDS = 5.0
# How soon an open connection follows a change of policy, such as its owner's deactivation.
LOOK_SECONDS = 1.0
_ATTEMPTS = 5
_MAX_REMEMBERED = 10_000
_SILENT = "The process of Trigate's that holds the connection does not answer. Try again shortly."

logger = logging.getLogger(__name__)


class Pool:
    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.slots, self.relay = Slots(self._release), Relay(self._serve)
        # By server, then by agent where each has its owner's credentials, and otherwise under None.
        self._targets: dict[str, dict[int | None, tuple[int | None, Target]]] = {}
        self._is_closing = False
        self._upkeep = asyncio.create_task(self._keep_up(), context=Context())

    async def forward(self, request: Request, *, is_relayed: bool = False) -> Json:
        key, gone, silent = (request.agent_id, request.server), None, None
        for _ in range(_ATTEMPTS):
            target = await self._target(request)
            if slot := self.slots.held.get(key):
                return await self._call(key, slot, request)
            holder = await self._claim(request, target, gone, silent)
            if holder == self.relay.holder:
                # The policy may have changed during the claim.
                slot = self.slots.held.setdefault(key, Slot(await self._target(request)))
                return await self._call(key, slot, request)
            if is_relayed:
                raise MovedError
            gone = silent = None
            # After each of these three errors the call has not run, so it is safe to try again.
            try:
                return await self.relay.send(holder, request)
            except HolderGoneError:
                gone = holder
            except HolderSilentError:
                silent = holder
            except MovedError:
                pass
        raise request.failure("The connection kept moving between Trigate's processes. Try again.")

    async def close(self) -> None:
        self._is_closing = True
        self._upkeep.cancel()
        await self.slots.close()
        await self.relay.close()
        with suppress(DatabaseError):
            await records.run(records.leases_release, self.relay.holder)
        await records.run(records.disconnect)

    async def _serve(self, request: Request) -> Json:
        # A connection that is opened now would never be closed.
        if self._is_closing:
            raise request.failure("Trigate is stopping. Try again shortly.")
        return await (self._call_as_guest(request) if request.is_guest else self.forward(request, is_relayed=True))

    async def _call(self, key: Key, slot: Slot, request: Request) -> Json:
        if slot.is_sharing and (result := await self._call_shared(slot, request)) is not None:
            return result
        try:
            return await self.slots.call(key, slot, request)
        except UpstreamFailure as failure:
            # The server may allow only one copy of itself.
            may_share = slot.did_not_start and not failure.may_have_run
            if not may_share or (result := await self._call_shared(slot, request)) is None:
                raise
            return result

    async def _call_shared(self, slot: Slot, request: Request) -> Json | None:
        """Sends the call to another agent's process. None if none is running that this agent may use."""
        try:
            others = await records.run(records.connections_to_share, request.agent_id, slot.target)
        except DatabaseError:
            raise request.failure("Trigate cannot reach its database.") from None
        slot.is_sharing = True
        for agent_id, holder in others:
            guest = replace(request, agent_id=agent_id, is_guest=True)
            with suppress(*NOT_DELIVERED):
                return await (self._serve(guest) if holder == self.relay.holder else self.relay.send(holder, guest))
        slot.is_sharing = False
        return None

    async def _call_as_guest(self, request: Request) -> Json:
        await self._target(request)
        key = request.agent_id, request.server
        if not (slot := self.slots.held.get(key)) or not slot.is_open:
            raise MovedError
        return await self.slots.call(key, slot, request)

    async def _target(self, request: Request) -> Target:
        key = request.agent_id, request.server
        version, target = self._known(key)
        if target is None or version is None or version != request.policy_version:
            try:
                target = await self._load(key, request.policy_version)
            except DatabaseError:
                raise request.failure("Trigate cannot reach its database.") from None
        if target.spec is None:
            raise request.failure(target.refusal)
        return target

    def _known(self, key: Key) -> tuple[int | None, Target | None]:
        targets = self._targets.get(key[1], {})
        return targets.get(None) or targets.get(key[0]) or (None, None)

    async def _load(self, key: Key, version: int | None) -> Target:
        """The rows are at least as new as the version, and loads end in the order in which they read."""
        agent_id, name = key
        target = await records.run(records.target_load, name, agent_id)
        targets = self._targets.setdefault(name, {})
        if target.agent_id is None or None in targets or len(targets) > _MAX_REMEMBERED:
            targets.clear()
        targets[target.agent_id] = version, target
        self.slots.retarget(name, target)
        return target

    async def _claim(self, request: Request, target: Target, gone: Holder | None, silent: Holder | None) -> Holder:
        own = self.relay.holder
        # Before the claim, so that a caller who gives up meanwhile leaves no lease behind.
        await self.slots.load()
        try:
            holder, has_lapsed = await records.run(records.lease_claim, request.agent_id, target.id, own, gone)
            if holder == silent:
                # It may only be slow, and then a second process would split the agent's state.
                if not has_lapsed:
                    raise request.failure(_SILENT)
                holder, _ = await records.run(records.lease_claim, request.agent_id, target.id, own, holder)
        except DatabaseError:
            raise request.failure("Trigate cannot reach its database.") from None
        return holder

    def _release(self, key: Key) -> None:
        in_background(records.leases_release, self.relay.holder, key)

    async def _keep_up(self) -> None:
        seen, kept_at = None, self.loop.time()
        while True:
            await asyncio.sleep(min(LOOK_SECONDS, UPKEEP_SECONDS))
            version = seen
            with suppress(Exception):  # The upkeep that is due soon reports it.
                version = await records.run(records.policy_version) if self.slots.held else seen
            if version == seen and self.loop.time() - kept_at < UPKEEP_SECONDS:
                continue
            seen, kept_at = version, self.loop.time()
            self.slots.drop_idle()
            try:
                await self._follow_records()
            except Exception as error:
                logger.warning("The gateway could not renew its leases: %s", error)

    async def _follow_records(self) -> None:
        if not self.slots.held:
            return
        earlier = dict(self.slots.held)
        kept = await records.run(records.leases_renew, self.relay.holder)
        for key, slot in earlier.items():
            if key not in kept and self.slots.held.get(key) is slot:
                self.slots.drop(key, "The connection is no longer this process's to keep.")
        version = await records.run(records.policy_version)
        for key in list(self.slots.held):
            if self._known(key)[0] != version:
                await self._load(key, version)
