from registry.models import FlowException, Grant, RulePack, Server
from registry.services.curation import exception_save
from tests.registry.admin.world import url
from tests.support.registry import make_profile, make_tool


def test_a_deleted_server_leaves_no_grant_or_source_for_the_next_of_its_name(root):
    server, send = make_tool("lab/read", "private").server, make_tool("lab2/send", "writes")
    profile = make_profile(
        grants=[{"tools": each, "level": "read"} for each in ("lab/*", "lab/read", "lab2/*", "l*/*")]
    )
    exception_save(
        exception=FlowException(profile=profile, tool=send, parties=["a"], sources=["lab/read", "lab2/send"])
    )
    exception_save(exception=FlowException(profile=profile, tool=send, parties=["b"], sources=["lab/read"]))
    exception_save(exception=FlowException(profile=profile, tool=send, place="lab/repo:shop", sources=["lab2/send"]))
    assert "The grants that name it are deleted too (2)" in root.get(url(server, "delete")).text

    root.post(url(server, "delete"), {"post": "yes"})

    assert [grant.tools for grant in Grant.objects.all()] == ["lab2/*", "l*/*"]
    assert FlowException.objects.get().sources == ["lab2/send"]


def test_a_server_stays_while_another_carries_calls_to_it(root):
    server = make_tool("lab/read").server
    make_tool("code/run", carries={"kind": "python", "argument": "code", "server": "lab"})

    assert "carry calls to this one" in root.post(url(server, "delete"), {"post": "yes"}).text
    assert Server.objects.count() == 2


def test_a_deleted_pack_is_no_longer_named_but_a_built_in_one_stays_off(root):
    profile = make_profile(packs_off=["git", "lab"])

    for name in profile.packs_off:
        pack = RulePack.objects.create(name=name, definition={"rules": []})
        assert ("stop naming it" in root.get(url(pack, "delete")).text) == (name == "lab")
        root.post(url(pack, "delete"), {"post": "yes"})

    profile.refresh_from_db()
    assert (profile.packs_off, RulePack.objects.count()) == (["git"], 0)
