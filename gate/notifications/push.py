"""Sends one Web Push message."""

import json
import logging
from dataclasses import asdict
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from django.conf import settings
from django.core.exceptions import ValidationError

from gate.models.approvals import LIFETIME
from gate.models.notifications import PushSubscription
from gate.notifications.messages import GoneError, Message, NotSentError
from gate.notifications.subscriptions import permitted_host, push_key
from registry.secrets.encryption import decrypt

TIMEOUT_SECONDS = 10


def send(subscription: PushSubscription, message: Message) -> None:
    import requests
    from py_vapid import Vapid
    from pywebpush import WebPushException, webpush

    # It can quote the address, which is the browser's secret.
    logging.getLogger("urllib3").propagate = False
    browser = json.loads(decrypt(subscription.ciphertext))
    try:
        # The list may have become shorter since the browser subscribed.
        permitted_host(browser["endpoint"])
    except ValidationError:
        raise NotSentError("Its push service is no longer among TRIGATE_PUSH_HOSTS.") from None
    # The strict check refuses a contact that has a port or an IP address.
    key = Vapid(load_pem_private_key(decrypt(push_key().ciphertext).encode(), None), conf={"no-strict": True})
    with requests.Session() as session:
        session.max_redirects = 0
        try:
            webpush(
                browser,
                json.dumps(asdict(message)),
                vapid_private_key=key,
                vapid_claims={"sub": _contact()},
                ttl=int(LIFETIME.total_seconds()),
                headers={"Urgency": "high"},
                timeout=TIMEOUT_SECONDS,
                requests_session=session,
            )
        except WebPushException as error:
            status = getattr(error.response, "status_code", None)
            refusal = GoneError if status in (404, 410) else NotSentError
            raise refusal(f"The push service answered with HTTP status {status}.") from None
        except requests.TooManyRedirects:
            raise NotSentError("The push service answered with a redirect, which is not followed.") from None
        except requests.RequestException:
            raise NotSentError("Could not connect to the push service, or it did not answer in time.") from None


def _contact() -> str:
    site: str = settings.TRIGATE_PUBLIC_URL
    return site if site.startswith("https://") else f"mailto:trigate@{urlsplit(site).hostname}"
