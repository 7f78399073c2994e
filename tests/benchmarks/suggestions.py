"""Recall and precision of the offline suggestions against labelled listings.

Usage: python tests/benchmarks/suggestions.py FOLDER [--part all|development|held-out] [--mistakes]

Each FOLDER/SERVER.json holds {"tools": [...], "labels": {TOOL: {LABEL: true or false, "unsure": [LABEL]}}}, for
private, untrusted, writes, destructive and privileged. One that is missing or unsure is left out. To hold servers out,
they are sorted by the SHA-256 of SERVER, and taken until they have 40% of the tools.
"""

import argparse
import hashlib
import json
from collections import Counter
from pathlib import Path

from registry.suggestions import suggest_offline

LABELS = ("private", "untrusted", "writes", "destructive", "privileged")
HELD_OUT_SHARE = 0.4


def parts_of(folder):
    paths = sorted(folder.glob("*.json"), key=lambda path: hashlib.sha256(path.stem.encode()).hexdigest())
    servers = {path.stem: json.loads(path.read_bytes()) for path in paths}
    wanted = HELD_OUT_SHARE * sum(len(server["tools"]) for server in servers.values())
    parts = {"all": servers, "held-out": {}, "development": {}}
    for name, server in servers.items():
        parts["held-out" if wanted > 0 else "development"][name] = server
        wanted -= len(server["tools"])
    return parts


def judgements(servers):
    for name, server in servers.items():
        for tool, suggestion in zip(server["tools"], suggest_offline(server["tools"]), strict=True):
            reference = server["labels"].get(tool["name"])
            for label in LABELS:
                if reference and label in reference and label not in reference.get("unsure", ()):
                    said = suggestion.destructive if label == "destructive" else label in suggestion.labels
                    yield f"{name}/{tool['name']}", label, reference[label], said, suggestion.why.get(label, "")


def share(part, whole):
    return f"{100 * part / whole:3.0f}% ({part}/{whole})" if whole else "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["all", "development", "held-out"], default="all")
    parser.add_argument("--mistakes", action="store_true", help="list each disagreement, with the reason given")
    options = parser.parse_args()
    servers = parts_of(options.folder)[options.part]
    if not servers:
        parser.error(f"{options.folder} has no listing in that part")
    counts = Counter()
    for tool, label, expected, said, reason in judgements(servers):
        counts[label, expected, said] += 1
        if options.mistakes and expected != said:
            print(f"{'missed' if expected else 'extra ':6} {label:11} {tool}: {reason}")
    print(f"{sum(len(server['tools']) for server in servers.values())} tools of {', '.join(sorted(servers))}")
    for label in LABELS:
        found, missed, extra = counts[label, True, True], counts[label, True, False], counts[label, False, True]
        print(f"{label:11} recall {share(found, found + missed):16} precision {share(found, found + extra)}")


if __name__ == "__main__":
    main()
