import argparse

import pytest

from governance import cli


def command_lines(words, parser):
    yield words
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                yield from command_lines([*words, name], child)


def every_command():
    yield []
    for name in cli._command_names():
        cli._command(name).add_arguments(parser := argparse.ArgumentParser())
        yield from command_lines([name], parser)


@pytest.mark.parametrize("words", list(every_command()), ids=" ".join)
@pytest.mark.parametrize("flag", ["--help", "-h"])
def test_every_command_has_help(words, flag, capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main([*words, flag])

    assert stop.value.code == 0
    assert capsys.readouterr().out.startswith(" ".join(["usage: trigate", *words]))


def test_a_hook_line_that_only_looks_like_a_request_for_help_blocks(capsys):
    assert cli.main(["hook", "--", "--help"]) == 2
    assert capsys.readouterr().err.startswith("Blocked")
