"""Bash itself says what a script runs. These scripts have no PATH, and call only builtins and `note`."""

import random
import shlex
import shutil
import subprocess

import pytest

from gate.policy.analyzers.shell import is_known, walk

BASH = shutil.which("bash")
pytestmark = pytest.mark.skipif(not BASH, reason="bash is not installed")

PRELUDE = "note() { printf '%s\\0' \"$@\" $'\\1' >&3; }; exec 3>&1 >/dev/null\n"
WORDS = [
    *["a", "-rf", "a=b", "é", "x#y", "if", "done", "'p q'", "''", '"$v"', "$v", "${v}z", '"${w}/$v"', "$w", '"$@"'],
    *["{a,b}c", "\\;", "a\\ b", "$'t\\x41'", '"a\\"b"', '"\\$v"', "'$v'", '"$(echo s t)"', "$(echo s t)", "`echo u`"],
    *['"${v:-d}"', '"$1"', "a\\\nb", '"it\'s"', "x'y'\"z\"", '"${list[@]}"', "'a=b'", "2", "\\\n", '"a|b;c"'],
]
SIMPLE = ["v=one", "v='two words'", "w=$v", "v+=x", "list=(k 'l m')", 'export "w=e"', "set -- p 'q r'", "shift", ":"]
RUNS = [
    *["{a}; {b}", "{a}\n{b}", "{{ {a}; }} && {{ {b}; }}", "{{ {a}; false; }} || {{ {b}; }}", "( {a} ) | ( {b} )"],
    *["if {a}; then {b}; else {c}; fi", "if {a}; false; then {b}; elif {c}; then :; fi", "{{ {a}; }} 2>&1"],
    *["for v in m n; do {a}; done", "for ((i = 0; i < 2; i++)); do {a}; done", "f{n}() {{ {a}; }}; f{n} g h"],
    *["for _ in {{1..2}}; do {a}; done", "case x in y | x) {a};; *) {b};; esac", ': "$( {a} )"', "eval {quoted}"],
    *["while read -r w; do {a}; done <<< $'r\\ns'", "until {a}; true; do {b}; done", "! {{ {a}; }}"],
    ": <<END{n}\n$( {a} )\nEND{n}\n{b}",
]
TEXT = [
    ": {quoted}",
    "# note text\n:",
    ": <<'END{n}'\nnote text\n$(note text)\nEND{n}\n:",
    "echo note text",
    "t={quoted}",
]


def script_from(chance, numbers, depth=0):
    number, roll = next(numbers), chance.random()
    if depth == 3 or (depth and roll < 0.3):
        words = " ".join(chance.choices(WORDS, k=chance.randint(0, 4)))
        return f"{chance.choice(SIMPLE)}; note {number} {words} end"
    if depth and roll < 0.4:
        return chance.choice(TEXT).format(n=number, quoted=shlex.quote("note text"))
    a, b, c = (script_from(chance, numbers, depth + 1) for _ in range(3))
    return chance.choice(RUNS).format(a=a, b=b, c=c, n=number, quoted=shlex.quote(a))


def notes_of_bash(script, folder):
    done = subprocess.run(
        [BASH, "--norc", "-c", PRELUDE + script],
        env={"PATH": "", "HOME": str(folder), "LC_ALL": "C"},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
        timeout=20,
    )
    assert b"syntax error" not in done.stderr, script
    return [note.split("\0")[:-1] for note in done.stdout.decode().split("\1\0")[:-1]]


@pytest.mark.parametrize("seed", range(4))
def test_whatever_bash_runs_is_seen_and_text_is_not(seed, tmp_path):
    chance, compared = random.Random(seed), 0
    for _ in range(50):
        script = "v=start w=; " + script_from(chance, iter(range(10_000)))
        walked = walk(script)
        seen = [command.arguments for command in walked.commands if command.program == "note"]

        assert (walked.unread, ["text"] in seen) == ([], False), script
        for note in notes_of_bash(script, tmp_path):
            same = [words for words in seen if words[0] == note[0]]
            compared += note in same
            assert note in same or any(not is_known("".join(words)) for words in same), (script, note, same)
    assert compared > 50
