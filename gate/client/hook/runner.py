"""Answers one event within a deadline. A client runs the tool if its hook crashes or hangs, so this does neither."""

import _thread
import json
import os
import sys
import time

from gate.client.hook.clients import GATEWAY_ENTRY, HOOKS, block, no_objection
from gate.client.hook.request import ask
from gate.client.settings import ClientError, Settings

BLOCKING_STATUS = 2
_LARGEST_CALL, _LARGEST_RESULT = 4 * 2**20, 32 * 2**20
# What a held call leaves of the deadline, for being decided again.
_MARGIN_SECONDS = 3


class Hook:
    def __init__(self, client: str, *, url: str, key_file: str, timeout: str, gateway: str, guarded: list[str]) -> None:
        self.client, self.gateway, self.guarded = client, gateway or GATEWAY_ENTRY, guarded
        self.settings = Settings(url=url, key_file=key_file, timeout=timeout)
        self.deadline = time.monotonic() + self.settings.timeout
        self.event_name = ""

    def run(self) -> int:
        """Prints the answer, and returns the exit status."""
        # The work has a thread of its own, since nothing else interrupts a read or a name look-up on every system.
        outcomes: list[dict[str, object] | BaseException] = []
        busy = _thread.allocate_lock()

        def work() -> None:
            try:
                outcomes.append(self._answer())
            except BaseException as error:
                outcomes.append(error)
            busy.release()

        busy.acquire()
        _thread.start_new_thread(work, ())
        outcome = outcomes[0] if busy.acquire(timeout=self.settings.timeout) else self._lateness()
        if isinstance(outcome, BaseException):
            return self._failed(outcome)
        print(json.dumps(outcome), flush=True)
        return 0

    def _answer(self) -> dict[str, object]:
        event, size = _read_event()
        if "cursor_version" in event:
            # Cursor also runs the hooks in Claude Code's settings, with events of its own.
            self.client = "cursor"
        hooks, name = HOOKS[self.client], str(event["hook_event_name"])
        if name not in (hooks.prompt, *hooks.before, *hooks.after):
            if "tool_name" in event or "command" in event:
                raise ClientError(f"`trigate hook {self.client}` does not handle the event {name[:60]!a}.")
            return {}
        self.event_name = name
        if name == "beforeReadFile":
            event.pop("content", None)
        elif size > _LARGEST_CALL and name not in hooks.after:
            raise ClientError(f"The event is larger than {_LARGEST_CALL // 2**20} MiB.")
        path = f"/api/v1/hooks/{self.client}{'/result' if name in hooks.after else ''}"
        proceeds, reason = ask(self.settings, path, self._question(event))
        return no_objection(self.client, name) if proceeds else block(self.client, reason)

    def _question(self, event: dict[str, object]) -> dict[str, object]:
        hooks, home = HOOKS[self.client], _full("~")
        project, roots = os.environ.get(hooks.project_variable, ""), event.get("workspace_roots")
        folders = roots[:8] if isinstance(roots, list) else [project or event.get("cwd")]
        settings = hooks.settings_files(home, [folder for folder in folders if folder and isinstance(folder, str)])
        paths = [self.settings.key_file, os.environ.get("TRIGATE_HOME"), *self.guarded, *settings]
        return {
            "event": event,
            "home": home,
            "project": project,
            "guarded": [*dict.fromkeys(_full(path) for path in paths if path), self.settings.url],
            "gateway": self.gateway,
            "wait": max(0, self.deadline - time.monotonic() - _MARGIN_SECONDS),
        }

    def _lateness(self) -> ClientError:
        late = f"Trigate at {self.settings.url} did not answer" if self.event_name else "The event did not arrive"
        return ClientError(f"{late} within {self.settings.timeout:g} seconds.")

    def _failed(self, error: BaseException) -> int:
        hooks = HOOKS[self.client]
        if self.event_name not in (hooks.prompt, *hooks.after):
            return refuse(error)
        # There is no tool to stop here, and a block would erase the user's prompt or be read by the model.
        warning = f"Trigate did not record this {'prompt' if self.event_name == hooks.prompt else 'result'}. "
        print(json.dumps(no_objection(self.client, self.event_name, warning + _cause(error))), flush=True)
        return 0


def refuse(error: BaseException) -> int:
    """The one form of block that every client honours, whatever the event was."""
    advice = "Do not try another way to do this. Tell the user."
    print(f"Blocked: Trigate could not check this call. {_cause(error)} {advice}", file=sys.stderr, flush=True)
    return BLOCKING_STATUS


def _cause(error: BaseException) -> str:
    # Another error's text may quote the key or the arguments.
    return str(error) if isinstance(error, ClientError) else f"The hook failed with {type(error).__name__}."


def _read_event() -> tuple[dict[str, object], int]:
    content = bytearray()
    # Not through sys.stdin: Python could not end while this thread held its lock.
    while chunk := os.read(0, 2**20):
        content += chunk
        if len(content) > _LARGEST_RESULT:
            raise ClientError(f"The event is larger than {_LARGEST_RESULT // 2**20} MiB.")
    try:
        event = json.loads(content)
    except (ValueError, RecursionError):
        raise ClientError("The event on standard input is not JSON.") from None
    if not isinstance(event, dict) or not isinstance(event.get("hook_event_name"), str):
        raise ClientError("The event on standard input must be a JSON object with a hook_event_name.")
    return event, len(content)


def _full(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111
