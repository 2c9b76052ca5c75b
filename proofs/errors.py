"""The one error that users are meant to see, and how messages name an argument."""

from __future__ import annotations

import shlex
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_spellings: Mapping[str, str] = {}


class InputError(ValueError):
    """Bad input. The message says what is wrong and how to fix it; `file` and `key` say where."""

    def __init__(self, message: str, file: str | None = None, key: str | None = None) -> None:
        super().__init__(message, file, key)
        self.message, self.file, self.key = message, file, key

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.key, self.message) if part)

    def at(self, file: str | None = None, key: str | None = None) -> InputError:
        """The same error, with whatever it did not know of its place filled in."""
        return InputError(self.message, self.file or file, self.key or key)


@contextmanager
def giving_up_on_fault(search: str) -> Iterator[None]:
    """A search is not trusted, so a fault only ends it, with a warning that fails any test."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as fault:
        message = f"the search for {search} met a fault in rateproof and was given up: {fault!r}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)


class _Name(str):
    """Within a sentence it is set off as code, since `values` and `at` are also words."""

    def __format__(self, _: str) -> str:
        return f"`{self!s}`"


def argument(name: str, *examples: str) -> str:
    """A verb's argument as its caller knows it: for an f-string, or as an `InputError`'s key.

    With examples it is written with them: `argument("values", "mu=1")` is `values='mu=1'` in
    Python, and on the command line the option followed by mu=1. Call it when the message is
    made, since at import nobody knows who the caller is.
    """
    if spelling := _spellings.get(name):
        return " ".join(f"{spelling} {shlex.quote(example)}" for example in examples) or spelling
    if not examples:
        return _Name(name)
    return f"{name}={list(examples) if examples[1:] else examples[0]!r}"


def spellings() -> Mapping[str, str]:
    return _spellings


@contextmanager
def spelled(names: Mapping[str, str]) -> Iterator[None]:
    """Meanwhile, in every thread and local worker, arguments go by these names."""
    global _spellings
    earlier, _spellings = _spellings, names
    try:
        yield
    finally:
        _spellings = earlier
