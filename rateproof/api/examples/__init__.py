"""The verb `examples`."""
