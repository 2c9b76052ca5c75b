"""What is random, and what is known before each draw. All of it is read off the theorem."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..declarations import CHOICES, DRAWS, Assignment, Declarations
from ..formulas import (
    INDEX,
    Aggregation,
    Application,
    Declared,
    Formula,
    Relation,
    SequenceTerm,
    children,
    integer,
    parts,
    show,
    split_offset,
    substitute,
    term_at,
)
from ..syntax import Rejected, require
from ..theorem import Theorem


class Moment(NamedTuple):
    """A place in the run: in the step t + `step` if it is `moving`, and else in the step `step`."""

    moving: bool
    step: float
    line: int
    rank: float = math.inf
    """Components are drawn just before a line, in the order of their declarations."""


class Timeline:
    def __init__(self, theorem: Theorem, declared: Declarations) -> None:
        self.theorem, self.declared = theorem, declared
        self.components = [n for n, e in declared.entities.items() if e.kind == "component"]
        self.random = set(self.components)
        """The names of the sequences that may be random."""
        self._never_known: set[str] = set()
        self._find_random()
        self.require_sound(*declared.formulas, *theorem.relations, is_line=True)
        for number, line in enumerate(declared.lines):
            self._require_adapted(number, line)

    def _find_random(self) -> None:
        lines = self.declared.lines
        if self.components or any(line.op in DRAWS for line in lines):
            # A choice may depend on every draw before it.
            self.random |= {line.name for line in lines if line.op in (*DRAWS, *CHOICES)}
        hypotheses = [r for group in self.theorem.hypotheses.values() for r in group]
        size = None
        while size != (size := len(self.random) + len(self._never_known)):
            self.random |= {line.name for line in lines if self.is_random(line.value)}
            for relation in filter(self.is_random, hypotheses):
                # A term that no line assigns may be anything that the hypothesis allows.
                terms = set(_outside_means(relation))
                tied = (x for x in terms if any(y.name in self.random for y in terms - {x}))
                self._never_known |= {term.name for term in tied if self._may_lack_line(term)}
            for line in lines:
                if self._never_known & {term.name for term in _outside_means(line.value)}:
                    self._never_known.add(line.name)
            self.random |= self._never_known

    def _may_lack_line(self, term: SequenceTerm | Declared) -> bool:
        if isinstance(term, Declared) or term.name not in self.declared.sequences:
            return term.name not in self.declared.entities
        return not any(
            self.exists(x, self.theorem.start) for x in (term, term_at(term.name, INDEX))
        )

    def _require_adapted(self, number: int, line: Assignment) -> None:
        """Then a term that is not written out is known by the moment of its own line."""
        own = Moment(line.first is not None, -math.inf if line.first is None else 0, number)
        first = self.theorem.start if line.first is None else line.first
        require(first >= self.theorem.start, f"{show(line.term)} is assigned before the start")
        for term in _outside_means(line.value):
            is_placed = term.name in self.random - self._never_known
            known = not is_placed or is_before(self.moment(term), own, first)
            require(known, f"{show(term)} is not known when {show(line.term)} is assigned")

    def require_sound(self, *nodes: Formula | Relation, is_line: bool = False) -> None:
        """Their sorts fit, no index or limit is random, and they name no new resolvent."""
        for node in nodes:
            self.declared.sort(node, is_line)
        for part in parts(*nodes):
            if isinstance(part, SequenceTerm | Aggregation):
                if any(map(self.is_random, children(part)[-2:])):
                    raise Rejected(f"{show(part):.200} has a random index")
            elif isinstance(part, Application) and part.op == "resolvent":
                # The theorem takes the resolvents of an operator to exist only if it names one.
                named = (p for p in self.theorem.parts if isinstance(p, Application))
                exists = any(p.op == part.op and p.args[0] == part.args[0] for p in named)
                require(exists, f"{show(part)} need not exist")

    def is_random(self, node: Formula | Relation) -> bool:
        return bool(self.random) and any(term.name in self.random for term in _outside_means(node))

    def line_of(self, term: SequenceTerm) -> tuple[int, Assignment] | None:
        """The line that assigns it, with its number. For a moving term, that of the step."""
        base, offset = split_offset(term.index)
        for number, line in enumerate(self.declared.lines):
            if line.name != term.name:
                continue
            if line.first is None:
                if base is None and offset == line.offset:
                    return number, line
            elif base == INDEX or (base is None and offset - line.offset >= line.first):
                return number, line
        return None

    def value_of(self, term: SequenceTerm, lowest: int, depth: int) -> Formula | None:
        """What its line gives it at every t ≥ lowest, if that is at most `depth` steps back."""
        if not (found := self.line_of(term)):
            return None
        line, (base, offset) = found[1], split_offset(term.index)
        step = offset - line.offset
        if line.first is None:
            return line.value
        if base is None:
            return substitute(line.value, {INDEX: integer(step)})
        if step < max(-depth, line.first - lowest):
            return None
        return substitute(line.value, {INDEX: offset_index(step)})

    def exists(self, term: SequenceTerm, lowest: int) -> bool:
        """Whether its index shows it to be defined at every t ≥ lowest."""
        base, offset = split_offset(term.index)
        if base not in (None, INDEX):
            return False
        least = offset if base is None else lowest + offset
        if term.name not in self.declared.sequences:
            return least >= self.theorem.start
        if not (found := self.line_of(term)):
            return False
        line = found[1]
        early = range(least, least if line.first is None else line.first + line.offset)
        return all(self.line_of(term_at(term.name, integer(index))) for index in early)

    def moment(self, term: Formula) -> Moment | None:
        """When it is known, at the latest. A draw happens just then. None if nothing shows when."""
        if not isinstance(term, SequenceTerm) or term.name in self._never_known:
            return None
        base, offset = split_offset(term.index)
        lines = self.declared.lines
        if term.name in self.components and base in (None, INDEX):
            drawn = term_at(term.name, INDEX)
            number = next((n for n, x in enumerate(lines) if drawn in parts(x.value)), len(lines))
            return Moment(base == INDEX, offset, number, self.components.index(term.name))
        if not (found := self.line_of(term)):
            return None
        number, line = found
        step = -math.inf if line.first is None else offset - line.offset
        return Moment(base == INDEX, step, number)


def is_before(first: Moment | None, second: Moment | None, lowest: int) -> bool:
    """Strictly, at every t ≥ lowest."""
    if first is None or second is None or (first.moving and not second.moving):
        return False
    later = second.step + (lowest if second.moving and not first.moving else 0)
    return first[1:] < (later, second.line, second.rank)


def offset_index(steps: int) -> Formula:
    return term_at("", Application("+", (INDEX, integer(steps)))).index


def _outside_means(node: Formula | Relation) -> Iterator[SequenceTerm | Declared]:
    if isinstance(node, SequenceTerm | Declared):
        yield node
    if not (isinstance(node, Application) and node.op == "mean"):
        for child in children(node):
            yield from _outside_means(child)
