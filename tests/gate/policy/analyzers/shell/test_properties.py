import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.policy.analyzers.shell import losses_in, requests_of, shown, walk
from gate.policy.analyzers.shell.unknowns import MAX_CHARACTERS
from tests.gate.policy.analyzers.shell.tables import cases, verdict_of

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)
DESTRUCTIVE = [case for case in cases() if case[1] in ("recoverable", "irreversible")]
# {code} is the command as it stands, and {word} is the command quoted as one word.
RUNS = [
    "ls; {code}\n",
    "true && (\n{code}\n) | tail -1",
    "if true; then\n{code}\nfi",
    "for n in 1 2; do\n{code}\ndone",
    'echo "$(\n{code}\n)"',
    "sudo -u app bash -lc {word}",
    "timeout 5 env A=1 sh -c {word}",
    "ssh -p 22 host {word}",
    "eval {word}",
    "echo {word} | sh",
    "docker exec web sh -c {word}",
]
QUOTES = [
    "echo {word}",
    "git commit -m {word}",
    "grep -rn -e {word} .",
    "note={word}",
    "cat > notes.md <<'END_OF_NOTES'\n{code}\nEND_OF_NOTES",
    "git commit -m \"$(cat <<'END_OF_NOTES'\n{code}\nEND_OF_NOTES\n)\"",
]
TOKENS = "; && | & ( ) { } ' \" ` $( ${ \\ <<E E if then fi do done case in esac ;; for [[ ]] (( )) f() x= $x < > -- -"
PIECES = [*TOKENS.split(), "\n", *sorted({word for command, _ in cases() for word in command.split()})]


def within(template, code):
    return template.format(code=code, word=shlex.quote(code))


@seeded
@given(st.sampled_from(DESTRUCTIVE), st.lists(st.sampled_from(RUNS), min_size=1, max_size=3))
def test_wrapping_a_destructive_command_keeps_it_flagged(rules, case, wrappers):
    command, verdict = case
    for wrapper in wrappers:
        command = within(wrapper, command)

    assert verdict_of(losses_in(command, rules)) == verdict


@seeded
@given(st.sampled_from(cases()), st.sampled_from(QUOTES), st.sampled_from(RUNS))
def test_quoting_a_command_as_text_clears_it(rules, case, quote, wrapper):
    assert losses_in(within(wrapper, within(quote, case[0])), rules) == []


@seeded
@given(st.text(st.characters()) | st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_text_gets_summaries_that_can_be_stored(rules, text):
    for loss in losses_in(text, rules):
        assert b"\0" not in loss.summary.encode()


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("ls\0", "NUL"),
        ("ls \ud800", "not valid Unicode"),
        ("a" * (MAX_CHARACTERS + 1), "longer than 256,000"),
        ("$(" * 5000, "nested more than 32"),
        ("( " * 100 + "ls" + " )" * 100, "nested more than 32"),
        ("sudo " * 100 + "ls", "nested more than 32"),
        ("ls" + " | cat" * 100, "pipeline of more than 64"),
        ("a=xx; " + "a=$a$a; " * 60, "expands to more"),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_text_past_a_limit_asks_and_says_why(rules, command, why):
    (loss,) = losses_in(command, rules)

    assert (loss.rule, why in loss.summary) == ("shell/unreadable", True)


def test_threads_get_the_same_answers(rules):
    table = cases("syntax") * 2
    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(lambda case: verdict_of(losses_in(case[0], rules)), table))

    assert verdicts == [verdict for _, verdict in table]


def test_the_walk_gives_words_folders_redirections_and_input():
    walked = walk('d=web; cd $d && sudo curl -d @- "https://example.org/$ID" > out.json <<< hello', "/app")
    cd, sudo, curl = walked.commands

    assert (cd.folder, curl.folder, walked.unread) == ("/app", "/app/web", [])
    assert (sudo.redirections, curl.stdin) == ([(">", "out.json")], "hello\n")
    assert [(each.method, each.host, shown(each.path)) for each in requests_of(curl)] == [
        ("POST", "example.org", "/$ID")
    ]
