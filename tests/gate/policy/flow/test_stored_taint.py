import pytest

from gate.models import TaintedTarget
from registry.models import Change
from tests.gate.policy.flow.conftest import Chat
from tests.support.registry import make_agent, make_tool


def is_untrusted_after(chat, name, **arguments):
    chat.new_conversation().reads(name, **arguments)
    return chat.outcome("send", to="x@example.com") == "ask"


@pytest.mark.parametrize(
    ("path", "untrusted"),
    [
        ("/w/a/notes.md", True),
        ("/w/b/../a/Notes.md", True),
        ("/w/a", True),
        ("/", True),
        ("/w/a/notes.md2", False),
        ("/w/b", False),
    ],
)
def test_what_a_steered_conversation_wrote_is_untrusted_to_any_later_reader(chat, path, untrusted):
    chat.call("save", path="/w/a/notes.md")

    assert is_untrusted_after(Chat(make_agent("twin")), "read", path=path) is untrusted


def test_a_clean_write_or_a_held_one_stains_nothing(clean):
    clean.call("save", path="/w/a")
    clean.new_conversation("lab/notes", "lab/web").call("save", path="/w/www/a")

    assert not TaintedTarget.objects.exists()


def test_a_copy_takes_the_stain_along_and_a_plain_overwrite_reads_nothing(chat):
    chat.call("save", path="/w/folder")

    assert not is_untrusted_after(chat, "save", path="/w/folder/a")
    chat.new_conversation().call("save", path="/w/folder/a", into="/x/copy")
    assert is_untrusted_after(chat, "read", path="/x/copy")


def test_a_person_clears_it_until_the_next_such_write(chat, ada, outsider, client):
    chat.call("save", path="/w/a")
    clear = f"/admin/gate/taintedtarget/{TaintedTarget.objects.get().pk}/clear/"
    client.force_login(outsider)
    client.post(clear)
    assert is_untrusted_after(chat, "read", path="/w/a")

    client.force_login(ada.user)
    client.post(clear)
    assert not is_untrusted_after(chat, "read", path="/w/a")
    assert Change.objects.get(model="taintedtarget").actor == "ada"

    chat.new_conversation("lab/web").call("save", path="/w/a")
    assert is_untrusted_after(chat, "read", path="/w/a")


MANY = [f"/long/{number}" for number in range(10_001)]


@pytest.mark.parametrize(
    "odd", ["", None, 7, True, {"path": "/x"}, "/x/%2e%2e/y", "/x\0", MANY], ids=lambda odd: ascii(odd)[:20]
)
def test_an_odd_item_among_the_paths_hides_none_of_the_others(chat, odd):
    make_tool("lab/keep", "writes", reach="self", targets={"path": ["paths[]"]})
    assert chat.outcome("keep", paths=["/w/a", odd]) == "allow"
    assert is_untrusted_after(chat, "read", path="/w/a")

    TaintedTarget.objects.all().delete()
    chat.new_conversation("lab/web").call("save", path="/w/b")
    assert is_untrusted_after(chat, "read", path=[odd, "/w/b"])


def test_a_target_that_cannot_be_read_may_be_any_of_its_kind(chat):
    make_tool("lab/push", "writes", reach="self", targets={"repo": ["{owner}/{repo}"]})
    make_tool("lab/pull", "private", targets={"repo": ["{owner}/{repo}"]})
    chat.call("push", owner="acme", repo=["shop", ""])
    assert is_untrusted_after(chat, "pull", owner="acme", repo="shop")
    assert is_untrusted_after(chat, "pull", owner="acme", repo={"name": "shop"})
    assert not is_untrusted_after(chat, "pull", owner="acme", repo="web")

    chat.new_conversation("lab/web").call("push", owner=MANY[:101], repo=MANY[:101])
    assert is_untrusted_after(chat, "pull", owner="acme", repo="web")
    assert not is_untrusted_after(chat, "read", path="/w/a")


@pytest.mark.parametrize("count", [201, 2_000, 10_001])
def test_reading_many_clean_paths_does_not_taint(chat, count):
    chat.call("save", path="/w/a")
    assert not is_untrusted_after(chat, "read", path=MANY[:count])

    chat.new_conversation("lab/web").call("save", path=MANY[count - 1])
    assert is_untrusted_after(chat, "read", path=MANY[:count])


def test_whoever_reads_a_shared_stain_can_find_it_but_not_clear_it(chat, outsider, client):
    chat.call("save", path=["/w/met", "/w/other"])
    client.force_login(outsider)
    bens = Chat(make_agent("bens", owner=outsider))
    assert "/w/met" not in client.get("/admin/gate/taintedtarget/").text

    assert is_untrusted_after(bens, "read", path="/w/met")

    page, stain = client.get("/admin/gate/taintedtarget/").text, TaintedTarget.objects.get(target="/w/met")
    assert "/w/met" in page
    assert "/w/other" not in page
    assert "which ada owns" in client.get(f"/admin/gate/taintedtarget/{stain.pk}/change/").text
    client.post(f"/admin/gate/taintedtarget/{stain.pk}/clear/")
    assert is_untrusted_after(bens, "read", path="/w/met")
