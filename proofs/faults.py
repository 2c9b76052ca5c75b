"""A search is not trusted, so a fault in one costs only what it might have found."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from proofs.errors import InputError


@contextmanager
def giving_up_on_fault(search: str) -> Iterator[None]:
    """The block ends with a warning. Tests turn warnings into errors, so they still see it."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as fault:
        message = f"the search for {search} met a fault in rateproof and was given up: {fault!r}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
