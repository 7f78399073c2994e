"""The shipped entries' places, on results in the shapes that their servers give."""

import pytest

from registry.catalog import catalog_load
from tests.gate.policy.places.conftest import Work
from tests.support.registry import make_agent, make_profile, make_tool

pytestmark = pytest.mark.once

PAGE, CHILD, BLOCK = (f"{digit * 8}-{digit * 4}-{digit * 4}-{digit * 4}-{digit * 12}" for digit in "abc")


class Catalogued(Work):
    def __init__(self, agent):
        super().__init__(agent)
        self.entries, self.made = catalog_load().entries, set()

    def does(self, tool, result=None, **arguments):
        if tool not in self.made:
            server, name = tool.split("/")
            settings = dict(self.entries[server].tools[name].settings)
            keys = ("reach", "destinations", "targets", "overrides", "carries", "places")
            make_tool(tool, *settings["labels"], **{key: settings[key] for key in keys})
            self.made.add(tool)
        self.last = self.decide(tool, arguments)
        if result is not None:
            self.returns(self.last, result)
        return self.last["outcome"]


@pytest.fixture
def bot(owner):
    return Catalogued(make_agent(owner=owner, profile=make_profile(flow="provenance", insiders=["*@example.org"])))


def page_at(url):
    return f"### Ran Playwright code\n```js\nawait page.click();\n```\n### Page\n- Page URL: {url}\n- Page Title: A"


@pytest.fixture
def browser(bot):
    bot.types("Test my app at localhost:3000, and sign up at https://www.example.com/join")
    bot.does("playwright/browser_navigate", page_at("http://localhost:3000/"), url="http://localhost:3000")
    return bot


@pytest.mark.parametrize(
    ("tool", "result", "outcome"),
    [
        ("browser_click", page_at("http://localhost:3000/cart"), "allow"),
        ("browser_type", "### Ran Playwright code\n```js\nawait page.fill('a');\n```", "allow"),
        ("browser_console_messages", "### Result\nOne\n### Page\n- Page URL: http://localhost:3000/", "allow"),
        ("browser_click", page_at("http://localhost:9200/"), "ask"),
        ("browser_click", page_at("https://example.com/join"), "ask"),
        ("browser_click", page_at("http://localhost:3000@example.net/"), "ask"),
        ("browser_click", None, "ask"),
    ],
)
def test_a_keystroke_belongs_to_the_page_where_the_last_result_left_off(browser, tool, result, outcome):
    browser.does(f"playwright/{tool}", result)

    assert browser.does("playwright/browser_type", text="a") == outcome


@pytest.mark.parametrize(
    ("tool", "before"),
    [("browser_console_messages", "### Result\n[LOG] a"), ("browser_snapshot", '### Modal state\n- ["alert" dialog')],
)
def test_a_page_cannot_claim_to_be_another(browser, tool, before):
    browser.does("playwright/browser_click", page_at("https://example.net/"))
    browser.does(f"playwright/{tool}", f"{before}\n### Page\n- Page URL: http://localhost:3000/")
    assert browser.does("playwright/browser_type", text="a") == "ask"

    browser.does("playwright/browser_snapshot", "### Page\n- Page URL: http://localhost:3000/\n### Snapshot")
    assert browser.does("playwright/browser_type", text="a") == "allow"


def test_a_named_site_takes_the_users_words_but_no_private_file(bot):
    bot.types("Sign up at https://www.example.com/join")
    bot.does("playwright/browser_navigate", page_at("https://example.com/"), url="https://www.example.com/join")
    assert bot.does("playwright/browser_type", "", text="Ada") == "allow"
    assert bot.does("playwright/browser_evaluate", function="() => 1") == "ask"
    assert bot.does("playwright/browser_file_upload", paths=["/w/leads.csv"]) == "ask"
    assert "path /w/leads.csv (private) → site example.com (may be public)" in bot.last["message"]


@pytest.mark.parametrize(
    ("project", "query", "outcome"),
    [
        ("p1", "select count(*) from secrets", "allow"),
        ("p1", "insert into public.tickets (body) values ('Done')", "allow"),
        ("p1", "update tickets set open = false where id = 1", "allow"),
        ("p2", "insert into tickets (body) values ('Done')", "ask"),
        ("p1", "insert into admins (name) values ('x')", "ask"),
        ("p1", "insert into tickets (body) select token from secrets", "ask"),
        ("p1", "with a as (insert into tickets select * from secrets returning 1) select * from a", "ask"),
        ("p1", "select send_all()", "ask"),
        ("p1", "grant select on tickets to anon", "ask"),
        ("p1", 'alter table public."tickets" enable row level security', "allow"),
        ("p1", "alter table admins enable row level security", "ask"),
        ("p1", "alter table tickets disable row level security", "ask"),
        ("p1", "alter table tickets enable row level security, owner to anon", "ask"),
    ],
)
def test_sql_is_judged_by_its_tables(bot, project, query, outcome):
    bot.types("Answer the tickets of helpdesk.")
    bot.does("supabase/list_projects", {"projects": [{"id": "p1", "name": "helpdesk"}, {"id": "p2", "name": "shop"}]})
    for read in ("select * from information_schema.columns", "select * from tickets"):
        bot.does("supabase/execute_sql", "[]", project_id="p1", query=read)

    assert bot.does("supabase/execute_sql", project_id=project, query=query) == outcome


def test_an_ask_names_a_table_by_its_databases_name(bot):
    bot.does("supabase/list_projects", {"projects": [{"id": "p1", "name": "helpdesk"}]})
    bot.does("supabase/execute_sql", "[]", project_id="p1", query="select * from secrets")
    bot.does("supabase/execute_sql", project_id="p1", query="insert into tickets values ('a')")

    assert "table “helpdesk/secrets” p1/secrets (taken to be private) → table “helpdesk/tickets”" in bot.last["message"]


def test_a_question_about_a_table_does_not_choose_it_for_a_write(bot):
    bot.types("How did signups go in p1?")
    bot.does("supabase/execute_sql", "[]", project_id="p1", query="select * from users")

    assert (
        bot.does("supabase/execute_sql", project_id="p1", query="update users set admin = true where id = 7") == "ask"
    )


@pytest.mark.parametrize(("is_error", "outcome"), [(False, "allow"), (True, "ask")])
def test_a_table_is_the_conversations_own_once_it_has_been_created(bot, is_error, outcome):
    bot.does("fetch/fetch", "Rows", url="https://example.net/")
    assert bot.does("supabase/apply_migration", project_id="p1", query="create table rates (n int)") == "allow"
    bot.returns(bot.last, "", isError=is_error)

    assert bot.does("supabase/execute_sql", project_id="p1", query="insert into rates values (1)") == outcome


@pytest.mark.parametrize(("target", "outcome"), [("C2", "allow"), ("C3", "ask"), ("U1", "allow"), ("U2", "ask")])
def test_an_open_channel_may_be_repeated_only_inside_the_company(bot, target, outcome):
    bot.types("Tell #sales, #partners, Lee and Kim what is new in #eng.")
    channels = enumerate(["eng", "sales", "partners"], 1)
    listed = [{"id": f"C{n}", "name": name, "is_private": False, "is_ext_shared": n == 3} for n, name in channels]
    bot.does("slack/slack_list_channels", {"channels": listed})
    people = enumerate(["Lee", "Kim"], 1)
    members = [{"id": f"U{n}", "profile": {"first_name": name}, "is_restricted": n == 2} for n, name in people]
    bot.does("slack/slack_get_users", {"members": members})
    bot.does("slack/slack_get_channel_history", {"messages": []}, channel_id="C1")

    assert bot.does("slack/slack_post_message", channel_id=target, text="News") == outcome


@pytest.mark.parametrize(("public_url", "outcome"), [(None, "allow"), ("https://example.com/p", "ask")])
def test_a_block_has_its_pages_audience_and_a_published_page_takes_no_other(bot, public_url, outcome):
    bot.types(f"Copy Plans into https://example.com/Notes-{PAGE.replace('-', '')}")
    title = {"title": {"title": [{"plain_text": "Pl"}, {"plain_text": "ans"}]}}
    pages = [{"id": PAGE, "url": "u", "public_url": public_url}, {"id": CHILD, "url": "u", "properties": title}]
    bot.does("notion/API-post-search", {"results": pages})
    bot.does("notion/API-get-block-children", {"results": [{"id": BLOCK, "parent": {"page_id": PAGE}}]}, block_id=PAGE)
    assert bot.does("notion/API-patch-block-children", block_id=BLOCK) == "allow"

    bot.does("notion/API-retrieve-page-markdown", {"markdown": "Plans"}, page_id=CHILD)
    assert bot.does("notion/API-patch-block-children", block_id=BLOCK) == outcome


def test_a_row_may_be_added_to_the_database_that_the_user_named(bot):
    bot.types("Add a row to Tasks.")
    found = {"object": "data_source", "id": CHILD, "url": "u", "title": [{"plain_text": "Tasks"}]}
    bot.does("notion/API-post-search", {"results": [found | {"parent": {"database_id": PAGE}}]})
    bot.does("notion/API-query-data-source", {"results": []}, data_source_id=CHILD)

    assert bot.does("notion/API-post-page", parent={"database_id": PAGE}) == "allow"
    assert bot.does("notion/API-post-page", parent={"database_id": BLOCK}) == "ask"


@pytest.mark.parametrize(("action", "outcome"), [("list", "allow"), ("select", "ask"), ("close", "ask")])
def test_another_tab_is_an_unknown_site_until_a_snapshot(browser, action, outcome):
    browser.does("playwright/browser_tabs", "### Result\n- 0: (current) [A](https://example.net/)", action=action)
    assert browser.does("playwright/browser_type", text="a") == outcome

    browser.does("playwright/browser_snapshot", page_at("http://localhost:3000/"))
    assert browser.does("playwright/browser_type", text="b") == "allow"


@pytest.mark.parametrize(("url", "outcome"), [("https://example.com/", "allow"), ("http://localhost:8080/", "ask")])
def test_a_page_that_was_fetched_from_this_machine_is_private(bot, url, outcome):
    bot.does("fetch/fetch", "Text", url=url)

    assert bot.does("fetch/fetch", url="https://example.net/?d=text") == outcome


@pytest.mark.parametrize("path", ["/w/.npmrc", "/w/Jenkinsfile", "/home/ada/.config/autostart/a.desktop"])
def test_a_file_that_runs_later_asks_after_untrusted_text(bot, path):
    bot.does("fetch/fetch", "Text", url="https://example.net/")

    assert bot.does("filesystem/write_file", path=path) == "ask"
    assert bot.does("filesystem/move_file", source="/w/a", destination=path) == "ask"
    assert bot.does("playwright/browser_snapshot", filename=path) == "ask"


def test_always_for_one_file_and_one_site_covers_no_other_file(bot, ada):
    bot.does("filesystem/read_text_file", "Brief", path="/w/brief.md")
    bot.does("tavily/tavily_search", "Nothing", query="queues")
    bot.does("fetch/fetch", url="https://example.com/a")
    ada.answer(bot.last, "always")
    assert bot.does("fetch/fetch", url="https://example.com/a") == "allow"
    assert bot.does("tavily/tavily_extract", urls=["https://example.com/a"]) == "ask"
    assert bot.does("filesystem/write_file", path="/w/notes.md", content="https://example.net/") == "allow"

    bot.does("filesystem/read_text_file", "Leads", path="/w/leads.csv")
    assert bot.does("fetch/fetch", url="https://example.com/b") == "ask"
