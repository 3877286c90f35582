from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.contrib.staticfiles.views import serve
from django.urls import include, path

urlpatterns = [
    path("", include("blog.urls")),
    path("recommendations/", include("django_jaccard_rec.urls")),
    path("login/", LoginView.as_view(), name="login"),
    path("logout/", LogoutView.as_view(next_page="blog:posts"), name="logout"),
    path("admin/", admin.site.urls),
    # A deployed site leaves this to its web server.
    path("static/<path:path>", serve, {"insecure": True}),
]
