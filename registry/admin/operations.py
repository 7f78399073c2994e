"""Named changes, offered as a button on an object's page and as an action on its list. Both take a POST."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import model_ngettext
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest


@dataclass(frozen=True)
class Operation:
    name: str
    label: str
    done: str
    icon: str
    run: Callable[[Any], object]
    # The rows on which a person may run it. Default: those that they may change.
    rows: Callable[[User], QuerySet[Any]] | None = None
    applies: Callable[[Any], bool] = lambda row: True

    def perform(self, request: HttpRequest, chosen: QuerySet[Any], permitted: QuerySet[Any]) -> None:
        """Runs it on all of the chosen rows that it applies to, or on none."""
        if chosen.exclude(pk__in=permitted).exists():
            raise PermissionDenied
        try:
            with transaction.atomic():
                rows = [row for row in chosen.all() if self.applies(row)]
                for row in rows:
                    self.run(row)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
            return
        if not rows:
            messages.info(request, f"“{self.label}” does not apply to what you chose, so nothing changed.")
            return
        subject = rows[0] if len(rows) == 1 else f"{len(rows)} {model_ngettext(chosen.model._meta, len(rows))}"
        messages.success(request, f"{self.done} {subject}.")
