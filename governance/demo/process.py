"""The process that plays the story beside the gate's own."""

import asyncio
import socket
import sys
from contextlib import suppress

from governance.cli import one_line
from governance.demo.script import play
from governance.demo.setup import Stage
from governance.server.supervisor import Parent


def guide(stage: Stage, listener: socket.socket, parent: Parent) -> None:
    listener.close()
    parent.report_ready()
    try:
        with suppress(asyncio.CancelledError, BrokenPipeError):
            asyncio.run(_play_until_stopped(stage, parent))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if not parent.wants_stop(0):
            print(f"trigate: The story stopped. {one_line(error)} Ctrl-C ends the demo.", file=sys.stderr)
    # The supervisor would restart this process if it ended, and the demo would play again.
    parent.wants_stop()


async def _play_until_stopped(stage: Stage, parent: Parent) -> None:
    story, loop = asyncio.create_task(play(stage)), asyncio.get_running_loop()

    def stop() -> None:
        loop.remove_reader(parent.lifeline)
        story.cancel()

    loop.add_reader(parent.lifeline, stop)
    await story
