"""Times `trigate apply` and `export` on a file of 5,000 declared tools.

Run it as: python -m tests.benchmarks.policy_file
"""

import resource
import time

from tests.support.live import LiveGate

SERVERS, TOOLS = 100, 50


def large_policy():
    def tool(server, number):
        schema = {"type": "object", "properties": {f"argument_{server}_{number}": {"type": "string"}}}
        return {"name": f"tool_{number}", "labels": ["private", "writes"], "input_schema": schema}

    return {"servers": [{"name": f"s{n}", "tools": [tool(n, m) for m in range(TOOLS)]} for n in range(SERVERS)]}


def timed(title, step):
    def processor_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.monotonic(), processor_seconds()
    result = step()
    print(
        f"{title}: {time.monotonic() - began:.1f} s, {processor_seconds() - used:.1f} s of processor time", flush=True
    )
    return result


def main():
    with LiveGate() as gate:
        timed("first apply, JSON", lambda: gate.apply(large_policy()))
        exported = timed("export, YAML", lambda: gate.run("export"))
        printed = timed("apply of that export", lambda: gate.run("apply", "-", stdin=exported))
        assert printed == "Nothing to change.", printed


if __name__ == "__main__":
    main()
