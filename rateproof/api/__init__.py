"""One module for each verb of the Python API."""

import sys

# Exact values outgrow Python's limit of 4,300 digits, in results and in whatever prints them.
sys.set_int_max_str_digits(0)
