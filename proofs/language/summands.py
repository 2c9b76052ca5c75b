"""How far what follows a ∑, ∏, min or max reaches. Each becomes the call that it means.

A body holds everything that mentions its variable. What comes after that is outside, and where a
reader could take it to be inside, with another value, both readings are kept.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proofs.errors import InputError
from proofs.formula.tree import AGGREGATES, Expr, Sym, T, depends_on_index, leaves, sequence_names
from proofs.language.limits import MAX_DEPTH, TOO_DEEP
from proofs.language.tokens import Lexeme, error_at
from proofs.language.vocabulary import Readings

_ARGUMENTS = {
    **dict.fromkeys(("FUNCTION", "SEQUENCE"), 1),
    **dict.fromkeys(("FRACTION", "ROOT", "RAISED", "RANGE", "SCRIPTED"), 2),
}
_ENDS = ("COMPARE", "_IN", "_COMMA", "_IF", "_ELSE", "AND", "_COLUMN", "_ROW", "DOTS")
_BEFORE_OPERAND = ("SIGN", "TIMES", "OVER", "OPERATOR")


@dataclass(frozen=True)
class _Piece:
    """A sign, or a factor with its brackets and its exponent."""

    lexemes: tuple[Lexeme, ...]
    names: frozenset[Expr] = frozenset()
    """The parameters that are free in it, and the index if it is."""

    @property
    def kind(self) -> str:
        return self.lexemes[0].kind

    @property
    def is_aggregate(self) -> bool:
        return self.kind == "FUNCTION" and self.lexemes[0].value in AGGREGATES

    @property
    def has_sequence(self) -> bool:
        meanings = filter(None, (lexeme.meaning for lexeme in self.lexemes))
        return any(p.kind == "SEQUENCE" for p in self.lexemes) or bool(sequence_names(*meanings))

    def has_name_ending(self, *endings: str) -> bool:
        return any(isinstance(name, Sym) and name.name.endswith(endings) for name in self.names)


def _joined(pieces: Sequence[_Piece]) -> _Piece:
    lexemes = tuple(lexeme for piece in pieces for lexeme in piece.lexemes)
    return _Piece(lexemes, frozenset(name for piece in pieces for name in piece.names))


def with_summands(source: str, lexemes: list[Lexeme], readings: Readings) -> list[Lexeme]:
    if not any(lexeme.kind == "RANGE" for lexeme in lexemes):
        return lexemes
    return list(_Bracketer(source, readings).level(iter(lexemes), 0).lexemes)


class _Bracketer:
    def __init__(self, source: str, readings: Readings) -> None:
        self.source, self.readings = source, readings

    def level(self, stream: Iterator[Lexeme], depth: int) -> _Piece:
        """All up to the bracket that closes here. Later sums come first: they may be inner."""
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        found, closing = [], []
        for lexeme in stream:
            piece = _Piece((lexeme,), _names(lexeme.meaning))
            if lexeme.kind in ("CLOSE", "_END_CASES"):
                closing.append(piece)
                break
            opens = lexeme.kind in ("OPEN", "_CASES")
            found.append(_joined([piece, self.level(stream, depth + 1)]) if opens else piece)
        pieces = _factors(found)
        for place in reversed(range(len(pieces))):
            if pieces[place].kind == "RANGE":
                before = pieces[place - 1] if place else None
                head, rest = pieces[place], pieces[place + 1 :]
                end = self.reach(head, rest, before, enclosed=depth > 0)
                pieces[place:] = [_call(head, rest[:end]), *rest[end:]]
        return _joined(pieces + closing)

    def reach(
        self, head: _Piece, rest: list[_Piece], before: _Piece | None, *, enclosed: bool
    ) -> int:
        """How many of the following pieces are the body."""
        sign, variable = head.lexemes[0], head.lexemes[2].meaning
        ends = _term_ends(rest)
        if not ends[0]:
            raise error_at(self.source, "nothing follows this range", sign.position)
        last = max((n + 1 for n in range(ends[-1]) if variable in rest[n].names), default=0)
        end = next(end for end in ends if end >= last)
        if end > ends[0]:
            # Only the index has a meaning outside the body too.
            return self.either(head, rest, end, ends[0]) if variable == T else end
        if last and (later := next((n for n in range(last, end) if rest[n].is_aggregate), 0)):
            end = max(last, later - (rest[later - 1].kind in _BEFORE_OPERAND))
        if sign.value != "sum":
            return self.without_constants(head, rest, last, end)
        if 0 < last < end and before and before.kind in ("OVER", "OPERATOR"):
            # A constant factor cannot leave a denominator or a logarithm.
            return self.either(head, rest, end, last, firm=True)
        following = rest[ends[0] : ends[1]] if end == ends[0] and len(ends) > 1 else []
        if (
            following
            and rest[end - 1].kind != "OPEN"
            and _may_be_added(head, following, before, enclosed)
        ):
            return self.either(head, rest, end, ends[1])
        return end

    def without_constants(self, head: _Piece, rest: list[_Piece], last: int, end: int) -> int:
        """A constant factor may leave a sum, but it changes a product, and may turn a minimum."""
        first = next((n + 1 for n in range(end) if rest[n].kind not in _BEFORE_OPERAND), end)
        last = last or first
        if last == end:
            return end
        constants = _joined(rest[last:end])
        if head.lexemes[0].value != "prod":
            settled = not (constants.names or constants.has_sequence)
            settled &= all(lexeme.kind != "SIGN" for lexeme in constants.lexemes)
        else:  # Nobody multiplies by the first value at every step.
            settled = constants.has_sequence or constants.has_name_ending("0", "1")
            settled &= rest[last].kind != "OVER"
        return last if settled else self.either(head, rest, last, end)

    def either(
        self, head: _Piece, rest: list[_Piece], usual: int, other: int, *, firm: bool = False
    ) -> int:
        name, start = head.lexemes[0].value.removesuffix("_over"), head.lexemes[0].position
        places = [piece.lexemes[0].position for piece in rest]
        short, long = sorted((usual, other))
        stop = places[long] if long < len(places) else len(self.source)
        whole, extra = (self.source[p:stop].strip("$ ")[:80] for p in (start, places[short]))
        question = (
            f"the {name} in `{whole}` can end before "
            f"`{extra}` or reach further; put brackets round the whole {name}, or round its body"
        )
        return other if self.readings.takes_second(question, question, firm=firm) else usual


def _may_be_added(
    head: _Piece, following: list[_Piece], before: _Piece | None, enclosed: bool
) -> bool:
    """Whether the b of `∑ a_k + b` may be meant in each summand."""
    term = _joined(following)
    if term.has_sequence or term.names & head.names or any(p.is_aggregate for p in following):
        return False
    if term.has_name_ending("_star", "_ast") and following[0].lexemes[0].value == "-":
        return before is None or before.kind != "FRACTION"  # An average is the same either way.
    compound = len(term.names) > 1 or any(p.kind in ("FRACTION", "OVER") for p in following)
    if compound or term.has_name_ending("0"):
        return False
    return not enclosed and (before is None or before.kind in ("SIGN", *_ENDS))


def _names(meaning: Expr | None) -> frozenset[Expr]:
    if meaning is None:
        return frozenset()
    names = frozenset[Expr](leaf for leaf in leaves(meaning) if isinstance(leaf, Sym))
    return names | {T} if depends_on_index(meaning) else names


def _factors(found: list[_Piece]) -> list[_Piece]:
    """Join each head to its arguments, and each base to its exponent."""
    pieces: list[_Piece] = []
    place = 0
    while place < len(found):
        end = place + 1 + _ARGUMENTS.get(found[place].kind, 0)
        piece, place = _joined(found[place:end]), end
        waiting = [lexeme.kind for lexeme in pieces[-1].lexemes[-2:]] if pieces else []
        raised = waiting[-1:] == ["_POWER"] or waiting == ["_POWER", "SIGN"]
        if raised or (pieces and piece.kind in ("_POWER", "BANG")):
            piece = _joined([pieces.pop(), piece])
        pieces.append(piece)
    return pieces


def _term_ends(pieces: list[_Piece]) -> list[int]:
    """Where each of the terms ends that are added up from here on."""
    ends: list[int] = []
    for place, piece in enumerate(pieces):
        if piece.kind in _ENDS:
            return [*ends, place]
        if piece.kind == "SIGN" and place and pieces[place - 1].kind not in _BEFORE_OPERAND:
            ends.append(place)
    return [*ends, len(pieces)]


def _call(head: _Piece, body: list[_Piece]) -> _Piece:
    sign, opening, variable, *limits, _ = head.lexemes
    inside = _joined(body)
    start = (sign._replace(kind="FUNCTION"), opening)
    own = frozenset(name for lexeme in limits for name in _names(lexeme.meaning))
    lexemes = (*start, *inside.lexemes, limits[0], variable, *limits)
    return _Piece(lexemes, own | (inside.names - {variable.meaning}))
