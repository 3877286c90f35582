import uuid

import factory
from django.conf import settings
from factory.django import DjangoModelFactory

from tests.testapp import models


class UserFactory(DjangoModelFactory):
    username = factory.Sequence("reader{}".format)

    class Meta:
        model = settings.AUTH_USER_MODEL


class PostFactory(DjangoModelFactory):
    class Meta:
        model = models.Post


class ProductFactory(DjangoModelFactory):
    id = factory.Sequence(lambda n: uuid.uuid5(uuid.NAMESPACE_OID, str(n)))

    class Meta:
        model = models.Product


class PageFactory(DjangoModelFactory):
    slug = factory.Sequence("page-{:04}".format)

    class Meta:
        model = models.Page


class BookFactory(DjangoModelFactory):
    id = factory.Sequence(lambda n: 2**40 + n)

    class Meta:
        model = models.Book


EVERY_KIND_OF_KEY = [PostFactory, BookFactory, ProductFactory, PageFactory]
