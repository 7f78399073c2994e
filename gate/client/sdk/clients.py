"""The two clients. They differ only in whether their own methods are awaited."""

import functools
import os
import ssl
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, Self, overload

from gate.client.sdk import exchanges
from gate.client.sdk.answers import Decision
from gate.client.sdk.connection import Connection
from gate.client.sdk.guard import Guard, Raising, Returning
from gate.client.sdk.values import arguments_as_json
from gate.client.settings import ClientError, Settings

DEFAULT_WAIT_SECONDS = 300

# Shared, so that tools guarded by different clients still make one conversation.
_conversation: ContextVar[str | None] = ContextVar("trigate_conversation", default=None)


class _BaseClient:
    def __init__(
        self,
        *,
        url: str = "",
        key: str = "",
        key_file: str | os.PathLike[str] = "",
        timeout: float | None = None,
        conversation: str | None = None,
        attended: bool = True,
        model_tier: Literal["capable", "weak"] = "capable",
        proxy: str | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        """What is left out of `url`, `key`, `key_file` and `timeout` comes from the TRIGATE_ variables."""
        self._settings = Settings(url=url, key=key, key_file=os.fspath(key_file), timeout=timeout)
        self._connection = Connection(self._settings, proxy=proxy, tls=tls)
        self._own_conversation = conversation
        self._standing = {"attended": attended, "model_tier": model_tier}
        self._uses_blocks = False

    def __repr__(self) -> str:
        return f"{type(self).__name__}(url={self._settings.url!r})"

    @contextmanager
    def conversation(self, name: str | None = None) -> Iterator[str]:
        """Calls in this block, and in the tasks that it starts, join this conversation. Left out: a new one."""
        name = uuid.uuid4().hex if name is None else name
        self._uses_blocks = True
        token = _conversation.set(name)
        try:
            yield name
        finally:
            _conversation.reset(token)

    @overload
    def guard(
        self,
        tool: str,
        *,
        on_refusal: Literal["raise"] = ...,
        ignore: Collection[str] = ...,
        wait: float = ...,
        on_hold: Callable[[Decision], object] | None = ...,
        background: bool = ...,
    ) -> Raising: ...
    @overload
    def guard(
        self,
        tool: str,
        *,
        on_refusal: Literal["return"],
        ignore: Collection[str] = ...,
        wait: float = ...,
        on_hold: Callable[[Decision], object] | None = ...,
        background: bool = ...,
    ) -> Returning: ...
    def guard(
        self,
        tool: str,
        *,
        on_refusal: str = "raise",
        ignore: Collection[str] = (),
        wait: float = 0,
        on_hold: Callable[[Decision], object] | None = None,
        background: bool = False,
    ) -> Raising | Returning:
        """Decorates a plain or async function, so that each call is decided as `tool` and its result reported.

        A call that may not run raises a ClientError, or with `on_refusal="return"` returns a message for the model.
        `ignore` names parameters in which the model has no say. A held call is passed to `on_hold`, and then waits
        up to `wait` seconds for its answer.
        """
        if not isinstance(tool, str):
            raise TypeError('Name the tool, as in @gate.guard("server/tool").')
        if on_refusal not in ("raise", "return"):
            raise ValueError('`on_refusal` is "raise" or "return".')
        question_for = functools.partial(self._question, tool, conversation=None, background=background, call_id="")
        ignored = [ignore] if isinstance(ignore, str) else ignore
        return Guard(self._connection, question_for, ignored, wait, on_hold, on_refusal == "return")

    def _question(
        self,
        tool: str,
        arguments: Mapping[str, object] | None,
        *,
        conversation: str | None,
        background: bool,
        call_id: str,
    ) -> dict[str, Any]:
        return {
            "tool": tool,
            "arguments": {} if arguments is None else arguments_as_json(arguments),
            "conversation": self._conversation_named(conversation),
            "background": background,
            **self._standing,
            **({"call_id": call_id} if call_id else {}),
        }

    def _conversation_named(self, given: str | None) -> str:
        if given is not None:
            return given
        if (current := _conversation.get()) is not None:
            self._uses_blocks = True
            return current
        if self._uses_blocks:
            # Most likely a thread that was started in a block. Any other conversation would lack that one's labels.
            raise ClientError(
                "This client is used in `conversation()` blocks, and this call is outside them. A new thread does not "
                "inherit its block: enter `conversation(name)` there, or run it by `contextvars.copy_context().run`."
            )
        return self._own_conversation or ""


class Client(_BaseClient):
    """Asks Trigate whether tool calls may run. Threads may share one."""

    def decide(
        self,
        tool: str,
        arguments: Mapping[str, object] | None = None,
        *,
        conversation: str | None = None,
        background: bool = False,
        call_id: str = "",
    ) -> Decision:
        """Run the tool only if the decision is `allowed`. Without a decision, this raises."""
        question = self._question(tool, arguments, conversation=conversation, background=background, call_id=call_id)
        return self._connection.run(exchanges.decide(self._settings, question))

    def wait(self, decision: Decision, timeout: float = DEFAULT_WAIT_SECONDS) -> Decision:
        """The held call's decision once a person has answered; still an `ask` if the time runs out."""
        return self._connection.run(exchanges.wait(self._settings, decision, timeout))

    def report_prompt(self, text: str, *, conversation: str | None = None) -> None:
        """Only for what the user typed: every party in it is vouched for."""
        self._connection.run(exchanges.report_prompt(self._settings, self._conversation_named(conversation), text))

    def report_result(self, decision: Decision, result: object, *, is_error: bool = False) -> None:
        """Call it before the model sees the result."""
        self._connection.run(exchanges.report_result(self._settings, decision, result, is_error=is_error))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_BaseClient):
    """`Client` for asyncio. It works on any event loop; inside `async with` it keeps its connections open."""

    async def decide(
        self,
        tool: str,
        arguments: Mapping[str, object] | None = None,
        *,
        conversation: str | None = None,
        background: bool = False,
        call_id: str = "",
    ) -> Decision:
        """Run the tool only if the decision is `allowed`. Without a decision, this raises."""
        question = self._question(tool, arguments, conversation=conversation, background=background, call_id=call_id)
        return await self._connection.run_async(exchanges.decide(self._settings, question))

    async def wait(self, decision: Decision, timeout: float = DEFAULT_WAIT_SECONDS) -> Decision:
        """The held call's decision once a person has answered; still an `ask` if the time runs out."""
        return await self._connection.run_async(exchanges.wait(self._settings, decision, timeout))

    async def report_prompt(self, text: str, *, conversation: str | None = None) -> None:
        """Only for what the user typed: every party in it is vouched for."""
        name = self._conversation_named(conversation)
        await self._connection.run_async(exchanges.report_prompt(self._settings, name, text))

    async def report_result(self, decision: Decision, result: object, *, is_error: bool = False) -> None:
        """Call it before the model sees the result."""
        await self._connection.run_async(exchanges.report_result(self._settings, decision, result, is_error=is_error))

    async def aclose(self) -> None:
        self._connection.close()
        await self._connection.close_pool()

    async def __aenter__(self) -> Self:
        self._connection.open_pool()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
