from django.contrib.auth.models import Permission

from gate.admin.timeline import TIMELINE_ROWS
from gate.models import Conversation
from registry import access
from tests.gate.admin.scene import log_rows, steer
from tests.registry.admin.world import url
from tests.support.registry import make_tool


def story(client, **query):
    return client.get(url(Conversation.objects.earliest("pk")), query)


def drawn(flow):
    return [(source.name, *source.labels) for source in flow.sources]


def test_the_drawing_runs_from_the_reads_to_the_held_write(ada, bot):
    held = steer(bot)

    flow = story(ada).context["flow"]

    assert drawn(flow) == [("crm/search", "private"), ("drive/read_file", "private"), ("mail/read_inbox", "untrusted")]
    assert flow.sources[-1].note == "Named the recipient"
    assert (str(flow.call.id), flow.parties) == (held["id"], ["audit@partner.example"])


def test_an_approval_leads_to_what_had_been_read_by_then(ada, bot):
    bot.new_conversation("mail/read_inbox")
    first = bot.decide("mail/send", {"to": "eve@example.com"})
    steer(bot, bot.conversation)

    flow = story(ada, call=first["approval"]["id"]).context["flow"]

    assert (drawn(flow), flow.parties) == ([("mail/read_inbox", "untrusted")], ["eve@example.com"])


def test_a_call_of_another_conversation_is_not_drawn(ada, bot):
    bot.new_conversation("crm/search")
    elsewhere = steer(bot)

    for call in (elsewhere["id"], elsewhere["approval"]["id"], "nonsense"):
        assert story(ada, call=call).context["flow"].call is None


def test_a_long_conversation_is_folded_paged_and_drawn_with_few_boxes(ada, bot):
    bot.new_conversation(*(make_tool(f"lab/read{n}", "private").full_name for n in range(6)))
    log_rows(bot.agent, TIMELINE_ROWS, name=bot.conversation)

    latest = story(ada).context
    earlier = story(ada, before=latest["timeline"].before).context["timeline"]

    assert [len(each.steps) for each in latest["timeline"].stretches] == [TIMELINE_ROWS]
    assert ([each.steps[0].brought for each in earlier.stretches], earlier.before) == ([["private"]] * 6, None)
    assert drawn(latest["flow"])[3:] == [("3 more tools", "private")]


def test_an_agents_text_stays_text(ada, bot):
    steer(bot, "<i>talk</i>", to="<img src=x>\u202e")

    text = story(ada).text

    assert "&lt;img src=x&gt;" in text
    assert not any(raw in text for raw in ("<img src=x", "<i>talk", "\u202e"))


def test_who_may_see_only_conversations_sees_no_call(client, bot, outsider):
    steer(bot)
    outsider.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    client.force_login(outsider)

    text = story(client).text

    assert "crm/search" in text
    assert not any(word in text for word in ("partner.example", "renewals", "Reset this"))


def test_only_the_owner_resets_a_conversation_and_only_by_a_post(client, bot, owner, outsider):
    steer(bot)
    reset = url(Conversation.objects.get(), "reset")
    client.force_login(outsider)
    assert client.post(reset).status_code == 404
    access.holders_set(target=bot.agent.profile, codenames=[access.APPROVER_PERMISSION], wanted=[outsider])
    assert client.post(reset).status_code == 403
    client.force_login(owner)
    assert client.get(reset).status_code == 405
    assert bot.gets("mail/send", {"to": "eve@example.com"})[0] == "ask"

    assert "Reset this" not in client.post(reset, follow=True).text

    assert bot.gets("mail/send", {"to": "eve@example.com"})[0] == "allow"
