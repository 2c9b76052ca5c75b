"""A formula that was taken from a paper, and so knows its file and line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from proofs.errors import InputError
from proofs.language.tokens import PointedError


class Quotation(str):
    """It has a line break wherever the file has one."""

    file: str
    line: int

    @classmethod
    def of(cls, text: str, file: str, line: int) -> Quotation:
        quotation = cls(text)
        quotation.file, quotation.line = file, line
        return quotation


@contextmanager
def located(text: str) -> Iterator[None]:
    """Errors name the paper's file and line, if the text comes from one."""
    try:
        yield
    except InputError as error:
        if not isinstance(text, Quotation):
            raise
        line = text.line + (error.line if isinstance(error, PointedError) else 0)
        raise InputError(f"{text.file}:{line}: {error.message}", error.file, error.key) from None
