from dataclasses import replace

import pytest
from django.contrib.auth.models import Group, User
from django.core.exceptions import ImproperlyConfigured

from governance.settings import people
from governance.sso.claims import claims_from
from registry.models import Change
from registry.services.identities import SignInRefusedError, person_sign_in

ISSUER = "https://id.invalid"


@pytest.fixture(autouse=True)
def configure(db, settings):
    def configure(groups="", **more):
        usual = people.Oidc(ISSUER, "ID", "preferred_username", "groups", people._group_pairs(groups), "", "", 12)
        settings.TRIGATE_OIDC = replace(usual, **more)

    configure()
    return configure


def sign_in(name="cy", sub="1", **said):
    return person_sign_in(
        claims=claims_from({"iss": ISSUER, "sub": sub}, {"sub": sub, "preferred_username": name, **said})
    )


def groups(user):
    return sorted(user.groups.values_list("name", flat=True))


def test_mapped_groups_come_and_go_and_others_are_left_alone(configure):
    configure("lab; CN=Leads,OU=Eng=approvers")
    user = sign_in(groups=["lab", "CN=Leads,OU=Eng", "unmapped"])
    user.groups.add(Group.objects.create(name="local"))
    assert groups(user) == ["approvers", "lab", "local"]

    assert groups(sign_in("renamed", groups="lab")) == ["lab", "local"]
    assert groups(sign_in()) == ["local"]
    assert Change.objects.filter(model="user", via="sso").count() == 3


def test_a_star_maps_the_groups_that_exist_here(configure):
    configure("*", groups_claim="realm_access.roles")
    Group.objects.create(name="lab")

    assert groups(sign_in(realm_access={"roles": ["lab", "other", 3]})) == ["lab"]
    assert groups(sign_in(realm_access=None)) == []


def test_outside_the_required_group_nobody_is_made_and_a_former_member_loses_their_rights(configure):
    configure("lab", required_group="staff", admin_group="admins")
    assert sign_in(groups=["staff", "admins", "lab"]).is_superuser

    for name, sub in (("cy", "1"), ("dee", "2")):
        with pytest.raises(SignInRefusedError, match="only to members of the group staff"):
            sign_in(name, sub, groups=["admins", "lab"])
    user = User.objects.get()
    assert (user.is_superuser, groups(user)) == (False, [])


@pytest.mark.parametrize("verified", [False, "false", None])
def test_neither_a_name_nor_an_unverified_address_takes_an_account(verified):
    ada = User.objects.create(username="ada", email="ada@example.org")

    with pytest.raises(SignInRefusedError, match="already has an account"):
        sign_in("ADA", email=ada.email, email_verified=verified)
    other = sign_in("cy", email=ada.email, email_verified=verified)
    assert (other.username, other.email) == ("cy", "")


def test_a_verified_address_takes_an_ordinary_account_once():
    ada = User.objects.create(username="ada", email="ada@example.org")
    root = User.objects.create_superuser("root", "root@example.org")

    assert sign_in("a", "1", email="Ada@example.org", email_verified=True) == ada
    assert sign_in("b", "2", email=ada.email, email_verified=True) != ada
    assert sign_in("c", "3", email=root.email, email_verified=True) != root


def test_a_deactivated_person_stays_out():
    User.objects.filter(pk=sign_in().pk).update(is_active=False)

    with pytest.raises(SignInRefusedError, match="deactivated"):
        sign_in()


def test_half_a_configuration_names_what_is_missing(monkeypatch):
    monkeypatch.setenv("TRIGATE_OIDC_ISSUER", ISSUER)

    with pytest.raises(ImproperlyConfigured, match="also needs TRIGATE_OIDC_CLIENT_ID"):
        people._oidc()
