"""Orders of the sandbox's items, and the lists that are made from behaviour."""
