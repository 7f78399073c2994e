"""The live feed behind the inbox and its notifications."""

import asyncio
import logging
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer, AsyncWebsocketConsumer
from django.conf import settings
from django.db import Error

from gate import events
from gate.http.asgi import headers_of, is_own_origin
from gate.pages import feed

SIGNED_OUT = 4401
TRY_AGAIN = 1013
# No event tells of a lost permission, an ended session or an hour that ran out.
RECHECK_SECONDS = 10.0
# The least time between two looks at the database, however many calls are held.
PAUSE_SECONDS = 0.15

logger = logging.getLogger(__name__)


class RefusingConsumer(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


class ApprovalsConsumer(AsyncJsonWebsocketConsumer):
    """Sends a person's snapshot on connecting, and again whenever it differs."""

    _following: asyncio.Task[None] | None = None

    async def __call__(self, *args: Any, **kwargs: Any) -> None:
        try:
            await super().__call__(*args, **kwargs)
        finally:
            if self._following:
                self._following.cancel()
                await asyncio.wait([self._following])

    async def connect(self) -> None:
        headers = headers_of(self.scope)
        if not is_own_origin(headers.get("origin", ""), headers.get("host", "")):
            await self.close()
            return
        # Accepted before the session is read: a browser learns a close code only from an open socket.
        await self.accept()
        self._following = asyncio.create_task(self._serve())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        """Nothing can be asked or answered over the socket."""

    async def _serve(self) -> None:
        try:
            await self._follow()
        except OSError:
            return  # The browser left in the middle of a message.
        except Error as error:
            logger.warning("A live inbox lost the database: %s", error)
            await self.close(TRY_AGAIN)
        except Exception:
            logger.exception("A live inbox failed.")
            await self.close(TRY_AGAIN)
        else:
            await self.close(SIGNED_OUT)

    async def _follow(self) -> None:
        """Returns when the session no longer names an active person."""
        told = None
        if await self._snapshot() is None:
            return
        async with events.listen(events.APPROVALS) as listener:
            while (current := await self._snapshot()) is not None:
                if current != told:
                    await self.send_json(told := current)
                await asyncio.sleep(PAUSE_SECONDS)
                await listener.next(RECHECK_SECONDS)
                while await listener.next(0):
                    pass

    @database_sync_to_async
    def _snapshot(self) -> dict[str, Any] | None:
        user = feed.person_for_session(self.scope["cookies"].get(settings.SESSION_COOKIE_NAME))
        return feed.snapshot(user) if user else None
