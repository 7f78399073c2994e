"""Why a call did not run, or why its result was kept back."""

from gate.client.sdk.answers import Decision
from gate.client.settings import ClientError


class RefusedError(ClientError):
    """The gate did not allow the call. The message is written for the model."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return self.decision.message


class DeniedError(RefusedError):
    """Repeating the call will not help."""


class HeldError(RefusedError):
    """A person has yet to answer at `decision.approval.url`."""


class ArgumentsError(ClientError):
    """The arguments cannot be shown to the gate as the function would get them."""


class NoAnswerError(ClientError):
    """The gate is out of reach, turned the request down, or did not answer as Trigate does."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class RateLimitedError(NoAnswerError):
    def __init__(self, message: str, retry_after: float = 1) -> None:
        super().__init__(message, 429)
        self.retry_after = retry_after


class ResultWithheldError(ClientError):
    """The function ran, but the gate has not seen its result, so a model should not either."""

    def __init__(self, message: str, result: object = None) -> None:
        super().__init__(message)
        self.result = result
        """What the function returned or raised."""
