"""What runs on the agent's machine, Windows included.

Every hook call loads this file, so it imports nothing until one of the Python client's names is asked for.
"""

TYPE_CHECKING = False

__all__ = [
    "Approval",
    "ArgumentsError",
    "AsyncClient",
    "Client",
    "ClientError",
    "Decision",
    "DeniedError",
    "Finding",
    "HeldError",
    "Loss",
    "NoAnswerError",
    "RateLimitedError",
    "RefusedError",
    "ResultWithheldError",
]

if TYPE_CHECKING:
    from gate.client.sdk.answers import Approval, Decision, Finding, Loss
    from gate.client.sdk.clients import AsyncClient, Client
    from gate.client.sdk.errors import (
        ArgumentsError,
        DeniedError,
        HeldError,
        NoAnswerError,
        RateLimitedError,
        RefusedError,
        ResultWithheldError,
    )
    from gate.client.settings import ClientError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from gate.client.sdk import answers, clients, errors

        return next(getattr(module, name) for module in (answers, errors, clients) if hasattr(module, name))
