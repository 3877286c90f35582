import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.utils import timezone

from django_jaccard_rec.db.time_zones import require_time_zones
from tests.factories import UserFactory


@pytest.mark.django_db
@pytest.mark.parametrize("zone", ["UTC", "Europe/Paris"])
def test_a_date_transform_is_refused_exactly_where_it_would_give_nothing(zone):
    UserFactory()
    with timezone.override(zone):
        require_time_zones(User, "date_joined", connection.alias)
        if User.objects.values_list("date_joined__year", flat=True).get():
            require_time_zones(User, "date_joined__year", connection.alias)
        else:
            with pytest.raises(ImproperlyConfigured, match="mysql_tzinfo_to_sql"):
                require_time_zones(User, "date_joined__year", connection.alias)
