"""A region of the parameters, known by sample points, and the regimes into which it splits.

Formal calculations ask it for signs. Where a sign is not the same at all points, the calculation
is run again in each part. That is how the regimes of an expansion are discovered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import sympy

from proofs.discovery.asymptotics.arbitrary import ARBITRARY
from proofs.formula.floats import Floats
from proofs.formula.measures import margin, measure
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Index,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    call,
    depends_on_index,
    lift,
    shift,
    symbols,
    terms,
    walk,
)
from proofs.prover.facts.cloud import Cloud
from proofs.prover.facts.samples import Constraint, leaves_of
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.symbolic import INDEX, Scalar, apply, factored, from_sympy

TIME: Scalar = sympy.Symbol("(t)", positive=True)
"""The index, taken to be large."""
CLEAR, NOISE = 1e-9, 1e-13
ROUGH = ("min", "max", "abs", "ceil", "floor")


class Split(Exception):
    """The sign of this quantity is not the same throughout the region."""

    def __init__(self, quantity: Scalar) -> None:
        self.quantity = quantity


class Unsupported(Exception):
    """The calculation does not apply. The message says why, to the user."""


def plain(expr: Expr) -> Expr:
    """The formula in the form that floating-point evaluation takes."""
    return normal(Rel("==", expr, ZERO)).left


def has_sums(*nodes: Expr | Rel) -> bool:
    """Or products, extrema or computed indices. Sample points have no values for those."""
    return any(isinstance(node, Over | TermAt) for node in walk(*nodes))


def _length(value: Scalar) -> int:
    return 1 + sum(map(_length, value.args)) + 2 * bool(value.is_Add)


@dataclass(frozen=True, eq=False)
class Region:
    cloud: Cloud
    tick: Callable[[], object]
    """Called now and then, so that the caller can stop a calculation that takes too long."""
    names: frozenset[str] = frozenset()
    """The abbreviations that results may use."""
    conditions: tuple[Rel, ...] = ()
    pinned: Mapping[Expr, Expr] = field(default_factory=dict)
    """Parameters that an equation among the conditions determines."""
    meanings: dict[str, Expr] = field(default_factory=dict)
    """What each SymPy symbol stands for."""
    _shares: dict[Expr, Floats] = field(default_factory=dict, init=False)
    _measures: dict[Scalar, tuple[Floats, Floats]] = field(default_factory=dict, init=False)
    _formulas: dict[Scalar, Expr] = field(default_factory=dict, init=False)

    @staticmethod
    def of(conjecture: Conjecture, tick: Callable[[], object], names: Iterable[str] = ()) -> Region:
        """Parameters, an index, and terms that obey all hypotheses other than the steps."""
        run = conjecture.recurrence
        rules = [rule for rule in (*run.always, *run.known) if rule.op != "=="]
        relations = [*conjecture.assume, *standing_conditions(conjecture)]
        relations += [Rel("<=", lift(run.start), T), *(at(r, run.start) for r in run.initial)]
        relations += [moved for r in rules for moved in (r, shift(r, 1), at(r, run.start))]
        states = [
            term
            for name in run.sequences
            for term in (Term(name, run.start, fixed=True), Term(name), Term(name, 1))
        ]
        others = leaves_of(*relations, *run.step, *conjecture.statement, *conjecture.when)
        order = list(dict.fromkeys([*map(Sym, conjecture.parameters), T, *states, *others]))
        constraints = tuple(Constraint(normal(r)) for r in relations if not has_sums(r))
        integers = frozenset([T, *map(Sym, conjecture.integers)])
        return Region(Cloud.drawn(order, constraints, integers), tick, frozenset(names))

    def given(self, condition: Rel, pinned: Mapping[Expr, Expr] | None = None) -> Region:
        return replace(
            self,
            cloud=self.cloud.restricted(normal(condition)),
            conditions=(*self.conditions, condition),
            pinned={**self.pinned, **(pinned or {})},
        )

    def shares(self, expr: Expr) -> Floats:
        """The formula at each point where it is defined, as a share of the size of its terms."""
        if expr not in self._shares:
            values = np.atleast_1d(margin(Rel("<=", ZERO, self._sampled(expr)), self.cloud.point))
            self._shares[expr] = values[np.isfinite(values)]
        return self._shares[expr]

    def _sampled(self, expr: Expr) -> Expr:
        self.tick()
        if has_sums(expr):
            raise Unsupported(f"{text(expr)} has a sum or a computed index")
        for leaf in leaves_of(expr):
            if leaf not in self.cloud.point:
                raise Unsupported(f"nothing is known of {text(leaf)}")
        return plain(expr)

    def nonnegative(self, expr: Expr) -> bool:
        shares = self.shares(expr)
        return bool(len(shares) and shares.min() > -CLEAR)

    def _measure(self, value: Scalar) -> tuple[Floats, Floats]:
        """Its values, and the sizes that it would have without cancellation."""
        if value not in self._measures:
            if value.is_Add or value.is_Mul:
                amounts, sizes = zip(*map(self._measure, value.args), strict=True)
                combine = np.add if value.is_Add else np.multiply
                self._measures[value] = reduce(combine, amounts), reduce(combine, sizes)
            else:
                formula = self._sampled(self.written(value))
                self._measures[value] = measure(formula, self.cloud.point)
        return self._measures[value]

    def signs(self, value: Scalar) -> set[int]:
        """The signs that it takes. Zero counts only if a good part of the points have it."""
        if value.is_Rational:
            return {int(sympy.sign(value))}
        amount, size = self._measure(value)
        shares = np.atleast_1d(amount / np.maximum(size, 1e-300))
        if not len(shares := shares[np.isfinite(shares)]):
            raise Unsupported(f"{text(self.written(value))} is not defined")
        if np.mean(abs(shares) < CLEAR / 10) > 0.95:
            return {0}
        found = {1: shares.max() > CLEAR, -1: shares.min() < -CLEAR}
        found[0] = np.mean(abs(shares) < NOISE) > 0.03
        return {sign for sign, taken in found.items() if taken}

    def is_zero(self, value: Scalar) -> bool:
        return self.signs(value) == {0}

    def sign(self, value: Scalar, *, generic: bool = False) -> int:
        """The one sign that it has. With `generic`, zeros on the edge of the region are ignored."""
        signs = self.signs(value)
        if len(signs) > 1 and not value.is_Symbol:
            signs = self.signs(factored(value))
        if generic and len(signs) > 1:
            signs = signs - {0}
        if len(signs) != 1:
            raise Split(value)
        return min(signs)

    def extremes(self, formulas: Iterable[Expr], name: str) -> list[Expr]:
        """The formulas without those that can never be their `max`, or their `min`."""

        def beats(a: Expr, b: Expr) -> bool:
            return self.nonnegative(a - b if name == "max" else b - a)

        kept: list[Expr] = []
        for formula in formulas:
            if not any(beats(other, formula) for other in kept):
                kept = [other for other in kept if not beats(formula, other)] + [formula]
        return kept

    def extreme(self, formulas: Iterable[Expr], name: str) -> Expr:
        first, *others = self.extremes(formulas, name)
        return call(name, first, *others) if others else first

    def scalar(self, expr: Expr) -> Scalar:
        """The formula in SymPy. Constant abbreviations, and what is not smooth, are symbols."""
        match expr:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Index():
                return TIME
            case Sym() if expr in self.pinned:
                return self.scalar(self.pinned[expr])
            case Named(name, body) if body is not ARBITRARY and self._must_open(name, body):
                return self.scalar(body)
            case Op("min" | "max" as name, args) if len(kept := self.extremes(args, name)) == 1:
                return self.scalar(kept[0])
            case Op("abs", (inner,)) if self.nonnegative(inner) or self.nonnegative(-inner):
                return self.scalar(inner if self.nonnegative(inner) else -inner)
            case If(test, _, _) if (share := self.cloud.share(normal(test))) in (0, 1):
                return self.scalar(expr.then if share else expr.otherwise)
            case Op(name, args) if name not in ROUGH:
                return apply(name, *map(self.scalar, args))
        self.meanings[text(expr)] = expr
        if isinstance(expr, Term) or self.nonnegative(expr):
            return sympy.Symbol(text(expr), positive=True)
        return sympy.Symbol(text(expr), real=True)

    def _must_open(self, name: str, body: Expr) -> bool:
        stale = self.pinned.keys() & map(Sym, symbols(body))
        return name not in self.names or depends_on_index(body) or bool(terms(body) or stale)

    def constant(self, number: int) -> Scalar:
        """A constant that depends on the start, under a name that is not taken."""
        taken = {*self.names, *map(text, self.cloud.order)}
        choices = ("C", *(f"C{k}" for k in range(1, len(taken) + number + 1)))
        return self.scalar(Named([c for c in choices if c not in taken][number], ARBITRARY))

    def written(self, value: Scalar) -> Expr:
        return from_sympy(sympy.S(value).xreplace({TIME: INDEX}), self.meanings)

    def opened(self, value: Scalar) -> Scalar:
        """The same with its abbreviations written out."""
        bodies = {
            symbol: self.opened(self.scalar(meaning.body))
            for symbol in value.free_symbols
            if isinstance(meaning := self.meanings.get(symbol.name), Named)
            and meaning.body is not ARBITRARY
        }
        return value.xreplace(bodies)

    def tidy(self, value: Scalar) -> Scalar:
        """The shortest of a few forms, with abbreviations and without."""
        value = sympy.S(value)
        forms = dict.fromkeys([*map(factored, dict.fromkeys([value, self.opened(value)])), value])
        return min(forms, key=_length)

    def formula(self, value: Scalar) -> Expr:
        if value not in self._formulas:
            self._formulas[value] = self.upright(self.tidy(value))
        return self._formulas[value]

    def upright(self, value: Scalar) -> Expr:
        """The formula with each bracket turned so that it is positive, where its sign is sure."""

        def turned(part: Scalar) -> Scalar:
            signs = self.signs(part) - {0} if part.is_Add and not part.has(TIME) else set()
            if len(signs) != 1:
                return part
            bracket = self.written(min(signs) * part)
            self.meanings[f"({text(bracket)})"] = bracket
            return min(signs) * sympy.Symbol(f"({text(bracket)})", positive=True)

        def product(summand: Scalar) -> Scalar:
            powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(summand))
            return sympy.Mul(*((turned(b) if k.is_Integer else b) ** turned(k) for b, k in powers))

        return self.written(sympy.Add(*map(product, sympy.Add.make_args(value))))

    def power(self, value: Scalar, exponent: Scalar) -> Scalar:
        """The power of a positive quantity, factor by factor, so that roots cancel."""
        if exponent.is_Integer:
            return value**exponent
        factors = [part.as_base_exp() for part in sympy.Mul.make_args(factored(value))]
        signs = [self.signs(base) - {0} for base, _ in factors]
        if any(len(found) != 1 for found in signs) or 1 not in self.signs(value):
            return value**exponent
        pairs = zip(signs, factors, strict=True)
        powers = ((min(sign) * base) ** (times * exponent) for sign, (base, times) in pairs)
        return reduce(sympy.Mul, powers)
