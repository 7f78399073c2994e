"""Starts this machine's own gate when a hook, `wrap` or the bridge finds it stopped."""

import json
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from gate.client.files import write_private
from gate.client.settings import ClientError, Settings

# It lies beside the clients' keys, so a client that is given only its key file finds it.
SERVICE_FILE = "service.json"


@dataclass(frozen=True)
class ServiceSettings:
    """How the local gate is run, whoever starts it."""

    # The words that start `trigate`.
    command: list[str]
    port: int
    # The gate's whole environment. That of a client is never used, since a project's settings can add to it.
    environment: dict[str, str]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @classmethod
    def read(cls, path: Path) -> "ServiceSettings | None":
        try:
            return cls(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError):
            raise ClientError(f"Cannot read {path}. Delete it, and run `trigate init` again.") from None

    def save(self, path: Path) -> None:
        write_private(path, json.dumps(asdict(self), indent=2).encode())


def start_gate(settings: Settings) -> bool:
    """Call this once a connection has been refused. It blocks until the gate answers, and may run in many processes.

    It returns False if these settings name no gate that this machine starts, and raises ClientError if the start fails.
    """
    service = ServiceSettings.read(Path(settings.key_file).with_name(SERVICE_FILE)) if settings.key_file else None
    if not service or service.url != settings.url:
        return False
    try:
        # A session of its own lets the start finish even if the client gives up on the caller.
        started = subprocess.run(
            [*service.command, "service", "start"],
            env=service.environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
        )
    except OSError as error:
        raise ClientError(f"Cannot run {service.command[0]}: {error.strerror}. Run `trigate init` again.") from None
    if started.returncode:
        raise ClientError(started.stderr.strip().removeprefix("trigate: ")[-500:])
    return True
