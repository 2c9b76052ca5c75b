"""The identity behind a fact: a sum of products in which every factor is non-negative.

A certificate reaches it through many small facts. Here they are put into one another, so that the
denominators which it cleared and restored cancel again.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from math import prod

from proofs.certificate.proof import (
    ByAlgebra,
    Fact,
    PowerOf,
    ProductOf,
    Scaled,
    SignTerm,
    Squared,
    SumOf,
    facts_in,
)
from proofs.formula.constants import joined
from proofs.formula.ratio import Ratio
from proofs.formula.tree import Expr, Named, Op, Rel, Sym
from proofs.latex.proof.abbreviations import Restorer, from_the_top
from proofs.latex.proof.dependencies import gap, kind
from proofs.latex.proof.forms import Forms, size
from proofs.latex.proof.products import Product, Quantity
from proofs.latex.proof.signs import Signs

Groups = Sequence[list[Product]]

_LEAST_SAVING = 24


class GapExpansion:
    def __init__(self, signs: Signs, fact: Fact) -> None:
        self._signs = signs
        rules = (used.rule for used in (fact, *signs.dependencies.cone(fact)))
        multipliers = (rule.multiplier for rule in rules if isinstance(rule, ByAlgebra))
        self._divisors = {f for multiplier in multipliers for f in facts_in(multiplier)}
        self._expanded: dict[Fact, list[Product]] = {}

    def of(self, fact: Fact) -> list[Product]:
        """The products that add up to the fact's gap."""
        if not isinstance(fact.rule, ByAlgebra):
            return [self._cited(fact)]
        divisor = self._single(self._term(fact.rule.multiplier)) ** -1
        return [product * divisor for product in self._term(fact.rule.term)]

    def opened(self, product: Product) -> list[Product]:
        """The product, with its one factor that needs a proof replaced by that proof's terms."""
        special = [q for q, power in product.powers.items() if not q.routine and power > 0]
        if len(special) != 1 or product.powers[special[0]] != 1 or special[0].fact is None:
            return merged([product])
        rest = product * self._signs.alone(special[0]) ** -1
        rest *= special[0].cofactor ** -1 if special[0].cofactor else rest**0
        return merged(part * rest for part in self.of(special[0].fact))

    def _term(self, term: SignTerm) -> list[Product]:
        signs = self._signs
        match term:
            case Fraction():
                return [Product(signs.ring.number(term))] if term else []
            case Scaled() | Fact(Rel("==")):
                return []
            case Squared(root):
                return merged([signs.square(signs.value(root))])
            case SumOf(parts):
                return merged(product for part in parts for product in self._term(part))
            case PowerOf(base, exponent):
                return reduce(_multiplied, [self._term(base)] * exponent)
            case ProductOf(parts):
                return reduce(_multiplied, map(self._term, parts))
        if term not in self._expanded:
            self._expanded[term] = merged(self._fact(term))
        return self._expanded[term]

    def _fact(self, fact: Fact) -> list[Product]:
        found = self._signs.split(self._signs.value(gap(fact.claim)))
        strong_enough = found and (found.strict or fact.claim.op != "<")
        if found and strong_enough and (found.routine or fact in self._divisors):
            return [found]
        return self.of(fact)

    def _cited(self, fact: Fact) -> Product:
        value = self._signs.value(gap(fact.claim))
        return self._signs.alone(Quantity(value, fact.claim.op == "<", routine=False, fact=fact))

    def _single(self, products: list[Product]) -> Product:
        if len(products) == 1:
            return products[0]
        total = total_of(self._signs, products)
        return self._signs.split(total) or self._signs.alone(Quantity(total, True, routine=True))


def _multiplied(first: list[Product], second: list[Product]) -> list[Product]:
    return merged(a * b for a in first for b in second)


def merged(products: Iterable[Product]) -> list[Product]:
    """Add up the products that differ only in their coefficients."""
    sums: dict[frozenset[tuple[Quantity, int]], Product] = {}
    for product in products:
        if earlier := sums.get(key := frozenset(product.powers.items())):
            coefficient = earlier.coefficient + product.coefficient
            product = Product(coefficient, earlier.strict or product.strict, earlier.powers)
        sums[key] = product
    return [product for product in sums.values() if not product.coefficient.is_zero]


def total_of(signs: Signs, products: Iterable[Product]) -> Ratio:
    return sum((product.value for product in products), signs.ring.zero)


def grouped(signs: Signs, products: Iterable[Product]) -> list[list[Product]]:
    """By the factors that are not routine. A group whose sum factors routinely is one product."""
    groups: dict[frozenset[tuple[Quantity, int]], list[Product]] = {}
    for product in products:
        groups.setdefault(frozenset(_special(product).powers.items()), []).append(product)
    return [_collapsed(signs, group) for group in groups.values()]


def _special(product: Product) -> Product:
    powers = {q: n for q, n in product.powers.items() if not q.routine}
    return Product(product.coefficient**0, powers=powers)


def _collapsed(signs: Signs, group: list[Product]) -> list[Product]:
    special = _special(group[0])
    whole = signs.split(total_of(signs, (product * special**-1 for product in group)))
    if len(group) > 1 and whole and whole.routine and whole.strict >= any(p.strict for p in group):
        return [whole * special]
    return group


def _occurrences(formula: Expr, part: Expr) -> int:
    if formula == part:
        return 1
    return sum(_occurrences(arg, part) for arg in formula.args) if isinstance(formula, Op) else 0


class IdentityWriter:
    def __init__(self, signs: Signs, forms: Forms, restorer: Restorer) -> None:
        self._signs, self._forms, self._restorer = signs, forms, restorer

    def sum(self, groups: Groups, letters: Sequence[str]) -> tuple[Expr, list[Named]]:
        """The identity, and the letters that it gives to long parts that recur."""
        formula = joined("+", [self._group(group) for group in groups])
        cited = (self.quantity(q) for g in groups for p in g for q in p.powers if not q.routine)
        atoms = (self._restorer.formula(a) for a in self._signs.ring.atoms if isinstance(a, Op))
        named: list[Named] = []
        for part in dict.fromkeys((*cited, *atoms)):
            saving = (_occurrences(formula, part) - 1) * (size(part) - 1)
            if saving >= _LEAST_SAVING and size(part) > 6 and len(named) < len(letters):
                named.append(Named(letters[len(named)], part))
                formula = from_the_top(formula, {part: Sym(named[-1].name)}.get)
        return formula, named

    def quantity(self, quantity: Quantity) -> Expr:
        """A hypothesis or a lemma keeps its two sides, so that the reader knows it again."""
        if quantity.fact and quantity.cofactor is None and kind(quantity.fact) != "cases":
            return gap(self._restorer.relation(quantity.fact.claim))
        return self._forms.shortest(quantity.value)

    def factor(self, quantity: Quantity) -> Expr:
        """As it shows in the identity."""
        return self._forms.bracket(quantity.value) if quantity.routine else self.quantity(quantity)

    def _group(self, group: list[Product]) -> Expr:
        if len(group) == 1:
            return self._product(group[0])
        common = self._common_factor(group)
        terms = [self._product(product * common**-1) for product in group]
        return self._product(common, joined("+", terms))

    def _product(self, product: Product, *brackets: Expr) -> Expr:
        apart = {q: n for q, n in product.powers.items() if q.root or not q.routine}
        rest = [q.value**n for q, n in product.powers.items() if q not in apart]
        extra = [
            (self._forms.shortest(q.root), 2 * n) if q.root else (self.quantity(q), n)
            for q, n in apart.items()
        ]
        extra += [(bracket, 1) for bracket in brackets]
        return self._forms.factored(prod(rest, start=product.coefficient), extra)

    def _common_factor(self, group: list[Product]) -> Product:
        top = reduce(lambda a, b: a.gcd(b), (product.coefficient.top for product in group))
        bottom = reduce(lambda a, b: a * b / a.gcd(b), (p.coefficient.bottom for p in group))
        number = self._signs.split(self._signs.ring.quotient(top, bottom))
        quantities = dict.fromkeys(quantity for product in group for quantity in product.powers)
        least = {q: min(product.powers.get(q, 0) for product in group) for q in quantities}
        coefficient = number.coefficient if number else self._signs.ring.one
        return Product(coefficient, powers={q: n for q, n in least.items() if n})
