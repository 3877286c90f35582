from django.urls import path

from django_jaccard_rec.views import buttons, visits

app_name = "jaccard_rec"

urlpatterns = [
    *(path(f"{name}/", buttons.press, {"action": name}, name=name) for name in buttons.ACTIONS),
    path("favourited/", buttons.pressed, {"action": "favourite"}, name="favourite_state"),
    path("dismissed/", buttons.pressed, {"action": "dismiss"}, name="dismiss_state"),
    path("resume/", buttons.resume, name="resume"),
    path("visit/", visits.count_view, name="visit"),
    path("visit/list/", visits.visit_list, name="visit_list"),
]
