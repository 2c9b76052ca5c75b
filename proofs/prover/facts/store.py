"""The polynomials of known sign at one place in a proof, each kept in its simplest form."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from proofs.budget import Budget, OutOfWork
from proofs.formula.ratio import Poly, Rank, Ring, constant_of, written
from proofs.formula.tree import ZERO, Expr, Op, Rel
from proofs.prover.facts.cloud import Cloud
from proofs.prover.facts.equations import Substitution, reduced, unknowns, vanishes, vanishing_base
from proofs.prover.facts.known import Contradiction, Known, absurdity, algebra, lemma


class UnmetCondition(Exception):
    """A condition for a formula to be defined could not be shown."""

    def __init__(self, condition: Rel, is_denominator: bool = False) -> None:
        self.condition, self.is_denominator = condition, is_denominator


class OpenCase(UnmetCondition):
    """The value depends on a condition `a <= b`, which holds in some cases only."""


@dataclass
class FactStore:
    ring: Ring
    cloud: Cloud
    budget: Budget
    search: Callable[[Self, Poly, int, bool], Known | None]
    """Proves the side goals that arise here: see `prove`."""
    knowns: list[Known] = field(default_factory=list, kw_only=True)
    solved: list[Substitution] = field(default_factory=list, kw_only=True)
    proved: dict[str, Known] = field(default_factory=dict, kw_only=True)
    """By polynomial: all that is known, or has been proved from that."""
    failed: dict[tuple[str, bool], int] = field(default_factory=dict, kw_only=True)
    """By polynomial and strictness: the largest allowance that has failed since the last fact."""

    def branch(self, case: Rel | None = None) -> Self:
        """A copy that can learn more without affecting this one."""
        return replace(
            self,
            cloud=self.cloud.restricted(written(case)) if case else self.cloud,
            knowns=list(self.knowns),
            solved=list(self.solved),
            proved=dict(self.proved),
            failed={},
        )

    def forget_attempts(self) -> None:
        """With a new fact, what has failed may succeed."""
        self.failed.clear()

    @contextmanager
    def briefly(self, work: float = 60) -> Iterator[None]:
        """Give up on an optional fact that takes more than a little work, or is not defined."""
        kept = max(self.budget.work - work, 0)
        self.budget.work -= kept
        try:
            yield
        except UnmetCondition:
            pass
        except OutOfWork:
            self.failed.clear()
            if not kept:
                raise
        finally:
            self.budget.work += kept

    def allows(self, poly: Poly, strict: bool = False) -> bool:
        return self.cloud.allows(self.ring, poly, strict)

    def prove(self, poly: Poly, allowance: int, strict: bool = False) -> Known | None:
        """Show that a polynomial is non-negative, or positive, with `allowance` detours."""
        return self.search(self, poly, allowance, strict)

    def prove_zero(self, poly: Poly, allowance: int) -> Known | None:
        if not self.allows(-poly) or (above := self.prove(poly, allowance)) is None:
            return None
        if above.sign == "==":
            return above
        below = self.prove(-poly, allowance)
        return vanishes(self.ring, above, below) if below else None

    def sign(self, poly: Poly, allowance: int, strict: bool = True) -> Known | None:
        """The polynomial or its negative, whichever can be shown positive."""
        return self.prove(poly, allowance, strict) or self.prove(-poly, allowance, strict)

    def reduce(self, poly: Poly) -> tuple[Poly, Known, Known]:
        return reduced(self.ring, self.solved, poly)

    def variables(self) -> set[int]:
        """Those that the inequalities mention."""
        return {x for known in self.knowns for x in self.ring.variables(known.poly)}

    def is_whole(self, x: int) -> bool:
        meaning = self.ring.meanings[x]
        rounded = isinstance(meaning, Op) and meaning.name in ("floor", "ceil")
        return rounded or meaning in self.cloud.integers

    def sharpened(self, known: Known) -> Known:
        """A positive integer is at least 1. The polynomial must have integer coefficients."""
        ring = self.ring
        if not (known.strict and all(map(self.is_whole, ring.variables(known.poly)))):
            return known
        value = ring.later(known.poly)
        positive = algebra(Rel("<", ZERO, value), known.term)
        gap = lemma("integer_gap", Rel("<=", ZERO + 1, value), positive)
        content, poly = ring.primitive(known.poly - 1)
        return Known(known.poly - 1, "<=", gap).gives(ring, poly, Known.number(ring, content))

    def add(self, known: Known, solve_for: Expr | None = None) -> None:
        """Raises `Contradiction` if the new fact is plainly at odds with the others."""
        self.forget_attempts()
        rest, multiplier, zero = self.reduce(known.poly)
        if not zero.poly.is_zero():
            known = (multiplier * known + zero.negated(self.ring)).gives(self.ring, rest)
        if not rest.is_constant():
            known = self._without_signed_factors(known)
        if known.poly.is_constant():
            self._check_constant(known)
        elif base := vanishing_base(self.ring, known):
            self.add(base)
        elif known.sign == "==":
            self._add_equation(known, solve_for)
        elif not self._is_evident(known):
            self._add_inequality(self.sharpened(known))

    def add_signs(self) -> None:
        """Add the sign of each variable that plainly has one."""
        for x in sorted(self.variables(), key=self.ring.ranks.__getitem__):
            variable = self.ring.generators[x]
            with self.briefly(25):
                if known := self.sign(variable, 1) or self.sign(variable, 1, strict=False):
                    self._add_inequality(known)

    def revisit_products(self) -> None:
        """Take products up again, since more of their factors may have a sign by now."""
        for product in [k for k in self.knowns if self.ring.is_product(k.poly) and k.sign != "=="]:
            if product in self.knowns:
                self.knowns.remove(product)
                self.add(product)

    def _check_constant(self, known: Known) -> None:
        value = constant_of(known.poly)
        if value > 0 and known.sign == "==":
            known, value = known.negated(self.ring), -value
        if value < 0 or (value == 0 and known.strict):
            raise Contradiction(absurdity(known.term, -value))

    def _without_signed_factors(self, known: Known) -> Known:
        content, poly = self.ring.primitive(known.poly)
        multiplier = Known.number(self.ring, content)
        if self.ring.is_product(poly):
            # The last factor stays: dropping it too would throw the hypothesis away.
            for factor, times in sorted(self.ring.factor(poly)[1], key=self._height)[:-1]:
                if positive := self.sign(factor, 0):
                    poly, multiplier = poly / positive.poly**times, multiplier * positive**times
        return known.gives(self.ring, poly, multiplier)

    def _height(self, power: tuple[Poly, int]) -> tuple[bool, Rank, int, bool]:
        factor = power[0]
        signed = self.allows(factor, True) or self.allows(-factor, True)
        rank = self.ring.ranks[self.ring.variables(factor)[0]]
        return not signed, rank, len(factor), min(factor.coeffs()) < 0

    def _is_evident(self, known: Known) -> bool:
        """Whether a sum of positive terms, such as r⁴ ≥ 0, would only clutter the hypotheses."""
        positive = known.poly.total_degree() > 1 and min(known.poly.coeffs()) > 0
        return bool(positive and self.prove(known.poly, 0, known.strict))

    def _add_inequality(self, known: Known) -> None:
        for other in self.knowns:
            if other.poly == known.poly and (other.strict or not known.strict):
                return
            if other.poly == -known.poly:
                if other.strict or known.strict:
                    raise Contradiction(absurdity(other.term, known.term))
                self.add(vanishes(self.ring, known, other))
                return
        self.knowns = [other for other in self.knowns if other.poly != known.poly] + [known]
        self.proved[str(known.poly)] = known

    def _add_equation(self, known: Known, solve_for: Expr | None) -> None:
        for x in unknowns(self.ring, self.solved, known.poly, solve_for, self.is_whole):
            coefficient = self.ring.coefficients(known.poly, x)[-1]
            if lead := self.sign(coefficient, 1):
                equation = known if lead.poly == coefficient else known.negated(self.ring)
                self._substitute(Substitution(x, equation, lead))
                return
        self.knowns += [known, known.negated(self.ring)]

    def _substitute(self, new: Substitution) -> None:
        stale = [known for known in self.knowns if new.applies_to(known.poly)]
        self.knowns = [known for known in self.knowns if known not in stale]
        # Equations of higher degree are taken up again, so that reducing cannot go in circles.
        undone = [s for s in self.solved if s.degree > 1 and new.applies_to(s.equation.poly)]
        self.solved = [s for s in self.solved if s not in undone] + [new]
        for known in stale:
            self.add(known)
        for old in undone:
            self.add(old.equation, self.ring.meanings[old.variable])
