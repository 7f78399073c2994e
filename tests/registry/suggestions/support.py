from registry.suggestions import suggest_offline


def tool(name, description="", *texts, hints=None, **schemas):
    properties = {key: {"type": "string"} for key in texts} | schemas
    definition = {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}
    return definition | ({"annotations": hints} if hints else {})


def suggested(definition):
    return suggest_offline([definition])[0]


def letters(suggestion):
    found = [leg for leg in ("private", "untrusted", "writes") if leg in suggestion.labels]
    return "".join(leg[0] for leg in found).upper() + "D" * suggestion.destructive
