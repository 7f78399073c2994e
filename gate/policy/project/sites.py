"""The links that may be followed from a search, or from a page of a site that the user chose."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from urllib.parse import unquote_plus

from gate.policy.arguments import texts_in
from gate.policy.flow import mentions
from gate.policy.flow.parties import Kind, Party, parse

_MAX_LINKS = 2000
_MAX_DEPTH = 12
# A field `url`, as JSON or as the lines into which a structured result is turned.
_HIT = re.compile(r'(?:"url": ?"|^url\n)(https?://[^\s"]+)', re.MULTILINE)
_GITHUB_FILE = re.compile(r"github\.com/([^/]+/[^/]+)/blob/(.+)")
_FROM_ROOT = re.compile(r"""(?:\]\(|href=["'])(/(?!/)[^\s"'()<>\\]{0,2000})""")


def site_token(host: str) -> str:
    """No text can spell it."""
    return f"\0site {host}"


def chosen_in(prompt: str) -> list[str]:
    return [site_token(host) for host in {link.host for link in _links([prompt])}]


def from_prompt(prompt: str) -> list[str]:
    return _with_pages_above(link.key for link in _links([prompt]))


def site_fetched(arguments: object) -> str:
    """The one host of all the links in a call. Empty if there are several, or none."""
    hosts = {link.host for link in _links(texts_in(arguments))}
    return hosts.pop() if len(hosts) == 1 else ""


def from_search(arguments: object, result: str) -> list[str]:
    """A hit counts even if the query holds all its words, as long as it does not hold the link itself."""
    asked = unquote_plus("\n".join(texts_in(arguments))).lower()
    hits = (link.key for link in _links(_HIT.findall(result)) if link.key not in asked)
    return _with_pages_above(chain(hits, _without_echoes(_links([result]), arguments)))


def from_page(host: str, arguments: object, page: str) -> list[str]:
    rooted = (parse(f"https://{host}{found[1]}") for found in islice(_FROM_ROOT.finditer(page), _MAX_LINKS))
    on_site = (link for link in chain(_links([page]), rooted) if link.host == host)
    return _with_pages_above(_without_echoes(on_site, arguments))


def _links(texts: Iterable[str]) -> Iterator[Party]:
    return islice((link for link in mentions.addresses_and_links(texts) if link.kind is Kind.URL), _MAX_LINKS)


def _without_echoes(links: Iterable[Party], arguments: object) -> Iterator[str]:
    """A link does not count if it only echoes the call, since the agent then made it up."""
    asked = "\n".join(texts_in(arguments))
    echoed = mentions.parts_of(f"{asked}\n{unquote_plus(asked)}")
    return (link.key for link in links if not mentions.parts_of(link.key) <= echoed)


def _with_pages_above(links: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(page for link in links for view in _views(link) for page in _cuts(view)))


def _views(link: str) -> list[str]:
    """On GitHub, a file's folders and its plain text have addresses of their own."""
    if not (found := _GITHUB_FILE.fullmatch(link)):
        return [link]
    repository, file = found.groups()
    return [link, f"github.com/{repository}/tree/{file}", f"raw.githubusercontent.com/{repository}/{file}"]


def _cuts(link: str) -> Iterator[str]:
    """The link, and then without its fragment, its query and each part of its path. Cutting it adds no data."""
    yield link
    yield (link := link.partition("#")[0].removesuffix("/"))
    parts = link.partition("?")[0].removesuffix("/").split("/")[:_MAX_DEPTH]
    yield from ("/".join(parts[:end]) for end in range(len(parts), 0, -1))
