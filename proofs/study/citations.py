"""A study's formulas with the paper's macros written out and its displays put in."""

from __future__ import annotations

import re
from collections.abc import Iterator

from proofs.errors import InputError
from proofs.language.escapes import refuse_swallowed_commands
from proofs.language.limits import MAX_CHARACTERS
from proofs.language.names import normalize
from proofs.language.quotations import Quotation
from proofs.language.sentences import is_latex
from proofs.language.vocabulary import Readings
from proofs.paper.displays import condition_of, under
from proofs.paper.document import Paper
from proofs.paper.macros import expanded, needs_expanding
from proofs.paper.pieces import TexPiece, pieces_of, written

_REFERENCE = r"\\(?:eqref|ref|[cC]ref|autoref)\*?\s*(?:\[(?P<extent>\w*)\])?\{(?P<labels>[^{}]*)\}"
_CITATION = re.compile(rf"\s*(\$)?\s*(\()?{_REFERENCE}(?(2)\))\s*(?(1)\$)(?P<rest>.*)", re.DOTALL)
_EXTENTS = (None, "all", "ends")


def written_out(text: str, paper: Paper) -> str:
    """LaTeX without the paper's macros."""
    if "\\" not in text or len(text) > MAX_CHARACTERS:
        return text
    refuse_swallowed_commands(text)
    if re.search(r"(?<!\\)%", text):
        raise InputError("a formula cannot hold a % comment; put it after # outside the quotes")
    pieces = list(pieces_of(text))
    if not needs_expanding(pieces, paper.macros):
        return text
    return written(expanded(pieces, paper.macros), lines=True)


def formulas_of(text: str, paper: Paper, index: str, readings: Readings) -> list[str]:
    """One entry of a study. A citation gives a formula for each statement of its display."""
    if re.search(r"\r(?:ef)\{", text):
        raise InputError("\\ref needs single quotes, since \\r in double quotes is an escape")
    found = _CITATION.fullmatch(text)
    if re.search(_REFERENCE, found["rest"] if found else "") or (
        not found and re.match(r"[\s$]*\\(?:eq)?ref", text)
    ):
        raise InputError("an entry cites one display, as in '\\eqref{eq:rate}'; use a list")
    if not found:
        return [written_out(text, paper) if is_latex(text) else text]
    if not paper.name:
        raise InputError('a citation needs the paper; put paper = "main.tex" at the top')
    if found["extent"] not in _EXTENTS:
        raise InputError("a citation takes [all] or [ends], as in '\\eqref[ends]{eq:rate}'")
    rest = written_out(found["rest"].strip(), paper)
    extent, bare = found["extent"], not re.search(rf"(?<![A-Za-z_]){index}(?![A-Za-z])", rest)
    return [
        _quotation(pieces, rest)
        for label in found["labels"].split(",")
        for pieces in _statements(label.strip(), extent, paper, index, readings, bare=bare)
    ]


def _statements(
    label: str, extent: str | None, paper: Paper, index: str, readings: Readings, *, bare: bool
) -> Iterator[list[TexPiece]]:
    """`bare` says that no range follows the citation."""
    for display in paper.displays(label):
        whole, least, condition = display.passage(label, index)
        if extent is None and whole != least:
            ends = readings.takes_second(
                f"extent of {label}",
                f"{display.opening.place}: {label} can be every relation that shares its number, "
                "or only the two ends of the labelled one; write "
                f"\\eqref[all]{{{label}}} or \\eqref[ends]{{{label}}}",
            )
        else:
            ends = extent == "ends"
        for statement in filter(None, least if ends else whole):
            is_open = bare and condition and not condition_of(statement, index)
            reaches = is_open and readings.takes_second(
                f"reach of the condition in {label}",
                f"{condition[0].place}: the condition {written(condition)} can be meant for its "
                "own row or for the whole display; give each row its own, or state it after the "
                f"citation, as in '\\eqref{{{label}}} for ${index} \\ge 0$'",
            )
            yield under(statement, condition) if reaches else statement


def _quotation(pieces: list[TexPiece], rest: str) -> Quotation:
    while pieces[1:] and pieces[-1].text in (" ", ".", ",", ";", r"\,", r"\;", "~"):
        if pieces[-2].text == r"\right":
            break
        pieces = pieces[:-1]
    text = f"${normalize(written(pieces, lines=True))}$ {rest}".strip()
    return Quotation.of(text, pieces[0].file, pieces[0].line)
