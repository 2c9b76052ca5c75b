"""The defaults and exit statuses that the verbs share. `--help` imports this, so it is light."""

from enum import IntEnum

DEFAULT_STUDY = "sgd-lower-bound"
DEFAULT_TIMEOUT = 25.0
FIND_TIMEOUT = 45.0


class Exit(IntEnum):
    OK = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 4
    INTERRUPTED = 130
