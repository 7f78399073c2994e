import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.documents.document import MAX_BYTES
from registry.policyfile import PolicyFileError, policy_load, policy_parse, policy_text

DATA = {"version": 1, "profiles": [{"name": "café", "description": "日本語 🙂"}]}
YAML = "version: 1\nprofiles:\n  - name: café\n    description: 日本語 🙂\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 40))


def refusal(content, name="p.yaml"):
    with pytest.raises(PolicyFileError) as raised:
        policy_parse(content if isinstance(content, bytes) else content.encode(), name=name)
    [message] = raised.value.messages
    return message


@pytest.mark.parametrize("text", [YAML, json.dumps(DATA, indent="\t")], ids=["yaml", "json"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_alike_however_it_was_saved(text, encoding, ending):
    assert policy_parse(text.replace("\n", ending).encode(encoding)).data == DATA


def test_dates_and_keys_stay_text_and_merges_work():
    text = b"a: &base {200: 2030-01-01, on: 1}\nb: {<<: *base, on: 2}"
    assert policy_parse(text).data["b"] == {"200": "2030-01-01", "on": 2}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "empty"),
        ("a: 1\nb: 2\na: 3\n", "line 3: a: This key is given twice"),
        ('{\n\t"a": {"b": 1,\n\t"b": 2}}', "line 3: a.b: This key is given twice"),
        ("a:\n\tb: 1\n", "line 2: YAML does not allow a tab"),
        ("a: 1\nb: *\n", "line 2: YAML reads a leading *"),
        ("a: [*@example.org]\n", "line 1: YAML reads a leading *"),
        ("a: {purged: yes}\n", "a.purged: Write true or false"),
        ("a: 1\n---\nb: 2\n", "one YAML document"),
        ("a: !!python/object/apply:os.getcwd []\n", "tag cannot be read"),
        ("a: .nan\n", "cannot be read"),
        ('{"a": NaN}', "finite"),
        ("a: 1\nb: \0\n", "line 2"),
        ("a: {owner}/{repo}\n", "line 1"),
        ("a: 1\nb: caf\xe9\n".encode("cp1252"), "line 2: This is not UTF-8"),
        ('a: "\\UFFFFFFFF"', "YAML"),
        ("a:\xa01\nb: 2\n", "Line 1 holds a no-break space"),
        ("a: &a [*a]", "holds itself"),
        ("%YAML 1.9\n---\na: 1", "YAML"),
        pytest.param("[" * 100_000, "nested", id="deep json"),
        pytest.param("a: " + "[\n" * 100_000, "nested", id="deep yaml"),
        pytest.param(BOMB, "aliases", id="alias bomb"),
        pytest.param(MERGE_BOMB, "aliases", id="merge bomb"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(content, said):
    assert said in refusal(content)


def test_broken_json_names_its_line():
    assert "p.json, line 3: This is not valid JSON" in refusal('{\n"a": 1\n"b": 2}', "p.json")


@pytest.mark.parametrize("value", ["*hunter2", "!hunter2 x", '"hunter2', "{hunter2", "!!int hunter2", "!hunter2!x y"])
def test_a_syntax_error_does_not_quote_the_file(value):
    assert "hunter2" not in refusal(f"env:\n  TOKEN: {value}\n")


def test_a_file_past_the_limit_or_missing_is_refused(tmp_path):
    with pytest.raises(PolicyFileError, match="at most 16 MiB"):
        policy_load(io.BytesIO(b"#" * (MAX_BYTES + 1)))
    with pytest.raises(PolicyFileError, match="No such file"):
        policy_load(tmp_path / "absent.yaml")


WORDS = st.text(max_size=8) | st.sampled_from(
    ["yes", "<<", "=", "1e3", "0o7", "1_0", "~", "*", "? a", "a:", "2030-01-01", "-", "a\r\nb", "${A}", "x" * 200]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=50)
@given(JSON)
def test_whatever_is_exported_reads_back_exactly(value):
    read = policy_parse(policy_text({"value": value}).encode()).data
    assert json.dumps(read) == json.dumps({"value": value})


def test_merges_keep_their_order_and_an_alias_is_a_copy():
    text = b"a: &a {x: [1], y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: *a, <<: *b, z: 3}\nd: {<<: [*b, *a]}"

    data = policy_parse(text).data

    assert (data["c"], data["d"]) == ({"x": [1], "y": 1, "z": 3}, {"x": [1], "y": 2, "z": 2})
    assert data["c"]["x"] is not data["a"]["x"]
    assert policy_parse(policy_text(data).encode()).data == data
