from django.db import connection
from django.test.utils import CaptureQueriesContext


def statements(action):
    with CaptureQueriesContext(connection) as captured:
        action()
    return [query["sql"] for query in captured]
