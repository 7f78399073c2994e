from django.urls import path

from gate.api.authzen import views

urlpatterns = [
    path("access/v1/evaluation", views.EvaluationView.as_view()),
    path("access/v1/evaluations", views.EvaluationsView.as_view()),
    path(".well-known/authzen-configuration", views.MetadataView.as_view()),
]
