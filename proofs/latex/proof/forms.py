"""Write a rational function the short way: factored, and with the study's own abbreviations."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache

from proofs.formula.constants import folded, joined, summands
from proofs.formula.ratio import Poly, Ratio
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Index,
    Named,
    Op,
    Rel,
    Sym,
    depends_on_index,
    expand,
    lift,
    rewrite,
    sequence_names,
    walk,
)
from proofs.latex.proof.abbreviations import Restorer
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.signs import Signs

Powers = Sequence[tuple[Expr, int]]

_MOST_FACTORS = 12


@lru_cache(maxsize=4096)  # The same candidates are compared again and again.
def size(formula: Expr) -> int:
    """In characters, of which a name has at most three."""
    return len(re.sub(r"[^\W\d]\w{3,}", "eta", text(folded(formula))))


class Factoring:
    """Products of irreducible polynomials. `is_negative` says which of them to turn round."""

    def __init__(
        self, ring: Atoms, show: Callable[[Expr], Expr], is_negative: Callable[[Expr], bool]
    ) -> None:
        self._ring, self._is_negative = ring, is_negative
        self._atoms = [show(atom) for atom in ring.atoms]
        self._polynomials: dict[str, tuple[Expr, int]] = {}
        self._products: dict[Hashable, Expr] = {}

    def product(self, value: Ratio, extra: Powers = ()) -> Expr:
        """The value in factors, times further powers."""
        if (key := (str(value.top), str(value.bottom), *extra)) not in self._products:
            self._products[key] = self._product(value, extra)
        return self._products[key]

    def _product(self, value: Ratio, extra: Powers) -> Expr:
        if value.is_zero:
            return ZERO
        number, factors = self._ring.factors(value)
        powers = []
        for poly, power in factors:
            formula, sign = self._oriented(poly)
            number *= sign ** abs(power)
            powers.append((formula, power))
        for k, (poly, power) in enumerate(factors):
            mixed = min(poly.coeffs()) < 0 and len(poly) > 1
            if number < 0 and power % 2 and mixed and not self._is_negative(-powers[k][0]):
                number, powers[k] = (
                    -number,
                    (self._polynomial(-self._oriented(poly)[1] * poly), power),
                )
        ordered = sorted([*powers, *extra], key=lambda entry: _place(entry[0]))
        quotient = _scaled(abs(number.numerator), [(f, n) for f, n in ordered if n > 0])
        bottom = _scaled(number.denominator, [(f, -n) for f, n in ordered if n < 0])
        quotient = quotient if bottom == ONE else quotient / bottom
        return quotient if number > 0 else -quotient

    def _oriented(self, poly: Poly) -> tuple[Expr, int]:
        if (key := str(poly)) not in self._polynomials:
            sign = -1 if len(poly) > 1 and self._is_negative(self.flat(poly)) else 1
            self._polynomials[key] = self._polynomial(sign * poly), sign
        return self._polynomials[key]

    def _polynomial(self, poly: Poly) -> Expr:
        """Collected, if that is shorter or shows the sign: 3μ(L − μ)t, not 3μLt − 3μ²t."""
        ring, flat = self._ring, self.flat(poly)
        groups: dict[str, Poly] = {}
        for coefficient, monomial in ring.collected(poly):
            brackets = [f for f, _ in ring.factors(ring.whole(coefficient))[1] if len(f) > 1]
            key = str(brackets or monomial)
            groups[key] = groups.get(key, 0) + coefficient * monomial
        if len(groups) < 2:
            return flat
        collected = plus_first(self.product(ring.whole(group)) for group in groups.values())
        mixed = any(coefficient < 0 for coefficient in poly.coeffs())
        return collected if mixed or size(collected) < size(flat) else flat

    def flat(self, poly: Poly) -> Expr:
        ordered = sorted(poly.terms(), key=lambda term: term[0][::-1], reverse=True)
        return plus_first(
            self._monomial(powers, int(coefficient)) for powers, coefficient in ordered
        )

    def _monomial(self, powers: Sequence[int], coefficient: int) -> Expr:
        term = _scaled(
            abs(coefficient), [(self._atoms[x], int(n)) for x, n in enumerate(powers) if n]
        )
        return term if coefficient > 0 else -term


class Forms:
    def __init__(self, signs: Signs, restorer: Restorer) -> None:
        self._signs = signs
        self._factoring = Factoring(signs.ring, restorer.formula, self._is_negative)
        self._parts: dict[Expr, Ratio] = {}
        self._positive: list[tuple[Expr, Ratio, dict[str, int]]] = []
        """Each with its value, and the factors that a product must have for it to be one."""
        self.meet(restorer.parts)

    def meet(self, formulas: Iterable[Expr | Rel]) -> None:
        """The reader has seen these: their sums and abbreviations may serve as factors."""
        signs = self._signs
        for part in formulas:
            if isinstance(part, Rel) or part in self._parts or not signs.ring.covers(part):
                continue
            if (isinstance(part, Named) or _is_sum(part)) and signs.is_defined(part):
                if (value := signs.value(part)) != signs.ring.value(part):
                    continue  # It would bring back what an equation has removed.
                self._parts[part] = value
                if (found := signs.split(value)) and found.strict and found.routine:
                    self._positive.append((part, value, self._needed(part, value)))

    def shortest(self, value: Ratio) -> Expr:
        """A formula that the reader has seen with this value, or else its factors."""
        return min([*self.seen(value), self.factored(value)], key=size)

    def bracket(self, value: Ratio) -> Expr:
        """What stands for this factor in a product: itself, or a positive multiple of it."""
        sums = [part for part, known, n in self._divisors(value) if _is_sum(part) and n > 0]
        return min([*sums, self._factoring.product(value)], key=size)

    def seen(self, value: Ratio) -> list[Expr]:
        return [part for part, known in self._parts.items() if known == value]

    def factored(self, value: Ratio, extra: Powers = ()) -> Expr:
        """Take out positive factors that the reader has seen, while that shortens the product."""
        best = self._factoring.product(value, extra)
        while not value.is_zero:
            options = [
                (self._factoring.product(rest, powers), rest, powers)
                for part, known, power in self._divisors(value)
                for rest, powers in [(value / known**power, _times(extra, part, power))]
            ]
            choice = min(options, key=lambda option: _cost(*option[::2]), default=None)
            if not choice or _cost(*choice[::2]) > _cost(best, extra) or len(extra) > _MOST_FACTORS:
                break
            best, value, extra = choice
        return best

    def simplified(self, formula: Expr) -> Expr:
        """The formula itself, unless it is clearly shorter in factors, whole or term by term."""
        candidates = [self.factors_of(formula)]
        if _is_sum(formula):
            terms = ((sign, self.factors_of(term)) for sign, term in summands(formula))
            candidates.append(joined("+", [term if sign == "+" else -term for sign, term in terms]))
        best = min([*candidates, self.collected(formula)], key=size)
        return best if size(best) < 0.8 * size(formula) else formula

    def collected(self, formula: Expr) -> Expr:
        """Each term of a sequence once, with its coefficient, and then the rest."""
        named = Atoms([formula], keep_names=True)
        value, factoring, parts = named.value(formula), self._with_names(named), []
        for x, atom in enumerate(named.atoms):
            varies = sequence_names(atom) or (isinstance(atom, Named) and depends_on_index(atom))
            split = value.coefficients(x) if varies else []
            if len(split) == 2 and not sequence_names(factoring.product(split[1])):
                parts.append(factoring.product(split[1] * named.variable(x)))
                value = split[0]
        if not value.is_zero:
            whole, make = factoring.product(value), value.top.context().from_dict
            rest = (named.quotient(make(dict([term])), value.bottom) for term in value.top.terms())
            apart = plus_first(map(factoring.product, rest))
            parts.append(apart if size(apart) <= 1.1 * size(whole) else whole)
        result = plus_first(map(self._shorter, parts)) if parts else ZERO
        return result if self._signs.is_defined(result) else formula

    def _shorter(self, part: Expr) -> Expr:
        other = self.factors_of(part)
        return other if size(other) < 0.8 * size(part) else part

    def crux(self, relation: Rel) -> Rel | None:
        """Without denominators and common factors, all positive: (t + 1)(t + 3) ≤ (t + 2)²."""
        signs, ring = self._signs, self._signs.ring
        a, b = signs.value(relation.left), signs.value(relation.right)
        if a.is_zero or b.is_zero:
            return None
        scale = b / ring.whole((a / b).bottom)
        if not ((sign := signs.split(scale)) and sign.routine):
            return None
        return Rel(relation.op, self.factored(a / scale), self.factored(b / scale))

    def flat(self, poly: Poly) -> Expr:
        return self._factoring.flat(poly)

    def coefficients(self, formula: Expr, atom: Expr) -> list[Expr]:
        """In powers of the atom, the constant first. Empty if it is no polynomial in the atom."""
        named = Atoms([formula], keep_names=True)
        holders = [x for x, other in enumerate(named.atoms) if atom in walk(expand(other))]
        if len(holders) != 1 or expand(named.atoms[holders[0]]) != atom:
            return []
        parts = named.value(formula).coefficients(holders[0])
        return [self._with_names(named).product(part) for part in parts]

    def root(self, formula: Expr, atom: Expr) -> Expr | None:
        """Where the formula vanishes, if its numerator is linear in the atom."""
        named = Atoms([formula], keep_names=True)
        top = self._with_names(named).flat(named.value(formula).top)
        parts = self.coefficients(top, atom)
        return self.factors_of(-parts[0] / parts[1]) if len(parts) == 2 else None

    def factors_of(self, formula: Expr) -> Expr:
        """With all abbreviations, with those only that are not made of others, or with none."""
        candidates = [self.factored(self._signs.ring.value(formula))]
        for version in dict.fromkeys((rewrite(formula, _opened), formula)):
            named = Atoms([version], keep_names=True)
            candidates.insert(0, self._with_names(named).product(named.value(version)))
        return min([formula, *filter(self._signs.is_defined, candidates)], key=size)

    def _with_names(self, named: Atoms) -> Factoring:
        return Factoring(named, lambda atom: atom, self._is_negative)

    def _needed(self, part: Expr, value: Ratio) -> dict[str, int]:
        """A sum must account for a bracket of a product, and a constant must divide it exactly."""
        needed = self._signs.ring.factors(value)[1]
        if _is_sum(part) or depends_on_index(part):
            needed = [(poly, n) for poly, n in needed if len(poly) > 1 and n > 0] or needed
        elif len(needed) < 2 and all(len(poly) == 1 for poly, _ in needed):
            return {}
        return {str(poly): n for poly, n in needed}

    def _divisors(self, value: Ratio) -> Iterator[tuple[Expr, Ratio, int]]:
        present = {str(poly): power for poly, power in self._signs.ring.factors(value)[1]}
        for part, known, needed in self._positive:
            for power in (1, -1) if needed else ():
                if all(present.get(poly, 0) / (n * power) >= 1 for poly, n in needed.items()):
                    yield part, known, power

    def _is_negative(self, formula: Expr) -> bool:
        value = self._signs.value(formula)
        return not self._signs.split(value) and bool(self._signs.split(-value))


def _opened(part: Expr) -> Expr:
    """ρ = μ²/S cancels against S only once it is opened."""
    if isinstance(part, Named) and any(isinstance(node, Named) for node in walk(part.body)):
        return part.body
    return part


def _cost(product: Expr, parts: Powers) -> int:
    """A familiar sum is welcome. A name hides what it stands for, so it must save something."""
    return len(text(product)) + sum(
        -4 if _is_sum(f) else 12 * depends_on_index(f) for f, _ in parts
    )


def _times(powers: Powers, factor: Expr, power: int) -> Powers:
    total = power + sum(n for other, n in powers if other == factor)
    return [*((other, n) for other, n in powers if other != factor), (factor, total)]


def _place(factor: Expr) -> int:
    """Constants, the index, brackets, then functions and sequences: μ t (L − μ) ln(t) Y[t]."""
    if isinstance(factor, Sym | Named | Index):
        return int(depends_on_index(factor))
    return 2 if _is_sum(factor) else 3


def _is_sum(formula: Expr) -> bool:
    return isinstance(formula, Op) and formula.name == "+"


def plus_first(terms: Iterable[Expr]) -> Expr:
    """Their sum, with no leading minus, if that can be helped."""
    signed = [entry for term in terms for entry in summands(term)]
    first = next((entry for entry in signed if entry[0] == "+"), signed[0])
    ordered = [first, *(entry for entry in signed if entry is not first)]
    return joined("+", [term if sign == "+" else -term for sign, term in ordered])


def _scaled(number: int, powers: Powers) -> Expr:
    factors = [factor if power == 1 else factor**power for factor, power in powers]
    return joined("*", factors if number == 1 else [lift(number), *factors])
