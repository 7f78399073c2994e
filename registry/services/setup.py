"""The steps that `trigate init` and the admin's first run share."""

from django.db import transaction

from registry.catalog import catalog_apply, catalog_entry
from registry.models import Grant, Profile, Server
from registry.services.changes import batched
from registry.services.unregistered import placeholders


@transaction.atomic
def server_add_from_catalog(*, name: str, vetted: bool) -> Server | None:
    """A server that runs elsewhere, with the name and the tools of this entry. None if the name is taken."""
    catalog_entry(name)  # An unknown name is refused before it reaches a query.
    placeholders().filter(name=name).delete()
    server, is_new = Server.objects.get_or_create(name=name, defaults={"catalog": name, "vetted": vetted})
    if not is_new:
        return None
    with batched():
        catalog_apply(server=server, name=name)
    return server


def grant_add(profile: Profile, server: str) -> bool:
    """Whether it added one. A grant that someone has narrowed is not widened."""
    if any(each.tools == "*" or each.tools.startswith(f"{server}/") for each in profile.grants.all()):
        return False
    profile.grants.create(tools=f"{server}/*", level=Grant.Level.FULL)
    return True
