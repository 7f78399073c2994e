"""Times the insights pages, a trial and two previews on the large install of `tests.benchmarks.pages`.

python -m tests.benchmarks.insights FOLDER [--database URL]
"""

import argparse
import os
import sys
from functools import partial
from types import SimpleNamespace

from tests.benchmarks.pages import LIMIT_MS, cpu_clock, measure, prepare


def requests(client):
    from registry.models import Profile, Tool
    from tests.registry.admin.world import url

    profile, tool = Profile.objects.get(name="profile0"), Tool.objects.get(name="t0")
    for address in ("/admin/exposure/", f"/admin/exposure/{profile.pk}/", "/admin/what-if/", "/admin/learning/"):
        yield client.get, address
    yield partial(client.post, data={"agent": 1, "tool": "s0/t200", "labels": "untrusted"}), "/admin/what-if/?trial"
    for row in (profile, tool):
        preview = partial(client.post, data=unchanged_form(client, url(row)) | {"_preview": "1"})
        assert "Nothing has been saved" in preview(url(row)).text
        yield preview, f"{url(row)}?preview"


def unchanged_form(client, address):
    from tests.registry.admin.world import form_data

    # Outside the test runner, only the response itself keeps its context.
    return form_data(SimpleNamespace(get=lambda _: SimpleNamespace(context=client.get(address).context_data)), address)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--database", default="")
    options = parser.parse_args()
    os.environ.update(TRIGATE_HOME=options.folder, TRIGATE_DATABASE_URL=options.database)
    prepare()
    from django.contrib.auth.models import User
    from django.test import Client

    clock, slowest = cpu_clock(), 0
    for name in ("root", "person0"):
        client = Client(SERVER_NAME="localhost")
        client.force_login(User.objects.get(username=name))
        for send, address in requests(client):
            milliseconds, queries = measure(SimpleNamespace(get=send), address, clock, 3)
            print(f"{name:8} {milliseconds:6.0f} ms {queries:4} queries  {address}", flush=True)
            slowest = max(slowest, milliseconds)
    return slowest >= LIMIT_MS


if __name__ == "__main__":
    sys.exit(main())
