"""The analyzer of patches. A patch destroys nothing; the files that it writes give the call its labels."""

from functools import partial

from gate.policy import paths
from gate.policy.analyzers.analysis import Analysis, Carrier
from gate.policy.analyzers.shell.effects import with_effects
from gate.policy.analyzers.shell.files import added_by, patched_by


def analyze(carrier: Carrier) -> Analysis:
    if not carrier.carries.derive:
        return Analysis()
    values = carrier.values()
    named = (path for patch in values if isinstance(patch, str) for path in patched_by(patch))
    patched = [paths.normalize(path, carrier.folder) for path in named]
    new = (path for patch in values if isinstance(patch, str) for path in added_by(patch))
    added = {paths.normalize(path, carrier.folder) for path in new}
    unread = [None for patch in values if not isinstance(patch, str)]
    return Analysis(derive=partial(with_effects, walks=unread, patched=patched, added=added))
