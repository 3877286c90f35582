from django.urls import include, path

urlpatterns = [path("recommendations/", include("django_jaccard_rec.urls"))]
