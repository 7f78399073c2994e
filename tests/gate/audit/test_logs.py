import json
import logging

import pytest
from django.db import IntegrityError, OperationalError

from governance.server.logs import SafeFormatter

CANARY = "canary" + "0123456789" * 3


def formatted(message, *values, name="gate.api", error=None, as_json=True):
    record = logging.LogRecord(name, logging.ERROR, "", 0, message, values, error and (type(error), error, None))
    return SafeFormatter(as_json=as_json, secrets=["the-secret-key-itself"]).format(record)


@pytest.mark.parametrize("as_json", [True, False])
def test_a_traceback_keeps_its_frames_and_types_but_not_what_the_exceptions_say(as_json):
    with pytest.raises(IntegrityError) as raised:
        try:
            int(CANARY)
        except ValueError as cause:
            raise IntegrityError(f"Failing row contains ({CANARY})") from cause

    line = formatted("A request failed", error=raised.value, as_json=as_json)

    assert CANARY not in line
    assert all(word in line for word in ("ValueError", "IntegrityError", "test_logs.py"))


@pytest.mark.parametrize(
    ("name", "message", "values", "kept"),
    [
        ("gate", "Down: %s", [OperationalError(f'disk full near "{CANARY}"\nDETAIL: {CANARY}')], "disk full"),
        ("gate", "Failed: %s", [KeyError(CANARY)], "KeyError"),
        ("gate", "Failed: %s", [OSError(28, "full", CANARY)], "No space left"),
        ("gate", f"Key tgk_{CANARY} refused", [], "refused"),
        ("gate", "No answer from %s", [f"postgresql://ada:{CANARY}@db/x?token={CANARY}"], "@db/x"),
        ("gate", f"Sent Authorization: Bearer {CANARY}", [], "Sent"),
        ("gate", "Too few %s %s", [CANARY], "Too few"),
        ("django.request", "Error: %s", [f"/sign-in/{CANARY}/"], "/sign-in/"),
        ("django-q", f"Failed 'task' (name) - {CANARY} : Traceback", [], "Failed 'task'"),
        ("asyncio", f"Task exception was never retrieved\nfuture: <Task {CANARY}>", [], "never retrieved"),
    ],
)
def test_a_message_loses_what_could_be_data_or_a_credential(name, message, values, kept):
    line = json.loads(formatted(message, *values, name=name))

    assert CANARY not in line["message"]
    assert kept in line["message"]
    assert (line["level"], line["logger"]) == ("error", name)


def test_the_keys_are_hidden_and_outside_text_cannot_start_a_line():
    line = formatted("Got %s", "the-secret-key-itself\nERROR forged\x1b[2J", as_json=False)

    assert line.endswith(r"ERROR gate.api: Got [hidden]\nERROR forged\x1b[2J")
