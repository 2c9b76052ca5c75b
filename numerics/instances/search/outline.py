"""What the search reads off a theorem once: in which order to choose, and between which bounds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import numpy as np

from numerics.instances.replay.agenda import Agenda
from numerics.instances.replay.case import formulas_of
from proofs.formula.constants import neat
from proofs.formula.equations import difference, guess_solution, roots
from proofs.formula.floats import FLOATS
from proofs.formula.operators import OPERATORS
from proofs.formula.program import Frame, Program
from proofs.formula.tree import (
    ONE,
    Expr,
    Node,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    at,
    depends_on_index,
    leaves,
    rewrite,
    sequence_names,
    symbols,
    terms,
    walk,
)
from proofs.study.conjecture import Conjecture
from proofs.study.steps import latest, moving_terms

HORIZONS = (1, 2, 3, 4, 5, 6, 8, 9, 12, 16, 25, 0)
FURTHEST = 2000


@dataclass(frozen=True)
class Boundary:
    """The value of an unknown at which a relation is tight."""

    relation: Rel
    value: Expr
    side: str | None
    """`<=` for an upper bound, `>=` or `==`. None if that depends on the other values."""


@dataclass(frozen=True)
class FreeNumber:
    """A parameter, a first term, or the newest term of a scalar sequence."""

    leaf: Sym | Term
    boundaries: tuple[Boundary, ...]


class TheoremOutline:
    def __init__(self, conjecture: Conjecture) -> None:
        self.conjecture, self.agenda = conjecture, Agenda(conjecture, {})
        self.setting = setting = self.agenda.setting
        recurrence, formulas = conjecture.recurrence, formulas_of(conjecture)
        self.start, self.rules = recurrence.start, (*recurrence.step, *recurrence.always)
        parts = list(walk(*formulas))
        uses = {part.name for part in parts if isinstance(part, Op)}
        kinds = {declaration.kind for declaration in setting.declarations}
        listed = [x for declaration in setting.declarations for x in declaration.properties]
        self.has_noise, self.has_coins = bool(uses & {"unbiased", "near"}), "bernoulli" in uses
        self.has_components, self.has_operators = "component" in kinds, "operator" in kinds
        self.separable_members = sum(
            x.kind in ("function", "convex_set") for x in setting.declarations
        )
        self.may_be_infinite = any(x.name == "closed_convex" for x in listed)
        self.moves = depends_on_index(*conjecture.when, *conjecture.statement)
        limits = [end for x in parts if isinstance(x, Over) for end in (x.low, x.high)]
        self.indices = symbols(*limits, *(x.index for x in parts if isinstance(x, TermAt)))
        """The parameters that say which terms are read. A batch has one value of each."""

        assigned = {line.term.name for line in setting.lines} | setting.declared.keys()
        free = [name for name in sequence_names(*formulas) if name not in assigned]
        usable = [r for r in self.rules if not _has_range(r) and not _has_mean(r)]
        leads = dict.fromkeys(free, 0)
        for term in moving_terms(*usable):
            leads |= {term.name: max(leads[term.name], term.offset)} if term.name in leads else {}
        usable = [latest(r, leads) if setting.is_plain(r) else r for r in usable]
        self.sequences = _sequences(leads, usable, self._is_in_time)
        self.may_adapt = any(
            x.side != "==" and not setting.is_plain(x.value)
            for sequence in self.sequences
            for x in sequence.boundaries
        )
        self.has_summed_conditions = any(map(_has_range, self.rules))
        self.levels = {x.args[0] for x in listed if x.name == "bounded_below"}
        self.has_free_sequences = any(
            all(x.side != "==" for x in sequence.boundaries) for sequence in self.sequences
        )
        firsts = [Term(x, self.start + k, fixed=True) for x in free for k in range(leads[x])]
        firsts += [
            Term(name, k, fixed=True)
            for name, line in self.agenda.steps.items()
            if name not in setting.vector_sequences | setting.declared.keys()
            for k in range(self.start, self.agenda.first[name] + line.term.offset)
            if not self.agenda.gives(name, k)
        ]
        once = [at(r, self.start) for r in (*conjecture.assume, *recurrence.initial)]
        once += [r for r in conjecture.when if not depends_on_index(r)]
        self.once = tuple(once)
        firsts += [x for r in once for x in terms(r) if x.name in free and setting.is_plain(r)]
        for relation in self.rules:
            steps = range(max(leads.values(), default=0) + 1)
            moved = (at(relation, self.start + k) for k in steps)
            once += [r for r in moved if all(x in firsts or x.name in assigned for x in terms(r))]
        early = [Sym(name) for name in symbols(*listed) if name not in self.indices]
        late = [x for x in map(Sym, conjecture.parameters) if x.name not in self.indices]
        known = {*early, *map(Sym, self.indices)}
        among = [r for r in once if leaves(r) <= known and setting.is_plain(r)]
        self.early = _ordered(early, among, self._needs)
        """What the properties of `[let]` mention. The others are chosen after the members."""
        others: list[Sym | Term] = [*(x for x in late if x not in early), *dict.fromkeys(firsts)]
        self.late = _ordered(others, [r for r in once if r not in among], self._needs)

    def _needs(self, relation: Rel) -> set[Expr]:
        """What must be chosen before the run can make the terms that a relation reads."""
        read = {
            *terms(relation),
            *(Term(x) for x in sequence_names(relation) if _has_range(relation)),
        }
        initial = {line.term for line in self.agenda.initial}
        if all(x.name not in self.setting.assigned for x in read):
            return set()
        if read <= initial:
            return leaves(*(line.value for line in self.agenda.initial))
        rules = (*self.conjecture.recurrence.step, *filter(self.setting.is_plain, self.rules))
        lines = [line.value for line in self.setting.lines]
        firsts = (Term(name, self.start, fixed=True) for name in sequence_names(*lines))
        return {*leaves(*lines, *rules), *firsts}

    def _is_in_time(self, term: Term, bound: Expr) -> bool:
        """Whether a step makes all that the bound reads before it needs the term."""
        made = {x.term.name: x.term.offset - 1 for x in self.agenda.steps.values()}
        for line in self.agenda.steps.values():
            if term in terms(line.value):
                break
            made[line.term.name] += 1
        return all(x.offset <= made.get(x.name, x.offset) for x in moving_terms(bound))

    @cached_property
    def first_index(self) -> int:
        """Where `when` seems to begin to hold, if it says so in numbers."""
        about_t = [r for r in self.conjecture.when if depends_on_index(r) and not symbols(r)]
        about_t = [r for r in about_t if not terms(r) and self.setting.is_plain(r)]
        indices = np.arange(self.start, self.start + FURTHEST, dtype=float)
        frame = Frame(Program(), FLOATS, lambda _: indices)
        holds = [frame(r) == 1 for r in about_t if not _has_range(r)]
        return self.start + int(np.argmax(np.all(holds, axis=0))) if holds else self.start

    def index_values(self, rank: int) -> dict[str, int]:
        """Small values for the parameters in indices, which meet the conditions on them alone."""
        return self._index_values[min(rank, len(self._index_values) - 1)]

    @cached_property
    def _index_values(self) -> list[dict[str, int]]:
        names = {*map(Sym, self.indices)}
        own = [r for r in self.once if leaves(r) <= names and self.setting.is_plain(r)]
        own = [r for r in own if not _has_range(r)]
        written = (int(x.value) for x in walk(*own) if isinstance(x, Num) and x.value < FURTHEST)
        sizes = dict.fromkeys([*HORIZONS, *(n + more for n in written for more in (0, 1))])
        found = []
        for values in sorted(islice(product(sizes, repeat=len(names)), 500), key=_size):
            given = dict(zip(self.indices, values, strict=True))
            numbers: dict[Expr, float] = {Sym(name): n for name, n in given.items()}
            found += [given] if all(_probe(r, numbers) == 1 for r in own) else []
        return found or [dict.fromkeys(self.indices, 1)]


def _size(values: Sequence[int]) -> tuple[bool, int]:
    return 0 in values, sum(values)


def _has_range(relation: Rel) -> bool:
    return any(isinstance(part, Over | TermAt) for part in walk(relation))


def _has_mean(relation: Rel) -> bool:
    return any(isinstance(part, Op) and part.name == "mean" for part in walk(relation))


def _probe(node: Node, values: dict[Expr, float]) -> float:
    """In floats, with 1 for whatever has no value, and for all that is made from vectors."""
    node = rewrite(node, lambda x: ONE if isinstance(x, Op) and x.name not in OPERATORS else x)
    return float(Frame(Program(), FLOATS, lambda leaf: np.float64(values.get(leaf, 1)))(node))


def _boundaries(leaf: Sym | Term, relation: Rel) -> Iterator[Boundary]:
    is_equation = relation.op == "=="
    ascending = relation.ascending()
    for own, other, side in (
        (ascending.left, ascending.right, "<="),
        (ascending.right, ascending.left, ">="),
    ):
        if own == leaf and leaf not in walk(other):
            yield Boundary(relation, other, "==" if is_equation else side)
            return
    found = roots(difference(relation), leaf) or []
    if len(found) != 1 and (solution := guess_solution(relation, leaf)) is not None:
        found = [neat(solution)]
    yield from (Boundary(relation, value, "==" if is_equation else None) for value in found)


def _ordered(
    unknowns: Sequence[Sym | Term], relations: Sequence[Rel], needs: Callable[[Rel], set[Expr]]
) -> list[FreeNumber]:
    """From the last to the first: each time, the one for which its relations are easiest."""
    order: list[FreeNumber] = []
    left, pending = list(unknowns), list(relations)
    while left:
        options = []
        for place, leaf in enumerate(left):
            own = [
                [] if leaf in needs(r) else list(_boundaries(leaf, r))
                for r in pending
                if leaf in leaves(r) | needs(r)
            ]
            found = tuple(boundary for boundaries in own for boundary in boundaries)
            sides = [boundary.side for boundary in found]
            ease = all(own), "==" in sides, None not in sides, "<=" in sides, place
            options.append((ease, FreeNumber(leaf, found)))
        _, last = max(options, key=lambda option: option[0])
        order.insert(0, last)
        left.remove(last.leaf)
        pending = [r for r in pending if last.leaf not in leaves(r) | needs(r)]
    return order


def _sequences(
    leads: dict[str, int], relations: Collection[Rel], is_in_time: Callable[[Term, Expr], bool]
) -> list[FreeNumber]:
    """Each relation bounds one of the newest terms in it, from a side that is fixed at once."""
    found: dict[Term, list[Boundary]] = {Term(name, lead): [] for name, lead in leads.items()}
    for relation in sorted(relations, key=lambda r: r.op != "=="):
        newest = [x for x in moving_terms(relation) if x in found]
        free = [x for x in newest if all(b.side != "==" for b in found[x])]
        if free:
            term = min(free, key=lambda x: (-x.offset, x != relation.left, x != relation.right))
            if options := [x for x in _boundaries(term, relation) if is_in_time(term, x.value)]:
                found[term].append(_with_side(term, options))
    return [FreeNumber(term, tuple(boundaries)) for term, boundaries in found.items()]


def _with_side(term: Term, options: Sequence[Boundary]) -> Boundary:
    """The larger root, since steps and weights are positive."""
    best = max(options, key=lambda x: _probe(x.value, {})) if options[1:] else options[0]
    if best.side:
        return best
    beyond = _probe(best.value, {}) + 1 / 64
    return Boundary(
        best.relation, best.value, ">=" if _probe(best.relation, {term: beyond}) else "<="
    )
