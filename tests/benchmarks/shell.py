"""Times the shell classifier on commands of several shapes and sizes, in processor time. None is executed.

Run it as: python -m tests.benchmarks.shell
"""

import sys
from functools import partial

from gate.policy.analyzers.shell import compile_packs, losses_in
from registry.packs import builtin_packs
from tests.benchmarks.classifying import milliseconds

SIZES = (2_000, 16_000, 128_000)
BUDGET_MS = 2
# sqlglot alone needs more than the budget to parse 2 kB of SQL, so this is held only to linear growth.
PAST_THE_BUDGET = {"sql"}
ROUNDS = 5
SCRIPT = """\
cd "$PROJECT/services/billing{n}" && git status --short | head -20
for name in api worker; do docker compose logs --tail 50 "$name" > "/tmp/logs/$name.txt" 2>&1; done
curl -sS -H "x-api-key: $GALAXY_KEY" "https://galaxy.example.org/api/histories/{n}/contents?v=dev" | jq -r '.[].id'
if [ -d /srv/exports/{n} ]; then sudo rm -rf /srv/exports/{n}; fi
python -m pytest tests/test_invoices.py -k 'refund and not slow' --maxfail 1 && git commit -am "Round refunds"
"""
SHAPES = {
    "script": ("", SCRIPT, ""),
    "heredoc": ("cat > notes.md <<EOF\n", "Step {n}: never run rm -rf on $HOME, and keep a backup.\n", "EOF"),
    "operands": ("rm -f", " reports/2024/summary-{n}.csv", ""),
    "chain": ("true", " && git add src/module_{n}.py", ""),
    "pipelines": ("", "cat part_{n}.txt | sort | uniq -c | head -5\n", ""),
    "removals": ("", 'rm -rf "/srv/exports/$YEAR/batch-{n}" && echo "removed batch {n}"\n', ""),
    "cloud": ("", "aws s3 rm s3://lab-archive/runs/{n}/ --recursive; kubectl -n lab delete job run-{n}\n", ""),
    "requests": ("", 'curl -s -X DELETE -H "x-api-key: $KEY" "$GALAXY/api/histories/{n}?purge=true"\n', ""),
    "python": ("python3 - <<'EOF'\n", 'rows_{n} = load("part-{n}.csv")  # kept for the report\n', "EOF"),
    "sql": (
        "psql lab <<'EOF'\n",
        "UPDATE samples SET state = 'archived' WHERE batch = {n} AND site = 'north';\n",
        "EOF",
    ),
}


def command_of(shape, size):
    start, unit, end = SHAPES[shape]
    pieces, length = [start], len(start) + len(end)
    while length < size:
        pieces.append(unit.replace("{n}", str(len(pieces))))
        length += len(pieces[-1])
    return "".join(pieces) + end


def main():
    timed = partial(
        milliseconds, partial(losses_in, rules=compile_packs(builtin_packs())), unreadable="shell/unreadable"
    )
    commands = {shape: [command_of(shape, size) for size in SIZES] for shape in SHAPES}
    # The fastest round is the one that other work on the machine disturbed least.
    rounds = [
        {shape: [timed(text) * 2000 / len(text) for text in texts] for shape, texts in commands.items()}
        for _ in range(ROUNDS)
    ]
    print(f"{'ms for 2 kB, at':<16}", *(f"{size // 1000:>4} kB" for size in SIZES))
    held = True
    for shape in SHAPES:
        rates = [min(each[shape][at] for each in rounds) for at in range(len(SIZES))]
        print(f"{shape:<16}", *(f"{rate:7.2f}" for rate in rates))
        held &= (rates[0] < BUDGET_MS or shape in PAST_THE_BUDGET) and rates[-1] < 2 * rates[0]
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
