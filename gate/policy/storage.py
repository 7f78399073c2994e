"""Taint survives storage: what a steered conversation wrote is untrusted to whoever reads it later."""

from collections.abc import Iterable, Iterator, Sequence

from gate.policy.model import FETCHES, PRIVATE, UNTRUSTED, WRITES
from gate.policy.steps import Step
from gate.policy.targets import PATH

Target = tuple[str, str]
"""A kind and a name."""


def targets_read(steps: Sequence[Step]) -> set[Target]:
    """Those whose content may reach the model, or be copied to another target."""
    return {target for step in steps for target in (*_shown(step), *(_targets(step) if _copies(step) else ()))}


def readers(steps: Sequence[Step], stained: frozenset[Target]) -> list[Step]:
    return [step for step in steps if not stained.isdisjoint(_shown(step))]


def targets_stained(steps: Sequence[Step], stained: frozenset[Target], *, is_untrusted: bool) -> tuple[Target, ...]:
    """What this call stains if it runs."""
    writes = (step for step in steps if WRITES in step.labels and FETCHES not in step.labels)
    steered = (step for step in writes if is_untrusted or not stained.isdisjoint(_targets(step)))
    return tuple(dict.fromkeys(target for step in steered for target in _targets(step)))


def _shown(step: Step) -> Iterable[Target]:
    if (step.tool.carries or {}).get("derive"):
        return [(PATH, path) for path in step.reads]
    returns_content = WRITES not in step.labels or step.labels & {PRIVATE, UNTRUSTED, FETCHES}
    return _targets(step) if returns_content else ()


def _copies(step: Step) -> bool:
    return any(len(names or ()) > 1 for names in step.targets.values())


def _targets(step: Step) -> Iterator[Target]:
    return ((kind, name) for kind, names in step.targets.items() for name in names or ())
