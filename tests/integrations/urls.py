from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("cms/", include("wagtail.admin.urls")),
    path("recommendations/", include("django_jaccard_rec.urls")),
    path("", include("wagtail.urls")),
]
