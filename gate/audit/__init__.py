"""The log of decisions, for those who audit it."""
