"""Finds the recorded changes to some objects and to their parts."""

from typing import Any

from django.db.models import CharField, F, Model, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat, Left, StrIndex
from django.db.models.lookups import In

from registry.models import Agent, Change, Profile, Server, Tool

# A deleted part leaves only its name, which is its whole's name, a separator and the rest.
_PARTS: dict[type[Model], dict[str, tuple[str, ...]]] = {
    Server: {
        "/": ("tool", "trifectalabel", "destructiverule"),
        ":": ("serversecret",),
        " |": ("serveruserpermission", "servergrouppermission"),
    },
    Tool: {":": ("trifectalabel", "destructiverule")},
    Profile: {":": ("grant",), " |": ("profileuserpermission", "profilegrouppermission")},
    Agent: {":": ("agentkey",), " |": ("agentuserpermission", "agentgrouppermission")},
}


def changes_to(*wholes: QuerySet[Any]) -> QuerySet[Change]:
    found = Q(pk__in=[])
    for rows in wholes:
        model = rows.model
        found |= Q(model=model._meta.model_name, object_id__in=rows.values(text=Cast("pk", CharField())))
        name = Concat("server__name", Value("/"), "name") if model is Tool else F("name")
        for separator, parts in _PARTS.get(model, {}).items():
            end = StrIndex(Concat("object_name", Value(separator)), Value(separator))
            found |= Q(In(Left("object_name", end - 1), rows.values(text=name)), model__in=parts)
    return Change.objects.filter(found)
