import csv
import io
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from gate.audit import export
from gate.audit import pages as browsing
from gate.audit.selection import Selection
from gate.models import Decision
from tests.gate.admin.scene import log_rows, steer
from tests.gate.admin.serving import stage
from tests.support.live import LiveGate
from tests.support.registry import make_agent

LOG = "/admin/gate/decision/"


def listed(client, **query):
    return [row.tool for row in client.get(LOG, query).context["found"].rows]


def downloaded(client, **query):
    return b"".join(client.get(f"{LOG}export/", query).streaming_content).decode("utf-8-sig")


def test_the_page_and_the_download_apply_the_same_filters(ada, bot, owner):
    held = steer(bot)
    other = make_agent("desk", owner, bot.agent.profile)
    long_ago = timezone.now() - timedelta(days=3)
    log_rows(other, 1, tool="old/call", door="hook", outcome="deny", reason="not_granted", at=long_ago)

    for query, tools in [
        ({"outcome": "ask"}, ["mail/send"]),
        ({"reason": "not_granted"}, ["old/call"]),
        ({"agent": "desk"}, ["old/call"]),
        ({"tool": "mail/*"}, ["mail/read_inbox", "mail/send", "mail/send"]),
        ({"tool": "mail"}, []),
        ({"door": "hook"}, ["old/call"]),
        ({"until": "2d"}, ["old/call"]),
        ({"since": "2d", "agent": "desk"}, []),
        ({"q": "PARTNER.example laptop"}, ["mail/send"]),
        ({"q": held["id"]}, ["mail/send"]),
        ({"q": "%"}, []),
    ]:
        assert listed(ada, **query) == tools[::-1], query
        assert [json.loads(line)["tool"] for line in downloaded(ada, **query).splitlines()] == tools, query


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"since": "yesterday"}, "Since: Give a time"),
        ({"until": "0001-01-01T00:00+05:00"}, "Until: Give a time"),
        ({"outcome": "<b>"}, "Outcome: Select a valid choice"),
        ({"q": "a\0b"}, "Search: Null characters"),
        ({"conversation": "9" * 30}, "Conversation: Ensure"),
    ],
)
def test_a_filter_that_cannot_be_read_is_named_and_finds_nothing(ada, bot, query, cause):
    log_rows(bot.agent, 1)

    page, download = ada.get(LOG, query), ada.get(f"{LOG}export/", query)

    assert cause in page.text
    assert "<b>" not in page.text
    assert not page.context["found"].rows
    assert download.status_code == 400
    assert cause in download.text


def test_a_download_holds_only_the_calls_that_the_person_may_see(client, bot, outsider):
    log_rows(bot.agent, 2)
    client.force_login(outsider)
    assert client.get(f"{LOG}export/").status_code == 403

    log_rows(make_agent("bens", outsider), 1)

    assert [json.loads(line)["agent"] for line in downloaded(client).splitlines()] == ["bens"]
    assert downloaded(client, agent="laptop") == ""


@pytest.mark.parametrize("query", [{}, {"outcome": "deny"}, {"since": "50m", "until": "9m"}, {"agent": "laptop"}])
def test_paging_through_small_windows_finds_each_match_once(bot, monkeypatch, query):
    monkeypatch.setattr(browsing, "MAX_READ", 7)
    monkeypatch.setattr(export, "_ROWS_A_QUERY", 5)
    start = timezone.now() - timedelta(minutes=59.5)
    log_rows(bot.agent, 60, at=lambda n: start + timedelta(minutes=n), outcome=lambda n: "allow" if n % 17 else "deny")
    log_rows(make_agent("desk"), 20)
    selection, everything = Selection(query), Decision.objects.all()
    expected = [row.pk for row in selection.narrow(everything)]

    pages = [browsing.log_page(decisions=everything, selection=selection, room=4)]
    while before := pages[-1].before:
        pages.append(browsing.log_page(decisions=everything, selection=selection, before=before, room=4))

    assert expected
    assert [row.pk for page in pages for row in page.rows] == expected
    assert [record["sequence"] for record in export.records(selection.narrow(everything))] == expected[::-1]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("＝1+1", "'＝1+1"),
        ("\t=1+1", "⟨U+0009⟩=1+1"),
        ("a;-1+1", "a;'-1+1"),
        ("007", "'007"),
        ("2026-03-01", "'2026-03-01"),
        ('Grüße, "you"', 'Grüße, "you"'),
    ],
)
def test_an_agents_text_stays_text_in_a_spreadsheet(bot, text, cell):
    arguments = {"note": text, "odd": "\ud800\0"}
    log_rows(bot.agent, 1, name=text, tool=text, call_id=text, message=text, arguments=arguments)

    table, lines = (
        b"".join(export.log_export(decisions=Decision.objects.all(), format=name)).decode() for name in ("csv", "jsonl")
    )

    (row,) = csv.DictReader(io.StringIO(table))
    assert {row[name] for name in ("conversation", "tool", "call_id", "message")} == {cell}
    assert ";-" not in table
    assert json.loads(row["arguments"]) == json.loads(lines)["arguments"] == arguments
    assert json.loads(lines)["tool"] == text


@pytest.mark.live
@pytest.mark.once
def test_the_command_prints_the_filtered_log_or_one_clear_error():
    with LiveGate() as gate:
        stage(gate)
        printed = gate.run("audit", "export", "--outcome=ask", "--tool=drive/*", "--since=1h")
        refused = gate.attempt("audit", "export", "--agent=labtop")

    assert json.loads(printed)["arguments"] == {"path": "/finance"}
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("trigate: There is no agent named labtop.")
