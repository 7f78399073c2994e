"""Which writes stay on the user's own disk, and which files are more than ordinary ones."""

from functools import cache
from pathlib import Path
from typing import Any

from registry.suggestions import nouns, verbs
from registry.suggestions.action import Action, Effect, host_arguments, saved_to, url_argument
from registry.suggestions.features import Argument, Reading, words_of
from registry.suggestions.server_kind import Setting
from registry.suggestions.suggestion import Proposal


def stays_on_disk(tool: Reading, action: Action, setting: Setting) -> bool:
    """A path alone does not say so: an upload has one too, and so has a file in a hosted folder."""
    if action.effect is not Effect.WRITES or url_argument(tool) or verbs.SENDS.intersection(tool.name_words):
        return False
    if host_arguments(tool) or any(map(_names_code, tool.top_arguments)):
        return False
    described = (word for each in tool.paths for word in (*each.words, *words_of(each.description)))
    words = {*tool.name_words, *tool.summary_words, *described}
    is_hosted = nouns.HOSTED & {*words, *(word for each in tool.top_arguments for word in each.words)}
    if tool.paths and action.verb in verbs.SAVES | verbs.READS and (saved_to(tool) or nouns.ON_DISK & words):
        return bool(nouns.ON_DISK & words) or not (is_hosted or setting.is_hosted)
    if action.verb == "download" and not tool.paths:
        return not (is_hosted or setting.is_hosted)
    if is_hosted or action.verb not in verbs.EDITS or nouns.NOT_DOCUMENTS.intersection(action.objects):
        return False
    if setting.saves_documents or (setting.is_memory and "memory" in tool.name_words):
        return True
    # With an id, the file is more likely attached to one of the server's records.
    if not tool.paths or any(each.names_a_record for each in tool.top_arguments):
        return False
    is_about_files = nouns.FILES.intersection(action.subject[-1:]) or action.verb in ("copy", "move", "delete")
    return setting.is_on_disk or bool(nouns.ON_DISK & words and is_about_files)


def _names_code(argument: Argument) -> bool:
    """A converter runs the filters and plugins whose paths it is given."""
    return bool({"filter", "plugin", "macro"}.intersection(argument.words)) and "path" in argument.description.lower()


def local_write(tool: Reading, targets: dict[str, list[str]]) -> Proposal:
    if not tool.paths:
        return Proposal("Only the user sees what it writes", {"reach": "self"})
    paths = [each.path for each in tool.paths]
    names = [each.path for each in tool.arguments if each.key in ("filename", "file_name") and not each.is_path]
    # A copy of a key file under another name would no longer be secret.
    overrides = _privileged(paths, _lists()["runs_later"] + _lists()["key_files"]) + running_later(names, bare=True)
    # Stored taint follows the targets, and the overrides need them to read a path as one.
    settings = {"reach": "self", "targets": targets, "overrides": overrides}
    says = "Only the user sees what it writes, apart from files that run later or hold keys; this needs its path target"
    return Proposal(says, settings)


def key_files(tool: Reading, action: Action) -> Proposal | None:
    if action.effect is not Effect.READS or not tool.paths or not nouns.FILE_CONTENT.intersection(action.subject[-1:]):
        return None
    paths = [each.path for each in tool.paths]
    # With several paths, one public key among them must not hide a private one.
    public = [{"when": {paths[0]: "*.pub"}, "labels": []}] if len(paths) == 1 else []
    secret = [{"when": {path: _lists()["key_files"]}, "labels": ["private", "secret"]} for path in paths]
    return Proposal("A key file, such as ~/.ssh/id_rsa, is secret", {"overrides": public + secret})


def running_later(paths: list[str], *, bare: bool = False) -> list[dict[str, Any]]:
    """A `bare` path may have no slash before it, as one from the top of a repository has none."""
    globs = _lists()["runs_later"]
    return _privileged(paths, globs + [glob.removeprefix("*/") for glob in globs if bare])


def _privileged(paths: list[str], globs: list[str]) -> list[dict[str, Any]]:
    # An argument may name the folder into which the file goes.
    folders = [glob.removesuffix("/*") for glob in globs if glob.endswith("/*")]
    return [{"when": {path: globs + folders}, "labels": ["privileged"], "reach": "parties"} for path in paths]


@cache
def _lists() -> dict[str, list[str]]:
    """The catalog's own lists. Its package needs a database, so the file is read here."""
    import yaml

    lists: dict[str, list[str]] = yaml.safe_load((Path(__file__).parents[1] / "catalog" / "lists.yaml").read_bytes())
    return lists
