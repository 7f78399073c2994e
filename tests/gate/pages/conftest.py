import uuid
from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from gate import events
from gate.models import Approval, Conversation
from tests.support.browser import browser, page, windows  # noqa: F401
from tests.support.registry import make_agent, make_tool


@pytest.fixture
def bot(owner):
    return make_agent(owner=owner)


@pytest.fixture
def hold(bot):
    """Stores a held call just as given. The browser tests raise theirs through the decision API."""
    tool = make_tool("mail/send", "writes")

    @transaction.atomic
    def hold(agent=bot, conversation="c1", parties=("eve@example.com",), bound_to=None, **fields):
        now = timezone.now()
        held_in, _ = Conversation.objects.get_or_create(
            agent=agent, name=conversation, defaults={"started_at": now, "active_at": now, "was_held": True}
        )
        defaults = {
            "tool": "mail/send",
            "arguments": {"to": "eve@example.com"},
            "digest": uuid.uuid4().hex,
            "findings": [{"reason": "trifecta", "message": "It could leak what crm/search read."}],
            "flows": [{"tool": "mail/send", "stamp": tool.stamp, "parties": list(parties), "sources": bound_to}],
            "answers": Approval.Answer.values,
            "expires_at": now + timedelta(hours=1),
        }
        approval = Approval.objects.create(agent=agent, conversation=held_in, **defaults | fields)
        events.publish(events.APPROVALS, approval.pk)
        return approval

    return hold


@pytest.fixture
def ada(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def ben(outsider):
    client = Client()
    client.force_login(outsider)
    return client
