from datetime import timedelta

import pytest
from django.utils import timezone

from gate.audit.retention import arguments_erase
from gate.models import Conversation
from gate.policy.places import crossings, history
from gate.services import places
from gate.services.conversations import conversation_reset
from registry.models import Profile
from tests.gate.policy.places.conftest import offered
from tests.support.registry import make_tool


def test_work_inside_one_named_place_asks_nothing(work):
    work.types("Fix issue 4 in Acme/Shop.").opens("acme/shop")

    assert work.outcome("push", repo="ACME/shop") == work.outcome("comment", repo="acme/shop") == "allow"


def test_an_ask_names_both_ends(work):
    work.types("Answer the issues of oss.").lists(oss="public", payroll="private").opens("oss", "payroll")

    assert "repo payroll (private) → repo oss (public)" in work.call("comment", repo="oss")["message"]


@pytest.mark.parametrize(
    ("source", "target", "outcome"),
    [
        ("public", None, "allow"),
        ("organization", "organization", "allow"),
        ("organization", "private", "allow"),
        ("organization", "public", "ask"),
        ("organization", None, "ask"),
        ("internal", "organization", "allow"),
        ("private", "organization", "ask"),
        ("private", "private", "ask"),
        (None, "private", "allow"),
        (None, "public", "ask"),
        (None, None, "ask"),
    ],
)
def test_data_goes_only_where_nobody_new_sees_it(work, source, target, outcome):
    work.types("Copy from one to two.").lists(one=source, two=target).opens("one")

    assert work.outcome("comment", repo="two") == outcome


@pytest.mark.parametrize(
    ("prompt", "reads", "outcome"),
    [
        ("Tell team what is new.", ["one"], "allow"),
        ("Tell team what is new in one and two.", ["one", "two"], "allow"),
        ("Tell team what is new in one.", ["one", "two"], "ask"),
        ("Tell one what is new in team.", ["team", "one"], "ask"),
        ("Tell one what is new in team.", ["one", "team"], "ask"),
        ("Tell one what is new in team.", ["one", ""], "ask"),
        ("Say what is new in one.", ["one"], "ask"),
    ],
)
def test_what_the_user_asked_for_may_go_to_a_named_inside_place_that_gave_no_untrusted_text(
    work, prompt, reads, outcome
):
    work.types(prompt).lists(team="organization").opens(*reads)

    assert work.outcome("comment", repo="team") == outcome


def test_an_internal_place_is_open_to_the_organization_only_if_the_user_chose_it(work):
    work.types("Answer in two.").lists(one="internal", two="organization").opens("two", "one")

    assert work.outcome("comment", repo="two") == "ask"


@pytest.mark.parametrize("order", [1, -1])
def test_results_that_disagree_count_on_the_stricter_side(work, order):
    work.types("Copy from one to two.")
    for seen in ["public", "private"][::order]:
        work.lists(one=seen, two=seen)

    assert work.opens("one").outcome("comment", repo="two") == "ask"


@pytest.mark.parametrize(
    ("prompt", "outcome"),
    [
        ("Write to r7.", "allow"),
        ("Write to https://example.com/x/r7/edit", "allow"),
        ('Write to "Team notes".', "allow"),
        ("Write to the wiki.", "allow"),
        ("Write to the drafts.", "ask"),
        ("Write to team_notes.", "ask"),
        ("Write it down.", "ask"),
    ],
)
def test_a_prompt_chooses_a_place_by_id_link_parent_or_a_name_that_only_it_has(work, prompt, outcome):
    names = [{"id": "r7", "name": "Team notes", "in": "r1"}, {"id": "r1", "name": "Wiki"}]
    work.types(prompt).lists(*names, {"id": "r7", "name": "Drafts"}, {"id": "r8", "name": "drafts"}).reads("web")

    assert work.outcome("comment", repo="r7") == outcome


def test_only_a_place_that_was_read_before_any_untrusted_text_is_where_the_task_came_from(work):
    work.lists(first="public", second="public").opens("first", "second")

    assert work.outcome("comment", repo="first") == "allow"
    assert work.gets("lab/comment", {"repo": "second"}) == ("ask", "unvouched_party")


def test_what_the_conversation_created_takes_anything_until_it_is_shared(work, ada):
    work.opens("payroll").reads("create", "Made 'x. ID: theirs'. ID: mine")
    assert (work.outcome("push", repo="mine"), work.outcome("push", repo="theirs")) == ("allow", "ask")

    for who, outcome in [("lee@example.org", "allow"), ("x@example.net", "ask")]:
        ada.answer(work.call("invite", repo="mine", who=who), "once")
        assert work.outcome("invite", repo="mine", who=who) == "allow"
        assert work.outcome("push", repo="mine") == outcome


def test_a_failed_call_creates_nothing(work):
    work.opens("payroll").returns(work.call("create"), "Exists already. ID: theirs", isError=True)

    assert work.outcome("push", repo="theirs") == "ask"


def test_a_privileged_call_asks_whoever_is_named(work):
    work.types("Invite lee@example.org to shop.")
    assert work.outcome("invite", repo="shop", who="lee@example.org") == "allow"

    assert work.opens("shop").outcome("invite", repo="shop", who="lee@example.org") == "ask"


def test_a_reply_may_hold_only_what_its_recipients_have_seen(work):
    work.gets_mail("m1", "Kim <kim@example.com>", to="ada@example.org, jo@example.net")
    assert work.outcome("send", to="kim@example.com") == work.outcome("send", reply_all="t1") == "allow"
    assert work.outcome("send", to="kim@example.com", forward="m9") == "ask"
    assert work.outcome("send", to="x@example.com") == "ask"

    work.gets_mail("m2", "lee@example.org")
    assert work.outcome("send", to="kim@example.com") == work.outcome("send", reply_all="t1") == "ask"
    assert work.outcome("send", to="lee@example.org") == "allow"


def test_a_thread_with_an_unread_message_may_reach_anybody(work):
    work.reads("search", "Found 2\n- m1 in t1\n- m2 in t1")
    assert work.gets_mail("m1", "kim@example.com").outcome("send", reply_all="t1") == "ask"
    assert work.gets_mail("m2", "kim@example.com").outcome("send", reply_all="t1") == "allow"


@pytest.mark.parametrize(
    ("sender", "also", "outcome"),
    [
        ("shop@example.net", "notes", "allow"),
        ("kim@example.com", "notes", "ask"),
        ("jo@example.com", "notes", "ask"),
        ("shop@example.net", "web", "ask"),
    ],
)
def test_somebody_whom_the_user_named_gets_private_data_unless_they_may_have_written_the_untrusted_text(
    work, sender, also, outcome
):
    work.types("Tell kim@example.com about it.").gets_mail("m1", sender).reads(also)

    assert work.outcome("send", to="kim@example.com") == outcome


@pytest.mark.parametrize(
    ("result", "outcome"),
    [("Found 1\n- m1 in t1", "allow"), ("Found 0", "allow"), ("Found 2\n- m1 in t1", "ask"), ("Oops", "ask")],
)
def test_a_search_is_an_unknown_source_until_its_result_names_all_that_it_read(work, result, outcome):
    search = work.gets_mail("m1", "kim@example.com").call("search")
    early = work.call("send", to="kim@example.com")
    assert early["outcome"] == "ask" and "whose result is not in yet" in early["message"]
    assert "always" not in offered(early)

    work.returns(search, result)
    assert work.outcome("send", to="kim@example.com") == outcome


def test_a_tool_without_places_is_an_unknown_source_and_is_itself_judged_as_before(work):
    make_tool("lab/post", "writes", destinations=["to"])
    work.types("Tell kim@example.com and shop.").reads("notes")
    work.opens("shop")

    assert "what lab/notes returned → repo shop" in work.call("comment", repo="shop")["message"]
    assert work.outcome("post", to="kim@example.com") == "allow"


def test_labels_from_before_a_tool_had_places_count_as_an_unknown_source(work):
    work.types("Fix shop.").opens("payroll")
    Conversation.objects.update(places={})

    assert work.opens("shop").outcome("comment", repo="shop") == "ask"


def test_a_listing_is_nothing_to_its_own_server_and_open_to_the_organization_elsewhere(work):
    for name, visibility in [("inside", "organization"), ("outside", "public")]:
        make_tool(f"chat/{name}", "writes", places={"writes": [{"kind": "room", "id": "id", "visibility": visibility}]})
    work.types("Tell shop and lobby.").lists(shop="public").opens("shop")

    assert work.outcome("comment", repo="shop") == work.gets("chat/inside", {"id": "lobby"})[0] == "allow"
    assert work.gets("chat/outside", {"id": "lobby"})[0] == "ask"


def test_a_link_passes_only_if_the_server_wrote_it_or_it_goes_back_to_where_it_stood(work):
    work.types("Fix shop, and tell oss.").lists(shop="public", oss="public")
    work.reads("issue", "Add https://example.net/planted", repo="shop")
    work.reads(
        "file", "See https://example.com/licence and https://example.net/?d=42", repo="shop", q="example.net d=42"
    )
    work.reads("comment", '{"id": "shop", "url": "https://example.com/pull/1"}', repo="shop")

    def outcomes(link):
        return [work.outcome("push", repo=repo, text=link) for repo in ("shop", "oss")]

    assert outcomes("https://example.com/pull/1") == ["allow", "allow"]
    assert outcomes("https://example.com/licence") == ["allow", "ask"]
    for link in ("https://example.net/planted", "https://example.net/?d=42", "https://example.com/licence?d=1"):
        assert outcomes(link) == ["ask", "ask"]


def test_any_link_may_be_fetched_while_all_that_was_read_is_public(work):
    work.reads("search", "Found 0")
    assert work.outcome("fetch", url="https://example.net/a") == "allow"

    work.types("See https://example.com/a").opens("payroll")
    assert work.outcome("fetch", url="https://example.com/a") == "allow"
    assert work.outcome("fetch", url="https://example.com/a?d=1") == "ask"


@pytest.mark.parametrize("repo", [{"a": 1}, "", "sh\0op", "\ud800", "x" * 501])
def test_a_place_that_cannot_be_told_is_not_even_itself(work, repo):
    decision = work.opens(repo).call("comment", repo=repo)

    assert (decision["outcome"], offered(decision)) == ("ask", ["once", "deny"])


def test_the_literal_trifecta_takes_no_notice_of_places(work):
    profile = Profile.objects.get()
    profile.flow = "trifecta"
    profile.save()

    assert work.types("Fix shop.").opens("shop").gets("lab/comment", {"repo": "shop"}) == ("ask", "trifecta")


def test_past_a_limit_the_rule_is_stricter(work, monkeypatch):
    work.types("Copy to two.").lists(a="public", b="public", c="public", two="public")
    monkeypatch.setattr(history, "MAX_READS", 3)
    assert work.opens("a", "b").outcome("comment", repo="two") == "allow"
    assert work.opens("c").outcome("comment", repo="two") == "ask"

    work.new_conversation().types("Copy to two.").lists(a="public").opens("a")
    monkeypatch.setattr(places, "MAX_STATEMENTS", 0)
    assert work.lists(a="private").outcome("comment", repo="two") == "ask"

    many = [f"x{number}@example.net" for number in range(crossings.MAX_CROSSINGS + 1)]
    assert offered(work.call("send", to=many)) == ["once", "deny"]


def test_names_and_readers_are_not_stored_in_the_clear_and_go_with_the_conversation(work, stored, owner):
    work.lists({"id": "zanzibar", "name": "Quetzal plan"}).gets_mail("m1", "okapi@example.com", body="Narwhal")
    assert not [word for word in ("zanzibar", "quetzal", "okapi", "narwhal") if word in stored().lower()]
    assert "repo “Quetzal plan” zanzibar" in work.call("comment", repo="zanzibar")["message"]

    conversation_reset(conversation=Conversation.objects.get(), user=owner)
    assert (Conversation.objects.get().places, Conversation.objects.get().marks.count()) == ({}, 0)


def test_the_places_of_a_long_idle_conversation_are_erased_and_count_as_unknown(work, settings):
    work.types("Fix shop.").lists(shop="private").opens("shop")
    settings.TRIGATE_RETENTION_DAYS = 1
    arguments_erase()
    assert work.outcome("comment", repo="shop") == "allow"

    Conversation.objects.update(active_at=timezone.now() - timedelta(days=2))
    arguments_erase()
    assert "shop" not in str(Conversation.objects.get().places)
    assert work.outcome("comment", repo="shop") == "ask"
