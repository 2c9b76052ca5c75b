"""LaTeX source as TeX cuts it: commands and characters, each with its file and line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from proofs.errors import InputError

_VERBATIM = r"[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?"
_PIECE = re.compile(
    r"(?P<comment>%[^\n]*\n?[ \t]*)"
    rf"|(?P<verbatim>\\begin\s*\{{(?P<name>{_VERBATIM})\}}.*?(?:\\end\s*\{{(?P=name)\}}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[])[^\n]*?(?P=mark)|\\url\{[^{}\n]*\})"
    r"|\\(?P<side>begin|end)\s*\{\s*(?P<environment>[\w*@-]+)\s*\}"
    r"|\\[A-Za-z@]+|\\.|(?P<space>\s+)|.",
    re.DOTALL,
)


class TexPiece(NamedTuple):
    text: str
    file: str = ""
    line: int = 0
    final: bool = False
    """Whether it has LaTeX's own meaning, whatever the paper has since made of the name."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_command(self) -> bool:
        return self.text.startswith("\\")

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}" if self.file else message)


def pieces_of(source: str, file: str = "") -> Iterator[TexPiece]:
    """Without comments and verbatim text. `\\begin{name}` is one piece."""
    line = 1
    for found in _PIECE.finditer(source):
        if found["side"]:
            yield TexPiece(f"\\{found['side']}{{{found['environment']}}}", file, line)
        elif found["space"]:
            yield TexPiece(" ", file, line)
        elif not (found["comment"] or found["verbatim"]):
            yield TexPiece(found[0].replace("\n", " "), file, line)
        line += found[0].count("\n")


def written(pieces: Iterable[TexPiece], *, lines: bool = False) -> str:
    """The source again. With `lines`, it has a line break wherever the file has one."""
    parts: list[str] = []
    line = None
    for piece in pieces:
        if lines and line is not None and piece.line > line:
            parts.append("\n " * (piece.line - line))
        elif parts and piece.text[0].isalpha() and re.fullmatch(r"\\[A-Za-z]+", parts[-1]):
            parts.append(" ")
        line = max(line or 0, piece.line)
        parts.append(piece.text)
    return "".join(parts)


def word(pieces: Iterable[TexPiece]) -> str:
    return "".join(piece.text for piece in pieces).strip()


class Pending:
    """What is still to be read. The body of a macro goes back in front."""

    def __init__(self, pieces: Sequence[TexPiece] = ()) -> None:
        self.stack = list(reversed(pieces))

    def __bool__(self) -> bool:
        return bool(self.stack)

    def push(self, pieces: Sequence[TexPiece]) -> None:
        self.stack.extend(reversed(pieces))

    def take(self) -> TexPiece:
        return self.stack.pop()

    def peek(self) -> str:
        """The next piece that is no space; the spaces before it stay."""
        return next((piece.text for piece in reversed(self.stack) if piece.text != " "), "")

    def skip_spaces(self) -> None:
        while self.stack and self.stack[-1].text == " ":
            self.stack.pop()

    def accept(self, text: str) -> bool:
        if present := self.peek() == text:
            self.skip_spaces()
            self.take()
        return present

    def until(self, ending: Sequence[str], owner: TexPiece) -> list[TexPiece]:
        """What stands before this ending, outside braces. The ending is dropped."""
        taken: list[TexPiece] = []
        depth = 0
        while self.stack:
            taken.append(self.take())
            if depth == 0 and [piece.text for piece in taken[-len(ending) :]] == list(ending):
                return taken[: -len(ending)]
            depth += (taken[-1].text == "{") - (taken[-1].text == "}")
        raise owner.error(f"{owner.text} lacks its closing {''.join(ending)}")

    def argument(self, owner: TexPiece) -> list[TexPiece]:
        if self.peek() in ("", "}"):
            raise owner.error(f"{owner.text} lacks an argument")
        self.skip_spaces()
        first = self.take()
        return self.until("}", owner) if first.text == "{" else [first]

    def option(self, owner: TexPiece) -> list[TexPiece] | None:
        return self.until("]", owner) if self.accept("[") else None
