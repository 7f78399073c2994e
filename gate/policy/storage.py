"""Taint survives storage: what a steered conversation wrote is untrusted to whoever reads it later."""

from collections.abc import Iterator, Sequence

from gate.policy.model import FETCHES, PRIVATE, UNTRUSTED, WRITES
from gate.policy.steps import Step

Target = tuple[str, str]
"""A kind and a name."""


def targets_read(steps: Sequence[Step]) -> set[Target]:
    """Those whose content may reach the model, or be copied to another target."""
    return {target for step in steps if _returns_content(step) or _copies(step) for target in _targets(step)}


def readers(steps: Sequence[Step], stained: frozenset[Target]) -> list[Step]:
    return [step for step in steps if _returns_content(step) and not stained.isdisjoint(_targets(step))]


def targets_stained(steps: Sequence[Step], stained: frozenset[Target], *, is_untrusted: bool) -> tuple[Target, ...]:
    """What this call stains if it runs."""
    writes = (step for step in steps if WRITES in step.labels and FETCHES not in step.labels)
    steered = (step for step in writes if is_untrusted or not stained.isdisjoint(_targets(step)))
    return tuple(dict.fromkeys(target for step in steered for target in _targets(step)))


def _returns_content(step: Step) -> bool:
    return WRITES not in step.labels or bool(step.labels & {PRIVATE, UNTRUSTED, FETCHES})


def _copies(step: Step) -> bool:
    return any(len(names or ()) > 1 for names in step.targets.values())


def _targets(step: Step) -> Iterator[Target]:
    return ((kind, name) for kind, names in step.targets.items() for name in names or ())
