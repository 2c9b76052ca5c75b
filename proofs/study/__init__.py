"""A study: its types, and the way to it from a file or from Python."""
