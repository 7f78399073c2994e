import pytest

from gate.policy.analyzers.shell import losses_in
from tests.gate.policy.analyzers.shell.tables import cases, verdict_of


@pytest.mark.parametrize(("command", "verdict"), cases(), ids=lambda value: value[:60])
def test_a_command_gets_its_verdict(rules, command, verdict):
    losses = losses_in(command, rules)

    assert verdict_of(losses) == verdict, losses
    assert not any("\0" in loss.summary for loss in losses)


@pytest.mark.parametrize(
    ("command", "summary"),
    [
        ("cd /srv && rm -rf a build", "Deletes /srv/a and /srv/build and everything inside"),
        ("rm -r node_modules notes", "Deletes notes and everything inside"),
        ('rm "$REPORT"', "Deletes $REPORT"),
        ("rm a b c d e f", "Deletes a, b, c, d and 2 more"),
        ("rm $'a\\u202eb'", "Deletes a⟨U+202E⟩b"),
        ("git push -f", "Overwrites the history of the current branch on the remote"),
        ("git push -f https://me:token@example.org/a main", "Overwrites the history of main on https://example.org/a"),
        ("rm 'https://example.org/a?sig=secret'", "Deletes https://example.org/a"),
        ("git checkout HEAD -- a.py src/", "Discards uncommitted changes to a.py and src/"),
        ("cd web; aws s3 sync . s3://site --delete", "Deletes the files in s3://site that the source does not have"),
        ("curl -X DELETE $G/api/$x", "Sends a DELETE request to an address that is not known until it runs: $G/api/$x"),
        ("ssh -p 22 me@db1 'rm -r build'", "On me@db1: Deletes build and everything inside"),
        ("docker exec db dropdb shop", "On db: Drops the database shop"),
        ("vagrant ssh -c 'rm a'", "On another machine or in a container: Deletes a"),
        ("sudo -iu app rm -r build", "Deletes ~/build and everything inside"),
        ("sort a.csv > a.csv", "Empties a.csv before the command has read it"),
        ("cd ~/work && rm ../notes", "Deletes ~/notes"),
        ("curl -X DELETE $G/api/histories/h1?key=secret", "Deletes the whole history h1"),
        ("curl -X DELETE $G/api/histories/h1/contents/d1", "Deletes the dataset d1"),
        (
            "curl -X DELETE $G/api/datasets/d1 -d @body",
            "Purges the dataset d1, depending on a part of the request that is not known until it runs",
        ),
        ("echo 'a", "Runs a shell command that has an unclosed quote, so what it would destroy cannot be checked"),
    ],
)
def test_the_summary_names_what_is_lost(rules, command, summary):
    assert [loss.summary for loss in losses_in(command, rules)] == [summary]


def test_every_destructive_part_is_listed_once(rules):
    command = "git stash clear; git stash clear && psql -c 'DROP TABLE a' | rm -r /b; $X"

    assert [loss.rule for loss in losses_in(command, rules)] == [
        "git/stash-clear",
        "databases/psql",
        "files/rm-recursive",
        "shell/unreadable",
    ]


@pytest.mark.parametrize(
    ("command", "cwd", "verdict"),
    [
        ("rm -rf /home/me/app/build", "/home/me/app", "none"),
        ("cd /home/me/app/web && rm -rf dist ../build", "/home/me/app/", "none"),
        ("rm -rf /home/me/app2/build", "/home/me/app", "irreversible"),
        ("rm -rf src", "/home/me/build/app", "irreversible"),
        ("rm -rf .", "/home/me/build", "irreversible"),
        ("rm -rf src", "/tmp/app", "irreversible"),
        ("rm -rf /tmp/app", "/tmp/app/web", "irreversible"),
        ("rm -rf /tmp/a*", "/tmp/app", "irreversible"),
        ("rm -rf /tmp/other build", "/tmp/app", "none"),
        ("rm -rf build", "C:\\me\\app", "none"),
    ],
)
def test_only_the_projects_own_build_output_is_spared(rules, command, cwd, verdict):
    assert verdict_of(losses_in(command, rules, cwd)) == verdict
