import pytest

from gate.models import Stain
from registry.models import Change
from tests.flows.conftest import Chat
from tests.support.registry import make_agent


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

    assert not Stain.objects.exists()


def test_a_copy_takes_the_stain_along_and_a_plain_overwrite_reads_nothing(chat):
    chat.call("save", path="/w/folder")

    assert not is_untrusted_after(chat, "save", path="/w/folder/a")
    chat.new_conversation().call("save", path="/w/folder/a", into="/x/copy")
    assert is_untrusted_after(chat, "read", path="/x/copy")


def test_a_person_clears_it_until_the_next_such_write(chat, ada, outsider, client):
    chat.call("save", path="/w/a")
    clear = f"/admin/gate/stain/{Stain.objects.get().pk}/clear/"
    client.force_login(outsider)
    client.post(clear)
    assert is_untrusted_after(chat, "read", path="/w/a")

    client.force_login(ada.user)
    client.post(clear)
    assert not is_untrusted_after(chat, "read", path="/w/a")
    assert Change.objects.get(model="stain").actor == "ada"

    chat.new_conversation("lab/web").call("save", path="/w/a")
    assert is_untrusted_after(chat, "read", path="/w/a")
