"""The order in which a run makes its terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import count

from proofs.checker.syntax import require
from proofs.formula.tree import Expr, MapName, Op, T, Term, TermAt, split_offset, walk
from proofs.study.conjecture import Conjecture
from proofs.study.setting import Line, Setting


class Agenda:
    """The lines of a theorem, one for the draw of each component, and one for each of the `rules`
    that reads the run. Such a rule is followed as soon as all that it reads is known."""

    def __init__(self, conjecture: Conjecture, rules: Mapping[Term, Expr]) -> None:
        self.setting = setting = conjecture.setting or Setting()
        self.start = conjecture.recurrence.start
        self.initial = [line for line in setting.lines if line.first is None]
        steps = [line for line in setting.lines if line.first is not None]
        first = min([self.start, *(line.first for line in steps if line.first is not None)])
        for name, declaration in setting.declared.items():
            if declaration.kind == "component":
                offsets = [[k for x, k in _reads(line.value) if x == name] for line in steps]
                place = next((n for n, found in enumerate(offsets) if found), 0)
                read = [k for found in offsets for k in found] or [0]
                value = Op("component", (MapName(name),))
                steps.insert(
                    place, Line(Term(name, max(read)), value, first + min(read) - max(read))
                )
        adaptive = {term.name for term, formula in rules.items() if not setting.is_plain(formula)}
        for term, formula in rules.items():
            if term.name in adaptive or adaptive & {name for name, _ in _reads(formula)}:
                adaptive.add(term.name)
                own = {*_reads(formula)}
                before = (n for n, x in enumerate(steps) if (x.term.name, x.term.offset) in own)
                steps.insert(max(before, default=-1) + 1, Line(term, formula, self.start))
        self.steps = {line.term.name: line for line in steps}
        require(len(self.steps) == len(steps), "a step assigns a sequence twice")
        self.first = {line.term.name: line.first or 0 for line in steps}
        self._given = {(line.term.name, line.term.offset) for line in self.initial}
        self._oldest: dict[str, int] = {}
        for line in steps:
            for name, offset in _reads(line.value):
                self._oldest[name] = min(offset, self._oldest.get(name, offset))
        parts = list(walk(*(line.value for line in steps)))
        self._fixed = {(x.name, x.offset) for x in parts if isinstance(x, Term) and x.fixed}
        self._recalled = {x.name for x in parts if isinstance(x, TermAt) and offset_of(x) is None}

    def events(self) -> Iterator[tuple[Line, int]]:
        """Each line with its t, for ever."""
        yield from ((line, self.start) for line in self.initial)
        for t in count(min(self.first.values())) if self.steps else ():
            yield from ((line, t) for name, line in self.steps.items() if t >= self.first[name])

    def gives(self, name: str, index: int) -> bool:
        line = self.steps.get(name)
        moving = line is not None and index - line.term.offset >= self.first[name]
        return moving or (name, index) in self._given

    def keeps(self, name: str, index: int, t: int) -> bool:
        """Whether a step from t on may read the term."""
        recent = name in self._oldest and index >= t + self._oldest[name]
        return recent or name in self._recalled or (name, index) in self._fixed


def made_by(line: Line, t: int) -> tuple[str, int]:
    return line.term.name, line.term.offset + (0 if line.term.fixed else t)


def offset_of(term: TermAt) -> int | None:
    """k, if the index is t + k."""
    base, offset = split_offset(term.index)
    return offset if base == T else None


def _reads(node: Expr) -> Iterator[tuple[str, int]]:
    for part in walk(node):
        if isinstance(part, Term) and not part.fixed:
            yield part.name, part.offset
        elif isinstance(part, TermAt) and (offset := offset_of(part)) is not None:
            yield part.name, offset
