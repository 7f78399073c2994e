from django.urls import path

from gate.pages import accounts, approvals
from gate.pages.headers import View, guarded

_PAGES: list[tuple[str, View, str]] = [
    ("", accounts.home, "home"),
    ("sign-in/", accounts.sign_in, "sign-in"),
    ("sign-in/<str:secret>/", accounts.sign_in_by_link, "sign-in-link"),
    ("sign-out/", accounts.sign_out, "sign-out"),
    ("password/", accounts.password, "password"),
    ("approvals/", approvals.inbox, "inbox"),
    ("approvals/changes/", approvals.changes, "inbox-changes"),
    ("approvals/<uuid:pk>/", approvals.approval, "approval"),
    ("approvals/<uuid:pk>/answer/", approvals.answer, "approval-answer"),
    ("approvals/<uuid:pk>/arguments/", approvals.arguments, "approval-arguments"),
    ("approvals/<uuid:pk>/arguments.json", approvals.arguments_file, "approval-arguments-file"),
]

urlpatterns = [path(route, guarded(view), name=name) for route, view, name in _PAGES]
