from django.urls import path

from django_jaccard_rec.views.buttons import ACTIONS, ButtonView

app_name = "jaccard_rec"

urlpatterns = [path(f"{name}/", ButtonView.as_view(action=name), name=name) for name in ACTIONS]
