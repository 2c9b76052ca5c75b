"""Standard output and error that survive being closed, and encodings that lack a symbol."""

from __future__ import annotations

import codecs
import errno
import io
import os
import re
import sys
import unicodedata
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

SPELLED_OUT = "rateproof.spelled_out"
SPELLINGS = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "·": "*", "×": "*", "±": "+/-"},
    **{"→": "->", "⇒": "=>", "⇔": "<=>", "‖": "||", "⟨": "<", "⟩": ">", "…": "...", "′": "'"},
    **{"∞": "infinity", "√": "sqrt", "∇": "grad", "∈": "in", "⊂": "subset of", "∑": "sum"},
    **{"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "--", "─": "-", "━": "-", "│": "|"},
}
READER_GONE = (errno.EPIPE, errno.EBADF, errno.EINVAL)
"""Windows reports a closed pipe as EINVAL."""


class _Outlet(io.FileIO):
    """Once nobody reads it, output is dropped, and the command still ends with its own status."""

    failed = False

    def write(self, data: ReadableBuffer, /) -> int:
        if not self.failed:
            try:
                return super().write(data)
            except OSError as error:
                self.failed = True
                if error.errno not in READER_GONE and self.fileno() == 1:
                    raise OSError(error.errno, error.strerror, "standard output") from None
        return memoryview(data).nbytes


def prepare_streams() -> None:
    # A closed descriptor would be given to the next file that is opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, sys.stderr = _sturdy(sys.stdout, 1), _sturdy(sys.stderr, 2)


def _sturdy(stream: TextIO | None, descriptor: int) -> TextIO:
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors=SPELLED_OUT)
        return stream
    outlet = io.BufferedWriter(_Outlet(descriptor, "w", closefd=False))
    encoding = stream.encoding if stream else "utf-8"
    return io.TextIOWrapper(outlet, encoding, SPELLED_OUT, line_buffering=True)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """μ as mu and ≤ as <=. A word is kept apart from its neighbours, so that ημ is no new name."""
    assert isinstance(error, UnicodeEncodeError)
    text, start = error.object, error.start
    if run := re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿᵀᵗᵏᵖ]+|[₀-₉₊₋ₜₖₙᵢ]+").match(text, start):
        plain = unicodedata.normalize("NFKC", run[0]).replace("−", "-")
        mark = "_" if "SUBSCRIPT" in unicodedata.name(run[0][0]) else "^"
        # An encoding may have the ¹ of ¹⁸ and lack the ⁸. The exponent must not fall in two.
        if not (start and text[start - 1] in "¹²³ⁿ"):
            bare = len(plain) == 1 and not text[run.end() : run.end() + 1].isalnum()
            return mark + (plain if bare else f"({plain})"), run.end()
    spelled = _spelling(text[start])
    if spelled[0].isalpha():
        before, after = text[start - 1 : start], text[start + 1 : start + 2]
        apart = before.isalnum() and not _spelling(before)[0].isalpha()
        spelled = " " * apart + spelled + " " * (after.isalpha() or after.isdecimal())
    return spelled, start + 1


def _spelling(character: str) -> str:
    """Where there is no usual spelling, the escape that Python and TOML read."""
    name = unicodedata.name(character, "").replace("LAMDA", "LAMBDA")
    if letter := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        return letter[2].lower() if letter[1] == "SMALL" else letter[2].capitalize()
    code = ord(character)
    return SPELLINGS.get(character) or (f"\\u{code:04x}" if code < 2**16 else f"\\U{code:08x}")


codecs.register_error(SPELLED_OUT, _spell_out)
