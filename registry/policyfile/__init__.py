"""The policy file: another way to write the models that the admin edits.

Each section has a module with its keys, its `apply` and its `export`. `apply.SECTIONS` lists them.
"""

from registry.documents.document import Document, PolicyFileError, policy_load, policy_parse
from registry.policyfile.apply import Report, policy_apply, policy_preview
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
