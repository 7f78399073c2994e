"""`trigate demo`, run as a newcomer would, in a scratch home."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

from tests.support.live import PATIENCE_SECONDS, eventually


class Demo:
    def __init__(self, folder, **env):
        self.scratch, self._log = folder / "scratch", folder / "demo.log"
        self.scratch.mkdir()
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "governance", "demo"],
                env={"HOME": str(folder), "TMPDIR": str(self.scratch), "LANG": "C.UTF-8", **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                # A shell's background job ignores Ctrl-C, and its children would too.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.interrupt()

    def said(self):
        return " ".join(self._log.read_text().split())

    def says(self, pattern):
        def found():
            assert self.process.poll() is None and "trigate:" not in self.said(), self.said()
            return re.search(pattern, self.said())

        return eventually(found)[0]

    def open_inbox(self, page):
        page.goto(self.says(r"http://\S+/sign-in/\S+"))
        page.get_by_role("button", name="Sign in as").click()
        page.wait_for_url("**/approvals/")

    def interrupt(self):
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE_SECONDS)
