"""Exact multipliers and squares, written as the terms of a combination."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product

from proofs.certificate.vector_proof import Citation, ListedFact
from proofs.formula.ratio import Ratio
from proofs.formula.tree import ONE, Expr, Num, Op, Rel, walk
from proofs.one_step.frame import Columns
from proofs.one_step.multipliers.problem import Decomposition, Square
from proofs.one_step.program import MultiplierProgram
from proofs.one_step.question import SquareOf

Terms = list[tuple[Ratio, Expr]]


@dataclass(frozen=True)
class Summand:
    """As a `WeightedFact`, but the fact may be a relation that is yet to be proved."""

    weight: Expr
    fact: Citation | ListedFact | SquareOf | Rel
    mean: bool = False


def summands(program: MultiplierProgram, found: Decomposition, first: int) -> list[Summand] | None:
    """For a program of one question, beginning with one of its premises."""
    return _TermWriter(program).summands(found, first)


class _TermWriter:
    def __init__(self, program: MultiplierProgram) -> None:
        (self.question,), self.program, self.field = program.questions, program, program.field
        self.frame, self.elimination = self.question.frame, program.region.elimination
        self.is_negative = program.region.is_negative
        self.left = dict(self.question.goals[None])
        """The goal less the terms so far. Only equations between parameters leave anything."""

    def summands(self, found: Decomposition, first: int) -> list[Summand] | None:
        places = sorted(range(len(found.weights)), key=lambda place: place != first)
        used = [place for place in places if not found.weights[place].is_zero]
        terms = [self._premise(place, found.weights[place]) for place in used]
        terms += map(self._square, found.squares)
        equations = self._equations() if self.elimination.divisors else []
        return None if equations is None else terms + equations

    def _take(self, times: Ratio, columns: Columns) -> None:
        for column, c in columns.items() if self.elimination.divisors else ():
            self.left[column] = self.left.get(column, self.field.zero) - times * c

    def _premise(self, place: int, weight: Ratio) -> Summand:
        (candidates,), weight = self.program.candidates, self.elimination.restored(weight)
        if place >= len(candidates):
            weight *= self.program.signs[0][place - len(candidates)]
            self._take(weight, {(): self.field.one})
            return Summand(self.frame.formula(weight, self.is_negative), ListedFact("one"))
        self._take(weight, self.program.premises[0][place])
        fact, mean = candidates[place].fact, candidates[place].expanded.mean
        return Summand(self.frame.formula(weight, self.is_negative), fact, mean)

    def _square(self, square: Square) -> Summand:
        gram, restored = self.question.grams[square.gram], self.elimination.restored
        entries = {a: c for a, c in enumerate(square.vector) if not c.is_zero}
        lead = next(iter(entries.values()))
        vector = {a: restored(c / lead) for a, c in entries.items()}
        scale = self._common_denominator(vector.values())
        vector = {a: c * scale for a, c in vector.items()}
        weight = restored(
            square.weight * (lead / self.elimination.reduced(self.field.shared(scale))) ** 2
        )
        for a, b in product(vector, repeat=2):
            self._take(weight * vector[a] * vector[b], gram.entries[a][b])
        terms = [(c, gram.members[a]) for a, c in vector.items()]
        versions = (
            self.frame.sum(v, self.is_negative) or ONE for v in (terms, self._collected(terms))
        )
        root = min(versions, key=lambda version: len(list(walk(version))))
        if not gram.are_vectors and isinstance(root, Op) and root.name == "norm":
            root = ONE * root  # The checker would read its square as an inner product.
        fact = ListedFact("norm_square" if gram.are_vectors else "square", (root,))
        mean = gram.is_averaged and self.frame.is_random(self.frame.value(root))
        return Summand(self.frame.formula(weight, self.is_negative), fact, mean)

    def _common_denominator(self, ratios: Iterable[Ratio]) -> Ratio:
        """Times this, the ratios are polynomials with whole coefficients."""
        ring, ratios = self.field.ring, list(ratios)
        common = reduce(lambda a, b: a * b / a.gcd(b), (ratio.bottom for ratio in ratios))
        numbers = (c for ratio in ratios for c in (ratio.top * common / ratio.bottom).coeffs())
        return Ratio(
            common / reduce(lambda a, b: a.gcd(b), numbers, 0 * common.leading_coefficient()),
            ring.one,
        )

    def _collected(self, terms: Terms) -> Terms:
        """With x_star cancelled in (x − x_star) − (y − x_star), and like coefficients together."""
        total: dict[Expr, Ratio] = {}
        for c, member in terms:
            for times, part in self._parts(member, c):
                total[part] = total.get(part, self.field.zero) + times
        groups: list[tuple[Ratio, Terms]] = []
        for part, c in total.items():
            if like := next((group for group in groups if group[0] in (c, -c)), None):
                like[1].append((c / like[0], part))
            elif not c.is_zero:
                groups.append((c, [(self.field.one, part)]))
        collected: Terms = []
        for c, group in groups:
            if c in (self.field.one, -self.field.one):
                collected += [(c * sign, part) for sign, part in group]
            else:
                collected.append((c, self.frame.sum(group) or ONE))
        return collected

    def _parts(self, formula: Expr, times: Ratio) -> Iterator[tuple[Ratio, Expr]]:
        match formula:
            case Op("+", args):
                for argument in args:
                    yield from self._parts(argument, times)
            case Op("neg", (operand,)):
                yield from self._parts(operand, -times)
            case Op("*", (Num() as number, operand)):
                yield from self._parts(operand, times * self.field.ratio(number))
            case _:
                yield times, formula

    def _equations(self) -> list[Summand] | None:
        """What is left of the goal, as multiples of the equations between the parameters."""
        terms: list[Terms] = [[] for _ in self.elimination.divisors]
        for column, c in self.left.items():
            if (cofactors := self.elimination.cofactors(c)) is None:
                return None
            for own, cofactor in zip(terms, cofactors, strict=True):
                own += [] if cofactor.is_zero else [(cofactor, self.question.basis.column(column))]
        weights = (self.frame.sum(own, self.is_negative) for own in terms)
        return [Summand(w, self._equation(n)) for n, w in enumerate(weights) if w]

    def _equation(self, number: int) -> Rel:
        """The one whose right − left is this divisor."""
        ring, poly = self.field.ring, self.elimination.divisors[number][1]
        right = ring.flint.from_dict({m: c for m, c in poly.terms() if c > 0})
        left, right = (self.frame.formula(Ratio(side, ring.one)) for side in (right - poly, right))
        return Rel("==", left, right)
