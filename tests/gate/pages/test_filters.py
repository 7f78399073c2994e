import html
import re

from hypothesis import given
from hypothesis import strategies as st

from gate.policy import text
from gate.templatetags.trigate import pretty_json, visible, visible_lines

MARK = re.compile(r'<mark class="unseen"[^>]*>|</mark>')


def test_an_invisible_character_is_marked_and_its_typed_name_is_not():
    assert "<mark" in visible("a\u200bb")
    assert MARK.sub("", visible("a\u200bb")) == visible("a⟨U+200B⟩b") == "a⟨U+200B⟩b"


def test_json_keeps_other_scripts_readable_and_markup_inert():
    shown = pretty_json({"to": "<b>Zoë 日本\u202e\ud800"})

    assert MARK.sub("", shown) == "{\n  &quot;to&quot;: &quot;&lt;b&gt;Zoë 日本⟨U+202E⟩⟨U+D800⟩&quot;\n}"


def test_lines_are_kept_only_on_request():
    assert visible_lines("a\n\tb") == "a\n\tb"
    assert "⟨U+000A⟩" in visible("a\nb")


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_is_shown_whole_and_as_text(written):
    shown = MARK.sub("", visible(written))

    assert "<" not in shown
    assert html.unescape(shown) == text.visible(written)
