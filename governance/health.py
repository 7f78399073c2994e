"""Says whether this process can reach its database."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from registry.models import PolicyVersion


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        PolicyVersion.objects.exists()
    except Error:
        # Anyone may ask, so the database's own words, which name hosts and users, stay out.
        return JsonResponse({"status": "unavailable", "detail": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})
