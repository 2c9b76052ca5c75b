"""One folder for each verb: its function, result, command and view."""

import sys

# Exact values outgrow Python's limit of 4,300 digits, in results and in whatever prints them.
# Every verb passes through here, from Python and from the command line.
sys.set_int_max_str_digits(0)
