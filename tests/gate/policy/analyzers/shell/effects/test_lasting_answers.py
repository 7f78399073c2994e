import pytest


@pytest.mark.parametrize(
    "command",
    ["echo x > ~/$(date)", "cd $DIR && tee /etc/a b", "cp -r dir ~/x", "cp *.sh ~/bin", "tar xf a.tar -C ~/x"],
)
def test_no_lasting_answer_is_offered_for_files_that_cannot_all_be_named(session, command):
    verdict = session.use("Bash", command=command)

    assert (verdict.outcome, verdict.answers) == ("ask", ("once", "deny"))
    assert verdict.tainted


def test_one_is_offered_for_a_named_file(session):
    assert "always" in session.use("Bash", command="echo x > ~/notes.txt").answers
