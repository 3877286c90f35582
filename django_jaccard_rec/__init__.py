"""Related items and personal recommendations for any Django model."""
