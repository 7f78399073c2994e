"""Ready-made settings for known servers, each tied to the definitions that it was written for."""

from registry.catalog.apply import Applied, catalog_apply, catalog_offer, catalog_take
from registry.catalog.diff import catalog_diff
from registry.catalog.entry import CatalogEntry, CatalogTool
from registry.catalog.folders import Catalog, catalog_entry, catalog_load
from registry.catalog.match import Match, catalog_match

__all__ = [
    "Applied",
    "Catalog",
    "CatalogEntry",
    "CatalogTool",
    "Match",
    "catalog_apply",
    "catalog_diff",
    "catalog_entry",
    "catalog_load",
    "catalog_match",
    "catalog_offer",
    "catalog_take",
]
