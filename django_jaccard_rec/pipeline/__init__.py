"""Read the database, run the engine, write lists. Never imported by a request."""
