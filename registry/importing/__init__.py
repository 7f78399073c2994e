"""Servers from a client's config. Reading one needs no database, and nothing here starts a server."""

from registry.importing.configs import MAX_BYTES, config_read
from registry.importing.imported import Config, ConfigError, Entry

__all__ = ["MAX_BYTES", "Config", "ConfigError", "Entry", "config_read"]
