"""The verb `find`."""
