import pytest

from registry.models import Grant
from tests.registry.admin.world import errors, submit, url
from tests.registry.policyfile.support import apply
from tests.support.registry import make_profile, make_tool

DEAD_GRANTS = [
    ("filez/*", {}, "Did you mean files/*?"),
    ("files/raed", {}, "Did you mean files/read?"),
    ("files/*", {"path": ["/srv/a/*"]}, "without wildcards"),
    ("files/*", {"path": ["/srv/c, /srv/d"]}, "counts as one path"),
    ("files/*", {"paths": ["/srv"]}, "Did you mean path?"),
]


@pytest.fixture
def read(db):
    return make_tool("files/read", "private", targets={"path": ["path"]})


def delete(client, label):
    return client.post(url(label, "delete"), {"post": "yes"}, follow=True).text


def test_a_tools_last_label_is_not_deleted_from_its_own_page(root):
    tool = make_tool("lab/inbox", "private", "untrusted")
    delete(root, tool.labels.get(name="private"))

    assert "would have no label left" in delete(root, tool.labels.get())
    assert tool.labels.get().name == "untrusted"


def test_nor_is_the_label_that_makes_it_a_write(root):
    tool = make_tool("lab/send", "private", "writes")

    assert "would count as a read" in delete(root, tool.labels.get(name="writes"))
    assert tool.labels.count() == 2


@pytest.mark.parametrize("active", [True, False])
def test_the_tools_page_and_review_take_the_last_label_only_on_purpose(root, active):
    tool = make_tool("lab/send", "writes")
    tool.active = active
    tool.save()
    review = {f"{tool.pk}-shown": tool.fingerprint} | ({f"{tool.pk}-activate": "on"} if active else {})

    assert "harmless read" in errors(submit(root, url(tool), label_names=[]))
    assert "Not saved" in root.post(f"/admin/registry/tool/review/?tools={tool.pk}", review, follow=True).text
    assert tool.labels.exists()
    submit(root, url(tool), label_names=[], harmless="on")
    assert not tool.labels.exists()


@pytest.mark.parametrize(("tools", "scope", "says"), DEAD_GRANTS)
def test_the_admin_saves_a_grant_that_matches_nothing_with_a_warning(root, read, tools, scope, says):
    profile = make_profile()
    typed = {"tools": tools, "scope": "".join(f"{kind}: {entry}" for kind, [entry] in scope.items())}

    submit(root, url(profile), **{f"grants-0-{key}": value for key, value in typed.items()})
    assert says in root.get("/admin/").text
    submit(root, url(Grant, "add"), profile=profile.pk, level="read", **typed)
    assert says in root.get("/admin/").text
    assert profile.grants.filter(tools=tools, scope=scope).count() == 2


def test_the_warning_stays_beside_the_grant_until_it_matches(root, read):
    profile = make_profile(grants=[{"tools": "mail/*"}])
    pages = url(profile), url(profile.grants.get())

    assert all("names no listed tool" in root.get(page).text for page in pages)
    make_tool("mail/send", "writes")
    assert not any("names no listed tool" in root.get(page).text for page in pages)


@pytest.mark.parametrize(("tools", "scope", "says"), [*DEAD_GRANTS[1:], ("filez*/*", {}, "Did you mean files/*?")])
def test_apply_warns_of_it_every_time(read, tools, scope, says):
    sound = {"tools": "files/*", "level": "read", "scope": {"path": ["/srv/a,b", "/srv/[id]"]}}
    policy = {"profiles": [{"name": "p", "grants": [sound, {"tools": tools, "level": "read", "scope": scope}]}]}

    for _ in range(2):
        [note] = apply(policy).notes
        assert says in note
