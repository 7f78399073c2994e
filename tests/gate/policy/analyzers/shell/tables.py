"""Reads the case tables. Nothing in them is ever executed.

A line such as `[irreversible]` gives the verdict of the cases below it. A line that starts with `┆` continues a case.
"""

from pathlib import Path


def cases(name="*", folder="cases"):
    found = []
    for file in sorted((Path(__file__).parent / folder).glob(f"{name}.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            if line in ("[none]", "[recoverable]", "[irreversible]", "[unreadable]"):
                verdict = line[1:-1]
            elif line.startswith("┆"):
                found[-1] = (f"{found[-1][0]}\n{line[1:]}", verdict)
            elif line:
                found.append((line, verdict))
    return found


def verdict_of(losses):
    if any(loss.rule.endswith("/unreadable") for loss in losses):
        return "unreadable"
    return min((loss.severity.value for loss in losses), default="none")
