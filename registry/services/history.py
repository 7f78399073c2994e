"""Finds the recorded changes to some objects and to their parts."""

from typing import Any

from django.db.models import CharField, Exists, F, Model, OuterRef, Q, QuerySet, Value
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
        if model in _PARTS:
            found |= _freezes_of(rows, name)
        for separator, parts in _PARTS.get(model, {}).items():
            is_named = In(_whole_name(F("object_name"), separator), rows.values(text=name))
            # What came before the whole was added belongs to a deleted one of the same name.
            added_later = Change.objects.filter(
                model=model._meta.model_name,
                action=Change.Action.CREATED,
                object_name=_whole_name(OuterRef("object_name"), separator),
                pk__gt=OuterRef("pk"),
            )
            found |= Q(is_named, ~Exists(added_later), model__in=parts)
    return Change.objects.filter(found)


def _freezes_of(rows: QuerySet[Any], name: Any) -> Q:
    """A freeze is recorded as "the server mail". A server has its tools' freezes too."""
    kinds = [rows.model._meta.model_name, *(["tool"] if rows.model is Server else [])]
    frozen = _whole_name(F("object_name"), "/") if rows.model is Server else F("object_name")
    named = (In(frozen, rows.values(text=Concat(Value(f"the {kind} "), name))) for kind in kinds)
    return Q(*named, _connector=Q.OR) & Q(model="freeze")


def _whole_name(part_name: F, separator: str) -> Left:
    return Left(part_name, StrIndex(Concat(part_name, Value(separator)), Value(separator)) - 1)
