"""The admin's pages that answer questions: exposure, what if, learning, and the preview of a change."""

from gate.admin.insights.preview import ChangePreview
from registry.admin.preview import Previewable

Previewable.previewer = ChangePreview
