from html.parser import HTMLParser
from urllib.parse import urlencode

from django.utils import timezone

from registry.mcp.discovery import Listing, listing_store


def tool(name, description="", *arguments):
    schema = {"type": "object", "properties": {each: {"type": "string"} for each in arguments}}
    return {"name": name, "description": description, "inputSchema": schema}


def discover(server, *definitions):
    tools = {each["name"]: each for each in definitions}
    listing_store(
        server=server, listing=Listing(tools=tools, refused=(), incomplete="", info={}, asked_at=timezone.now())
    )
    return {each.name: each for each in server.tools.all()}


class Review(HTMLParser):
    """The review page, with the fields that a browser would post."""

    def __init__(self, client, server):
        super().__init__()
        self.client, self.url, self.fields = client, f"/admin/registry/tool/review/?server={server.pk}", {}
        self.text = client.get(self.url).text
        self.feed(self.text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "input" and (given.get("type") == "hidden" or "checked" in given) and "name" in given:
            self.fields.setdefault(given["name"], []).append(given.get("value", "on"))

    def set(self, tool, **answers):
        self.fields |= {f"{tool.pk}-{key}": value for key, value in answers.items()}
        return self

    def save(self):
        return self.client.post(self.url, {"packed": urlencode(self.fields, doseq=True)}, follow=True).text
