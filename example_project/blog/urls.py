from django.urls import path

from blog import views

app_name = "blog"
urlpatterns = [
    path("", views.PostList.as_view(), name="posts"),
    path("posts/<int:pk>/", views.PostDetail.as_view(), name="post"),
    path("tags/", views.tag_cloud, name="tags"),
    path("tags/<str:slug>/", views.TaggedPostList.as_view(), name="tag"),
    path("for-you/", views.for_you, name="for_you"),
    path("favourites/", views.FavouriteList.as_view(), name="favourites"),
    path("not-interested/", views.DismissalList.as_view(), name="dismissals"),
]
