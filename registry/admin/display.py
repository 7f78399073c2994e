"""Small pieces of HTML for lists and read-only fields."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Model
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.timesince import timesince

NOTHING = "—"


def badge(word: str) -> SafeString:
    """The style sheet gives each word its colour."""
    return format_html('<span class="tg-badge" data-word="{0}">{0}</span>', word)


def badges(words: Iterable[str]) -> str:
    return format_html_join(" ", "{}", ((badge(word),) for word in words)) or NOTHING


def text(foreign: str) -> str:
    """Text from an agent or a server, with its invisible characters spelled out."""
    return render_to_string("admin/trigate/text.html", {"text": foreign}) if foreign else NOTHING


def lines(items: Iterable[Any]) -> str:
    return format_html_join("", "<div>{}</div>", ((item,) for item in items)) or NOTHING


def json_block(value: Any) -> str:
    return render_to_string("admin/trigate/json.html", {"value": value})


def page_of(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def link(url: str, words: Any) -> SafeString:
    return format_html('<a class="tg-link" href="{}">{}</a>', url, words)


def ago(moment: datetime | None) -> str:
    if moment is None:
        return NOTHING
    passed = timesince(moment, depth=1)
    words = "just now" if passed.startswith("0") else f"{passed} ago"
    return format_html('<time datetime="{0}" title="{0}">{1}</time>', moment.isoformat(timespec="seconds"), words)
