"""What differs between databases and between kinds of key."""
