"""The policy file: another way to write the models that the admin edits.

Each section has a module with its key tables, its `apply` and its `export`. `applying.SECTIONS` lists them.
"""

from registry.policyfile.apply import Report, policy_apply, policy_preview
from registry.policyfile.document import Document, PolicyFileError, policy_load, policy_parse
from registry.policyfile.export import policy_export, policy_text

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
