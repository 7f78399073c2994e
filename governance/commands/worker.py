"""Run the background tasks alone, for web nodes that were started with `serve --no-tasks`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command takes no arguments."""


def run(options: argparse.Namespace) -> None:
    from governance.commands.serve import prepare, run_children, task_worker

    prepare()
    run_children([task_worker(None)], "Trigate is running its background tasks.\n", on_stop=lambda: None)
