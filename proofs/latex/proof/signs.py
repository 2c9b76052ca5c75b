"""The signs that are known when a fact is proved, and how much each needs to be explained.

A sign is *evident* if every coefficient and every variable has it, *routine* if a reader sees it
from the assumptions at once, or it is *elementary*, and otherwise it needs a proof in the text.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import prod

from proofs.certificate.proof import Fact
from proofs.formula.ratio import Poly, Ratio, coefficients, is_arithmetic, variables
from proofs.formula.text import text
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    Index,
    Named,
    Op,
    Rel,
    Sym,
    Term,
    TermAt,
    sequence_names,
    walk,
    whole_number,
)
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.dependencies import (
    Dependencies,
    gap,
    is_derived,
    kind,
    lemma_name,
    squared_in,
)
from proofs.latex.proof.equations import Equations
from proofs.latex.proof.products import Product, Quantity

STANDING = ("assume", "index", "when", "case", "always", "known", "pi")
"""The kinds of fact that a reader has in mind throughout."""
_SIGN_LEMMAS = (
    "sqrt_sign",
    "exp_positive",
    "pow_positive",
    "pow_sign",
    "integer_gap",
    "factorial_sign",
    "binomial_sign",
)
_DEFINITIONS = ("max_", "min_", "floor_", "ceil_", "abs_", "antisymmetry")
_ROOTS = ("sqrt_", "root_")
_MOST_ROUTINE_TERMS, _MOST_ROUTINE_DEGREE, _MOST_GROUNDS, _MOST_LINEAR_TERMS = 3, 3, 3, 5


class Signs:
    """Only facts before `fact` count, so that no explanation can go round in a circle."""

    def __init__(
        self, ring: Atoms, dependencies: Dependencies, fact: Fact, inherited: Sequence[Fact] = ()
    ) -> None:
        self.ring, self.dependencies = ring, dependencies
        used = [
            f for f in self.dependencies.cone(fact) if f.claim.op == "==" and kind(f) != "algebra"
        ]
        self.equations = tuple(dict.fromkeys((*inherited, *used)))
        inequalities = [f for f in self.dependencies.earlier[fact] if f.claim.op != "=="]
        self._modulo = Equations(ring, self.equations, inequalities)
        self.value, self.reduced = self._modulo.value, self._modulo.reduced
        self._variables: dict[int, tuple[int, bool]] = {}
        self._quantities: dict[str, Quantity] = {}
        self._factors: dict[str, Product | None] = {}
        """The answers of `split` and `_irreducible` since the last new sign."""
        for known in inequalities:
            if known in self.dependencies.supports[fact] or self._is_about_a_domain(known):
                self._learn(known)

    def split(self, value: Ratio) -> Product | None:
        """The value as a product of factors of known sign, if that shows it non-negative."""
        answers, key = self._factors, f"{value.top} over {value.bottom}"
        if key not in answers:
            answers[key] = self._split(value)
        return answers[key]

    def _split(self, value: Ratio) -> Product | None:
        if value.is_zero:
            return Product(value, strict=False)
        product, rest = self._known_part(value)
        if not rest.bottom.is_one():
            return None
        if rest.top.is_one():
            return product
        quantity = self._quantities.get(str(rest.top))
        return product * self.alone(quantity) if quantity else None

    def split_sum(self, value: Ratio, most: int = 3) -> list[Product] | None:
        """As a sum of a few such products, each with all the terms that hold one variable."""
        if (whole := self.split(value)) and _needs_no_proof(whole):
            return [whole]
        for x in reversed(variables(value.top)) if most > 1 else ():
            rest = self.ring.quotient(coefficients(value.top, x)[0], value.bottom)
            part = None if rest.is_zero else self.split(value - rest)
            if part and _needs_no_proof(part) and (others := self.split_sum(rest, most - 1)):
                return [part, *others]
        return None

    def alone(self, quantity: Quantity) -> Product:
        return Product(self.ring.one, quantity.strict, {quantity: 1})

    def square(self, root: Ratio) -> Product:
        if root.is_zero:
            return Product(root, strict=False)
        product, rest = self._known_part(root)
        if rest.top.is_constant() and rest.bottom.is_constant():
            return product**2
        quantity = Quantity(rest**2, strict=False, routine=True, root=rest)
        return product**2 * self.alone(self._quantities.setdefault(f"({rest})^2", quantity))

    def is_obvious(self, fact: Fact) -> bool:
        """Whether a side condition is routine, or nearly: 1 − μγ > 0 for γ = min(1/(2L), …)."""
        value = self.value(gap(fact.claim))
        if (known := self.split(value)) and known.routine:
            return True
        defining = all(
            self.is_standing(f) or lemma_name(f).startswith(_DEFINITIONS)
            for f in self._sources(fact)
        )
        return defining and _are_small(poly for poly, _ in self.ring.factors(value)[1])

    def is_elementary(self, fact: Fact) -> bool:
        """Whether it is enough to name the `grounds`, as for γL + γ²b² ≤ 1 from γ ≤ 1/(L + b).

        That is so for three terms, at most quadratic in each parameter, if the proof completes no
        square and knows of functions only what defines roots, extrema and floors. With
        sequences, it is so for a few terms that are linear in them and in their extrema.
        """
        supports = (fact, *self.dependencies.supports[fact])
        if not is_derived(fact) or not all(
            (self.is_standing(f) and kind(f) not in ("recall", "initial"))
            or lemma_name(f).startswith(_DEFINITIONS + _ROOTS)
            or kind(f) == "meaning"
            for f in self._sources(fact)
        ):
            return False
        if any(len(self.ring.value(root).top) > 1 for f in supports for root in squared_in(f)):
            return False
        factors = self.ring.factors(self.value(gap(fact.claim)))[1]
        unknown = [poly for poly, _ in factors if not self._plain(poly)]
        most_terms, most_degree = _MOST_ROUTINE_TERMS, 2
        if sequence_names(*(f.claim for f in supports)):
            most_terms, most_degree = _MOST_LINEAR_TERMS, 1
            if not any(lemma_name(f).startswith(("min_", "max_")) for f in supports):
                return False
        return (
            len(unknown) <= 1
            and all(len(p) <= most_terms and max(p.degrees()) <= most_degree for p in unknown)
            and sum(kind(f) != "lemma" for f in self.grounds(fact)) <= _MOST_GROUNDS
        )

    def grounds(self, fact: Fact) -> list[Fact]:
        """The assumptions and definitions behind a fact, but for the signs of single letters."""
        found: dict[Rel, Fact] = {}
        seen, pending = {fact}, [fact]
        while pending:
            each = pending.pop()
            if lemma_name(each).startswith(_DEFINITIONS[:-1]) or (
                kind(each) in STANDING[:-1] and kind(each) != "index" and self._relates(each)
            ):
                found[each.claim] = each
            elif each is fact or not self._is_one_variable(self.ring.value(gap(each.claim))):
                pending += self.dependencies.direct[each] - seen
                seen |= self.dependencies.direct[each]
        own = (f for f in found.values() if kind(f) != "case" or f in fact.assumptions)
        return sorted(own, key=lambda f: text(f.claim))

    def _relates(self, fact: Fact) -> bool:
        return fact.claim.op != "==" and len(self.ring.value(gap(fact.claim)).top) > 1

    def _sources(self, fact: Fact) -> list[Fact]:
        return [f for f in (fact, *self.dependencies.supports[fact]) if not is_derived(f)]

    def is_defined(self, formula: Expr) -> bool:
        """Whether each denominator has a known sign. One that shows it by its form is noted."""
        if isinstance(formula, Named):
            return self.is_defined(formula.body)
        if not (isinstance(formula, Op) and is_arithmetic(formula)):
            return True
        if not all(map(self.is_defined, formula.args)):
            return False
        if formula.name == "/":
            return self._is_nonzero(formula.args[1])
        inverts = formula.name == "^" and (whole_number(formula.args[1]) or 0) < 0
        return not inverts or self._is_nonzero(formula.args[0])

    def _is_nonzero(self, formula: Expr) -> bool:
        value = self.value(formula)
        if any(found and found.strict for found in map(self.split, (value, -value))):
            return True
        if self._sign_by_form(formula):
            self._note(value, strict=True, routine=True)
            return True
        return False

    def _sign_by_form(self, formula: Expr) -> bool | None:
        """True if plainly positive, False if plainly non-negative."""
        if (found := self.split(self.value(formula))) and found.routine:
            return found.strict
        match formula:
            case Named(_, body):
                return self._sign_by_form(body)
            case Op("+" | "*" | "/" as name, args):
                signs = [self._sign_by_form(arg) for arg in args]
                return None if None in signs else (any if name == "+" else all)(signs)
        return None

    def _known_part(self, value: Ratio) -> tuple[Product, Ratio]:
        """value = product · rest, where the rest has the factors of unknown sign."""
        number, factors = self.ring.factors(value)
        product = Product(self.ring.number(abs(number)))
        for poly, power in factors:
            found = self._irreducible(poly) or self._irreducible(-poly)
            if found and (found.strict or power > 0):
                product *= found**power
            elif power > 0 and power % 2 == 0:
                product *= Product(self.ring.whole(poly) ** power, strict=False)
        return product, value / product.value

    def _irreducible(self, poly: Poly) -> Product | None:
        answers, key = self._factors, str(poly)
        if key not in answers:
            # If the search finds a new sign, this answer goes with the outdated ones.
            answers[key] = self._search(poly)
        return answers[key]

    def _search(self, poly: Poly) -> Product | None:
        if (evident := self._evident(poly)) is not None:
            quantity = self._quantities.get(str(poly))
            if evident or not quantity or not quantity.strict:
                return Product(self.ring.whole(poly), evident)
        known = self._quantities.get(str(poly))
        if not (known and known.routine and known.strict):
            seen = self._term_by_term(poly) or self._by_linear_assumptions(poly)
            if seen and (not known or (seen.strict, True) > (known.strict, known.routine)):
                known = self._quantities[str(poly)] = seen
                self._factors = {}
        return self.alone(known) if known else None

    def _term_by_term(self, poly: Poly) -> Quantity | None:
        """Collected by powers of t and the like, each coefficient has a routine sign."""
        if len(summands := self.ring.collected(poly)) < 2:
            return None
        products = []
        for coefficient, monomial in summands:
            plain = self._evident(monomial)
            product = self.split(self.ring.whole(coefficient * (monomial if plain is None else 1)))
            if not (product and product.routine):
                return None
            products.append(replace(product, strict=product.strict and plain is not False))
        parts = tuple(
            dict.fromkeys(quantity for product in products for quantity in product.powers)
        )
        strict = any(product.strict for product in products)
        return Quantity(self.ring.whole(poly), strict, routine=True, parts=parts)

    def _by_linear_assumptions(self, poly: Poly) -> Quantity | None:
        """A small polynomial whose sign is evident once L ≥ 2μ, say, is read as L = 2μ + slack."""
        if not _are_small([poly]) or len(poly) == 1:
            return None
        for known in self._quantities.values():
            linear = known.value.top
            if not (known.routine and known.fact and linear.total_degree() == 1):
                continue
            for x in variables(linear):
                rest, lead = coefficients(linear, x)
                if lead.leading_coefficient() > 0 and x in variables(poly):
                    slack = self.ring.variable(x).top - rest
                    parts = coefficients(poly, x)
                    shifted = sum(
                        c * slack**k * lead ** (len(parts) - k) for k, c in enumerate(parts)
                    )
                    signs = {**self._variables, x: (1, known.strict)}
                    if (strict := self._evident(shifted, signs)) is not None:
                        return Quantity(self.ring.whole(poly), strict, routine=True)
        return None

    def _evident(
        self, poly: Poly, signs: Mapping[int, tuple[int, bool]] | None = None
    ) -> bool | None:
        """True if evidently positive, False if evidently non-negative."""
        strict, signs = False, signs or self._variables
        for powers, coefficient in poly.terms():
            used = [(signs.get(x), power) for x, power in enumerate(powers) if power]
            odd = [known for known, power in used if power % 2]
            if None in odd or coefficient * prod(known[0] for known in odd if known) < 0:
                return None
            strict = strict or all(known and known[1] for known, _ in used)
        return strict

    def _learn(self, fact: Fact) -> None:
        value = self.value(gap(fact.claim))
        if not value.is_zero:
            routine = self._is_routine(fact) or self.is_elementary(fact)
            self._note(value, fact.claim.op == "<", routine, fact)

    def _note(self, value: Ratio, strict: bool, routine: bool, fact: Fact | None = None) -> None:
        """Record the sign of what is left of the value after its positive factors."""
        cofactor = Product(self.ring.number(abs(self.ring.factors(value)[0])))
        for poly, power in self.ring.factors(value)[1]:
            if (found := self._irreducible(poly) or self._irreducible(-poly)) and found.strict:
                cofactor *= found**power
        rest = value / cofactor.value
        if not rest.bottom.is_one() or rest.top.is_constant():
            return
        if (known := self.split(rest)) and known.strict >= strict and known.routine >= routine:
            return
        routine, self._factors = routine and cofactor.routine, {}
        if len(rest.top) == rest.top.total_degree() == 1 and routine:
            self._variables[variables(rest.top)[0]] = int(rest.top.leading_coefficient()), strict
        else:
            self._quantities[str(rest.top)] = Quantity(rest, strict, routine, fact, cofactor)

    def _is_routine(self, fact: Fact) -> bool:
        if self.is_standing(fact) or self.is_numerical(fact) or _is_rounding(fact):
            return True
        sources, value = self._sources(fact), self.value(gap(fact.claim))
        if self._is_one_variable(value) or self._is_one_variable(self.ring.value(gap(fact.claim))):
            # The sign of a logarithm or a maximum is routine, whichever lemma gave it.
            return all(kind(f) == "lemma" or self.is_standing(f) for f in sources)
        factors = [poly for poly, _ in self.ring.factors(value)[1] if not self._plain(poly)]
        return all(map(self.is_standing, sources)) and _are_small(factors)

    def needs_grounds(self, quantity: Quantity) -> bool:
        """Whether it counts as routine only once the reader is told what it follows from."""
        fact = quantity.fact
        if not (
            fact and quantity.routine and (is_derived(fact) or _is_rounding(fact))
        ) or self.is_numerical(fact):
            return False
        plain = all(map(self.is_standing, self._sources(fact))) and _are_small([quantity.value.top])
        return not plain and bool(self.grounds(fact))

    def _plain(self, poly: Poly) -> bool:
        return any(found and found.routine for found in map(self._irreducible, (poly, -poly)))

    def is_standing(self, fact: Fact) -> bool:
        if kind(fact) in STANDING or lemma_name(fact) in _SIGN_LEMMAS:
            return True
        recalled = kind(fact) in ("recall", "initial")
        return recalled and self._is_one_variable(self.ring.value(gap(fact.claim)))

    def _is_about_a_domain(self, fact: Fact) -> bool:
        """Such facts are there to show that formulas are defined, and are cited by none."""
        inductive = (
            kind(f) == "step" or self.dependencies.is_induction_hypothesis(f)
            for f in self.dependencies.supports[fact]
        )
        return not any(inductive) or not sequence_names(fact.claim)

    def is_numerical(self, fact: Fact) -> bool:
        """Whether it compares two numbers, as exp(2) < 15/2 does."""
        if any(
            isinstance(node, Sym | Index | Term | TermAt | BoundVariable)
            for node in walk(fact.claim)
        ):
            return False
        return not any(kind(f) == "case" for f in (fact, *self.dependencies.cone(fact)))

    @staticmethod
    def _is_one_variable(value: Ratio) -> bool:
        return len(value.top) == value.top.total_degree() == 1 and bool(value.bottom.is_constant())


def _needs_no_proof(product: Product) -> bool:
    return all(quantity.routine or quantity.is_cited for quantity in product.powers)


def _is_rounding(fact: Fact) -> bool:
    return lemma_name(fact).startswith(("floor_", "ceil_")) and not fact.rule.facts


def _are_small(polys: Iterable[Poly]) -> bool:
    return all(
        poly.total_degree() <= 1
        or (len(poly) <= _MOST_ROUTINE_TERMS and poly.total_degree() <= _MOST_ROUTINE_DEGREE)
        for poly in polys
    )
