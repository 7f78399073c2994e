"""Answer a coding agent's hook event, which is read from standard input.

`trigate connect` sets a client up to run this. It blocks a tool call that is held or denied, and on any failure.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

_OPTIONS = {
    "--url": ("URL", "the gate's address (default: TRIGATE_URL)"),
    "--key-file": ("FILE", "the file with the agent's key (default: TRIGATE_KEY_FILE, or TRIGATE_KEY)"),
    "--timeout": ("SECONDS", "the hook's own deadline; keep it below the client's (default: TRIGATE_TIMEOUT, or 20)"),
    "--gateway": ("NAME", "what the client's MCP settings call the gateway (default: trigate)"),
    "--guard": ("PATH", "one more file or folder that no call may name; may be repeated"),
}


def add_arguments(parser: "argparse.ArgumentParser") -> None:
    """These only make the help. `shortcut` reads the arguments itself, since importing argparse is slow."""
    parser.add_argument("client", metavar="CLIENT", help=_clients())
    for flag, (metavar, text) in _OPTIONS.items():
        parser.add_argument(flag, metavar=metavar, help=text)


def shortcut(words: list[str]) -> int | None:
    if "-h" in words or "--help" in words:
        return None
    try:
        return _hook(words)
    except BaseException as error:
        # Even a broken installation has to block, and only this status with a reason does that everywhere.
        cause = str(error) if hasattr(error, "messages") else f"The hook failed with {type(error).__name__}."
        print(f"Blocked: Trigate could not check this call. {cause}", file=sys.stderr)
        return 2


def run(options: "argparse.Namespace") -> int:
    """Reached only when `-h` or `--help` stood where it asks for no help, as after `--`. That must block too."""
    print("Blocked: Trigate could not check this call. See `trigate hook --help`.", file=sys.stderr)
    return 2


def _hook(words: list[str]) -> int:
    from gate.client.adapters import find_adapter
    from gate.client.adapters.base import HookAdapter
    from gate.client.hook import Hook
    from gate.client.settings import ClientError

    given: dict[str, list[str]] = {flag: [""] for flag in _OPTIONS}
    clients, rest = [], iter(words)
    for word in rest:
        flag, equals, value = word.partition("=")
        if flag not in given:
            clients.append(word)
        elif value := value if equals else next(rest, ""):
            given[flag].append(value)
        else:
            raise ClientError(f"{flag} needs a value.")
    adapter = find_adapter(clients[0]) if len(clients) == 1 else None
    if not isinstance(adapter, HookAdapter):
        raise ClientError(
            f"Use `trigate hook CLIENT`, with {_clients()}, and only these options: {', '.join(_OPTIONS)}."
        )
    return Hook(
        adapter,
        url=given["--url"][-1],
        key_file=given["--key-file"][-1],
        timeout=given["--timeout"][-1],
        gateway=given["--gateway"][-1],
        guarded=given["--guard"][1:],
    ).run()


def _clients() -> str:
    from gate.client.adapters import hook_adapters

    *others, last = hook_adapters()
    return f"{', '.join(others)} or {last}"
