"""Tables that the peers write to."""
