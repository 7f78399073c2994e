from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from guardian.shortcuts import assign_perm

from gate.admin.chart import chart_of
from gate.models import DailyCount
from gate.services import daily_counts
from registry.models import Server
from registry.services.curation import tool_activate
from tests.gate.admin.scene import log_rows, make_scene, steer
from tests.support.agents import AgentClient
from tests.support.registry import make_agent, make_profile, make_server, make_tool


def totals(client):
    return {outcome: total for outcome, _, total in client.get("/admin/").context["chart"].totals}


def next_step(client):
    step = client.get("/admin/").context["next_step"]
    assert step.command or client.get(step.url).status_code == 200
    return step.title


def test_an_empty_install_is_led_to_its_first_call_in_three_steps(client, administrator):
    client.force_login(administrator)

    assert next_step(client) == "Add a server"
    make_server(vetted=False)
    assert next_step(client) == "Connect a client"
    AgentClient(make_agent())
    assert next_step(client) == "Make the first call"


def test_a_person_who_may_add_no_profile_is_led_step_by_step(client, outsider):
    for permission in ("add_server", "change_server", "change_profile", "add_agent", "change_agent"):
        assign_perm(f"registry.{permission}", outsider)
    assign_perm("gate.view_decision", outsider)
    client.force_login(outsider)
    make_profile("empty", [])

    assert next_step(client) == "Add a server"
    make_server(vetted=False)
    assert next_step(client) == "Review its tools"
    tool_activate(tool=make_tool("lab/read", "private", active=False))
    assert next_step(client) == "Vet the server"
    Server.objects.update(vetted=True)
    assert next_step(client) == "Grant tools to a profile"
    make_profile()
    assert next_step(client) == "Add an agent"
    agent = make_agent()
    assert next_step(client) == "Issue its key"
    bot = AgentClient(agent)
    assert next_step(client) == "Make the first call"
    bot.decide("lab/read")
    assert totals(client) == {"allow": 1, "ask": 0, "deny": 0}


def test_home_says_what_waits_and_which_flows_ask_most(client, db):
    ada, held = make_scene()
    client.force_login(ada)

    home = client.get("/admin/")

    assert (home.context["held_count"], home.context["review_count"], home.context["servers"]["failing"]) == (1, 1, 1)
    assert f"/approvals/{held['approval']['id']}/" in home.text
    assert "It refused the connection." in home.text
    first = home.context["flows"][0]
    assert (first.tool, first.parties, first.answers) == ("mail/send", "orders@supplier.example", {"approved": 3})


def test_home_counts_nothing_of_other_peoples(client, bot, outsider):
    steer(bot)
    log_rows(bot.agent, 5, at=timezone.now() - timedelta(days=1))
    daily_counts.daily_counts_update()
    client.force_login(outsider)
    assert "No calls yet" in client.get("/admin/").text

    log_rows(make_agent("bens", outsider), 2)

    assert totals(client) == {"allow": 2, "ask": 0, "deny": 0}
    assert "mail/send" not in client.get("/admin/").text


def test_the_counts_are_the_same_before_and_after_each_roll_up(ada, bot, monkeypatch):
    monkeypatch.setattr(daily_counts, "_ROWS_A_STEP", 4)
    now = timezone.now()
    log_rows(bot.agent, 3, at=now - timedelta(days=14))
    log_rows(bot.agent, 9, at=now - timedelta(days=13), outcome=lambda n: ["allow", "ask", "deny"][n % 3])
    log_rows(bot.agent, 2, at=now)

    for _ in range(3):
        assert totals(ada) == {"allow": 5, "ask": 3, "deny": 3}
        daily_counts.daily_counts_update()

    assert sum(DailyCount.objects.values_list("count", flat=True)) == 12


def test_home_says_so_while_the_roll_up_is_far_behind(ada, bot, monkeypatch):
    monkeypatch.setattr(daily_counts, "MAX_COUNTED_LIVE", 2)
    log_rows(bot.agent, 5, at=timezone.now() - timedelta(hours=1))
    assert "still being counted" in ada.get("/admin/").text

    daily_counts.daily_counts_update()

    assert "still being counted" not in ada.get("/admin/").text


def test_home_takes_as_many_queries_however_much_waits(client, administrator, bot):
    client.force_login(administrator)

    def queries(numbers):
        for n in numbers:
            make_tool(f"lab{n}/new", active=False)
        steer(bot, f"talk{numbers[0]}")
        with CaptureQueriesContext(connection) as captured:
            client.get("/admin/")
        return len(captured)

    assert queries(range(9)) == queries(range(9, 14))


@pytest.mark.parametrize(("most", "ticks"), [(0, [2, 1, 0]), (3, [4, 2, 0]), (10, [10, 5, 0]), (2100, [3000, 1500, 0])])
def test_the_charts_scale_is_round_and_holds_the_tallest_bar(most, ticks):
    today = timezone.now().date()

    assert chart_of({(today, "allow"): most}, [today]).ticks == ticks
