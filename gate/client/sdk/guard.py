"""Wraps a function so that it runs only when the gate allows it."""

import functools
import inspect
import logging
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from dataclasses import dataclass
from typing import Any, ParamSpec, Protocol, TypeVar, overload

from gate.client.sdk import exchanges
from gate.client.sdk.answers import Decision
from gate.client.sdk.connection import Connection, Exchange
from gate.client.sdk.errors import (
    ArgumentsError,
    DeniedError,
    HeldError,
    RateLimitedError,
    RefusedError,
    ResultWithheldError,
)
from gate.client.sdk.values import arguments_as_json
from gate.client.settings import ClientError

logger = logging.getLogger("gate.client")

P = ParamSpec("P")
R = TypeVar("R")
Reader = Callable[[], dict[str, object]]

_WITHHELD = "The call ran, but its result is withheld because Trigate could not record it. Do not repeat the call."


class Raising(Protocol):
    def __call__(self, function: Callable[P, R], /) -> Callable[P, R]: ...


class Returning(Protocol):
    @overload
    def __call__(
        self, function: Callable[P, Coroutine[Any, Any, R]], /
    ) -> Callable[P, Coroutine[Any, Any, R | str]]: ...
    @overload
    def __call__(self, function: Callable[P, R], /) -> Callable[P, R | str]: ...


class Parameters:
    """Names a call's arguments as the function will get them."""

    def __init__(self, function: Callable[..., Any], ignore: Collection[str]) -> None:
        self.signature = inspect.signature(function)
        names = list(self.signature.parameters)
        if unknown := sorted(set(ignore) - set(names)):
            raise TypeError(f"`ignore` names {', '.join(unknown)}, which {function.__qualname__} does not take.")
        owner = function.__qualname__.rpartition(".")[0]
        is_method = inspect.isfunction(function) and owner and not owner.endswith("<locals>")
        self.ignored = {*ignore, *({"self", "cls"}.intersection(names[:1]) if is_method else ())}

    def reader(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Reader:
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return functools.partial(self._named, bound.arguments)

    def _named(self, bound: Mapping[str, Any]) -> dict[str, object]:
        named: dict[str, object] = {}
        for name, value in bound.items():
            if name in self.ignored:
                continue
            more = value if self.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD else {name: value}
            if twice := sorted(named.keys() & more.keys()):
                raise ArgumentsError(f"The call has two arguments named {twice[0]}.")
            named |= more
        return named


@dataclass(frozen=True, slots=True)
class Guard:
    connection: Connection
    question_for: Callable[[Mapping[str, object]], dict[str, Any]]
    ignore: Collection[str]
    wait: float
    on_hold: Callable[[Decision], object] | None
    returns_refusals: bool

    def __call__(self, function: Callable[..., Any], /) -> Callable[..., Any]:
        if not (inspect.isfunction(function) or inspect.ismethod(function)):
            raise TypeError("A guard takes a function or a method. Put it below the other decorators.")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("A guard cannot take a generator: the gate must see a whole result before the model does.")
        parameters = Parameters(function, self.ignore)

        def guarded(*args: Any, **kwargs: Any) -> Any:
            return self._call(functools.partial(function, *args, **kwargs), parameters.reader(args, kwargs))

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            return await self._call_async(functools.partial(function, *args, **kwargs), parameters.reader(args, kwargs))

        return functools.wraps(function)(guarded_async if inspect.iscoroutinefunction(function) else guarded)

    def _call(self, call: Callable[[], Any], read: Reader) -> Any:
        decision = self.connection.run(self._admit(read))
        if isinstance(decision, str):
            return decision
        try:
            result = call()
        except Exception as error:
            if withheld := self.connection.run(self._report(decision, error, is_error=True)):
                return withheld
            raise
        if inspect.isawaitable(result):
            # An async function behind another decorator's plain wrapper.
            return self._finish_async(decision, lambda: result)
        return self.connection.run(self._report(decision, result)) or result

    async def _call_async(self, call: Callable[[], Awaitable[Any]], read: Reader) -> Any:
        decision = await self.connection.run_async(self._admit(read))
        return decision if isinstance(decision, str) else await self._finish_async(decision, call)

    async def _finish_async(self, decision: Decision, call: Callable[[], Awaitable[Any]]) -> Any:
        try:
            result = await call()
        except Exception as error:
            if withheld := await self.connection.run_async(self._report(decision, error, is_error=True)):
                return withheld
            raise
        return await self.connection.run_async(self._report(decision, result)) or result

    def _admit(self, read: Reader) -> Exchange[Decision | str]:
        """The decision that allows the call, or else the message for the model."""
        try:
            return (yield from self._allowance(read))
        except ClientError as error:
            if not self.returns_refusals:
                raise
            return _for_the_model(error)

    def _allowance(self, read: Reader) -> Exchange[Decision]:
        question, settings = self.question_for(read()), self.connection.settings
        decision = yield from exchanges.decide(settings, question)
        if decision.outcome == "ask" and self.on_hold:
            self.on_hold(decision)
        if self.wait:
            decision = yield from exchanges.wait(settings, decision, self.wait)
        if not decision.allowed:
            raise HeldError(decision) if decision.outcome == "ask" else DeniedError(decision)
        if arguments_as_json(read()) != question["arguments"]:
            raise ArgumentsError("The arguments changed while the gate was deciding.")
        return decision

    def _report(self, decision: Decision, result: object, *, is_error: bool = False) -> Exchange[str | None]:
        """The message that takes the result's place, if the gate did not take it in."""
        told = f"{type(result).__name__}: {result}" if is_error else result
        try:
            yield from exchanges.report_result(self.connection.settings, decision, told, is_error=is_error)
        except ClientError as error:
            if not self.returns_refusals:
                raise ResultWithheldError(f"{_WITHHELD} {error}", result) from None
            logger.error("A result was withheld: %s", error)
            return _WITHHELD
        return None


def _for_the_model(error: ClientError) -> str:
    if isinstance(error, RefusedError):
        return str(error)
    if isinstance(error, ArgumentsError):
        return f"The call did not run. {error}"
    if isinstance(error, RateLimitedError):
        return f"The call did not run: this agent is past its rate. Retry in {error.retry_after:g} s."
    # The cause may name the key's file, which a model has no need to learn.
    logger.error("A call was blocked: %s", error)
    return "The call did not run, because Trigate could not decide it. Do not try another way. Tell the user."
