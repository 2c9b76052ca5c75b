"""The lines of `[notation]` that a study without vectors lacks."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from proofs.language.functions import USUAL_FUNCTIONS
from proofs.paper.patterns import Pattern, occurrences, position_of
from proofs.paper.renaming import OPAQUE, Renaming
from proofs.paper.shapes import BRACKET, MEAN, Shape, Shapes, descendants, formulas_in, shapes_of

"""A formula, and an expression in it."""


def missing_lines(
    formulas: Sequence[str], renaming: Renaming, index: str, taken: Set[str]
) -> list[str]:
    """One line for each expression that no line before it names."""
    found = [
        (text, expression)
        for text in formulas
        for shapes in formulas_in(text)
        for expression in _unnamed(shapes, renaming)
    ]
    letters = (*"rhgdVRSABDMU", *(f"Q{letter}" for letter in "abcdefghijkl"))
    names = (name for name in letters if name not in taken)
    lines, patterns = [], list(renaming.patterns)
    for text, expression in sorted(found, key=lambda own: _rank(own[1], index)):
        if any(len(p.shapes) == len(expression) and _matches(p, expression) for p in patterns):
            continue
        source = " ".join(text[expression[0].start : expression[-1].end].split())
        letter, offset = _index_of(expression, index)
        pattern = Pattern(source, source, shapes_of(source, 0, len(source)), "", letter)
        if not letter and (term := _first_term(expression, patterns)):
            value = term
        elif name := next(names, None):
            pattern = replace(pattern, name=name, offset=offset if letter else None)
            value = f"{name}[{letter}{f'{offset:+}' if offset else ''}]" if letter else name
        else:
            break
        patterns.append(pattern)
        key = json.dumps(source, ensure_ascii=False) if "'" in source else f"'{source}'"
        lines.append(f'{key} = "{value}"')
    return lines


def _matches(pattern: Pattern, shapes: Shapes) -> bool:
    return any(occurrences(pattern, shapes, frozenset()))


def _first_term(expression: Shapes, patterns: Sequence[Pattern]) -> str | None:
    """The r[0] that ‖x₀ − x*‖² is beside 𝔼‖xₜ − x*‖², since a first point is seldom random."""
    for pattern in (p for p in patterns if len(p.shapes) == 1 and p.shapes[0].head == MEAN):
        inner = replace(pattern, shapes=pattern.shapes[0].parts[0])
        for found in occurrences(inner, expression, frozenset()):
            is_whole = found.stop - found.first == len(expression) and not found.exponent
            if is_whole and found.index and not found.index.base:
                return f"{pattern.name}[{found.index.offset}]"
    return None


def _index_of(expression: Shapes, index: str) -> tuple[str, int]:
    scripts = (
        s for own in descendants(expression) if own.is_symbol for s in (own.below, own.above)
    )
    places = [
        (found.base[0].head, found.offset)
        for found in map(position_of, scripts)
        if found and len(found.base) == 1 and found.base[0].head in (index, *"tksnjTKN")
    ]
    return min(places, key=lambda own: (own[0] != index, abs(own[1])), default=("", 0))


def _rank(expression: Shapes, index: str) -> tuple[bool, bool, int]:
    letter, offset = _index_of(expression, index)
    return not letter, letter != index, abs(offset)


def _unnamed(shapes: Shapes, renaming: Renaming) -> Iterator[Shapes]:
    named = {n for found in renaming.chosen(shapes) for n in range(found.first, found.stop)}
    place = 0
    while place < len(shapes):
        shape, length = shapes[place], _length(shapes[place:])
        if place in named:
            length = 0
        elif length:
            # The gap f(x) - f* is one quantity, where brackets round it would change nothing.
            least = _length(shapes[place + length + 1 :], starred=True)
            gap = shapes[place : place + length + 1 + least]
            if least and gap[length].head == "-" and _is_least(gap[length + 1 :]):
                whole = occurrences(Pattern("", "", gap, ""), shapes, frozenset())
                length = len(gap) if any(own.first == place for own in whole) else length
            yield shapes[place : place + length]
        else:
            for part in (*shape.parts, shape.above):
                yield from _unnamed(part, renaming)
        place += max(length, 1)


def _is_least(shapes: Shapes) -> bool:
    return any("*" in (part.head, part.marks) or "inf" in part.head for part in descendants(shapes))


def _length(shapes: Shapes, *, starred: bool = False) -> int:
    """How many shapes the expectation, norm or function's value has that starts here."""
    first, second, *_ = (*shapes[:2], Shape(","), Shape(","))
    if first.head in OPAQUE:
        return 1
    if first.head == r"\nabla":
        return 1 + _length(shapes[1:]) if _length(shapes[1:]) else 0
    is_function = first.is_symbol and re.sub("_.*", "", first.head) in (*USUAL_FUNCTIONS, "V")
    if is_function and second.head == BRACKET:
        inside = second.parts[0]
        if first.head in "fF" or (
            len(inside) == 1 and inside[0].is_symbol and not inside[0].is_bare
        ):
            return 2
    return int(starred and is_function)
