"""A recommender's data, read from the database into arrays."""
