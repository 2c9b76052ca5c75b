"""The steps that drive some sequences, as one map from a state to the next. It only proposes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from proofs.budget import OutOfWork
from proofs.formula.constants import folded
from proofs.formula.ratio import Ratio, Ring
from proofs.formula.tree import (
    Expr,
    Num,
    Op,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    at,
    lift,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.steps import ExplicitStep, explicit_steps, moving_terms

State = dict[Expr, Expr]
"""A formula for each term of the state."""
LARGEST_STATE, LONGEST_FORMULA, MOST_BITS = 8, 400, 8000


@dataclass(frozen=True)
class StateMap:
    conjecture: Conjecture
    following: State
    """Each term of the state at t + 1, from the state at t, if every step is an equality."""
    relations: tuple[Rel, ...]
    ring: Ring = field(default_factory=Ring)

    @staticmethod
    def of(conjecture: Conjecture, names: Iterable[str]) -> StateMap | None:
        """None if the sequences depend on one that no explicit step gives."""
        recurrence = conjecture.recurrence
        equations = [r for r in recurrence.always if r.op == "=="]
        found, _ = explicit_steps(map(normal, (*recurrence.step, *equations)))
        rules, needed = {step.term.name: step for step in found}, list(dict.fromkeys(names))
        for name in needed:
            if name not in rules or (formula := rules[name].formula) is None:
                return None
            if any(isinstance(node, Over | TermAt) for node in walk(formula)):
                return None
            needed += dict.fromkeys(x.name for x in moving_terms(formula) if x.name not in needed)
        state = [Term(name, k) for name in sorted(needed) for k in range(rules[name].term.offset)]
        if not 0 < len(state) <= LARGEST_STATE:
            return None
        try:
            following: State = {x: _in_state(shift(x, 1), rules, len(needed) + 2) for x in state}
        except OutOfWork:
            return None
        return StateMap(conjecture, following, tuple(rules[name].relation for name in needed))

    @property
    def start(self) -> int:
        return self.conjecture.recurrence.start

    @property
    def state(self) -> list[Term]:
        return [x for x in self.following if isinstance(x, Term)]

    @property
    def is_exact(self) -> bool:
        return all(step.op == "==" for step in self.relations)

    @property
    def first(self) -> State:
        """The values that `initial` gives the first state, and else its terms themselves."""
        values: State = {}
        for relation in map(normal, self.conjecture.recurrence.initial):
            for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
                if relation.op == "==" and not terms(other):
                    values.setdefault(side, other)
        return {x: values.get(at(x, self.start), at(x, self.start)) for x in self.state}

    def matrix(self) -> list[list[Ratio]] | None:
        """A, if the next state is A times this one plus a formula in t."""
        ring, places = self.ring, [self.ring.variable(x) for x in self.state]
        zero, rows = ring.ratio(lift(0)), []
        for formula in self.following.values():
            rest, row = ring.ratio(formula), []
            for x in places:
                line = rest.coefficients(x) if rest.mentions(x) else [rest, zero]
                if len(line) != 2 or moving_terms(ring.quotient(line[1])):
                    return None
                rest = line[0]
                row.append(line[1])
            if moving_terms(ring.quotient(rest)):
                return None
            rows.append(row)
        return rows

    def moved(self, by: State, state: State, index: Expr) -> State:
        """The image of a state at this index. Raises `OutOfWork` if it grows too long."""
        return {x: self.tidy(substitute(f, {**state, T: index})) for x, f in by.items()}

    def orbit(self) -> Iterator[State]:
        state = self.first
        for index in count(self.start):
            yield state
            state = self.moved(self.following, state, lift(index))

    def tidy(self, formula: Expr) -> Expr:
        """One quotient, without the square of a root. Raises `OutOfWork` if that is long."""
        result = self.ring.quotient(self.without_squares(self.ring.ratio(folded(formula))))
        nodes = list(walk(result))
        if len(nodes) > LONGEST_FORMULA or max(map(bits, nodes)) > MOST_BITS:
            raise OutOfWork
        return result

    def without_squares(self, ratio: Ratio) -> Ratio:
        """With sqrt(a)² as a, and no root in the denominator."""
        ring = self.ring
        for x in ring.variables(ratio.top * ratio.bottom):
            root = ring.meanings[x]
            if isinstance(root, Op) and root.name == "sqrt":
                radicand, value = ring.ratio(root.args[0]), ring.ratio(root)
                (a, b), (c, d) = (
                    _even_and_odd(Ratio(poly, ring.one), x, radicand)
                    for poly in (ratio.top, ratio.bottom)
                )
                top = a * c - b * d * radicand + (b * c - a * d) * value
                ratio = top / (c * c - d * d * radicand)
        return ratio


def bits(node: Expr | Rel) -> int:
    """The length of a number, and 0 for anything else."""
    return max(map(int.bit_length, node.value.as_integer_ratio())) if isinstance(node, Num) else 0


def _even_and_odd(poly: Ratio, x: int, square: Ratio) -> list[Ratio]:
    """[a, b] with poly = a + b·x, where x² is `square`."""
    parts = [poly - poly, poly - poly]
    for power, coefficient in enumerate(poly.coefficients(x)):
        parts[power % 2] += coefficient * square ** (power // 2)
    return parts


def _in_state(formula: Expr, rules: Mapping[str, ExplicitStep], depth: int) -> Expr:
    """With each term that a step gives replaced, until only those of the state are left."""
    given: State = {}
    for x in moving_terms(formula):
        rule = rules[x.name]
        if rule.formula is not None and x.offset >= rule.term.offset:
            given[x] = shift(rule.formula, x.offset - rule.term.offset)
    if given and not depth:
        raise OutOfWork
    return _in_state(substitute(formula, given), rules, depth - 1) if given else formula
