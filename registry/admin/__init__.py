"""The registry's admin pages, one module a model."""
