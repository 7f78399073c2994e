"""The policy file: another way to write the models that the admin edits.

Each section has a module with its key tables, its `apply` and its `export`. `applying.SECTIONS` lists them.
"""

from registry.policyfile.applying import Report, policy_apply, policy_preview
from registry.policyfile.exporting import policy_export, policy_text
from registry.policyfile.reading import Document, PolicyFileError, policy_load, policy_parse

__all__ = [
    "Document",
    "PolicyFileError",
    "Report",
    "policy_apply",
    "policy_export",
    "policy_load",
    "policy_parse",
    "policy_preview",
    "policy_text",
]
