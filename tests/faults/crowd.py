"""A policy with one agent that has room, and one that is past its rate at its third call."""

GRANTS = [{"tools": "*", "level": "full"}]
POLICY = {
    "users": [{"name": "ada"}],
    "servers": [
        {
            "name": "lab",
            "vetted": True,
            "tools": [
                {"name": "read", "input_schema": {"type": "object"}, "labels": []},
                {
                    "name": "purge",
                    "input_schema": {"type": "object"},
                    "labels": ["writes"],
                    "destructive": [{"severity": "irreversible", "says": "Purges it"}],
                },
            ],
        }
    ],
    "profiles": [
        {"name": "roomy", "grants": GRANTS, "calls_per_minute": 1_000_000},
        {"name": "tight", "grants": GRANTS, "calls_per_minute": 2},
    ],
    "agents": [
        {"name": "bot", "owner": "ada", "profile": "roomy"},
        {"name": "flood", "owner": "ada", "profile": "tight"},
    ],
}
