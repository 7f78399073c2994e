"""A script's variables and containers at one point, and how branches and loops combine them."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import product
from math import prod
from typing import Any

from gate.policy.analyzers.python.values import (
    ABSENT,
    ANYTHING,
    CALL_TOOL,
    Box,
    Constant,
    Contents,
    Deferred,
    Fields,
    Function,
    Items,
    Named,
    Partial,
    Property,
    Scope,
    ScriptObject,
    TooComplex,
    Value,
    any_of,
    constant,
    either,
    joined,
    parts_of,
)
from gate.policy.arguments import UNKNOWN, OpenObject

_MAX_ROUNDS = 10
_MAX_VARIANTS = 200
_MAX_DEPTH = 12

State = dict[Any, Any]
"""Maps each cell to what it holds: a (scope, name) pair to a Value, and a Box to its Contents."""

DEAD_BRANCHES = object()
"""This cell counts the impossible branches that were taken on the way to a state.

Unreachable code is searched for calls like any other. Where paths meet, only those with the lowest count decide the
values.
"""


class Memory:
    def __init__(self, max_work: int) -> None:
        self.module = self.scope = Scope()
        self.state: State = {DEAD_BRANCHES: 0, (self.module, "call_tool"): (CALL_TOOL,)}
        self.doubts: list[str] = []
        self._partial_states: list[State] = []
        self._work_left = max_work

    def spend(self, work: int = 1) -> None:
        """Counts work against the script's budget."""
        self._work_left -= work
        if self._work_left < 0:
            raise TooComplex

    def write(self, cell: object, held: Any) -> None:
        self.spend(1 + len(self._partial_states) + (len(parts_of(held)) // 20 if isinstance(cell, Box) else 0))
        self.state[cell] = held
        for partial_state in self._partial_states:
            if partial_state[DEAD_BRANCHES] >= self.state[DEAD_BRANCHES]:
                partial_state[cell] = _either_held(cell, partial_state[cell], held) if cell in partial_state else held

    def bind(self, name: str, value: Value) -> None:
        for option in value:
            if isinstance(option, Deferred):
                option.is_named = True
        self.write((self.scope.outer_names.get(name, self.scope), name), value or ANYTHING)

    def owner_of(self, name: str) -> Scope | None:
        scope: Scope | None = self.scope.outer_names.get(name, self.scope)
        while scope and (scope.is_hidden or (scope, name) not in self.state):
            scope = scope.parent
        return scope

    def look_up(self, name: str) -> Value:
        found: Value = self.state.get((self.owner_of(name), name), (Named(name),))
        return found

    def box(self, contents: Contents) -> Value:
        """Creates a container with these contents."""
        box = Box()
        self.write(box, contents)
        return (box,)

    def contents(self, option: object) -> Contents:
        return self.state.get(option) if isinstance(option, Box) else None

    def change(self, target: Value, box: Box, contents: Contents) -> None:
        """Changes one box of the target. If the target has other options, the old contents stay possible too."""
        self.write(box, contents if len(target) == 1 else joined(self.contents(box), contents))

    def escape(self, value: Value) -> None:
        """Records that the value was handed to code that is not followed, and forgets what its containers hold."""
        for option in value:
            self.spend()
            self._escape(option)

    def _escape(self, option: object) -> None:
        if isinstance(option, Partial):
            self.escape(either(option.callee, option.given.everything))
        elif isinstance(option, Property):
            self.escape(option.function)
        elif isinstance(option, ScriptObject):
            self.escape((option.attributes, option.of_class))
        elif (contents := self.contents(option)) is not None:
            self.write(option, None)
            self.escape(either(*parts_of(contents)))

    def truth(self, value: Value) -> bool | None:
        """Returns whether the value is true, or None if it may be either."""
        truths = set(map(self._truth, value))
        return truths.pop() if len(truths) == 1 else None

    def _truth(self, option: object) -> bool | None:
        contents = self.contents(option)
        if isinstance(contents, Items):
            return bool(contents.values) if contents.is_exact else None
        if isinstance(contents, Fields):
            is_filled = any(ABSENT not in value for value in contents.known.values())
            return None if not is_filled and (contents.known or contents.others) else is_filled
        return bool(option.value) if isinstance(option, Constant) else None

    def items(self, value: Value) -> Items:
        """Returns the items that iterating over the value gives."""
        found = [self._items(option) for option in value]
        self.spend(sum(len(each.values) for each in found) // 10)
        return found[0] if len(found) == 1 else any_of(each for items in found for each in items.values)

    def _items(self, option: object) -> Items:
        contents = self.contents(option)
        if isinstance(contents, Fields):
            keys = tuple((key,) for key in contents.known)
            is_exact = not contents.others and not any(ABSENT in value for value in contents.known.values())
            return Items(keys) if is_exact else any_of([*keys, ANYTHING if contents.others else ()])
        self.escape((option,) if isinstance(option, ScriptObject) else ())
        return contents or any_of([ANYTHING])

    def fields(self, value: Value) -> Fields:
        """Returns the entries that `**value` unpacks."""
        # `extra or {}` leaves None among the alternatives, which `**` would refuse.
        found = [self._fields(option) for option in value if not isinstance(option, Constant)] or [Fields()]
        merged = reduce(joined, found[1:], found[0])  # type: ignore[arg-type]
        assert isinstance(merged, Fields)
        return merged

    def _fields(self, option: object) -> Fields:
        contents = self.contents(option)
        if isinstance(contents, Fields):
            return contents
        self.escape((option,))
        return Fields(others=ANYTHING)

    def from_data(self, data: object) -> Value:
        """Turns plain data, such as parsed JSON, into a value."""
        self.spend(len(data) if isinstance(data, dict | list | tuple) else 0)
        if isinstance(data, dict):
            known = {constant(key)[0]: self.from_data(value) for key, value in data.items()}
            return self.box(Fields(known, ANYTHING if isinstance(data, OpenObject) else ()))
        return self.box(Items(tuple(map(self.from_data, data)))) if isinstance(data, list | tuple) else constant(data)

    # Branches and loops

    def snapshot(self) -> State:
        self.spend(len(self.state) // 100)
        return dict(self.state)

    def mark_unreachable(self) -> None:
        """Marks the code that follows as unreachable on the current path."""
        self.state[DEAD_BRANCHES] += 1

    def merge(self, states: Iterable[State]) -> None:
        """Widens the current state to cover these states too. A reachable state overrides an unreachable one."""
        for other in states:
            if other[DEAD_BRANCHES] == self.state[DEAD_BRANCHES]:
                self.join_state(other)
            else:
                self.spend(len(other) // 50)
                # Cells that only the unreachable path created are kept, because functions defined there refer to them.
                self.state = (
                    other | self.state if other[DEAD_BRANCHES] > self.state[DEAD_BRANCHES] else self.state | other
                )

    def join_state(self, other: State) -> None:
        """Widens the current state to cover the other one, whether or not that is reachable."""
        self.spend(len(other) // 30)
        for cell, held in other.items():
            if self.state.setdefault(cell, held) is not held and cell is not DEAD_BRANCHES:
                self.spend()
                self.state[cell] = _either_held(cell, self.state[cell], held)

    def converge(self, paths: list[tuple[Value, State]]) -> Value:
        """Continues from the merged ends of these paths, and returns the union of their values."""
        fewest = min(state[DEAD_BRANCHES] for _, state in paths)
        result = either(*(value for value, state in paths if state[DEAD_BRANCHES] == fewest))
        self.state = paths[-1][1]
        self.merge(state for _, state in paths[:-1])
        return result

    def maybe(self, action: Callable[[], object]) -> None:
        """Follows an action that may or may not happen."""
        before = self.snapshot()
        action()
        self.merge([before])

    def unreached(self, action: Callable[[], object]) -> None:
        """Follows an action that cannot happen, only to find the calls in it."""
        before = self.snapshot()
        self.mark_unreachable()
        action()
        self.merge([before])

    def interrupted(self, action: Callable[[], object]) -> State:
        """Follows the action, and returns a state that covers every point at which it could be interrupted."""
        self._partial_states.append(self.snapshot())
        action()
        return self._partial_states.pop()

    def until_fixed_point(self, action: Callable[[], object]) -> None:
        """Follows an action that is done any number of times, until another round shows nothing new."""
        start = self.snapshot()
        widened: list[object] = []
        for round in range(_MAX_ROUNDS):
            before = self.snapshot()
            action()
            self.merge([before])
            for cell in widened:
                self._widen(cell)
            changed = self._changed(before, start)
            if not changed:
                return
            for cell in changed:
                # Widening a container loses more than widening a string, so containers get more rounds to settle.
                holds_boxes = isinstance(cell, Box) or any(isinstance(option, Box) for option in self.state[cell])
                if round >= (4 if holds_boxes else 2):
                    self._widen(cell)
                    widened.append(cell)
        raise TooComplex

    def _changed(self, before: State, start: State) -> list[object]:
        def differs(cell: object) -> bool:
            return self.shape(before[cell], before, start) != self.shape(self.state[cell], self.state, start)

        written = [cell for cell, held in before.items() if self.state[cell] is not held and cell is not DEAD_BRANCHES]
        changed = list(filter(differs, written))
        if changed and all(isinstance(cell, Box) and cell not in start for cell in changed):
            # A round may change a box that an earlier round created. That counts only if the change is visible through
            # a variable or an older box.
            outside = (cell for cell in before if not isinstance(cell, Box) or cell in start)
            return changed if any(map(differs, outside)) else []
        return changed

    def _widen(self, cell: object) -> None:
        """Gives up on a cell that keeps changing, so that the loop's analysis can end."""
        if isinstance(cell, Box):
            self.escape((cell,))
        else:
            self.escape(tuple(option for option in self.state[cell] if isinstance(option, Box | ScriptObject)))
            self.write(cell, either(self.state[cell], ANYTHING))

    def shape(self, held: Any, state: State, older: State, depth: int = 0) -> object:
        """Returns a key that compares containers by their contents. Boxes in `older` are compared by identity."""

        def inner(part: object) -> object:
            return self.shape(part, state, older, depth + 1)

        self.spend()
        match held:
            case _ if depth > _MAX_DEPTH:
                return None
            case tuple():
                return frozenset(map(inner, held))
            case Box():
                return held if held in older else inner(state.get(held))
            case Fields():
                return frozenset((key, inner(value)) for key, value in held.known.items()), inner(held.others)
            case Items():
                return held.is_exact, *map(inner, held.values)
            case ScriptObject():
                return ScriptObject, inner(held.attributes)
            case Partial():
                return Partial, inner(held.callee), inner(held.given.everything)
        return held.node if isinstance(held, Function) else held.site if isinstance(held, Deferred) else held

    # Turning values into a tool's arguments

    def variants(self, value: Value, depth: int = 0) -> list[Any]:
        """Returns each piece of plain data that the value may be, with UNKNOWN for the parts that are not known."""
        if UNKNOWN in value:
            # UNKNOWN also covers an empty initial value such as None, which the tool's schema might refuse.
            value = tuple(option for option in value if not isinstance(option, Constant) or option.value)
        found = [variant for option in value for variant in self._variants(option, depth)]
        self.spend(len(found))
        return list({repr(variant): variant for variant in found}.values()) if len(found) > 1 else found

    def _variants(self, option: object, depth: int) -> list[Any]:
        contents = self.contents(option) if depth < _MAX_DEPTH else None
        if isinstance(contents, Fields) and all(key.kind is str for key in contents.known):
            kind, keys = OpenObject if contents.others else dict, [key.value for key in contents.known]
            rows = self._combinations(contents.known.values(), depth)
            return [
                kind({key: each for key, each in zip(keys, row, strict=True) if each is not ABSENT}) for row in rows
            ]
        if isinstance(contents, Items) and contents.is_exact:
            return [list(row) for row in self._combinations(contents.values, depth)]
        return [option.value if isinstance(option, Constant) else ABSENT if option is ABSENT else UNKNOWN]

    def _combinations(self, values: Iterable[Value], depth: int) -> list[tuple[Any, ...]]:
        choices = [self.variants(value, depth + 1) or [UNKNOWN] for value in values]
        while prod(map(len, choices)) > _MAX_VARIANTS:
            self.spend(len(choices))
            choices[max(range(len(choices)), key=lambda index: len(choices[index]))] = [UNKNOWN]
        self.spend(prod(map(len, choices)) * len(choices))
        self.spend(
            sum(len(each) for choice in choices for each in choice if type(each) is str)
            * prod(map(len, choices))
            // 200
        )
        return list(product(*choices))


def _either_held(cell: object, first: Any, second: Any) -> Any:
    return joined(first, second) if isinstance(cell, Box) else either(first, second)
