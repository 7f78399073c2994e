"""Code that does not run where it stands: coroutines, generators, and functions that other code was handed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from gate.policy.analyzers.python.memory import DETOURS, Memory, State
from gate.policy.analyzers.python.values import (
    ANYTHING,
    Box,
    Constant,
    Function,
    Items,
    Later,
    Pace,
    Scope,
    Site,
    Value,
    any_of,
    either,
)


@dataclass(eq=False, slots=True)
class Frame:
    """A function that is being followed."""

    function: Function | None = None
    detours: int = 0
    returns: list[tuple[Value, State]] = field(default_factory=list)
    yields: list[tuple[Value, State]] = field(default_factory=list)
    parameters: Scope = field(default_factory=Scope)
    """Holds all that it is given, by its caller and by itself."""
    recursions: list[State] = field(default_factory=list)
    ends: list[State] = field(default_factory=list)
    is_open: bool = True


class Deferring(Memory, ABC):
    def __init__(self, max_work: int) -> None:
        super().__init__(max_work)
        self.site: Site = ()
        self.frames: tuple[Frame, ...] = (Frame(),)
        self.unused: dict[Site, Later | None] = {}
        """None once something that was made there has been used."""
        self._loose: dict[object, Function | Later] = {}
        """What code that is not followed, such as the event loop, may run."""
        self._stirring: frozenset[object] = frozenset()
        self._asides: list[State] = []

    @abstractmethod
    def call_blindly(self, function: Function) -> Value:
        """Follows a call with nothing known of its arguments."""

    def later(self, run: Callable[[], Value], pace: Pace, *, may_hide_calls: bool = True) -> Value:
        later = Later(partial(self._within, self.site, self.frames, run), pace, self.site, self.state[DETOURS])
        if may_hide_calls and pace in (Pace.GENERATOR, Pace.COROUTINE):
            self.unused.setdefault(self.site, later)
        return (later,)

    def _within(self, site: Site, frames: tuple[Frame, ...], run: Callable[[], Value]) -> Value:
        outer = self.site, self.frames, self.scope
        self.site, self.frames = site, frames
        result = run()
        self.site, self.frames, self.scope = outer
        return result

    def resume(self, later: Later, *, is_sure: bool = False) -> Value:
        """`is_sure`: it runs now, from its start to its end."""
        if later.is_running:
            return ANYTHING
        later.is_running, self.unused[later.site] = True, None
        is_plain = is_sure or later.pace in (Pace.VIEW, Pace.CURSOR)
        result = later.run() if is_plain else self.aside(later.run, later.detours)
        later.is_running = False
        return result

    def aside(self, action: Callable[[], Value], detours: int = 0) -> Value:
        """Follows code that may run in part or not at all, in turns with other code. So it cannot undo anything."""
        before, results = self.snapshot(), []
        self.state[DETOURS] = max(detours, before[DETOURS])
        self._asides.append(before)
        trail = self.interrupted(lambda: results.append(action()))
        self._asides.pop()
        self.merge([before, {cell: trail.get(cell, held) for cell, held in before.items()}])
        return results[0]

    def pause(self) -> None:
        """At a `yield`, whoever asked for the item has a turn."""
        for before in self._asides[-1:]:
            self.mix(before)

    def suspend(self) -> None:
        """At an `await`, every other task has a turn."""
        for before in self._asides:
            self.mix(before)
        self.stir()

    def awaited(self, value: Value) -> Value:
        self.suspend()
        if not any(map(is_coroutine, value)):
            return value
        outer, is_started = self._stirring, all(option in self._loose for option in value if is_coroutine(option))
        # A task has just been followed along with all the others, and is followed again only for its result.
        self._stirring |= set(self._loose if is_started else ())
        is_sure = len(value) == 1 and not is_started
        results = [self.resume(option, is_sure=is_sure) if is_coroutine(option) else (option,) for option in value]
        self._stirring = outer
        self.suspend()
        return either(*results)

    def schedule(self, value: Value) -> Value:
        """Its coroutines become tasks, which run whenever another one waits."""
        self._loose |= {option: option for option in value if is_coroutine(option)}
        return value

    def together(self, values: tuple[Value, ...]) -> tuple[Value, ...]:
        """The results of awaiting them all at once."""
        results = list(values)

        def each_in_turn() -> None:
            for index, value in enumerate(values):
                results[index] = either(*(self.resume(each) if is_coroutine(each) else (each,) for each in value))

        self.repeatedly(each_in_turn)
        return tuple(results)

    def stir(self) -> None:
        """Code that is not followed runs here, and may run what it was handed."""
        self.spend(len(self._loose) // 20)
        if keys := [key for key in self._loose if key not in self._stirring]:
            outer, self._stirring = self._stirring, self._stirring | set(keys)
            self.repeatedly(lambda: [self.run_apart(self._loose[key]) for key in keys])
            self._stirring = outer

    def run_apart(self, work: Function | Later) -> Value:
        """For a caller that is not followed."""

        def run() -> Value:
            result = self.resume(work, is_sure=True) if isinstance(work, Later) else self.call_blindly(work)
            self.lose(result if isinstance(work, Function) or work.is_lost else ())
            self.stir()
            return ()

        self.spend(len(self._loose) // 10)
        known = set(self._loose)
        site, detours = (work.site, work.detours) if isinstance(work, Later) else ((work.node,), 0)
        self._within(site, (Frame(),), lambda: self.aside(run, detours))
        # The tasks that it starts are started again each time that it is followed.
        self._loose = {key: each for key, each in self._loose.items() if key in known or isinstance(each, Function)}
        return ()

    def _lose(self, option: object) -> None:
        if isinstance(option, Function):
            self._loose[option.node] = option
        elif isinstance(option, Later):
            self._loose[option], option.is_lost = option, True
        else:
            super()._lose(option)

    def _items(self, option: object) -> Items:
        if isinstance(option, Later) and not is_coroutine(option):
            items = self.items(self.resume(option))
            is_whole = option.pace is Pace.VIEW or (option.pace is Pace.CURSOR and not option.is_named)
            return items if is_whole else any_of(items.values)
        if not isinstance(option, Box | Constant):
            self.stir()
        return super()._items(option)


def is_coroutine(option: object) -> bool:
    return isinstance(option, Later) and option.pace is Pace.COROUTINE
