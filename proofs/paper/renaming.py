"""A formula with names in place of the expressions that `[notation]` lists."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from proofs.errors import InputError
from proofs.language.maps import SUBSCRIPTED
from proofs.paper.patterns import Occurrence, Pattern, occurrences
from proofs.paper.shapes import BRACKET, MEAN, RANGES, SIGNS, Shape, Shapes, formulas_in

Edit = tuple[int, int, str]
OPAQUE = (MEAN, f"{MEAN}^", "‖", "⟨")
"""What a study without vectors can only name as a whole."""


@dataclass(frozen=True)
class Renaming:
    patterns: Sequence[Pattern]
    constants: Set[str]
    has_vectors: bool

    def __call__(self, text: str) -> str:
        edits = [edit for shapes in formulas_in(text) for edit in self.edits(text, shapes)]
        return _edited(text, 0, len(text), edits)

    def chosen(self, shapes: Shapes) -> list[Occurrence]:
        """The occurrences that lie within no longer one."""
        found = [
            o for pattern in self.patterns for o in occurrences(pattern, shapes, self.constants)
        ]

        def extent(own: Occurrence) -> tuple[int, bool]:
            return own.stop - own.first, not own.exponent

        covering = defaultdict(list)
        for own in found:
            for place in range(own.first, own.stop):
                covering[place].append(own)
        longest = [
            own
            for own in found
            if not any(own.stop <= o.stop and extent(o) > extent(own) for o in covering[own.first])
        ]
        longest.sort(key=lambda own: own.first)
        for one, other in pairwise(longest):
            meanings = {(o.first, o.stop, o.pattern.name, o.index) for o in (one, other)}
            if one.first < other.stop and other.first < one.stop and len(meanings) > 1:
                raise InputError(
                    f"ambiguous: '{one.pattern.key}' and '{other.pattern.key}' of [notation] both "
                    "match here, with different meanings; keep one, or make them agree"
                )
        return list({own.first: own for own in longest}.values())

    def edits(self, text: str, shapes: Shapes, *, bracketed: bool = False) -> Iterator[Edit]:
        rest = dict(enumerate(shapes))
        for found in self.chosen(shapes):
            own = [rest.pop(place) for place in range(found.first, found.stop)]
            name = self.name(text, found)
            # A bracket round a sum makes a product of γ(...); the sign keeps it one.
            if bracketed and found.pattern.is_sum and len(own) == len(shapes):
                name = f"+{name}"
            is_factor = [shape.head for shape in shapes[found.stop : found.stop + 1]] == [BRACKET]
            if is_factor and not found.pattern.is_symbol and not _follows_slash(shapes, found):
                name += r" \cdot"
            yield own[0].start, own[-1].end, name
        for shape in rest.values():
            if shape.head in OPAQUE and not self.has_vectors:
                continue
            for part in shape.parts:
                yield from self.edits(text, part, bracketed=shape.head == BRACKET)
            for script in (shape.above, shape.below if _has_formula_below(shape) else ()):
                edits = list(self.edits(text, script))
                if edits:  # A script of one character may have no braces.
                    start, end = script[0].start, script[-1].end
                    yield start, end, f"{{{_edited(text, start, end, edits)}}}"

    def name(self, text: str, found: Occurrence) -> str:
        def source(shapes: Shapes) -> str:
            edits = list(self.edits(text, shapes))
            inside = _edited(text, shapes[0].start, shapes[-1].end, edits)
            closing, opening = _loose_braces(inside)
            return "{" * closing + inside + "}" * opening

        name = found.pattern.name
        name = name if len(name) == 1 else f"\\mathit{{{name}}}"
        if (index := found.index) is not None:
            step = f"{index.offset:+}" if index.offset else ""
            name += f"_{{{source(index.base) + step if index.base else index.offset}}}"
        return f"{name}^{{{source(found.exponent)}}}" if found.exponent else name


def _follows_slash(shapes: Shapes, found: Occurrence) -> bool:
    return any(s.head == "/" or s.is_function for s in shapes[: found.first][-1:])


def _has_formula_below(shape: Shape) -> bool:
    """Whether the subscript is more than a label, as it is in x_{K+1} and prox_{γh}."""
    is_index = any(part.head in SIGNS for part in shape.below) or (
        len(shape.below) == 1 and shape.below[0].head in ("K", "T", "N")
    )
    return is_index or shape.head in (*RANGES, *SUBSCRIPTED)


def _loose_braces(text: str) -> tuple[int, int]:
    """How many closing braces lack a partner, and how many opening ones."""
    braces = re.sub(r"\\.|[^{}]", "", text, flags=re.DOTALL)
    while "{}" in braces:
        braces = braces.replace("{}", "")
    return braces.count("}"), braces.count("{")


def _edited(text: str, start: int, end: int, edits: Sequence[Edit]) -> str:
    """The line breaks and the unmatched braces of what is replaced stay."""
    parts: list[str] = []
    for first, stop, replacement in sorted(edits):
        closing, opening = _loose_braces(text[first:stop])
        breaks = "\n " * text.count("\n", first, stop)
        gap = " " * text[first - 1].isalpha()
        parts += (text[start:first], gap, replacement, "}" * closing, "{" * opening, breaks)
        parts.append(" " * text[stop : stop + 1].isalnum())
        start = stop
    return "".join(parts) + text[start:end]
