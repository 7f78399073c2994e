import gzip
import json
from contextlib import contextmanager

from tests.support.live import LiveGate

OBJECT = {"type": "object"}
TOOLS = [
    {"name": "notes", "input_schema": OBJECT, "labels": ["private"]},
    {"name": "web", "input_schema": OBJECT, "labels": ["untrusted"]},
    {"name": "send", "input_schema": OBJECT, "labels": ["writes"], "destinations": ["to"]},
    {
        "name": "purge",
        "input_schema": OBJECT,
        "labels": ["writes"],
        "destructive": [{"severity": "irreversible", "says": "Purges {id}"}],
    },
]
POLICY = {
    "users": [{"name": "ada", "groups": ["lab"]}],
    "servers": [
        {"name": "lab", "vetted": True, "curators": ["group:lab"], "tools": TOOLS},
        {"name": "files", "command": ["true"], "env": {"TOKEN": "a-stored-secret"}},
    ],
    "profiles": [{"name": "all", "approvers": ["group:lab"], "grants": [{"tools": "*", "level": "full"}]}],
    "agents": [{"name": "bot", "owner": "ada", "profile": "all"}],
}
AWKWARD = {"text": "é 漢 \0 \\N \t\n", "number": 1e300}


@contextmanager
def empty_install(*, postgres=None):
    """On the database that the suite runs on, unless told which."""
    with LiveGate(migrated=False) as gate:
        if postgres is False:
            gate.env.pop("TRIGATE_DATABASE_URL", None)
        yield gate


def lines_of(path):
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def write_lines(path, lines):
    path.write_bytes(gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode()))
    return path


def tables_of(path):
    """Each table's rows, as sorted mappings, and its last id."""
    tables = {}
    for line in lines_of(path)[1:-1]:
        if isinstance(line, dict):
            columns, rows = line["columns"], []
            tables[line["table"]] = {"last_id": line["last_id"], "rows": rows}
        else:
            rows.append(dict(sorted(zip(columns, line, strict=True))))
    for table in tables.values():
        table["rows"].sort(key=repr)
    return tables
