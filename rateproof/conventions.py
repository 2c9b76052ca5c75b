"""The defaults and exit statuses that the verbs share. `--help` imports this, so it is light."""

from enum import IntEnum

from proofs.errors import InputError, argument

DEFAULT_STUDY = "sgd-lower-bound"
DEFAULT_TIMEOUT = 25.0
FIND_TIMEOUT = 45.0
LONGEST_TIMEOUT = 1e6


class Exit(IntEnum):
    OK = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 4
    INTERRUPTED = 130


def require_timeout(seconds: float) -> None:
    if not 0 < seconds <= LONGEST_TIMEOUT:
        message = f"give a number of seconds up to {LONGEST_TIMEOUT:.0f}"
        raise InputError(message, key=argument("timeout"))
