"""The settings of Trigate's host without which a server could not reach the network."""

import os
from collections.abc import Iterable

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "NODE_USE_ENV_PROXY")
_CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "NODE_USE_SYSTEM_CA",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "AWS_CA_BUNDLE",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    "DENO_CERT",
    "NPM_CONFIG_CAFILE",
    "PIP_CERT",
    "UV_NATIVE_TLS",
)


def network_settings(*, besides: Iterable[str] = ()) -> dict[str, str]:
    """Programs read these names in either case, so `besides` leaves out both spellings."""
    wanted = {*_PROXIES, *_CERTIFICATES} - {name.upper() for name in besides}
    return {name: value for name, value in os.environ.items() if name.upper() in wanted}
