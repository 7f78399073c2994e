"""One request to the gate. The caller keeps the deadline."""

import json
import socket

from gate.client.settings import ClientError, Settings

_LONGEST_ANSWER = 2**20


def ask(settings: Settings, path: str, question: dict[str, object]) -> tuple[bool, str]:
    """Whether the client may proceed, and if not, why."""
    gate, body = f"Trigate at {settings.url}", json.dumps(question).encode()
    headers = {"Authorization": f"Bearer {settings.key()}", "Content-Type": "application/json"}
    post = _post_plainly if settings.is_local and settings.url.startswith("http:") else _post
    try:
        status, content = post(settings, path, headers, body)
    except OSError as error:
        cause = getattr(error, "reason", None) or error.strerror or error
        raise ClientError(f"Cannot reach {gate} ({cause}). Is `trigate serve` running?") from None
    try:
        answer = dict(json.loads(content))
    except (ValueError, TypeError):
        answer = {}
    if status == 200 and isinstance(answer.get("proceed"), bool):
        return answer["proceed"], str(answer.get("message") or "Denied by Trigate.")
    if status == 401:
        source = settings.key_file or "TRIGATE_KEY"
        raise ClientError(f"{gate} refused the key in {source}: it is unknown, expired or revoked.")
    if status >= 400 and "detail" in answer:
        raise ClientError(f"{gate} answered HTTP {status}: {str(answer['detail'])[:500]}")
    raise ClientError(f"{settings.url} did not answer as Trigate does (HTTP {status or 'status missing'}).")


def _post_plainly(settings: Settings, path: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
    """For loopback, where importing `http.client` would take longer than all the rest.

    An answer to HTTP/1.0 is never chunked, and ends when the connection does.
    """
    address, slash, prefix = settings.url.removeprefix("http://").partition("/")
    host, _, port = address.rpartition(":") if ":" in address.rpartition("]")[2] else (address, "", "80")
    sent = {"Host": address, "Content-Length": len(body), **headers}
    head = f"POST {slash}{prefix}{path} HTTP/1.0\r\n" + "".join(f"{name}: {value}\r\n" for name, value in sent.items())
    with socket.create_connection((host.strip("[]"), int(port)), settings.timeout + 1) as link:
        link.sendall(f"{head}\r\n".encode() + body)
        with link.makefile("rb") as stream:
            received, _, content = stream.read(_LONGEST_ANSWER).partition(b"\r\n\r\n")
    status = received[9:12]
    return int(status) if received.startswith(b"HTTP/1.") and status.isdigit() else 0, content


def _post(settings: Settings, path: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
    from urllib import request

    # With these handlers alone, no redirect is followed and every status is an answer.
    opener = request.OpenerDirector()
    proxies = request.ProxyHandler({} if settings.is_local else None)
    for handler in (proxies, request.HTTPHandler(), request.HTTPSHandler(), request.UnknownHandler()):
        opener.add_handler(handler)
    with opener.open(request.Request(settings.url + path, body, headers), timeout=settings.timeout + 1) as response:
        return response.status, response.read(_LONGEST_ANSWER)
