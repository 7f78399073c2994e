"""Follows calls: into the script's own functions, and through the built-ins and asyncio that call them."""

import ast
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gate.policy.analyzers.python import library, methods
from gate.policy.analyzers.python.deferred_calls import Frame, Scheduler, is_coroutine
from gate.policy.analyzers.python.memory import DEAD_BRANCHES
from gate.policy.analyzers.python.sandbox import Sandbox
from gate.policy.analyzers.python.values import (
    ABSENT,
    ANYTHING,
    FAILURE,
    Box,
    CallArguments,
    Constant,
    Deferred,
    DeferredKind,
    Fields,
    Function,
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
from gate.policy.analyzers.tool_names import Toolbox

_ANY_ARGUMENTS = CallArguments(named=Fields(others=ANYTHING), more=ANYTHING)


class Calls(Scheduler):
    def __init__(self, max_work: int, toolbox: Toolbox) -> None:
        super().__init__(max_work)
        self.toolbox = toolbox
        self.sandbox = Sandbox(self, toolbox)
        self.entered: set[ast.AST] = set()
        self._yields: dict[ast.AST, bool] = {}

    @abstractmethod
    def body_of(self, function: Function) -> Value:
        """Follows the function's body in the current scope, and returns its result if no `return` is reached."""

    def call(self, callee: Value, given: CallArguments) -> Value:
        if len(callee) == 1:
            return self._call(callee[0], given)
        before, paths = self.state, []
        for option in callee:
            self.state = before
            self.state = self.snapshot()
            paths.append((self._call(option, given), self.state))
        return self.converge(paths) if paths else ANYTHING

    def call_with_any_arguments(self, function: Function) -> Value:
        return self._call(function, _ANY_ARGUMENTS)

    def call_method(self, holder: Value, name: str, given: CallArguments) -> Value:
        return either(*(self._call_method(holder, option, name, given) for option in holder))

    def _call_method(self, holder: Value, option: object, name: str, given: CallArguments) -> Value:
        if name == "create_task" and given.positional and all(map(is_coroutine, given.at(0))):
            return self.schedule(given.at(0))
        if isinstance(option, Named):
            return self._call(Named(f"{option.name}.{name}"), given)
        if isinstance(option, Deferred) and is_coroutine(option) and name in ("result", "done", "cancel"):
            return self.resume(option) if name == "result" else ANYTHING
        if name == "sort" and isinstance(option, Box) and isinstance(items := self.contents(option), Items):
            self.change(holder, option, any_of(items.values))
            return self._apply("sorted", CallArguments(((option,),), given.named))
        if result := methods.method_result(self, holder, option, name, given):
            return result
        result = None if isinstance(option, Box) else self.sandbox.call_provided(f".{name}", given)
        if result and name not in self.sandbox.own_names:
            return result
        return self.call_unknown(either((option,), given.everything))

    def _call(self, callee: object, given: CallArguments) -> Value:
        self.spend()
        if isinstance(callee, Function):
            return self._start(callee, given)
        if isinstance(callee, Partial):
            first = callee.given
            more = either(first.more, *given.positional, given.more) if first.more else given.more
            positional = first.positional if first.more else (*first.positional, *given.positional)
            return self.call(
                callee.callee, CallArguments(positional, updated(first.named, given.named), more, given.is_awaited)
            )
        if isinstance(callee, Named):
            name = callee.name
            result = self.sandbox.call_provided(name, given) or self._call_through(name, given)
            return result or library.function_result(self, name, given) or self.call_unknown(given.everything)
        return self.call_unknown(given.everything)

    def call_unknown(self, handed: Value) -> Value:
        """Follows a call into unknown code, which may keep or change its arguments and run any callback."""
        self.escape(handed)
        self.run_background()
        return ANYTHING

    def _escape(self, option: object) -> None:
        if isinstance(option, Named):
            self.sandbox.record_escape(option)
        else:
            super()._escape(option)

    # Library functions that run the script's code

    def _call_through(self, name: str, given: CallArguments) -> Value | None:
        if name == "asyncio.gather":
            return self._gather(given)
        if given.more or given.named.others or not given.positional:
            return None
        match name:
            case "sorted" | "min" | "max" | "next":
                return self._apply(name, given)
            case "map" | "filter":
                return self.defer(lambda: self._apply(name, given), DeferredKind.GENERATOR)
            case "asyncio.run":
                return self.awaited(given.at(0))
            case "asyncio.wait_for":
                return given.at(0)
            case "asyncio.create_task" | "asyncio.ensure_future":
                return self.schedule(given.at(0))
            case "asyncio.as_completed" | "asyncio.wait":
                tasks = any_of([self.schedule(either(*self.items(given.at(0)).values))])
                return self.box(Items((self.box(tasks), self.box(tasks))) if name == "asyncio.wait" else tasks)
            case "asyncio.to_thread":
                return self.defer(
                    lambda: self.call(given.at(0), CallArguments(given.positional[1:], given.named)),
                    DeferredKind.COROUTINE,
                )
        return None

    def _gather(self, given: CallArguments) -> Value:
        def results() -> Value:
            *known, more = self.await_all((*given.positional, given.more))
            # With `return_exceptions`, any result may be an exception.
            failure = (FAILURE,) if given.named.known or given.named.others else ()
            items = tuple(either(each, failure) for each in known)
            return self.box(any_of([*items, more, failure]) if given.more else Items(items))

        gathered = self.defer(results, DeferredKind.COROUTINE)
        # `gather` starts its tasks whether or not it is awaited.
        return gathered if given.is_awaited else self.schedule(gathered)

    def _apply(self, name: str, given: CallArguments) -> Value:
        """Follows a built-in that goes through a sequence and may call a function on each item."""
        takes_function = name in ("map", "filter")
        function = given.at(0) if takes_function else present(field_of(given.named, constant("key")[0]))
        function = tuple(option for option in function if not isinstance(option, Constant))
        sources = given.positional[takes_function:]
        are_items = name in ("min", "max") and len(sources) > 1
        items = [either(*sources)] if are_items else [either(*self.items(each).values) for each in sources]
        if name == "filter" and not function:
            items = [tuple(option for option in item if self.truth((option,)) is not False) for item in items]
        results: list[Value] = []
        if function and all(items):
            self.until_fixed_point(lambda: results.append(self.call(function, CallArguments(tuple(items)))))
        if name in ("min", "max", "next"):
            return either(items[0], *sources[1:], present(field_of(given.named, constant("default")[0])))
        return self.box(any_of(results if name == "map" else items))

    # The script's own functions

    def _start(self, function: Function, given: CallArguments) -> Value:
        self.entered.add(function.node)
        enter = partial(self._enter, function, replace(given, is_awaited=False))
        if self._is_generator(function.node):
            return self.defer(enter, DeferredKind.GENERATOR)
        return self.defer(enter, DeferredKind.COROUTINE) if isinstance(function.node, ast.AsyncFunctionDef) else enter()

    def _is_generator(self, node: ast.AST) -> bool:
        if node not in self._yields:
            self._yields[node] = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in _own_parts(node))
        return self._yields[node]

    def _enter(self, function: Function, given: CallArguments) -> Value:
        parameters = dict(self._parameters(function, given))
        for frame in self.frames:
            if frame.is_open and frame.function is function:
                return self._recurse(frame, parameters)
        frame, outer = Frame(function, self.state[DEAD_BRANCHES]), (self.frames, self.scope)
        self.frames += (frame,)
        result = self._run(frame, function, parameters)
        if frame.recursions:
            self._widen_parameters(frame, parameters)
            self.escape(result)
            self.until_fixed_point(lambda: self._run_again(frame, function, list(parameters)))
            result = ANYTHING
        frame.is_open = False
        self.frames, self.scope = outer
        return result or ANYTHING

    def _run(self, frame: Frame, function: Function, parameters: dict[str, Value]) -> Value:
        self.scope, frame.returns, frame.yields = Scope(function.scope), [], []
        for name, value in parameters.items():
            self.bind(name, value)
        dead_branches, last = self.state[DEAD_BRANCHES], self.body_of(function)
        result = self.converge([*frame.returns, (last, self.state)])
        if not self._is_generator(function.node):
            return result
        self.merge(state for _, state in frame.yields)
        self.escape(result)
        return self.box(any_of(value for value, state in frame.yields if state[DEAD_BRANCHES] == dead_branches))

    def _recurse(self, frame: Frame, parameters: dict[str, Value]) -> Value:
        """Records the arguments of a recursive call, with which `_enter` then follows the outer call again."""
        if self.state[DEAD_BRANCHES] > frame.dead_branches:
            return ANYTHING
        self._widen_parameters(frame, parameters)
        frame.recursions.append(self.snapshot())
        for end in frame.ends:
            self.join_state(end)
        return ANYTHING

    def _widen_parameters(self, frame: Frame, parameters: dict[str, Value]) -> None:
        for name, value in parameters.items():
            cell = frame.parameters, name
            self.write(cell, either(self.state.get(cell, ()), value or ANYTHING))

    def _run_again(self, frame: Frame, function: Function, names: list[str]) -> None:
        self.merge(frame.recursions)
        frame.recursions = []
        self.escape(self._run(frame, function, {name: self.state[frame.parameters, name] for name in names}))
        frame.ends = [self.snapshot()]
        self.merge(frame.recursions)

    def _parameters(self, function: Function, given: CallArguments) -> Iterator[tuple[str, Value]]:
        signature = function.node.args
        ordered = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        names = [*ordered, *(each.arg for each in signature.kwonlyargs)]
        for index, name in enumerate(names):
            named = field_of(given.named, constant(name)[0])
            if index < min(len(ordered), len(given.positional)):
                yield name, given.positional[index]
            else:
                default = function.defaults.get(name, ()) if ABSENT in named else ()
                yield name, either(present(named), default, given.more if index < len(ordered) else ())
        if signature.vararg:
            rest = given.positional[len(ordered) :]
            yield signature.vararg.arg, self.box(any_of([*rest, given.more]) if given.more else Items(rest))
        if signature.kwarg:
            taken = names[len(signature.posonlyargs) :]
            left = {key: value for key, value in given.named.known.items() if key.value not in taken}
            yield signature.kwarg.arg, self.box(Fields(left, given.named.others))


def _own_parts(function: ast.AST) -> Iterator[ast.AST]:
    """Yields the function's nodes, without entering the functions nested in it."""
    waiting = list(ast.iter_child_nodes(function))
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)
