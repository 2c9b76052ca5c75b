"""An expression that `[notation]` names, and where it stands as a whole in a formula."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from proofs.language.functions import USUAL_FUNCTIONS
from proofs.paper.shapes import (
    BRACKET,
    MEAN,
    RANGES,
    SEPARATORS,
    SIGNS,
    Shape,
    Shapes,
    descendants,
    unbracketed,
)

_PREFIXES = (r"\nabla", r"\partial", "Delta")
_IN_AN_INDEX = (*SIGNS, BRACKET, "⌈", "⌊", "/", "*", r"\frac", r"\min", r"\max")


class IndexPosition(NamedTuple):
    """An index, as a formula plus a whole number."""

    base: Shapes
    offset: int


def position_of(script: Shapes) -> IndexPosition | None:
    """None for a script that can be no index, such as a star or a word."""
    script = unbracketed(script)
    heads = [shape.head for shape in script]
    is_word = len(script) > 2 and all(shape.is_symbol for shape in script)
    if (
        is_word
        or not script
        or heads[-1] in _IN_AN_INDEX[:2]
        or heads in (["*"], [r"\max"], [r"\min"])
    ):
        return None
    for shape in script:
        is_letter = shape.is_symbol and (len(shape.head) == 1 or shape.head in ("tau", "ell"))
        if not (is_letter or shape.head.isdecimal() or shape.head in _IN_AN_INDEX):
            return None
    digits = "".join(heads)
    if re.fullmatch(r"-?\d{1,9}", digits) and all(shape.is_bare for shape in script):
        return IndexPosition((), int(digits))
    if len(script) > 2 and heads[-2] in SIGNS and heads[-1].isdecimal() and script[-1].is_bare:
        return IndexPosition(script[:-2], int("".join(heads[-2:])[:10]))
    if len(script) == 3 and heads[0].isdecimal() and heads[1] == "+" and script[0].is_bare:
        return IndexPosition(script[2:], int(heads[0][:10]))
    return IndexPosition(script, 0)


@dataclass(frozen=True)
class Pattern:
    key: str
    """As the study writes it."""
    source: str
    """In standard LaTeX, which `shapes` point into."""
    shapes: Shapes
    name: str
    letter: str = ""
    """The index, if the expression has one."""
    offset: int | None = None
    """The named term's index, less `letter`; None for a parameter."""

    def slot(self, script: Shapes) -> int | None:
        """The n of a script that is the index plus n."""
        found = position_of(script) if self.letter else None
        return found.offset if found and found.base == (Shape(self.letter),) else None

    @cached_property
    def is_sum(self) -> bool:
        return any(shape.head in SIGNS for shape in self.shapes)

    @cached_property
    def is_symbol(self) -> bool:
        return len(self.shapes) == 1 and self.shapes[0].is_symbol

    @cached_property
    def is_call(self) -> bool:
        *head, last = self.shapes
        applied = [shape for shape in head if shape.head not in _PREFIXES[:2]]
        return len(applied) == 1 and applied[0].is_symbol and last.head == BRACKET

    def moves(self, shapes: Shapes) -> bool:
        return any(shape.head == self.letter for shape in descendants(shapes))


@dataclass
class Occurrence:
    pattern: Pattern
    constants: Set[str]
    """The symbols that somewhere stand alone, so that a superscript on them may be a power."""
    indices: set[IndexPosition] = field(default_factory=set)
    exponent: Shapes = ()
    """One that the whole expression is raised to."""
    first: int = 0

    @property
    def stop(self) -> int:
        return self.first + len(self.pattern.shapes)

    @property
    def index(self) -> IndexPosition | None:
        if self.pattern.offset is None:
            return None
        base, offset = next(iter(self.indices), IndexPosition((), 0))
        return IndexPosition(base, offset + self.pattern.offset)

    def alike(self, own: Shapes, seen: Shapes) -> bool:
        return len(own) == len(seen) and all(map(self.same, own, seen))

    def same(self, own: Shape, seen: Shape, *, raisable: bool = False) -> bool:
        if own.head == self.pattern.letter and own.is_bare:
            return self.at(0, (seen,))
        if (own.head, own.marks, len(own.parts)) != (seen.head, seen.marks, len(seen.parts)):
            return False
        if self.is_index_moved(own, seen):
            seen = replace(seen, below=seen.above, above=seen.below)
        if raisable and seen.above and not own.above and not _is_a_label(seen.above):
            self.exponent, seen = seen.above, replace(seen, above=())
        is_alone = self.pattern.is_symbol and self.pattern.slot(own.above) is not None
        if is_alone and _may_be_power(seen.above):
            return False
        return (
            all(map(self.alike, own.parts, seen.parts))
            and self.script(own.below, seen.below)
            and self.script(own.above, seen.above)
        )

    def is_index_moved(self, own: Shape, seen: Shape) -> bool:
        """Whether the one has below what the other has above, and that is an index."""
        if not own.is_symbol or bool(own.below) == bool(own.above):
            return False
        if (bool(seen.below), bool(seen.above)) != (bool(own.above), bool(own.below)):
            return False
        script = own.below or own.above
        if self.pattern.slot(script) is None and unbracketed(script) not in _FIRST_INDICES:
            return False
        return not (own.head in self.constants or _may_be_power(seen.above))

    def script(self, own: Shapes, seen: Shapes) -> bool:
        owns, seens = _entries(own), _entries(seen)
        return len(owns) == len(seens) and all(map(self.entry, owns, seens))

    def entry(self, own: Shapes, seen: Shapes) -> bool:
        if (offset := self.pattern.slot(own)) is not None:
            return self.at(offset, seen)
        if unbracketed(own) in _FIRST_INDICES:
            return unbracketed(own) == unbracketed(seen)
        return self.alike(own, seen)

    def at(self, offset: int, seen: Shapes) -> bool:
        if found := position_of(seen):
            self.indices.add(IndexPosition(found.base, found.offset - offset))
        return found is not None and len(self.indices) == 1


_FIRST_INDICES = ((Shape("0"),), (Shape("1"),))


def _may_be_power(script: Shapes) -> bool:
    """Whether a superscript is a number like 2, -1 or 1/2, with no bracket round it."""
    is_number = not any(shape.is_symbol for shape in descendants(script))
    return bool(script) and is_number and script not in _FIRST_INDICES and script[0].head != BRACKET


def _is_a_label(script: Shapes) -> bool:
    """Whether a superscript is a word, a sign or a bracketed index, and so no exponent."""
    (first, *rest) = script
    is_word = first.is_symbol and len(first.head) > 1 and first.head in ("max", "min", "opt", "avg")
    return not rest and (is_word or first.head in (*SIGNS, r"\max", r"\min"))


def _entries(script: Shapes) -> list[Shapes]:
    entries: list[Shapes] = [()]
    for shape in script:
        if shape.head == ",":
            entries.append(())
        else:
            entries[-1] += (shape,)
    return entries


def occurrences(pattern: Pattern, shapes: Shapes, constants: Set[str]) -> Iterator[Occurrence]:
    """Where the pattern stands among these shapes, and is no part of something else."""
    *leading, last = pattern.shapes
    raisable = not leading or pattern.is_call
    for first in range(len(shapes) - len(leading)):
        found = Occurrence(pattern, constants, first=first)
        if (
            found.alike(tuple(leading), shapes[first : found.stop - 1])
            and found.same(last, shapes[found.stop - 1], raisable=raisable)
            and _is_whole(pattern, shapes[:first], shapes[found.stop :])
        ):
            yield found


def _is_whole(pattern: Pattern, before: Shapes, after: Shapes) -> bool:
    """Whether brackets round the expression would change nothing."""
    last, following = (before or (Shape(","),))[-1], (after or (Shape(","),))[0]
    is_ended = following.head in (*SIGNS, *SEPARATORS, r"\end{cases}")
    if pattern.is_sum:
        return is_ended and _starts_a_term(pattern, before)
    first, heads = pattern.shapes[0], {shape.head for shape in pattern.shapes}
    if last.head in _PREFIXES[:2] and not pattern.is_symbol:
        return False
    if first.head == BRACKET and (last.is_function or last.head in USUAL_FUNCTIONS):
        return False
    if heads & {*RANGES} and not (is_ended and not _goes_on(after)):
        return False
    if pattern.shapes[-1].head == MEAN and following.head in "*/" and after[1:]:
        has_bracket = pattern.source[: pattern.shapes[-1].end].endswith(("]", ")"))
        if not has_bracket and pattern.moves(after[1:2]) and after[1].head != pattern.letter:
            return False
    if len(pattern.shapes) == 1 or pattern.is_call:
        return True
    is_open = "/" in heads and (following.is_operand or following.head == "!")
    applies = pattern.shapes[-1].head in USUAL_FUNCTIONS and following.head == BRACKET
    return not (last.head == "/" or last.is_function or is_open or applies or following.head == "!")


def _goes_on(after: Shapes) -> bool:
    """Whether a later term may still belong to a sum."""
    for shape in after:
        if shape.head in SEPARATORS:
            break
        if shape.head in RANGES:
            return False
        if any(part.below for part in descendants((shape,)) if part.head == "‖" or part.is_symbol):
            return True
    return False


def _starts_a_term(pattern: Pattern, before: Shapes) -> bool:
    side: list[Shape] = []
    for shape in before:
        if shape.head in ("&", "\\\\") and side and side[-1].head in (*SIGNS, "*", "/"):
            continue
        side = [] if shape.head in (*SEPARATORS, r"\begin{cases}") else [*side, shape]
    if not side:
        return True
    # The least of f(x_k), less f*, is the least of the differences.
    sign = next(n for n, shape in enumerate(pattern.shapes) if shape.head in SIGNS)
    if side[-1].head in RANGES[2:] and side[-1].below and not pattern.moves(pattern.shapes[sign:]):
        return sign > 0 and _starts_a_term(pattern, tuple(side[:-1]))
    return side[-1].head == "+" and not any(shape.head in RANGES[:2] for shape in side)
