"""One folder for each verb: its function, result, command and view."""
