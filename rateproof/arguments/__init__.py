"""Arguments as users give them, on the command line or from Python."""
