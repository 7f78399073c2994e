from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from gate.models.rates import PasswordAttempt
from gate.pages import throttle
from tests.gate.pages.test_accounts import NEW, PASSWORD, link, with_password  # noqa: F401

pytestmark = pytest.mark.usefixtures("with_password")


def attempt(password="wrong", address="192.0.2.1", name="ada", client=None):
    return (client or Client()).post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address)


def test_five_wrong_passwords_close_one_place_for_a_while_and_further_tries_do_not_prolong_it():
    assert [attempt().status_code for _ in range(6)] == [200] * 5 + [429]
    stored = PasswordAttempt.objects.count()

    refused = attempt(PASSWORD)

    assert refused.status_code == 429 and 14 * 60 < int(refused["Retry-After"]) <= 15 * 60
    assert "Try again in 15 minutes" in refused.text
    assert PasswordAttempt.objects.count() == stored
    assert attempt(PASSWORD, "192.0.2.2").status_code == 302
    PasswordAttempt.objects.update(at=F("at") - throttle.WINDOW - timedelta(seconds=1))
    assert attempt(PASSWORD).status_code == 302
    assert not PasswordAttempt.objects.exists()


def test_a_name_that_does_not_exist_is_treated_alike():
    assert [attempt(name="nobody").status_code for _ in range(6)] == [200] * 5 + [429]


def test_guesses_from_many_places_shut_out_neither_a_known_browser_nor_a_link(link):  # noqa: F811
    own = Client()
    attempt(PASSWORD, client=own)
    own.post("/sign-out/")
    for number in range(throttle.MAX_FOR_NAME):
        attempt(address=f"192.0.2.{number}")

    assert attempt(PASSWORD, "198.51.100.1").status_code == 429
    assert attempt(PASSWORD, client=own).status_code == 302
    assert Client().post(link).status_code == 302


def test_one_network_cannot_try_name_after_name_even_from_a_browser_known_for_another():
    own = Client()
    attempt(PASSWORD, client=own)
    for number in range(throttle.MAX_FOR_ADDRESS):
        assert attempt(name=f"user{number}", address=f"2001:db8::{number}", client=own).status_code == 200

    assert attempt(name="ben", address="2001:db8::ffff", client=own).status_code == 429


def test_guessing_the_old_password_is_throttled_too(client, owner):
    client.force_login(owner)
    for _ in range(5):
        client.post("/password/", NEW | {"old_password": "wrong"})

    assert "Too many wrong passwords" in client.post("/password/", NEW | {"old_password": PASSWORD}).text


@pytest.mark.parametrize(
    ("path", "host"),
    [(path, "localhost") for path in ("/approvals/", "/admin/", "/api/docs", "/nowhere", "/static/gate/icon.svg")]
    + [("/", "not-ours.test")],
)
def test_nothing_can_be_framed(client, administrator, path, host):
    client.force_login(administrator)

    response = client.get(path, headers={"Host": host})

    assert response["X-Frame-Options"] == "DENY"
    assert "frame-ancestors 'none'" in response["Content-Security-Policy"]
