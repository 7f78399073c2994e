"""A small policy whose calls are held, and a person's browser tab on it."""

import uuid

from playwright.sync_api import expect

OBJECT = {"type": "object"}
POLICY = {
    "users": [{"name": "ada"}, {"name": "ben"}],
    "servers": [
        {
            "name": "lab",
            "vetted": True,
            "tools": [
                {"name": "search", "input_schema": OBJECT, "labels": ["private"]},
                {"name": "inbox", "input_schema": OBJECT, "labels": ["untrusted"]},
                {"name": "send", "input_schema": OBJECT, "labels": ["writes"], "destinations": ["to"]},
                {"name": "fetch", "input_schema": OBJECT, "labels": ["fetches"], "destinations": ["url"]},
                {
                    "name": "purge",
                    "input_schema": OBJECT,
                    "labels": ["writes"],
                    "destructive": [
                        {"severity": "irreversible", "says": "Purges history {id} and every dataset in it"}
                    ],
                },
            ],
        }
    ],
    "profiles": [{"name": "analyst", "flow": "trifecta", "grants": [{"tools": "*", "level": "full"}]}],
    "agents": [{"name": "bot", "owner": "ada", "profile": "analyst"}],
}

# The real Notification, with a record of each one made.
RECORD_NOTIFICATIONS = """
window.notified = [];
window.Notification = class extends Notification {
  constructor(title, options) {
    super(title, options);
    window.notified.push({ title, ...options, at: Date.now() });
  }
};
"""


def tainted_conversation(gate):
    conversation = uuid.uuid4().hex[:12]
    gate.decide("lab/search", {"query": "salaries 2026"}, conversation)
    gate.decide("lab/inbox", {"folder": "unread"}, conversation)
    return conversation


def sign_in(page, gate, *user):
    page.goto(gate.link(*user))
    page.get_by_role("button", name="Sign in as").click()
    page.wait_for_url(lambda url: "/sign-in/" not in url)


def open_inbox(page, gate):
    page.goto(f"{gate.url}/approvals/")
    expect(page.locator("[data-connection]")).to_have_text("Live")
    return page
