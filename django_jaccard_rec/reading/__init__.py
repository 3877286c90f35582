"""What happens inside a request: reading stored lists and deciding what a reader may see."""
