"""Follows calls: into the script's own functions, and out to `call_tool`."""

import ast
from abc import ABC, abstractmethod

from gate.policy.arguments import UNKNOWN
from gate.policy.carried.python import library
from gate.policy.carried.python.memory import Memory, State
from gate.policy.carried.python.values import (
    ABSENT,
    ANYTHING,
    CALL_TOOL,
    Fields,
    Function,
    Given,
    Items,
    Named,
    Partial,
    Scope,
    Value,
    any_of,
    constant,
    either,
    field_of,
    present,
    updated,
)

_NAME_KEYWORDS = ("name", "tool_name", "tool")
_ARGUMENT_KEYWORDS = ("params", "arguments", "args", "parameters")
_APPLYING = frozenset({"sorted", "min", "max", "filter", "map", "next", "iter"})
ANY_ARGUMENTS = Given(named=Fields(others=ANYTHING), more=ANYTHING)


class Calls(Memory, ABC):
    def __init__(self) -> None:
        super().__init__()
        self.calls: dict[str, tuple[object, object]] = {}
        self.entered: set[ast.AST] = set()
        self.returns: list[tuple[Value, State]] = []
        self._running: list[ast.AST] = []
        self._is_stirring = False

    @abstractmethod
    def body_of(self, function: Function) -> Value:
        """Follows the function's body in the current scope, and gives what it returns by running off its end."""

    def call(self, callee: Value, given: Given) -> Value:
        if len(callee) == 1:
            return self._call(callee[0], given)
        results: list[Value] = []
        for option in callee:
            self.maybe(lambda option=option: results.append(self._call(option, given)))  # type: ignore[misc]
        return either(*results)

    def call_method(self, holder: Value, name: str, given: Given) -> Value:
        results = []
        for option in holder:
            if isinstance(option, Named):
                results.append(self._call(Named(f"{option.name}.{name}"), given))
            elif name == "sort" and isinstance(items := self.contents(option), Items):
                self.change(holder, option, any_of(items.values))
                results.append(self._apply("sorted", Given(((option,),), given.named)))
            else:
                result = library.method_result(self, holder, option, name, given)
                results.append(result or self._call_unknown(either((option,), given.everything)))
        return either(*results)

    def stir(self) -> None:
        """Code that is not followed runs here, and may call the functions that it was handed."""
        if self.loose and not self._is_stirring:
            self._is_stirring = True
            self.repeatedly(self._call_loose)
            self._is_stirring = False

    def _call_loose(self) -> None:
        for function in list(self.loose.values()):
            self.maybe(lambda function=function: self.lose(self._enter(function, ANY_ARGUMENTS)))  # type: ignore[misc]

    def _call(self, callee: object, given: Given) -> Value:
        self.spend()
        if callee == CALL_TOOL:
            self._record(given)
            return ANYTHING
        if isinstance(callee, Function):
            return self._enter(callee, given)
        if isinstance(callee, Partial):
            first = callee.given
            more = either(first.more, *given.positional, given.more) if first.more else given.more
            positional = first.positional if first.more else (*first.positional, *given.positional)
            return self.call(callee.callee, Given(positional, updated(first.named, given.named), more))
        if isinstance(callee, Named) and callee.name in _APPLYING and not (given.more or given.named.others):
            return self._apply(callee.name, given)
        result = library.function_result(self, callee.name, given) if isinstance(callee, Named) else None
        return result or self._call_unknown(given.everything)

    def _call_unknown(self, handed: Value) -> Value:
        self.lose(handed)
        self.stir()
        return ANYTHING

    def _apply(self, name: str, given: Given) -> Value:
        """A built-in that goes through a sequence, perhaps calling a function on each item."""
        takes_function = name in ("map", "filter")
        function = given.at(0) if takes_function else present(field_of(given.named, constant("key")[0]))
        sources = given.positional[takes_function:]
        items = tuple(either(*self.items(source).values) or ANYTHING for source in sources)
        results: list[Value] = []
        if function:
            self.repeatedly(lambda: results.append(self.call(function, Given(items))))
        if name in ("min", "max", "next"):
            return either(*items, *sources[1:], *(sources if sources[1:] else ()), *given.named.known.values())
        return self.box(any_of(results if name == "map" else items))

    def _record(self, given: Given) -> None:
        names = _argument(given, 0, _NAME_KEYWORDS) or ANYTHING
        arguments = _argument(given, 1, _ARGUMENT_KEYWORDS)
        others = {
            key: value
            for key, value in given.named.known.items()
            if key.value not in _NAME_KEYWORDS[: 0 if given.positional else None]
        }
        if not arguments:
            # Some sandboxes take the tool's arguments as keywords.
            arguments = self.box(Fields(others))
        for name in self.variants(names):
            for variant in self.variants(arguments) or [UNKNOWN]:
                self.calls.setdefault(repr((name, variant)), (name, variant))

    def _enter(self, function: Function, given: Given) -> Value:
        self.entered.add(function.node)
        if function.node in self._running:
            return self._recurse(function, given)
        outer = self.scope, self.returns
        self.scope, self.returns = Scope(function.scope), []
        self._running.append(function.node)
        self._bind_parameters(function, given)
        result = either(self.body_of(function), *(value for value, _ in self.returns))
        self.merge(state for _, state in self.returns)
        self._running.pop()
        self.scope, self.returns = outer
        return result or ANYTHING

    def _recurse(self, function: Function, given: Given) -> Value:
        """A call to itself is followed later, once, with nothing known of its arguments."""
        self.lose(either((function,), given.everything))
        return ANYTHING

    def _bind_parameters(self, function: Function, given: Given) -> None:
        signature = function.node.args
        ordered = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        names = [*ordered, *(each.arg for each in signature.kwonlyargs)]
        for index, name in enumerate(names):
            named = field_of(given.named, constant(name)[0])
            if index < min(len(ordered), len(given.positional)):
                self.bind(name, given.positional[index])
            else:
                default = function.defaults.get(name, ()) if ABSENT in named else ()
                self.bind(name, either(present(named), default, given.more if index < len(ordered) else ()))
        if signature.vararg:
            rest = given.positional[len(ordered) :]
            self.bind(signature.vararg.arg, self.box(any_of([*rest, given.more]) if given.more else Items(rest)))
        if signature.kwarg:
            taken = names[len(signature.posonlyargs) :]
            left = {key: value for key, value in given.named.known.items() if key.value not in taken}
            self.bind(signature.kwarg.arg, self.box(Fields(left, given.named.others)))


def _argument(given: Given, position: int, keywords: tuple[str, ...]) -> Value:
    if position < len(given.positional):
        return given.positional[position]
    named = [present(value) for key, value in given.named.known.items() if key.value in keywords]
    return either(*named, given.more, given.named.others)
