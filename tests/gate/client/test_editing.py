import json
import tomllib
from pathlib import Path

import json5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.client.connect.config import Config
from gate.client.connect.edits import Edit
from gate.client.connect.installer import Installation

ENTRY = {"command": "C:\\Users\\Zoë\\trigate.exe", "args": ["stdio"], "env": {"A": "1"}}
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' /* , "} */ ', " // it's, ]\n"])
NAMES = st.sampled_from(["a", "b", "http://x", "/*", 'q"', ",}"])


@st.composite
def objects(draw, depth=2):
    values = st.sampled_from(["1", "null", '"//,]"', "[1,]", "[]"]) | (objects(depth - 1) if depth else st.nothing())
    members = [
        f"{draw(GAPS)}{json.dumps(name)}{draw(GAPS)}:{draw(GAPS)}{draw(values)}{draw(GAPS)}"
        for name in draw(st.lists(NAMES, unique=True, max_size=3))
    ]
    return "{" + ",".join(members) + (draw(st.sampled_from(["", ","])) if members else "") + draw(GAPS) + "}"


@given(objects(), st.data())
def test_a_json_edit_changes_one_member_and_keeps_every_other_character(text, data):
    config, before = Config(Path("x.json"), text.encode()), json5.loads(text)

    config.put(("servers", "trigate"), ENTRY)

    longer = iter(config.content.decode())
    assert all(character in longer for character in text)
    assert json5.loads(config.content.decode()) == before | {"servers": {"trigate": ENTRY}}

    name = data.draw(st.sampled_from([*before, "servers"]))
    config.remove((name,))

    assert set(json5.loads(config.content.decode())) == {*before, "servers"} - {name}
    assert name != "servers" or config.content.decode().count("it's") == text.count("it's")


def test_a_new_member_follows_the_layout_of_the_file():
    config = Config(Path("x.json"), b'\xef\xbb\xbf{\r\n\t"a": 1 // one\r\n}\r\n')

    config.put(("b", "c"), 2)

    assert config.content == b'\xef\xbb\xbf{\r\n\t"a": 1, // one\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}\r\n'


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "o3" # no last line break',
        '[mcp_servers.git]\r\ncommand = "git"\r\n\r\n# Profiles\r\n[profiles.fast]\r\nsince = 2024-01-01\r\n',
        'mcp_servers = { git = { command = "git" } }\n',
        'mcp_servers.git.command = "git"\nmodel = "o3"\n',
        '[mcp_servers]\ngit = { command = "git" }\n[tui]\n[mcp_servers.web]\nurl = "u"\n',
    ],
)
def test_a_toml_entry_goes_in_and_out_of_any_layout(text):
    config, before = Config(Path("x.toml"), text.encode()), tomllib.loads(text)

    config.put(("mcp_servers", "trigate"), ENTRY)
    config.put(("mcp_servers", "trigate", "env", "A"), "2")

    longer = iter(config.content.decode())
    assert all(character in longer for character in text)
    assert tomllib.loads(config.content.decode())["mcp_servers"]["trigate"] == ENTRY | {"env": {"A": "2"}}
    assert "\r" not in text or config.content.count(b"\n") == config.content.count(b"\r\n")

    config.remove(("mcp_servers", "trigate"))

    assert tomllib.loads(config.content.decode()) == before


def test_an_item_of_a_list_is_added_once_replaced_in_place_and_taken_back(home):
    file = home / "hooks.json"
    file.write_text('{"version": 1, "hooks": {"before": [{"command": "theirs"}]}}')

    for command in ("old", "new", "new"):
        edits = [Edit(file, ("hooks", event), {"command": command}, in_list=True) for event in ("before", "after")]
        list(Installation("cursor", file).install([Edit(file, ("version",), 1), *edits], url="", key="k"))

    hooks = json.loads(file.read_text())["hooks"]
    assert hooks == {"before": [{"command": "theirs"}, {"command": "new"}], "after": [{"command": "new"}]}

    file.write_text(file.read_text().replace("theirs", "edited"))
    list(Installation("cursor", file).undo())

    assert file.read_text() == '{"version": 1, "hooks": {"before": [{"command": "edited"}]}}'
