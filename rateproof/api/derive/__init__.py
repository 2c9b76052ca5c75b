"""The verb `derive`."""
