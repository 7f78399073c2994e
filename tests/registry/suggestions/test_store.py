import pytest
from django.utils import timezone
from django_q.models import OrmQ

from registry.mcp.discovery import Listing, listing_store
from registry.models import Change, StoredSuggestion
from registry.suggestions import store, suggestions_for, tasks
from tests.registry.suggestions.conftest import KEY, answer
from tests.registry.suggestions.support import tool
from tests.support.registry import make_server, make_tool

pytestmark = pytest.mark.django_db

LISTS = [tool(f"list_labels_{number}") for number in range(10)]


def discover(*definitions, name="lab"):
    server = make_server(name)
    listing_store(server=server, listing=Listing({each["name"]: each for each in definitions}))
    return server


def shown(server):
    return list(suggestions_for(server.tools.all()).values())


def test_suggestions_are_made_at_discovery_and_read_in_one_query(django_assert_num_queries, monkeypatch):
    tools = list(discover(*LISTS).tools.all())
    monkeypatch.delattr(store, "suggest_one")
    discover(*LISTS)

    with django_assert_num_queries(1):
        assert {each.labels for each in suggestions_for(tools).values()} == {("private",)}
    assert not Change.objects.filter(model="storedsuggestion").exists()


def test_a_changed_definition_or_classifier_gets_a_new_suggestion(monkeypatch):
    discover(tool("frob", "Lists labels."))
    server = discover(tool("frob", "Deletes labels."))
    assert shown(server)[0].destructive

    StoredSuggestion.objects.update(offline={})
    monkeypatch.setattr(store, "VERSION", 0)
    assert shown(server)[0].destructive


def test_declared_tools_get_suggestions_too(django_assert_num_queries):
    tools = [make_tool("a/delete_row"), make_tool("b/drop_table")]

    with django_assert_num_queries(2):
        assert [each.destructive for each in suggestions_for(tools).values()] == [True, True]


def test_a_sync_only_queues_the_model_and_each_turn_queues_the_next(
    endpoint, monkeypatch, django_capture_on_commit_callbacks
):
    endpoint.script = [answer("untrusted")]
    monkeypatch.setattr(tasks, "TURN_SECONDS", 0)
    with django_capture_on_commit_callbacks(execute=True):
        server = discover(*LISTS)
    assert (endpoint.requests, {each.pending for each in shown(server)}) == ([], {True})

    turns = []
    while queued := OrmQ.objects.first():
        assert queued.func() == "registry.suggestions.tasks.model_suggestions_task"
        turns.append(tasks.model_suggestions_task(*queued.args()))
        queued.delete()

    assert turns == ["4 done, 6 to go", "4 done, 2 to go", "2 done, 0 to go"]
    assert {(each.labels, each.pending) for each in shown(server)} == {(("private", "untrusted"), False)}


def test_a_definition_is_asked_about_once(endpoint):
    first, second = discover(LISTS[0]), discover(LISTS[0], name="other")

    for server in (first, first, second):
        tasks.model_suggestions_task(server.pk)

    assert (len(endpoint.requests), shown(second)[0].made_by) == (1, "offline rules and tiny")


def test_a_tool_that_another_worker_has_is_left_to_it(endpoint):
    server = discover(LISTS[0])
    StoredSuggestion.objects.update(model_claimed_at=timezone.now())

    tasks.model_suggestions_task(server.pk)

    assert endpoint.requests == []


def test_an_outage_stops_the_asking_shows_on_every_tool_and_is_retried_at_the_next_sync(endpoint, caplog):
    endpoint.script = [401]
    server = discover(*LISTS)

    tasks.model_suggestions_task(server.pk)

    assert len(endpoint.requests) == 4
    assert all("status 401" in each.fallback and each.labels == ("private",) for each in shown(server))
    assert KEY not in caplog.text + str(list(StoredSuggestion.objects.values()))

    endpoint.script = [answer()]
    tasks.model_suggestions_task(discover(*LISTS).pk)
    assert {each.fallback for each in shown(server)} == {""}


def test_an_unusable_answer_is_not_paid_for_again_at_every_sync(endpoint):
    endpoint.script = ["No."]

    for _ in range(2):
        tasks.model_suggestions_task(discover(LISTS[0]).pk)

    assert len(endpoint.requests) == 3
    assert "not JSON" in shown(make_server())[0].fallback
