"""What a method carries from one step to the next, and the measures that a potential may hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, combinations_with_replacement

from proofs.formula.constants import joined, negated, times
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    MapName,
    Named,
    Op,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    at,
    call,
    depends_on_index,
    expand,
    free_variables,
    lift,
    shift,
    substitute,
    term_at,
    walk,
)
from proofs.rates.potentials.coefficients import Combination, combined, linear_parts, simplified
from proofs.study.conjecture import Conjecture
from proofs.study.setting import DRAWS, ORIGIN

MOST_SUMS = 2
"""Brackets such as 1 + omega that count among the constants."""


def squared(vector: Expr) -> Expr:
    return call("norm", vector) ** 2


class MethodState:
    """The value `f(x)` as a measure stands for the gap between it and the function's floor."""

    def __init__(self, theorem: Conjecture) -> None:
        assert theorem.setting
        self.theorem, self.setting, self.start = theorem, theorem.setting, theorem.recurrence.start
        self.steps = [line for line in self.setting.lines if line.first is not None]
        self.carried = [
            term_at(line.term.name, T + offset)
            for line in self.steps
            if self.setting.is_vector(line.term)
            for offset in range(
                line.term.offset - 1, self.setting.begins[line.term.name] - self.start - 1, -1
            )
        ]
        given = [line.value for line in self.setting.lines if line.first is None]
        self.given = {node for node in walk(*given) if isinstance(node, VectorName)}
        self.is_random = any(d.kind == "component" for d in self.setting.declarations) or any(
            isinstance(line.value, Op) and line.value.name in DRAWS for line in self.steps
        )

    def is_initial(self, measure: Expr) -> bool:
        return not depends_on_index(measure) and any(
            node in self.given or (isinstance(node, Term) and not self.setting.is_plain(node))
            for node in walk(measure)
        )

    @cached_property
    def solution(self) -> Expr | None:
        """The point that the claim measures from, or else one that is declared a solution."""
        said = walk(*self.theorem.statement, *self.theorem.assume)
        named = [node for node in said if isinstance(node, VectorName) and node not in self.given]
        kinds = ("minimizer", "zero", "fixed_point")
        declared = [VectorName(d.name) for d in self.setting.declarations if d.kind in kinds]
        return next(iter([*(v for v in declared if v in named), *named, *declared]), None)

    @cached_property
    def floors(self) -> dict[Expr, Expr]:
        """Function -> what its values are compared with."""
        found: dict[Expr, Expr] = {}
        said = set(walk(*self.theorem.statement, *self.theorem.assume))
        for declaration in (d for d in self.setting.declarations if d.kind == "function"):
            function = MapName(declaration.name)
            options = [call("apply", function, self.solution)] if self.solution else []
            options += [p.args[0] for p in declaration.properties if p.name == "bounded_below"]
            found[function] = next(iter([*(o for o in options if o in said), *options]), ZERO)
        return found

    @cached_property
    def may_be_infinite(self) -> bool:
        properties = (p for d in self.setting.declarations for p in d.properties)
        return any(p.name == "closed_convex" for p in properties)

    @cached_property
    def points(self) -> list[Expr]:
        """The carried vectors that move along when the whole problem is translated."""
        return [term for term in self.carried if self._is_point(term)]

    @cached_property
    def directions(self) -> list[Expr]:
        return [term for term in self.carried if term not in self.points]

    def _is_point(self, term: Expr) -> bool:
        first = self.first_value(term)
        parts = self.parts(first)
        return simplified(joined("+", [c for v, c in parts.items() if _is_place(v)])) != ZERO

    def first_value(self, term: Expr) -> Expr:
        fixed = at(term, self.start)
        while isinstance(fixed, Term) and (value := self.setting.value_of(fixed)):
            fixed = value
        return fixed

    def parts(self, vector: Expr) -> dict[Expr, Expr]:
        """In the carried vectors and the oracles. Draws are their means, and projections idle."""

        def written_out(expr: Expr) -> Expr:
            match expr:
                case Term() if expr not in self.carried and self.setting.is_vector(expr):
                    value = self.setting.value_of(expr)
                    return written_out(expand(value)) if value else expr
                case Op("unbiased" | "near", (inner, _)) | Op("project", (_, inner)):
                    return written_out(inner)
                case If(_, inner, _) if self.setting.is_vector(expr):
                    return written_out(inner)
                case Op("prox" | "resolvent", (function, size, inner)):
                    return written_out(inner) - size * call("slope", function, expr)
                case Op("+" | "*" | "/" | "neg" as name, args):
                    return Op(name, tuple(map(written_out, args)))
            return ZERO if expr == ORIGIN else expr

        return linear_parts(written_out(expand(vector)), self.setting.is_vector) or {}

    @cached_property
    def step_size(self) -> Expr:
        """The multiple of an oracle by which the first point moves."""
        for point in self.points:
            for vector, coefficient in self.parts(shift(point, 1)).items():
                if vector not in self.points and not isinstance(vector, VectorName):
                    is_target = isinstance(vector, Op) and vector.name == "linear_minimizer"
                    is_target |= vector in (call("apply", a, point) for a in self._maps_with_fixed)
                    return coefficient if is_target else negated(coefficient) or -coefficient
        return ONE

    @cached_property
    def is_stationary(self) -> bool:
        """Whether every step has the same coefficients."""
        moved = (self.parts(shift(term, 1)).values() for term in self.carried)
        return not any(depends_on_index(*coefficients) for coefficients in moved)

    @cached_property
    def moduli(self) -> list[Expr]:
        """The constants that make a step contract."""
        kinds = ("strongly_convex", "strongly_monotone", "pl")
        properties = (p for d in self.setting.declarations for p in d.properties)
        return list(dict.fromkeys(p.args[0] for p in properties if p.name in kinds))

    @cached_property
    def _maps_with_fixed(self) -> list[Expr]:
        return [MapName(d.of[-1]) for d in self.setting.declarations if d.kind == "fixed_point"]

    def gap(self, point: Expr) -> dict[Expr, Expr]:
        """Of the sum of all functions."""
        return {call("apply", function, point): ONE for function in self.floors}

    def distance(self, point: Expr) -> dict[Expr, Expr]:
        return {squared(point - self.solution): ONE} if self.solution else {}

    def fields(self, point: Expr) -> Iterator[Expr]:
        """The gradients and operators at a point, less their values at the solution."""
        for declaration in self.setting.declarations:
            name = MapName(declaration.name)
            if name in self._maps_with_fixed:
                yield point - call("apply", name, point)
            elif declaration.kind == "operator" or self._is_smooth(declaration.name):
                op = "apply" if declaration.kind == "operator" else "grad"
                here, there = call(op, name, point), self.solution
                vanishes = there is None or (
                    isinstance(there, VectorName)
                    and self.setting.declared[there.name].of in ((), (declaration.name,))
                )
                yield here if vanishes or not there else here - call(op, name, there)

    def _is_smooth(self, name: str) -> bool:
        family = (d for d in self.setting.declarations if name == d.name or d.of[:1] == (name,))
        return any(p.name == "smooth" for d in family for p in d.properties)

    def sizes(self) -> list[Combination]:
        """The usual terms of a potential, the likeliest first."""
        points, means = self.points, [v for p in self.points for v in self.mean_fields(p)]
        errors = [v for p in points[::-1] for v in self.fields(p) if v not in means]
        errors += [d - v for d in self.directions for v in self._targets()]
        others = [*(a - b for a, b in combinations(points, 2)), *self.directions, *means]
        places = [measure(p) for p in points for measure in (self.distance, self.gap)]
        found: list[Combination] = [*places[:2], *({squared(v): ONE} for v in errors), *places[2:]]
        return [*filter(None, found), *({squared(v): ONE} for v in others)]

    def mean_fields(self, point: Expr) -> list[Expr]:
        components = {MapName(d.name) for d in self.setting.declarations if d.kind == "component"}
        return [v for v in self.fields(point) if components.isdisjoint(walk(v))]

    def _targets(self) -> list[Expr]:
        """What an estimator may track."""
        places = [*self.points, *filter(None, [self.solution] * self.may_be_infinite)]
        smooth = [f for f in self.floors if isinstance(f, MapName) and self._is_smooth(f.name)]
        return [call("grad", f, point) for f in smooth for point in places]

    def products(self) -> list[Combination]:
        """The gaps, and all inner products of the state, of its oracles and of an anchor."""
        if not self.points:
            return []
        first, *others = self.points
        used = set(walk(*(line.value for line in self.steps)))
        basis = [first - self.solution] if self.solution else []
        basis += [*(point - first for point in others), *self.directions]
        basis += [first - anchor for anchor in sorted(self.given) if anchor in used]
        basis += [v for point in self.points for v in self.mean_fields(point)]
        pairs = sorted(combinations_with_replacement(basis, 2), key=lambda p: p[0] != p[1])
        products = ({squared(a) if a == b else call("dot", a, b): ONE} for a, b in pairs)
        return [*filter(None, map(self.gap, self.points)), *products]

    def lifted(self, start: Combination, point: Expr, centre: Expr | None = None) -> Combination:
        """Measures of the start, at step t. `point` goes first, and in a norm `centre` does."""
        found: list[tuple[Expr, Combination]] = []
        for measure, coefficient in start.items():
            own = point if centre is None or _is_value(measure) else centre
            moved = {self.first_value(term): term for term in reversed(self.carried)}
            moved |= {at(term, self.start): term for term in self.carried}
            moved |= {self.first_value(point): own, at(point, self.start): own}
            found.append((coefficient, {substitute(measure, moved): ONE}))
        return combined(*found)

    def written(self, combination: Combination, *, in_mean: bool) -> Expr:
        """As a formula, in which measures with the same coefficient share a bracket."""
        groups: dict[Expr, list[Expr]] = {}
        for measure, coefficient in combination.items():
            groups.setdefault(coefficient, []).append(measure)
        parts = []
        for coefficient, measures in groups.items():
            values = [m for m in measures if _is_value(m)]
            floors = [self.floors[m.args[0]] for m in values if isinstance(m, Op)]
            total = joined("+", [*values, *(-floor for floor in floors if floor != ZERO)])
            for part in [*[total] * bool(values), *(m for m in measures if m not in values)]:
                part = call("mean", part) if in_mean and self._may_vary(part) else part
                size = negated(coefficient)
                parts.append(-times(size, part) if size else times(coefficient, part))
        return joined("+", parts)

    def _may_vary(self, measure: Expr) -> bool:
        components = (d.name for d in self.setting.declarations if d.kind == "component")
        random = {*self.setting.assigned, *components}
        is_mean = isinstance(measure, Op) and measure.name == "mean"
        named = (node for node in walk(measure) if isinstance(node, Term | TermAt | MapName))
        return not is_mean and any(node.name in random for node in named)

    def finite_from(self, *combinations: Combination) -> int:
        """The first index at which these measures surely have a value."""
        has_value = any(_is_value(measure) for each in combinations for measure in each)
        return self.start + (has_value and self.may_be_infinite)

    def since(self, index: int) -> tuple[Rel, ...]:
        """The theorem's own conditions on its parameters, and that t is at least this."""
        own = (r for r in self.theorem.when if not depends_on_index(r))
        return (*own, *[Rel(">=", T, lift(index))] * (index > self.start))

    @cached_property
    def constants(self) -> list[Expr]:
        """What a simple coefficient is a product of."""
        theorem = self.theorem
        formulas: list[Expr | Rel] = [*self.setting.formulas, *theorem.assume, *theorem.statement]
        named = [n for n in walk(*formulas) if isinstance(n, Named) and self.setting.is_plain(n)]
        roots = [
            n
            for n in walk(*self.setting.formulas)
            if isinstance(n, Op) and n.name == "sqrt" and self.setting.is_plain(n)
        ]
        products = (n for n in walk(*formulas) if isinstance(n, Op) and n.name in ("*", "/"))
        factors = (expand(factor) for n in products for factor in n.args)
        brackets = (f for f in factors if isinstance(f, Op) and f.name == "+")
        sums = [f for f in dict.fromkeys(brackets) if self.setting.is_plain(f)]
        sums = [f for f in sums if not depends_on_index(f) and not free_variables(f)]
        found = [*named, *map(Sym, self.theorem.parameters), *roots, *sums[:MOST_SUMS]]
        return [c for c in dict.fromkeys(map(expand, found)) if not depends_on_index(c)]


def _is_value(measure: Expr) -> bool:
    return isinstance(measure, Op) and measure.name == "apply"


def _is_place(vector: Expr) -> bool:
    return isinstance(vector, VectorName | Term)
