from typing import Any

from django.http import HttpRequest
from django.template.response import TemplateResponse

from registry.admin.site import site


def page(request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
    context = {**site.each_context(request), "title": title, "content_title": title, **context}
    return TemplateResponse(request, f"admin/insights/{template}.html", context)
