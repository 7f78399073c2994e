import asyncio
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.db import OperationalError, transaction
from django.utils import timezone

from gate import events
from gate.models import Event

publish = sync_to_async(events.publish)


def subjects(cursor):
    return [event.subject for event in cursor.read()]


@pytest.mark.django_db(transaction=True)
class TestListening:
    def test_a_listener_hears_what_commits_after_it_entered_and_nothing_older(self):
        events.publish("topic", "old")

        async def story():
            async with events.listen("topic") as listener:
                await publish("other", "elsewhere")
                await publish("topic", "new")
                return await listener.next(10), await listener.next(0.01)

        assert async_to_sync(story)() == ("new", None)

    def test_hundreds_of_listeners_each_hear_their_own_subject_from_one_poller(self):
        names = [f"call é {number}" for number in range(300)]

        async def story():
            async with AsyncExitStack() as stack:
                listeners = [await stack.enter_async_context(events.listen("topic", name)) for name in names]
                assert len(events._pollers) == 1
                await Event.objects.abulk_create(Event(topic="topic", subject=name) for name in names)
                return await asyncio.gather(*(listener.next(10) for listener in listeners))

        assert async_to_sync(story)() == names
        assert not events._pollers

    def test_an_event_is_delivered_after_a_database_outage(self, monkeypatch, caplog):
        read, failures = events.Cursor.read, [OperationalError("gone")] * 2

        def flaky(cursor):
            if failures:
                raise failures.pop()
            return read(cursor)

        monkeypatch.setattr(events.Cursor, "read", flaky)

        async def story():
            async with events.listen("topic") as listener:
                await publish("topic", "kept")
                return await listener.next(10)

        assert async_to_sync(story)() == "kept"
        assert caplog.text.count("wait for the database") == 1

    def test_an_event_that_is_rolled_back_is_never_read(self):
        with transaction.atomic():
            events.publish("topic", "undone")
            transaction.set_rollback(True)

        assert subjects(events.Cursor()) == []


def test_an_id_that_commits_late_is_read_once(db):
    cursor = events.Cursor()
    Event.objects.create(pk=1003, subject="early")
    assert subjects(cursor) == ["early"]

    Event.objects.create(pk=1002, subject="late")

    assert (subjects(cursor), subjects(cursor)) == (["late"], [])


def test_an_id_taken_before_listening_began_is_read_when_it_commits(db):
    Event.objects.create(pk=1003, subject="early")
    cursor = events.Cursor()
    cursor.skip_to_end()

    Event.objects.create(pk=1002, subject="late")

    assert subjects(cursor) == ["late"]


def test_reading_goes_on_after_a_restore_lowers_the_ids(db):
    Event.objects.create(pk=9000)
    cursor = events.Cursor()
    cursor.skip_to_end()

    Event.objects.all().delete()
    Event.objects.create(pk=7, subject="after")

    assert subjects(cursor) == ["after"]


def test_old_events_are_pruned_even_if_nobody_listens(db, django_capture_on_commit_callbacks):
    Event.objects.create(subject="old", at=timezone.now() - timedelta(hours=1))

    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(events.PRUNE_EVERY):
            events.publish("topic", "new")

    assert list(Event.objects.values_list("subject", flat=True)) == ["new"] * events.PRUNE_EVERY
