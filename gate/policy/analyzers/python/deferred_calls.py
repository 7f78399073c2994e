"""Follows code whose run is deferred: coroutines, generators, and callbacks that were handed to other code."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from gate.policy.analyzers.python.memory import DEAD_BRANCHES, Memory, State
from gate.policy.analyzers.python.values import (
    ANYTHING,
    Box,
    Constant,
    Deferred,
    DeferredKind,
    Function,
    Items,
    Scope,
    Site,
    Value,
    any_of,
    either,
)


@dataclass(eq=False, slots=True)
class Frame:
    """One call of a function that is being followed."""

    function: Function | None = None
    dead_branches: int = 0
    returns: list[tuple[Value, State]] = field(default_factory=list)
    yields: list[tuple[Value, State]] = field(default_factory=list)
    parameters: Scope = field(default_factory=Scope)
    """Collects the arguments of the outer call and of all its recursive calls."""
    recursions: list[State] = field(default_factory=list)
    ends: list[State] = field(default_factory=list)
    is_open: bool = True


class Scheduler(Memory, ABC):
    def __init__(self, max_work: int) -> None:
        super().__init__(max_work)
        self.site: Site = ()
        self.frames: tuple[Frame, ...] = (Frame(),)
        self.unused: dict[Site, Deferred | None] = {}
        """The generator or coroutine that was created at each site, or None once one from that site has run."""
        self._background: dict[object, Function | Deferred] = {}
        """The tasks and callbacks that unfollowed code, such as the event loop, may run."""
        self._running: frozenset[object] = frozenset()
        self._interleaved: list[State] = []

    @abstractmethod
    def call_with_any_arguments(self, function: Function) -> Value:
        """Follows a call with nothing known of its arguments."""

    def defer(self, run: Callable[[], Value], kind: DeferredKind, *, may_hide_calls: bool = True) -> Value:
        """Returns a value that does the work when it is awaited or iterated over."""
        deferred = Deferred(
            partial(self._within, self.site, self.frames, run), kind, self.site, self.state[DEAD_BRANCHES]
        )
        if may_hide_calls and kind in (DeferredKind.GENERATOR, DeferredKind.COROUTINE):
            self.unused.setdefault(self.site, deferred)
        return (deferred,)

    def _within(self, site: Site, frames: tuple[Frame, ...], run: Callable[[], Value]) -> Value:
        outer = self.site, self.frames, self.scope
        self.site, self.frames = site, frames
        result = run()
        self.site, self.frames, self.scope = outer
        return result

    def resume(self, deferred: Deferred, *, is_sure: bool = False) -> Value:
        """Follows deferred work. With `is_sure`, the work is known to run now, from start to end."""
        if deferred.is_running:
            return ANYTHING
        deferred.is_running, self.unused[deferred.site] = True, None
        is_plain = is_sure or deferred.kind in (DeferredKind.VIEW, DeferredKind.ITERATOR)
        result = deferred.run() if is_plain else self.interleave(deferred.run, deferred.dead_branches)
        deferred.is_running = False
        return result

    def interleave(self, action: Callable[[], Value], dead_branches: int = 0) -> Value:
        """Follows code that may run partly or not at all, in turns with other code.

        Every value that was possible before stays possible.
        """
        before, results = self.snapshot(), []
        self.state[DEAD_BRANCHES] = max(dead_branches, before[DEAD_BRANCHES])
        self._interleaved.append(before)
        partial_state = self.interrupted(lambda: results.append(action()))
        self._interleaved.pop()
        self.merge([before, {cell: partial_state.get(cell, held) for cell, held in before.items()}])
        return results[0]

    def pause(self) -> None:
        """At a `yield`, the code that consumes the generator may run."""
        for before in self._interleaved[-1:]:
            self.join_state(before)

    def suspend(self) -> None:
        """At an `await`, every other task may run."""
        for before in self._interleaved:
            self.join_state(before)
        self.run_background()

    def awaited(self, value: Value) -> Value:
        self.suspend()
        if not any(map(is_coroutine, value)):
            return value
        outer, is_started = self._running, all(option in self._background for option in value if is_coroutine(option))
        # `suspend` has just followed a started task along with all the others. It is followed again only for its
        # result.
        self._running |= set(self._background if is_started else ())
        is_sure = len(value) == 1 and not is_started
        results = [self.resume(option, is_sure=is_sure) if is_coroutine(option) else (option,) for option in value]
        self._running = outer
        self.suspend()
        return either(*results)

    def schedule(self, value: Value) -> Value:
        """Turns the value's coroutines into tasks, which may run whenever another task waits."""
        self._background |= {option: option for option in value if is_coroutine(option)}
        return value

    def await_all(self, values: tuple[Value, ...]) -> tuple[Value, ...]:
        """Returns the results of awaiting all the values concurrently."""
        results = list(values)

        def each_in_turn() -> None:
            for index, value in enumerate(values):
                results[index] = either(*(self.resume(each) if is_coroutine(each) else (each,) for each in value))

        self.until_fixed_point(each_in_turn)
        return tuple(results)

    def run_background(self) -> None:
        """Follows every task and callback, at a point where unfollowed code may run them."""
        self.spend(len(self._background) // 20)
        if keys := [key for key in self._background if key not in self._running]:
            outer, self._running = self._running, self._running | set(keys)
            self.until_fixed_point(lambda: [self.run_detached(self._background[key]) for key in keys])
            self._running = outer

    def run_detached(self, work: Function | Deferred) -> Value:
        """Follows work that is started by unfollowed code, such as the event loop or the server."""

        def run() -> Value:
            result = (
                self.resume(work, is_sure=True) if isinstance(work, Deferred) else self.call_with_any_arguments(work)
            )
            self.escape(result if isinstance(work, Function) or work.has_escaped else ())
            self.run_background()
            return ()

        self.spend(len(self._background) // 10)
        known = set(self._background)
        site, dead_branches = (work.site, work.dead_branches) if isinstance(work, Deferred) else ((work.node,), 0)
        self._within(site, (Frame(),), lambda: self.interleave(run, dead_branches))
        # The tasks that this work starts are dropped, since it starts them again each time that it is followed.
        self._background = {
            key: each for key, each in self._background.items() if key in known or isinstance(each, Function)
        }
        return ()

    def _escape(self, option: object) -> None:
        if isinstance(option, Function):
            self._background[option.node] = option
        elif isinstance(option, Deferred):
            self._background[option], option.has_escaped = option, True
        else:
            super()._escape(option)

    def _items(self, option: object) -> Items:
        if isinstance(option, Deferred) and not is_coroutine(option):
            items = self.items(self.resume(option))
            is_whole = option.kind is DeferredKind.VIEW or (
                option.kind is DeferredKind.ITERATOR and not option.is_named
            )
            return items if is_whole else any_of(items.values)
        if not isinstance(option, Box | Constant):
            self.run_background()
        return super()._items(option)


def is_coroutine(option: object) -> bool:
    return isinstance(option, Deferred) and option.kind is DeferredKind.COROUTINE
