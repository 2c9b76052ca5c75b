"""The files that `export` writes."""
