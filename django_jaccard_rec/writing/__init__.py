"""How links, pins and blocks are written."""
