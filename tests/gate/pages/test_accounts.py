import time
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.template.loader import render_to_string
from django.test import Client
from django.utils import timezone

from gate.pages import accounts
from registry.models import SignInLink
from registry.services.credentials import sign_in_link_issue

PASSWORD = "correct horse battery"
NEW = {"new_password1": "a staple of the diet", "new_password2": "a staple of the diet"}


@pytest.fixture
def link(owner):
    return f"/sign-in/{sign_in_link_issue(user=owner)}/"


@pytest.fixture
def with_password(owner):
    owner.set_password(PASSWORD)
    owner.save()


def test_the_start_page_sends_each_person_to_their_own_place(client, owner, administrator):
    assert client.get("/").url == "/sign-in/?next=/"
    client.force_login(owner)
    assert client.get("/").url == "/approvals/"
    client.force_login(administrator)
    assert client.get("/").url == "/admin/"


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/approvals/?page=2", "/approvals/?page=2"),
        ("https://elsewhere.test/", "/"),
        ("//elsewhere.test", "/"),
        ("", "/"),
    ],
)
def test_signing_in_leads_on_only_within_the_site(with_password, link, wanted, reached):
    by_password = Client().post("/sign-in/", {"username": "ada", "password": PASSWORD, "next": wanted})
    by_link = Client().post(link, query_params={"next": wanted})

    assert by_password.url == by_link.url == reached


def test_a_wrong_password_signs_nobody_in(client, with_password):
    response = client.post("/sign-in/", {"username": "ada", "password": "wrong"})

    assert "don&#x27;t match" in response.text
    assert not get_user(client).is_authenticated


def test_opening_a_link_changes_nothing_and_confirming_it_works_once(client, link, owner):
    for _ in range(2):
        opened = client.get(link)
        assert "Sign in as ada" in opened.text
    assert opened["Referrer-Policy"] == "strict-origin"
    assert "no-store" in opened["Cache-Control"]
    assert not get_user(client).is_authenticated

    client.post(link)
    again = Client().post(link)

    assert get_user(client) == owner
    assert again.status_code == 410
    assert "trigate link USER" in again.text


@pytest.mark.parametrize("fault", ["expired", "deactivated", "made up"])
def test_a_link_that_is_no_good_says_how_to_get_another(client, link, owner, fault):
    if fault == "expired":
        SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    owner.is_active = fault != "deactivated"
    owner.save()
    address = "/sign-in/nonsense/" if fault == "made up" else link

    assert [client.get(address).status_code, client.post(address).status_code] == [410, 410]
    assert not get_user(client).is_authenticated


def test_a_refused_confirmation_leaves_the_link_good_and_out_of_the_log(client, link, caplog):
    refused = Client(enforce_csrf_checks=True).post(link)

    assert (refused.status_code, client.get(link).status_code) == (403, 200)
    assert "Nothing was changed" in refused.text
    assert "/sign-in/…" in caplog.text
    assert link not in caplog.text


def test_only_a_post_signs_out(client, owner):
    client.force_login(owner)

    client.get("/sign-out/")
    assert get_user(client) == owner
    client.post("/sign-out/")
    assert not get_user(client).is_authenticated


def test_a_person_without_a_password_chooses_one_and_other_browsers_are_signed_out(client, owner):
    other = Client()
    for each in (client, other):
        each.force_login(owner)

    assert "too short" in client.post("/password/", dict.fromkeys(NEW, "short")).text
    client.post("/password/", NEW)

    assert (get_user(client).is_authenticated, get_user(other).is_authenticated) == (True, False)
    assert Client().login(username="ada", password=NEW["new_password1"])


def test_changing_a_password_takes_the_old_one(client, owner, with_password):
    client.force_login(owner)

    assert client.post("/password/", NEW).status_code == 200
    assert client.post("/password/", NEW | {"old_password": PASSWORD}).status_code == 302


def test_a_fresh_link_stands_in_for_a_forgotten_password_for_a_while(client, with_password, link, monkeypatch):
    client.post(link)
    assert "old_password" not in client.get("/password/").text

    later = time.time() + accounts.RESET_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)

    assert "old_password" in client.get("/password/").text


def test_pages_allow_no_inline_or_outside_script_and_no_framing(client, db):
    policy = client.get("/sign-in/")["Content-Security-Policy"]

    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "500"])
def test_an_error_page_needs_neither_a_request_nor_the_database(name):
    assert "Go to the start page" in render_to_string(f"{name}.html")
