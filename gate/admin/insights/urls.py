from django.urls import path
from django.views.decorators.http import require_POST

from gate.admin.insights import exposure, learning, what_if
from registry.admin.site import site

app_name = "insights"
urlpatterns = [
    path("exposure/", site.admin_view(exposure.overview), name="exposure"),
    path("exposure/<int:pk>/", site.admin_view(exposure.detail), name="profile"),
    path("what-if/", site.admin_view(what_if.what_if), name="what_if"),
    path("learning/", site.admin_view(learning.overview), name="learning"),
    path("learning/apply/", site.admin_view(require_POST(learning.apply)), name="apply"),
    path("learning/revoke/<int:pk>/", site.admin_view(require_POST(learning.revoke)), name="revoke"),
]
