"""Servers' and owners' secrets: how they are found, named by placeholders, encrypted and rekeyed."""
