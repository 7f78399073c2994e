from django.urls import path

from gate.proxy.wrapped import views

urlpatterns = [
    path("<slug:server>", views.StandingView.as_view()),
    path("<slug:server>/lists", views.ListsView.as_view()),
    path("<slug:server>/calls", views.CallsView.as_view()),
    path("<slug:server>/calls/<uuid:id>/result", views.ResultView.as_view()),
]
