"""Servers from a client's config. Reading one needs no database, and nothing here starts a server."""

from registry.importing.configs import MAX_BYTES, config_read
from registry.importing.imported import Config, ConfigError, ImportedServer

__all__ = ["MAX_BYTES", "Config", "ConfigError", "ImportedServer", "config_read"]
