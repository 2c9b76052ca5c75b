"""The verb `classes`."""
