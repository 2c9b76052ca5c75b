"""Expectations. This is the only place where a cross term vanishes or a draw is averaged out."""

from ..formulas import Declared, SequenceTerm
from ..polynomials import Monomial, Polynomial, Quotient, add, multiply, variable
from .atoms import NOTHING, UNIT, AtomTable, difference, product_of
from .timeline import Moment, is_before


class Averager:
    def __init__(self, table: AtomTable, lowest: int) -> None:
        self.table, self.atoms, self.lowest = table, table.atoms, lowest
        self._means: dict[Monomial, Quotient] = {(): UNIT}

    def mean(self, value: Quotient) -> Quotient:
        """Only factors that are not random leave the mean."""
        groups: dict[Monomial, Polynomial] = {}
        for monomial, c in value.numerator.items():
            random = tuple(x for x in monomial if self.atoms[x].sources)
            groups.setdefault(random, {})[tuple(x for x in monomial if x not in random)] = c
        for random in groups:
            if random not in self._means:
                self._means[random] = self._mean_of(random)
        total = add(multiply([Quotient(c, UNIT[1]), self._means[r]]) for r, c in groups.items())
        return multiply([total, Quotient({(): 1}, value.denominator)])

    def _mean_of(self, factors: Monomial) -> Quotient:
        table, product = self.table, product_of(factors)
        sources = table.sources(product)
        for draw in sorted(sources):
            atom = self.atoms[draw]
            if not self.comes_after(draw, sources - {draw}):
                continue
            touched = [x for x in factors if draw in self.atoms[x].sources]
            if len(touched) == 1 and self._is_centred(touched[0], draw):
                return NOTHING
            if atom.op == "bernoulli":
                heads, tails = (table.replaced(product, draw, side) for side in (UNIT, NOTHING))
                return self.mean(add([tails, multiply([atom.args[0], difference(heads, tails)])]))
            if atom.op == "map" and isinstance(atom.formula, SequenceTerm):
                # The draw of a step has the law of the independent one, unless both are in use.
                independent = table.leaf("map", Declared(atom.formula.name))
                if not table.sources(independent) & sources:
                    return self.mean(table.replaced(product, draw, independent))
        return table.atom("mean", product, is_vector=any(self.atoms[x].is_vector for x in factors))

    def comes_after(self, draw: int, others: frozenset[int]) -> bool:
        """Whether the draw keeps the law that it has given its past, when the others are known."""
        return all(self._leaves_alone(other, draw) for other in others)

    def _leaves_alone(self, other: int, draw: int) -> bool:
        first, second = self.atoms[other], self.atoms[draw]
        if isinstance(first.formula, Declared):
            return True
        if self._moment(other) is None:
            return False
        if isinstance(second.formula, Declared):
            return True
        assert isinstance(first.formula, SequenceTerm)
        # A component is independent of all that precedes it, so knowing it early tells nothing.
        if first.op == "map" and self._moment(draw) is not None:
            assert isinstance(second.formula, SequenceTerm)
            if first.formula.name != second.formula.name:
                return True
        return is_before(self._moment(other), self._moment(draw), self.lowest)

    def _moment(self, source: int) -> Moment | None:
        formula = self.atoms[source].formula
        return None if formula is None else self.table.timeline.moment(formula)

    def _is_centred(self, number: int, draw: int) -> bool:
        """Whether the atom is linear in the draw's noise, and otherwise free of the draw."""
        atom = self.atoms[number]
        if atom.op in ("gradient_noise", "value_noise"):
            return atom.args[0] == variable(draw) and draw not in self.table.sources(atom.args[1])
        if atom.op == "dot":
            sides = [x for arg in atom.args for (x,) in arg.numerator]
            touched = [x for x in sides if draw in self.atoms[x].sources]
            return len(touched) == 1 and self._is_centred(touched[0], draw)
        return number == draw and atom.op == "unbiased"
