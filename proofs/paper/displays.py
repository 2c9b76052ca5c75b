"""A display, cut into its statements, and what a label in it refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from proofs.language.limits import MAX_CHARACTERS
from proofs.paper.macros import RELATIONS, Macro, Macros, expanded
from proofs.paper.pieces import Pending, TexPiece, word

MAX_ROWS = 100
Pieces = list[TexPiece]
_ONE_NUMBER = re.compile(r"\\\[|\\begin\{(?:equation|multline|dmath|displaymath)")
_LAYOUTS = re.compile(r"\\begin\{(aligned|alignedat|split|gathered|multlined|array|d?cases)\}")
_WITH_COLUMNS = re.compile(r"\\begin\{(?:alignat|alignedat|array|IEEEeqnarray)")
_SPACING = {" ", "&", "~", *(rf"\{name}" for name in (*",;:! ", "quad", "qquad", "displaystyle"))}
_GAPS = (r"\quad", r"\qquad")
_OPERATORS = {"+", "-", "/", r"\times", r"\cdot", r"\pm"}
_WORDS = (r"\text", r"\textrm", r"\textit", r"\mbox", r"\textnormal")
_CONDITION = re.compile(r"\\forall|\\(?:text\w*|mbox)\{\W*(?:for|where|with|if|when|provided)")
_REASON = re.compile(r"\(?\\(?:text\w*|mbox)\{[ (]*(?:[Bb]y|[Uu]sing|from|cf|see|due to|a\.s)\b")


@dataclass
class DisplayRow:
    pieces: Pieces = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    numbered: bool = True
    indented: bool = False
    """Whether it leaves the first column empty."""


class CitedPassage(NamedTuple):
    """The statements that a label refers to."""

    whole: list[Pieces]
    least: list[Pieces]
    """Without the middle of a chain, and without the unnumbered statements beside the row."""
    condition: Pieces
    """One that opens or closes a display of several statements, and so may be meant for all."""


@dataclass
class Display:
    opening: TexPiece
    macros: Macros
    pieces: Pieces = field(default_factory=list)

    @property
    def closing(self) -> str:
        return self.opening.text.replace(r"\begin", r"\end").replace("[", "]")

    def redefine(self, name: str) -> None:
        problem = "is defined inside this display; move the definition above it"
        self.macros = {**self.macros, name: Macro(problem=problem)}

    def passage(self, label: str, index: str) -> CitedPassage:
        """What the label refers to. One that stands outside, as for subequations, takes all."""
        pieces = expanded(self.pieces, self.macros)
        if len(pieces) > MAX_CHARACTERS or sum(p.text == r"\\" for p in pieces) > MAX_ROWS:
            limit = f"{MAX_ROWS} rows with {MAX_CHARACTERS:,} symbols"
            raise self.opening.error(f"this display is past the limit of {limit}")
        pending = Pending(pieces)
        if _WITH_COLUMNS.match(self.opening.text):
            pending.argument(self.opening)
        rows = _rows(pending, numbered="*" not in self.opening.text)
        own = next((row for row in rows if label in row.labels), None)
        if "multline" in self.opening.text:
            rows = [replace(row, indented=place > 0) for place, row in enumerate(rows)]
        if _ONE_NUMBER.match(self.opening.text) or len(rows) == 1:
            rows, own = _inner_rows(rows, self.opening), None
        statements = _statements([row for row in rows if row.pieces or row is own], index)
        if not any(row.pieces for row in rows):
            raise self.opening.error("this display is empty")
        condition = _outer_condition([*map(_joined, statements)], index)
        if own is None:
            return CitedPassage([*map(_joined, statements)], [*map(_ends, statements)], condition)
        return CitedPassage(*_around(own, statements), condition)


Link = list[DisplayRow]
"""The rows from one relation that begins a row to the next."""
Statement = list[Link]


def _rows(pending: Pending, *, numbered: bool) -> list[DisplayRow]:
    rows, depth = [DisplayRow(numbered=numbered)], 0
    while pending:
        piece, row = pending.take(), rows[-1]
        text = piece.text
        if text.startswith(r"\label{"):
            row.labels.add(text[7:-1])
            row.numbered = True
        elif text in (r"\nonumber", r"\notag", r"\IEEEnonumber"):
            row.numbered = bool(row.labels)
        elif text in (r"\tag", r"\intertext", r"\shortintertext", r"\hspace", r"\phantom"):
            pending.accept("*")
            pending.argument(piece)
            row.numbered |= text == r"\tag"
            row.pieces += [piece._replace(text=r"\quad")] * (text == r"\hspace")
        elif text == r"\\" and depth == 0:
            pending.accept("*")
            if re.match(r"\[-?[\d.]", word(reversed(pending.stack[-3:]))):
                pending.option(piece)
            rows.append(DisplayRow(numbered=numbered))
        else:
            depth += _nesting(piece)
            row.pieces.append(piece)
    for row in rows:
        row.indented = word(row.pieces).startswith("&")
        row.pieces = _trimmed(_without_reason(row.pieces))
    return [row for row in rows if row.pieces or row.labels]


def _nesting(piece: TexPiece) -> int:
    text = piece.text
    return (text == "{" or text.startswith(r"\begin{")) - (text == "}" or text.startswith(r"\end{"))


def _outermost(pieces: Sequence[TexPiece]) -> Iterator[int]:
    depth = 0
    for place, piece in enumerate(pieces):
        if depth == 0:
            yield place
        depth += _nesting(piece)


def _relations(pieces: Sequence[TexPiece]) -> list[int]:
    return [
        place
        for place in _outermost(pieces)
        if pieces[place].text in RELATIONS
        and not (place and pieces[place - 1].text in (r"\left", r"\right"))
    ]


def _trimmed(pieces: Pieces) -> Pieces:
    """Without the spacing and the invisible brackets at either end."""
    while pieces:
        if pieces[0].text in _SPACING:
            pieces = pieces[1:]
        elif pieces[-1].text in _SPACING:
            pieces = pieces[:-1]
        elif word(pieces[:2]) in (r"\left.", "{}"):
            pieces = pieces[2:]
        elif word(pieces[-2:]) in (r"\right.", "{}"):
            pieces = pieces[:-2]
        else:
            break
    return pieces


def _without_reason(pieces: Pieces) -> Pieces:
    """Without a closing remark such as `\\text{(by convexity)}`."""
    for place in _outermost(pieces):
        if _REASON.match(word(pieces[place : place + 16])):
            rest = pieces[place:]
            if not (_relations(rest) or _CONDITION.search(word(rest))):
                return pieces[:place]
    return pieces


def _inner_rows(rows: list[DisplayRow], opening: TexPiece) -> list[DisplayRow]:
    """The rows of an `aligned` or the like that fills the display. What follows is said of all."""
    pending = Pending(rows[0].pieces if len(rows) == 1 else ())
    braced = pending.accept(r"\left") and pending.accept(r"\{")
    if not (found := _LAYOUTS.match(pending.peek())):
        return rows
    pending.accept(found[0])
    if word(reversed(pending.stack[-3:])) in ("[t]", "[b]", "[c]"):
        pending.option(opening)
    if _WITH_COLUMNS.match(found[0]):
        pending.argument(opening)
    inner = _rows(Pending(pending.until([f"\\end{{{found[1]}}}"], opening)), numbered=False)
    if braced and pending.accept(r"\right"):
        pending.accept(".")
    rest = _trimmed(pending.stack[::-1])
    if word(rest) in ("", ".", ","):
        return inner
    if rest[0].text in (*RELATIONS, *_OPERATORS):
        return rows
    ends = [statement[-1][-1] for statement in _statements(inner, "")]
    for row in ends:
        row.pieces = [*_unpunctuated(row.pieces), rest[0]._replace(text=r"\quad"), *rest]
    return inner


def _unpunctuated(pieces: Pieces) -> Pieces:
    return _trimmed(pieces[:-1]) if pieces and pieces[-1].text in ".,;" else pieces


def _is_condition(pieces: Pieces, index: str) -> bool:
    texts = [piece.text for piece in pieces[:16] if piece.text not in _SPACING]
    is_range = texts[:1] == [index] and "".join(texts[1:2]) in RELATIONS
    return is_range or bool(_CONDITION.match(word(pieces[:16]).lstrip("(")))


def condition_of(statement: Pieces, index: str) -> Pieces:
    """The range or condition that opens the statement, or else all that follows its formula."""
    places = [n for n in _outermost(statement) if _is_unbracketed(statement[:n])]
    if _CONDITION.match(word(statement[:16])):
        ends = (n for n in places if statement[n].text in (":", r"\colon", "&", *_GAPS))
        return _unpunctuated(_trimmed(statement[: next(ends, 0)]))
    is_parted = False
    for place in (n for n in places if n > min(_relations(statement), default=len(statement))):
        text = statement[place].text
        if text not in _SPACING and _is_condition(statement[place:], index if is_parted else ""):
            return _unpunctuated(statement[place:])
        is_parted = text in (",", "&", *_GAPS) or (is_parted and text in _SPACING)
    return []


def _outer_condition(statements: list[Pieces], index: str) -> Pieces:
    if len(statements) < 2:
        return []
    opens = _CONDITION.match(word(statements[0][:16]))
    found = condition_of(statements[0 if opens else -1], index)
    bare = "".join(piece.text for piece in found if piece.text not in _SPACING)
    is_every_index = re.fullmatch(rf"[^<>=≤≥,]*?{index}(?:\\geq?(?:slant)?|≥)0", bare)
    return [] if is_every_index and len(_relations(found)) == 1 else found


def under(statement: Pieces, condition: Pieces) -> Pieces:
    gap = statement[-1]._replace(text=r"\qquad")
    return [*_unpunctuated(statement), gap, *(gap._replace(text=own.text) for own in condition)]


def _statements(rows: Sequence[DisplayRow], index: str) -> list[Statement]:
    found: list[Statement] = []
    before: Pieces = []
    for row in rows:
        first = row.pieces[0].text if row.pieces else "+"
        is_open = bool(before) and before[-1].text in (*RELATIONS, *_OPERATORS)
        if not found:
            found.append([[row]])
        elif first in RELATIONS and _relations(_joined(found[-1])):
            found[-1].append([row])
        elif (
            _is_condition(row.pieces, "" if row.labels and found[-1][-1][-1].labels else index)
            and not is_open
        ):
            row.pieces.insert(0, row.pieces[0]._replace(text=r"\qquad"))
            found[-1][-1].append(row)
        elif first in ("+", "-") and not is_open and _is_signed_statement(row, found[-1]):
            found.append([[row]])
        elif is_open or first in (*RELATIONS, *_OPERATORS) or not _relations(row.pieces):
            if before and first in _OPERATORS and before[-1].text == first:
                if first == "-":
                    raise row.pieces[0].error("a minus both ends a row and begins this one")
                row.pieces = row.pieces[1:]
            elif before and first in RELATIONS and before[-1].text == first:
                row.pieces = row.pieces[1:]
            found[-1][-1].append(row)
        elif _relations(_joined(found[-1])):
            found.append([[row]])
        else:
            found[-1][-1].append(row)
        before = row.pieces
    return found


def _is_signed_statement(row: DisplayRow, above: Statement) -> bool:
    """Whether a row like `-c \\le d` stands by itself, rather than going on from the one above."""
    before, places = _joined(above), _relations(row.pieces)
    if not (places and _relations(before)):
        return False
    side = [row.pieces[n].text for n in _outermost(row.pieces[: places[0]])]
    if {r"\forall", r"\quad", r"\qquad", *_WORDS} & {*side}:
        return False
    if "&" in side or before[-1].text in ".,;":
        return True
    if not row.indented or (above[0][0].indented and above[0][0] is above[-1][-1]):
        raise row.pieces[0].error(
            "this row can go on from the one above, or be a statement of its own; end the one "
            "above with a comma, or with the sign"
        )
    return False


def _joined(statement: Statement) -> Pieces:
    """One line. An `&` beside a relation or an operator only aligns it."""
    pieces: Pieces = []
    for row in (row for link in statement for row in link if row.pieces):
        pieces += [row.pieces[0]._replace(text=" "), *row.pieces]
    signs = {*RELATIONS, *_OPERATORS}
    visible = [place for place in _outermost(pieces) if pieces[place].text != " "]
    texts = ["", *(pieces[place].text for place in visible), ""]
    aligning = {
        place
        for n, place in enumerate(visible)
        if texts[n + 1] == "&" and signs & {texts[n], texts[n + 2]} and texts[n] != ","
    }
    return _trimmed([piece for place, piece in enumerate(pieces) if place not in aligning])


def _ends(statement: Statement) -> Pieces:
    """The first side of a chain against its last, if the chain implies such a relation."""
    if len(statement) == 1:
        return _joined(statement)
    head, last = _joined(statement[:-1]), _joined(statement[-1:])
    places = _relations(head)
    signs = {RELATIONS[piece.text] for piece in (*(head[n] for n in places), last[0])} - {"="}
    is_one_way = signs <= {"<", r"\le"} or signs <= {">", r"\ge"}
    has_conditions = any(
        head[n].text in (",", r"\forall", *_WORDS)
        for n in _outermost(head)
        if n > places[0] and _is_unbracketed(head[:n])
    )
    if not is_one_way or has_conditions:
        return _joined(statement)
    sign = min(signs, key=len, default="=")
    return [*head[: places[0]], last[0]._replace(text=sign), *last[1:]]


def _is_unbracketed(before: Sequence[TexPiece]) -> bool:
    opened = sum(piece.text in ("(", "[", r"\{", r"\langle") for piece in before)
    return opened == sum(piece.text in (")", "]", r"\}", r"\rangle") for piece in before)


def _around(own: DisplayRow, statements: list[Statement]) -> tuple[list[Pieces], list[Pieces]]:
    """A number is for its row, and for the unnumbered ones above it or at the display's end."""

    def is_numbered(*links: Link) -> bool:
        return any(row.numbered for link in links for row in link)

    place, count = next(
        (place, n + 1)
        for place, statement in enumerate(statements)
        for n, link in enumerate(statement)
        if any(row is own for row in link)
    )
    statement, first = statements[place], place
    chain, rest, later = statement[:count], statement[count:], statements[place + 1 :]
    if _CONDITION.search(word(_joined(rest))) and not _CONDITION.search(word(_joined(chain))):
        raise (
            chain[0][0]
            .pieces[0]
            .error(
                "the condition at the end of this chain may be meant for the labelled row too; "
                "repeat it there, or label the last row"
            )
        )
    while first and not is_numbered(*statements[first - 1]):
        first -= 1
    is_last = not (is_numbered(*rest) or any(is_numbered(*other) for other in later))
    whole = statements[first:] if is_last else [*statements[first:place], chain]
    return [*map(_joined, whole)], [_ends(chain)]
