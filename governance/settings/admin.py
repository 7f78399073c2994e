"""The admin's look and navigation."""

UNFOLD = {"SITE_TITLE": "Trigate", "SITE_HEADER": "Trigate"}
