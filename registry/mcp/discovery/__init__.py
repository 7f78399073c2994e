"""Finds out which tools a server has. Importing this does not import the `mcp` SDK; contacting a server does."""

from registry.mcp.discovery.listing import Listing, listing_fetch
from registry.mcp.discovery.sync import SyncReport, listing_store, server_sync
from registry.mcp.errors import Refusal, UpstreamError

__all__ = ["Listing", "Refusal", "SyncReport", "UpstreamError", "listing_fetch", "listing_store", "server_sync"]
