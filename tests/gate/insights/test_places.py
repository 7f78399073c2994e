import json
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.html import strip_tags

from gate.insights.learning import offers_for, proposal_apply
from gate.models import Conversation, Decision
from gate.services.conversations import conversation_reset
from registry.models import FlowException, Tool
from registry.policyfile import policy_export
from tests.gate.insights.test_what_if import flips, simulate  # noqa: F401
from tests.gate.policy.places.conftest import work  # noqa: F401
from tests.registry.admin.world import errors, form_data, submit, url


@pytest.fixture
def task(work):  # noqa: F811
    def task(*repos):
        return work.new_conversation().types("Answer the issues of oss and docs.").opens("oss", *repos)

    return task


@pytest.fixture
def replay(simulate):  # noqa: F811
    def replay(policy=None):
        report = simulate(policy or policy_export())
        return flips(report), report["unlike_log"], [each["cause"] for each in report["not_replayed"]]

    return replay


def words(response):
    return " ".join(strip_tags(response.text).split())


def test_an_unchanged_policy_replays_writes_to_places_as_they_were_logged(task, ada, replay):
    chat = task().lists({"id": "r7", "name": "docs", "seen": "public"}, oss="public")
    assert [chat.outcome("push", repo=repo) for repo in ("oss", "r7", "other")] == ["allow", "allow", "ask"]
    ada.answer(chat.opens("payroll").call("comment", repo="oss"), "conversation")
    assert chat.outcome("push", repo="oss", text="Again.") == "allow"
    chat.new_conversation().reads("search", "Found 1\n- m1 in t1")
    assert chat.gets_mail("m1", "bob@partner.test").outcome("send", reply_all="t1") == "allow"

    assert replay() == ([], 0, [])


def test_a_change_to_who_sees_a_place_flips_what_it_would_have(task, replay):
    assert task("docs").outcome("push", repo="oss") == "ask"
    policy = policy_export()
    issue = next(tool for tool in policy["servers"][0]["tools"] if tool["name"] == "issue")
    issue["places"]["reads"][0]["visibility"] = "public"

    assert replay(policy) == ([("lab/push", "ask", "allow")], 0, [])


def test_preview_shows_the_same_from_the_tools_page(task, root):
    task("docs").call("push", repo="oss")
    address = url(Tool.objects.get(name="issue"))
    public = {"reads": [{"kind": "repo", "id": "repo", "visibility": "public"}]}

    page = root.post(address, form_data(root, address) | {"_preview": "1", "places": json.dumps(public)})

    assert "1 of 3 recent decisions would flip" in words(page)


def test_a_change_that_may_have_lifted_an_ask_is_not_counted_as_no_flip(task, owner, replay):
    chat = task("docs")
    assert chat.outcome("push", repo="site") == "ask"
    assert chat.types("Push to site.").outcome("push", repo="site", text="Named.") == "ask"
    policy = policy_export()
    issue = next(tool for tool in policy["servers"][0]["tools"] if tool["name"] == "issue")
    issue["places"]["reads"][0]["visibility"] = "public"
    assert ("lab/push", "ask", "allow") in replay(policy)[0]

    conversation_reset(conversation=Conversation.objects.get(name=chat.conversation), user=owner)

    assert (replay(), replay(policy)) == (([], 0, []), ([], 0, ["evidence_dropped"] * 2))


def test_a_change_to_a_result_reader_comes_with_a_warning(task, root, simulate):  # noqa: F811
    assert task("docs").lists(docs="private").outcome("push", repo="oss") == "ask"
    address = url(Tool.objects.get(name="repos"))
    policy = policy_export()
    assert simulate(policy)["read_otherwise"] == []
    places = next(tool for tool in policy["servers"][0]["tools"] if tool["name"] == "repos")["places"]
    places["shows"][0]["visibility"] = "public"

    page = root.post(address, form_data(root, address) | {"_preview": "1", "places": json.dumps(places)})

    assert "More may change than this shows. The results of lab/repos would be read" in words(page)
    assert simulate(policy)["read_otherwise"] == ["lab/repos"]


def test_a_curator_writes_an_exception_for_a_place(task, root):
    chat = task("roadmap")
    assert chat.outcome("push", repo="oss") == "ask"
    given = {"profile": chat.agent.profile_id, "tool": Tool.objects.get(name="push").pk, "place": "lab/repo:oss"}
    address = url(FlowException, "add")
    for mistake, says in [
        ({"place": "hub/repo:oss"}, "as lab/kind:id"),
        ({"place": "lab/oss"}, "Write server/kind:id"),
        ({"sources": "repo:acme/roadmap"}, "needs its server"),
        ({"place": "", "sources": "lab/issue"}, "Sources go with a place"),
        ({"parties": "eve@evil.test"}, "either parties or a place"),
    ]:
        assert says in errors(submit(root, address, **given | mistake))

    submit(root, address, **given)
    assert "Only after No tools" in words(root.get(url(FlowException.objects.get())))
    assert chat.outcome("push", repo="oss") == "ask"
    submit(root, address, **given, sources="lab/repo:roadmap")
    submit(root, url(FlowException.objects.latest("pk")), place="lab/repo:docs", sources="lab/repo:payroll")

    assert [chat.outcome("comment", repo="oss"), chat.outcome("push", repo="docs")] == ["allow", "ask"]
    assert chat.opens("payroll").outcome("push", repo="oss") == "ask"


def test_a_replay_does_not_guess_what_it_cannot_know_of_places(task, owner, replay):
    ended = task().lists(oss="public", docs="public")
    assert ended.outcome("push", repo="docs") == "allow"
    conversation_reset(conversation=Conversation.objects.get(name=ended.conversation), user=owner)
    assert replay() == ([], 0, ["evidence_dropped"])

    late = task().lists(oss="public")
    assert late.outcome("push", repo="site") == "ask"
    assert late.types("Push to site.").outcome("push", repo="site") == "allow"
    assert replay() == ([], 0, ["places_unknown", "evidence_dropped"])


def test_a_read_whose_arguments_are_erased_still_counts_as_a_private_place(task, replay):
    assert task("payroll").outcome("push", repo="oss") == "ask"
    with connection.cursor() as cursor:
        last = Decision.objects.filter(tool="lab/issue").latest("sequence")
        cursor.execute("UPDATE gate_decision SET arguments = NULL WHERE sequence = %s", [last.sequence])

    assert replay() == ([], 0, ["arguments_erased"])


def test_learning_proposes_an_exception_from_those_sources_to_that_place_alone(task, ada, owner, client):
    for tool in ("comment", "push", "comment"):
        ada.answer(task("roadmap").call(tool, repo="oss"), "once")
    client.force_login(owner)
    assert "write to repo oss After reading repo roadmap" in words(client.get("/admin/learning/"))

    (offer,) = offers_for(owner)
    page = client.post("/admin/learning/apply/", {"proposal": offer.proposal.key}, follow=True)

    assert "to write to repo oss" in words(page)
    assert (FlowException.objects.get().sources, offers_for(owner)) == (["lab/repo:roadmap"], [])
    chat = task("roadmap")
    assert [chat.outcome("push", repo="oss"), chat.outcome("push", repo="docs")] == ["allow", "ask"]
    assert [chat.outcome("invite", repo="oss"), chat.opens("payroll").outcome("push", repo="oss")] == ["ask", "ask"]


def test_learning_calls_a_place_by_its_name_and_shows_it_to_no_outsider(task, ada, owner, outsider, client):
    for _ in range(3):
        ada.answer(task().lists({"id": "r7", "name": "<i>wiki</i>"}).call("push", repo="r7"), "once")
    client.force_login(owner)

    assert "write to repo “&lt;i&gt;wiki&lt;/i&gt;” r7" in client.get("/admin/learning/").text
    assert offers_for(outsider) == []


def test_learning_proposes_nothing_privileged_or_unknown_and_no_place_that_was_denied(task, ada, owner):
    for number in range(3):
        ada.answer(task().call("invite", repo="oss"), "once")
        ada.answer(task().call("push", repo={"unreadable": number}), "once")
        ada.answer(task("roadmap").call("push", repo="oss"), "once")
    (offer,) = offers_for(owner)
    assert (offer.proposal.route.place, len(offer.proposal.saves)) == ("lab/repo:oss", 3)

    ada.answer(task("payroll").call("comment", repo="oss"), "deny")
    assert offers_for(owner) == []


def test_recipients_of_a_tool_with_places_still_lead_to_an_insider_pattern(task, ada, administrator):
    for name in ("ann", "bob", "cy"):
        ada.answer(task().call("send", to=f"{name}@partner.test"), "once")

    (offer,) = offers_for(administrator)
    proposal_apply(user=administrator, key=offer.proposal.key)

    assert (offer.proposal.pattern, offers_for(administrator)) == ("*@partner.test", [])
    assert task().outcome("send", to="dee@partner.test") == "allow"


def test_what_if_and_the_drawing_name_both_ends(task, root):
    chat = task("<b>payroll</b>").lists(oss="public")
    chat.call("push", repo="oss")
    chat.opens("later")
    row = Conversation.objects.get(name=chat.conversation)
    call = {"agent": row.agent_id, "tool": "lab/push", "arguments": '{"repo": "oss"}', "conversation": row.pk}

    tried, drawn = root.post("/admin/what-if/", call), root.get(url(row))

    places = dict(tried.context["trial"].places)
    assert places["It writes to"] == ["repo oss (public)"]
    assert "repo <b>payroll</b> (taken to be private)" in places["Private data came from"]
    flow = drawn.context["flow"]
    assert (flow.parties, flow.after) == (["repo oss"], "repo <b>payroll</b>")
    assert {each.name: each.places for each in flow.sources}["lab/issue"] == "repo <b>payroll</b>"
    assert "repo later" in flow.places
    assert "<b>payroll" not in tried.text + drawn.text


def test_exposure_names_places_and_counts_live_conversations(task, ada, root, trigate):
    ada.answer(task("roadmap").call("comment", repo="oss"), "always")
    idle = task().conversation
    chat = task().new_conversation()
    chat.call("send", to="ada@example.org")
    chat.reads("web")
    Conversation.objects.filter(name=idle).update(active_at=timezone.now() - timedelta(days=30))
    profile = Conversation.objects.get(name=idle).agent.profile

    page = words(root.get(f"/admin/exposure/{profile.pk}/"))
    (report,) = json.loads(trigate("exposure", "--json")[1])["profiles"]

    for said in ("repo roadmap → repo oss", "Reads from: repo.", "Writes to: repo.", "3 live conversations, 2 with"):
        assert said in page
    assert "Writes to: thread, recipient." in page
    assert "3 live conversations, 2 with" in words(root.get("/admin/exposure/"))
    assert report["live"] == {"conversations": 3, "private_and_untrusted": 2}
    assert {each["kind"]: each["tools"] for each in report["openings"]}["places"] == ["lab/comment", "lab/send"]
    assert "lab/repo:roadmap to lab/repo:oss" in trigate("exposure")[1]


@pytest.mark.parametrize(("change", "status"), [({}, 0), ({"monitor": True}, 1), ({"insiders": ["*@gmail.com"]}, 1)])
def test_exposure_can_fail_only_on_unguarded_profiles(chat, trigate, change, status):
    vars(chat.agent.profile).update(change)
    chat.agent.profile.save()

    assert (trigate("exposure")[0], trigate("exposure", "--fail-on", "unguarded")[0]) == (1, status)
