"""The analyzer of patches. A patch destroys nothing; the files that it writes give the call its labels."""

from dataclasses import replace

from gate.policy import paths
from gate.policy.analyzers.analysis import Analysis, Carrier
from gate.policy.analyzers.shell.effects import with_effects
from gate.policy.analyzers.shell.files import added_by, patched_by
from gate.policy.model import Call
from gate.policy.project.file_tools import MAX_CHANGES
from gate.policy.project.workspace import Change, ChangeKind
from gate.policy.steps import Step


def analyze(carrier: Carrier) -> Analysis:
    if not carrier.carries.derive:
        return Analysis()
    values = carrier.values()
    named = (path for patch in values if isinstance(patch, str) for path in patched_by(patch))
    patched = [paths.normalize(path, carrier.folder) for path in named]
    new = (path for patch in values if isinstance(patch, str) for path in added_by(patch))
    added = {paths.normalize(path, carrier.folder) for path in new}
    unread = [None for patch in values if not isinstance(patch, str)]
    changes = [Change(ChangeKind.MADE if path in added else ChangeKind.WROTE, path) for path in patched[:MAX_CHANGES]]

    def derive(step: Step, call: Call) -> Step:
        step = with_effects(step, call, unread, patched)
        return replace(step, changes=tuple(map(str, changes))) if carrier.tool.works_in_project else step

    return Analysis(derive=derive)
