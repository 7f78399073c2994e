"""How long after an agent asks is the approver's browser notified? `python -m tests.benchmarks.notification_latency`

Timed from just before the decision request to the making of the Notification in Chromium, with two web workers.
"""

import argparse
import os
import random
import statistics
import time

import django


def measure(calls):
    from tests.support.browser import Windows, launched_chromium
    from tests.support.inbox import POLICY, RECORD_NOTIFICATIONS, open_inbox, sign_in
    from tests.support.live import LiveGate

    pauses = random.Random(0)
    with LiveGate(POLICY, workers=2) as gate, launched_chromium() as chromium:
        page = Windows(chromium).open(permissions=["notifications"])
        page.context.add_init_script(RECORD_NOTIFICATIONS)
        sign_in(page, gate, "ada")
        open_inbox(page, gate)
        gate.decide("lab/search")
        for number in range(calls):
            # Spreads the calls over the phases of the poll.
            page.wait_for_timeout(pauses.uniform(300, 500))
            asked_at = time.time() * 1000
            held = gate.decide("lab/purge", {"id": number})
            page.wait_for_function("count => notified.length > count", arg=number, polling=50)
            yield page.evaluate("notified.at(-1).at") - asked_at
            gate.answer(held, "deny")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=40)
    calls = parser.parse_args().calls
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    delays = list(measure(calls))
    print(f"{calls} held calls: median {statistics.median(delays):.0f} ms, slowest {max(delays):.0f} ms")


if __name__ == "__main__":
    main()
