"""A script's variables and containers at one point, and how branches and loops combine them."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import product
from math import prod
from typing import Any

from gate.policy.arguments import UNKNOWN, OpenObject
from gate.policy.carried.python.values import (
    ABSENT,
    ANYTHING,
    CALL_TOOL,
    Box,
    Constant,
    Contents,
    Fields,
    Function,
    Items,
    Named,
    Partial,
    Scope,
    TooIntricate,
    Value,
    any_of,
    constant,
    either,
    joined,
    parts_of,
)

_MOST_WORK = 300_000
_MOST_ROUNDS = 8
_MOST_VARIANTS = 200
_MOST_DEPTH = 12

State = dict[Any, Any]
"""A Value for each (scope, name), and Contents for each Box."""


class Memory:
    def __init__(self) -> None:
        self.module = self.scope = Scope()
        self.state: State = {(self.module, "call_tool"): (CALL_TOOL,)}
        self.doubts: list[str] = []
        self.loose: dict[object, Function] = {}
        """Functions that code which is not followed may call."""
        self.trails: list[State] = []
        """For each open `try`, everything that a cell has held since it began."""
        self._work = 0

    def spend(self, work: int = 1) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise TooIntricate

    def write(self, cell: object, held: Any) -> None:
        self.spend(1 + len(self.trails) + (len(parts_of(held)) // 20 if isinstance(cell, Box) else 0))
        self.state[cell] = held
        for trail in self.trails:
            trail[cell] = _either_held(cell, trail[cell], held) if cell in trail else held

    def bind(self, name: str, value: Value) -> None:
        self.write((self.scope.elsewhere.get(name, self.scope), name), value or ANYTHING)

    def look_up(self, name: str) -> Value:
        scope: Scope | None = self.scope.elsewhere.get(name, self.scope)
        while scope and (scope, name) not in self.state:
            scope = scope.parent
        found: Value = self.state[scope, name] if scope else (Named(name),)
        return found

    def box(self, contents: Contents) -> Value:
        box = Box()
        self.write(box, contents)
        return (box,)

    def contents(self, option: object) -> Contents:
        return self.state.get(option) if isinstance(option, Box) else None

    def change(self, target: Value, box: Box, contents: Contents) -> None:
        """Changes one of the boxes that the target may be."""
        self.write(box, contents if len(target) == 1 else joined(self.contents(box), contents))

    def lose(self, value: Value) -> None:
        """The value goes where it cannot be followed."""
        for option in value:
            self.spend()
            if option == CALL_TOOL:
                self.doubts.append("it hands call_tool to code that cannot be followed")
            elif isinstance(option, Function):
                self.loose[option.node] = option
            elif isinstance(option, Partial):
                self.lose(either(option.callee, option.given.everything))
            elif (contents := self.contents(option)) is not None:
                self.write(option, None)
                self.lose(either(*parts_of(contents)))

    def items(self, value: Value) -> Items:
        """What iterating over it gives."""
        found = [self._items(option) for option in value]
        self.spend(sum(len(each.values) for each in found) // 10)
        return found[0] if len(found) == 1 else any_of(each for items in found for each in items.values)

    def _items(self, option: object) -> Items:
        contents = self.contents(option)
        if isinstance(contents, Fields):
            keys = tuple((key,) for key in contents.known)
            is_exact = not contents.others and not any(ABSENT in value for value in contents.known.values())
            return Items(keys) if is_exact else any_of([*keys, ANYTHING if contents.others else ()])
        return contents or any_of([ANYTHING])

    def fields(self, value: Value) -> Fields:
        """What `**` makes of it."""
        # `extra or {}` leaves None among the alternatives, which `**` would refuse.
        found = [self._fields(option) for option in value if not isinstance(option, Constant)] or [Fields()]
        merged = reduce(joined, found[1:], found[0])  # type: ignore[arg-type]
        assert isinstance(merged, Fields)
        return merged

    def _fields(self, option: object) -> Fields:
        contents = self.contents(option)
        if isinstance(contents, Fields):
            return contents
        if contents is not None:
            self.lose((option,))
        return Fields(others=ANYTHING)

    def lifted(self, data: object) -> Value:
        if isinstance(data, dict):
            return self.box(Fields({constant(key)[0]: self.lifted(value) for key, value in data.items()}))
        return self.box(Items(tuple(map(self.lifted, data)))) if isinstance(data, list | tuple) else constant(data)

    # Branches and loops

    def snapshot(self) -> State:
        self.spend(len(self.state) // 100)
        return dict(self.state)

    def merge(self, states: Iterable[State]) -> None:
        """From here on, things are as they are now or as in any of these."""
        for other in states:
            self.spend(len(other) // 30)
            for cell, held in other.items():
                if self.state.setdefault(cell, held) is not held:
                    self.spend()
                    self.state[cell] = _either_held(cell, self.state[cell], held)

    def maybe(self, action: Callable[[], object]) -> None:
        before = self.snapshot()
        action()
        self.merge([before])

    def repeatedly(self, action: Callable[[], object]) -> None:
        """Follows an action that is done any number of times, until another round shows nothing new."""
        for round in range(_MOST_ROUNDS):
            before = self.snapshot()
            action()
            self.merge([before])
            changed = [
                cell
                for cell, held in before.items()
                if self.state[cell] is not held
                and self._shape(held, before) != self._shape(self.state[cell], self.state)
            ]
            if not changed:
                return
            for cell in changed if round >= 2 else ():
                self._widen(cell)
        raise TooIntricate

    def _widen(self, cell: object) -> None:
        if isinstance(cell, Box):
            self.lose((cell,))
        else:
            self.lose(tuple(option for option in self.state[cell] if isinstance(option, Box)))
            self.write(cell, either(self.state[cell], ANYTHING))

    def _shape(self, held: Any, state: State, depth: int = 0) -> object:
        """Equal for things that differ only in which boxes hold them."""
        self.spend()
        if depth > _MOST_DEPTH:
            return None
        if isinstance(held, Fields):
            known = frozenset((key, self._shape(value, state, depth + 1)) for key, value in held.known.items())
            return known, self._shape(held.others, state, depth + 1)
        if isinstance(held, Items):
            return held.is_exact, *(self._shape(value, state, depth + 1) for value in held.values)
        if isinstance(held, tuple):
            return frozenset(self._shape(option, state, depth + 1) for option in held)
        if isinstance(held, Box):
            return self._shape(state.get(held), state, depth + 1)
        return held.node if isinstance(held, Function) else Partial if isinstance(held, Partial) else held

    # As a tool would receive it

    def variants(self, value: Value, depth: int = 0) -> list[Any]:
        """The plain data that it may be, with UNKNOWN where that cannot be said."""
        found = [variant for option in value for variant in self._variants(option, depth)]
        self.spend(len(found))
        return list({repr(variant): variant for variant in found}.values()) if len(found) > 1 else found

    def _variants(self, option: object, depth: int) -> list[Any]:
        contents = self.contents(option) if depth < _MOST_DEPTH else None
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
        while prod(map(len, choices)) > _MOST_VARIANTS:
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
