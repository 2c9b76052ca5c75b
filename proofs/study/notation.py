"""`[notation]`: each entry as a pattern, and the abbreviations that stand for formulas."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from typing import NamedTuple

from proofs.errors import InputError
from proofs.language.limits import MAX_CHARACTERS
from proofs.language.names import GREEK, canonical_name, normalize
from proofs.paper.document import Paper
from proofs.paper.patterns import Pattern, occurrences
from proofs.paper.shapes import RANGES, SEPARATORS, Shapes, descendants, shapes_of, unbracketed
from proofs.study.citations import written_out
from proofs.study.reader import reading
from proofs.study.schema import Source

MAX_ENTRIES = 100
_MADE_UP = "notationentry"
_TERM = re.compile(
    r"(?P<name>[^\W\d]\w*)\s*\[\s*(?:(?P<letter>[A-Za-z])\s*(?P<step>[+-]\s*\d{1,4})?"
    r"|(?P<number>-?\d{1,5}))\s*\]"
)


class NotationEntry(NamedTuple):
    pattern: Pattern
    formula: Source | None = None
    """What the pattern's name abbreviates, if the study has no such name of its own."""

    @property
    def is_nameless(self) -> bool:
        """Whether the name is only made up, to hold the formula while the study is read."""
        return self.pattern.name.startswith(_MADE_UP)


def notation_key(written: str) -> str:
    return f"notation.'{written}'"


def entries_of(
    table: Mapping[str, Source], paper: Paper, index: str, defined: Set[str], declared: Set[str]
) -> Iterator[NotationEntry]:
    if len(table) > MAX_ENTRIES or sum(map(len, table)) > MAX_CHARACTERS:
        message = f"past the limit of {MAX_ENTRIES} entries with {MAX_CHARACTERS:,} characters"
        raise InputError(message, key="notation")
    taken = {index, *defined, *declared, *re.findall(r"\w+", " ".join(map(str, table.values())))}
    for number, (key, value) in enumerate(table.items()):
        with reading(notation_key(key)):
            source = normalize(written_out(key, paper)).strip().strip("$")
            shapes = unbracketed(shapes_of(source, 0, len(source)))
            heads = {shape.head for shape in shapes}
            if not shapes or heads & {*SEPARATORS, "unclosed", ")", "]", "}"}:
                raise InputError("one whole expression is needed on the left, with no relation")
            pattern = Pattern(key, source, shapes, _MADE_UP + _letters(number))
            entry = _entry(pattern, value, index, defined, taken)
        taken.add(entry.pattern.name)
        yield entry


def namesake(pattern: Pattern, index: str, others: Iterable[Pattern]) -> Pattern | None:
    """The paper's own h_k, beside an entry that means h[k], if no entry says what that is."""
    name = pattern.name
    if len(name) > 1 and name not in GREEK.values():
        return None
    source = name if len(name) == 1 else f"\\{name}"
    letter = "" if pattern.offset is None else index
    source += f"_{{{letter}}}" if letter else ""
    shapes = shapes_of(source, 0, len(source))
    found = (own for other in others for own in occurrences(other, shapes, frozenset()))
    if any(not own.exponent for own in found):
        return None
    return Pattern(source, source, shapes, f"{name}own", letter, 0 if letter else None)


def _letters(number: int) -> str:
    return "".join("abcdefghij"[int(digit)] for digit in f"{number:02}")


def _entry(
    unnamed: Pattern, value: Source, index: str, defined: Set[str], taken: Set[str]
) -> NotationEntry:
    def named(name: str, letter: str = "", offset: int | None = None) -> Pattern:
        return Pattern(unnamed.key, unnamed.source, unnamed.shapes, name, letter, offset)

    text, moves = value.strip() if isinstance(value, str) else "", _is_free(index, unnamed.shapes)
    if term := _TERM.fullmatch(text):
        name, letter = canonical_name(term["name"]), term["letter"] or ""
        if letter and not _is_free(letter, unnamed.shapes):
            raise InputError(f"{text} has the index {letter}, and the expression has not")
        if not letter and moves:
            raise InputError(f'the expression depends on {index}; write "{name}[{index}]"')
        offset = (term["step"] or term["number"] or "0").replace(" ", "")
        return NotationEntry(named(name, letter, int(offset)))
    if name := _name(text):
        stem = name.removesuffix(f"_{index}")
        if moves and stem == name and name not in defined and not _is_drawn(unnamed.shapes):
            raise InputError(f'the expression depends on {index}; write "{name}[{index}]"')
        is_term = moves and (stem != name or name in defined)
        return NotationEntry(named(stem, index, 0) if is_term else named(name))
    # A potential like Ψ^k keeps its letter, so that reports and theorems can use it.
    moving, symbol = named(unnamed.name, index, 0), unnamed.shapes[0]
    scripts = symbol.below + symbol.above
    is_letter = (
        unnamed.is_symbol and not symbol.marks and (not scripts or moving.slot(scripts) == 0)
    )
    name = symbol.head if is_letter and symbol.head not in taken else unnamed.name
    return NotationEntry(named(name, index, 0) if moves else named(name), value)


def _name(text: str) -> str:
    with suppress(InputError):
        return canonical_name(text) if re.fullmatch(r"[^\W\d]\w*", text) else ""
    return ""


def _is_drawn(shapes: Shapes) -> bool:
    """Whether this is a component like f_{ξ_t}, whose index is that of the step it stands in."""
    return len(shapes) == 1 and any(not part.is_bare for part in shapes[0].below)


def _is_free(letter: str, shapes: Shapes) -> bool:
    parts = list(descendants(shapes))
    bound = {_variable(part.below) for part in parts if part.head in RANGES}
    return letter not in bound and any(part.head == letter for part in parts)


def _variable(below: Shapes) -> str:
    """The s of `s = 1`, `s < t` or `0 ≤ s ≤ t`."""
    signs = [place for place, shape in enumerate(below) if shape.head in "<≤=∈"]
    return below[signs[-1] - 1].head if signs else ""
