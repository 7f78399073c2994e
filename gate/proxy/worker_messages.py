"""Carries a message to the worker that waits for it: a client's next request may arrive at any of them."""

import asyncio
import json
from datetime import timedelta

from django.db import IntegrityError
from django.utils import timezone

from gate import events, sql
from gate.http.threads import on_decision_thread
from gate.models import WorkerMessage
from gate.proxy.rpc import Json
from registry.secrets import encryption

KEEP_FOR = timedelta(hours=1)

_TOPIC = "gateway.parcels"
# Events are only hints, so the box is also opened now and then.
_RECHECK_SECONDS = 5


def message_leave(key: str, content: Json | None) -> bool:
    """False if this key was used before. With None it only uses the key up."""
    ciphertext = "" if content is None else encryption.encrypt(json.dumps(content))
    try:
        with sql.writing():
            WorkerMessage.objects.filter(at__lt=timezone.now() - KEEP_FOR).delete()
            WorkerMessage.objects.create(key=key, ciphertext=ciphertext)
            events.publish(_TOPIC, key)
    except IntegrityError:
        return False
    return True


def message_take(key: str) -> Json | None:
    unopened = WorkerMessage.objects.filter(key=key).exclude(ciphertext="")
    ciphertext = unopened.values_list("ciphertext", flat=True).first()
    if ciphertext is None:
        return None
    with sql.writing():
        is_first = unopened.update(ciphertext="")
    return dict(json.loads(encryption.decrypt(ciphertext))) if is_first else None


async def message_arrives(key: str, seconds: float) -> Json | None:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    async with events.listen(_TOPIC, key) as listener:
        while (content := await on_decision_thread(message_take, key)) is None and (left := deadline - loop.time()) > 0:
            await listener.next(min(left, _RECHECK_SECONDS))
    return content
