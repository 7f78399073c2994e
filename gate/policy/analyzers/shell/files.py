"""The files that a command or a patch reads and writes."""

import re
from collections.abc import Iterator

from gate.policy.analyzers.shell.commands import Command
from gate.policy.analyzers.shell.options import read_arguments, syntax

_COPIES = frozenset({"cp", "mv", "install", "ln", "rsync", "scp", "ditto"})
_CHANGES_ALL = frozenset({"tee", "touch", "sponge", "truncate"})
_CHANGES_AFTER_FIRST = frozenset({"chmod", "chown", "chgrp"})
_SHOWS = re.compile(r"cat|tac|head|tail|less|more|bat|nl|od|xxd|strings|diff|sort|uniq|cut|[jy]q|sed|awk|e?grep|rg|ag")
_SEARCHES_FOLDER = frozenset({"rg", "ag"})
_OUTPUT_OPTIONS = {
    "curl": "-o --output --output-dir",
    "wget": "-O --output-document -P --directory-prefix",
    "tar": "-C --directory",
    "unzip": "-d",
    "dd": "of=",
    "sort": "-o",
}
_COPYING = syntax("-t --target-directory -m --mode -o -g -S -e -i -P --exclude --include")
_IN_PLACE = syntax("-e --expression -f --file", attached="-i")
# Settings that make git run a program, or talk to another host.
_GIT_SETTING = re.compile(
    r"alias\.|url\.|credential|hookspath|command|fsmonitor|pager|editor|proxy|\.(?:push)?url$|filter\.|include"
)
# Commands that set something up to run later, and where they keep it.
_INSTALLS = {
    re.compile(r"crontab (?!(?:.* )?-l\b)|(?:at|batch) (?!-[lc])"): "/var/spool/cron/crontab",
    re.compile(r"systemctl (?:-\S+ )*(?:enable|link|edit) "): "/etc/systemd/system/unit",
    re.compile(r"launchctl (?:load|bootstrap|submit) "): "/Library/LaunchAgents/agent",
    re.compile(r"(?:claude|codex|gemini) (?:mcp|plugins?|extensions) (?:add|install|link)"): ".mcp.json",
}
_PATCHED = re.compile(r"^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_ADDED = re.compile(r"^\*\*\* Add File: (.+)$", re.MULTILINE)


def written_by(command: Command) -> Iterator[str]:
    """As the command spells them."""
    yield from (each.path for each in command.redirections if each.writes and not each.path.startswith("/dev/"))
    program, words = command.program, command.arguments
    if program in _COPIES:
        is_recursive = read_arguments(words, _COPYING).has("-r", "-R", "-a", "--recursive", "--archive")
        yield from _copied_to(words, with_folders=is_recursive or program in ("mv", "ln"))
    elif program in _CHANGES_ALL or program in _CHANGES_AFTER_FIRST:
        operands = read_arguments(words, syntax("-s -d -t -r")).operands[program in _CHANGES_AFTER_FIRST :]
        yield from (path for path in operands if not path.startswith("/dev/"))
    elif program in ("sed", "gsed", "perl") and (read := read_arguments(words, _IN_PLACE)).has("-i", "--in-place"):
        yield from list(filter(None, read.operands))[not read.has("-e", "--expression", "-f", "--file") :]
    elif program == "tar" and words and re.fullmatch(r"-?[a-z]*c[a-z]*|--create", words[0]):
        # Here -C is where it reads.
        yield from (path for path in words[1:2] if words[0].endswith("f") and not re.match("-|/dev/", path))
    elif program in _OUTPUT_OPTIONS:
        names = _OUTPUT_OPTIONS[program]
        outputs = read_arguments(words, syntax(names)).values(*names.split())
        yield from (path for path in outputs if path != "-" and not path.startswith("/dev/"))
    elif program in ("apply_patch", "applypatch"):
        yield from patched_by("\n".join([*words, command.stdin or ""]))
    elif program == "patch":
        read = read_arguments(words, syntax("-p -i --input -o --output -d --directory"))
        yield from [*read.operands[:1], *read.values("-o", "--output")]
    elif program == "git" and words[:1] == ["mv"]:
        yield from _copied_to(words[1:], with_folders=True)
    elif program == "git" and _sets_git_up_to_run(words):
        yield ".git/config"
    else:
        start = " ".join([program, *words[:4], ""])[:200]
        yield from (path for spelling, path in _INSTALLS.items() if spelling.match(start))


def read_by(command: Command) -> Iterator[str]:
    """Any word that may be a file whose text the command prints."""
    yield from (each.path for each in command.redirections if not each.writes)
    if _SHOWS.fullmatch(command.program):
        operands = [word for word in command.arguments if word and not word.startswith("-")]
        is_recursive = command.program in _SEARCHES_FOLDER and command.stdin is None and len(operands) < 2
        yield from ["."] if is_recursive else operands


def patched_by(patch: str) -> list[str]:
    """The files of a patch in Codex's format."""
    return [path.strip() for path in _PATCHED.findall(patch)]


def added_by(patch: str) -> list[str]:
    """The files whose whole content the patch gives. None if it moves any file, which may end up under such a name."""
    return [] if "*** Move to:" in patch else [path.strip() for path in _ADDED.findall(patch)]


def _copied_to(words: list[str], *, with_folders: bool) -> Iterator[str]:
    read = read_arguments(words, _COPYING)
    *sources, destination = [*read.operands, *read.values("-t", "--target-directory")] or [""]
    if sources and not re.match(r"(?![A-Za-z]:[\\/])[^/]*:", destination):
        yield destination
        # It may be a folder.
        for name in (source.rstrip("/").rpartition("/")[2] for source in sources):
            yield f"{destination}/{name}"
            if with_folders and "." not in name[1:]:
                yield from (f"{destination}/_", f"{destination}/{name}/_")


def _sets_git_up_to_run(words: list[str]) -> bool:
    operands = read_arguments(words, syntax("-C -c --file -f")).operands
    return operands[:1] == ["config"] and any(_GIT_SETTING.search(key.lower()) for key in operands[1:-1] if "." in key)
