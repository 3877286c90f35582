from django.contrib import admin
from django.urls import include, path
from django.views import View

urlpatterns = [
    path("admin/", admin.site.urls),
    path("tags/<str:slug>/", View.as_view(), name="tag"),
    path("", include("blog.urls")),
]
