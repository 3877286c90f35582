"""A site that runs under both the released code and the present code."""
