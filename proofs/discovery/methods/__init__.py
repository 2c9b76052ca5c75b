"""`derive` and `find` for a study with `[let]`. A scalar study loads none of this."""
