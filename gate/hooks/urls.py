from django.urls import path

from gate.hooks import views

urlpatterns = [
    path("<str:client>", views.HookView.as_view()),
    path("<str:client>/result", views.HookResultView.as_view()),
]
