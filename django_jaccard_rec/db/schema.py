from django.db import connections
from django.db.migrations.loader import MigrationLoader


def is_migrated(using: str) -> bool:
    """Whether this app's tables are there, and as its models describe them."""
    connection = connections[using]
    loader = MigrationLoader(connection, ignore_no_migrations=True)
    if latest := loader.graph.leaf_nodes("jaccard_rec"):
        return all(migration in loader.applied_migrations for migration in latest)
    return "jaccard_rec_change" in connection.introspection.table_names()
