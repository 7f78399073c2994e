"""Taint survives storage: what a steered conversation wrote is untrusted to whoever reads it later."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from gate.policy.model import FETCHES, PRIVATE, UNTRUSTED, WRITES, Target
from gate.policy.steps import Step
from gate.policy.targets import ANY, PATH

# Each segment of a path costs a look-up.
_MAX_SEGMENTS = 20_000


def targets_read(steps: Sequence[Step]) -> set[Target]:
    """The targets whose content may reach the model, or be copied to another target."""
    return {target for step in steps for target in (*_shown(step), *(_targets(step) if _copies(step) else ()))}


def readers(steps: Sequence[Step], tainted: frozenset[Target]) -> list[Step]:
    return [step for step in steps if not tainted.isdisjoint(_shown(step))]


def targets_tainted(steps: Sequence[Step], tainted: frozenset[Target], *, is_untrusted: bool) -> tuple[Target, ...]:
    """What this call taints if it runs."""
    writes = (step for step in steps if WRITES in step.labels and FETCHES not in step.labels)
    steered = (step for step in writes if is_untrusted or not tainted.isdisjoint(_targets(step)))
    return tuple(dict.fromkeys(target for step in steered for target in _targets(step)))


def _shown(step: Step) -> Iterable[Target]:
    if step.tool.settings.carries and step.tool.settings.carries.derive and not step.tool.derives_tables:
        return _bounded((PATH, path) for path in step.reads)
    if step.tool.settings.places and step.tool.settings.places.ids_only and UNTRUSTED not in step.labels:
        return ()
    returns_content = WRITES not in step.labels or step.labels & {PRIVATE, UNTRUSTED, FETCHES}
    return _targets(step) if returns_content else ()


def _copies(step: Step) -> bool:
    return len(step.touched) > 1 and any(names is None or len(names) > 1 for names in step.targets.values())


def _targets(step: Step) -> Iterator[Target]:
    return _bounded(step.touched)


def _bounded(targets: Iterable[Target]) -> Iterator[Target]:
    """Past the limit, one target that covers them stands for all those of a kind."""
    by_kind: dict[str, list[str]] = {}
    for kind, name in targets:
        by_kind.setdefault(kind, []).append(name)
    for kind, names in by_kind.items():
        if kind != PATH:
            yield from ((kind, name) for name in (names if len(names) <= _MAX_SEGMENTS else [ANY]))
        elif sum(name.count("/") + 1 for name in names) <= _MAX_SEGMENTS:
            yield from ((kind, name) for name in names)
        else:
            yield kind, posixpath.commonprefix(names).rpartition("/")[0] or ANY
