"""What a random scalar does almost surely, and what it does with positive probability.

Every answer is for all parameters that the facts allow. False and None mean only "not proved".
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import sympy

from proofs.derivation.sample import Sample
from proofs.derivation.vectors import gram_conditions
from proofs.formula.tree import ZERO, Expr, Rel, Sym, call
from proofs.laws import Law
from proofs.laws.conditions import Facts
from proofs.laws.law import Piece
from proofs.laws.mixture import Mixture
from proofs.laws.normal import Normal
from proofs.symbolic import Scalar, from_sympy, simplest, symbol, to_sympy

MOST_POINTS = 32
"""How many points of the support are tried. Fewer can only leave more undecided."""
_NOT_REAL = (sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.I)


@dataclass(frozen=True)
class RandomScalar:
    value: Scalar
    sample: Sample
    facts: Facts

    @cached_property
    def formula(self) -> Expr:
        return from_sympy(self.value)

    def proves(self, *relations: Rel, when: tuple[Rel, ...] = ()) -> bool:
        return self.facts.given(*gram_conditions(*relations)).imply(*relations, when=when)

    def surely(self, *relations: Rel) -> bool:
        """Whether relations in the variables hold on each piece of their joint support."""
        ranges = [
            [self._range(Sym(name), piece) for piece in pieces]
            for name, pieces in self._pieces.items()
        ]
        return all(self.proves(*relations, when=sum(case, ())) for case in product(*ranges))

    def may_be_negative(self) -> bool:
        """Whether it is negative with positive probability."""
        reached = self._values(self._reached)
        return any(self.proves(Rel("<", value, ZERO)) for value in reached) or any(
            self.proves(Rel("<", top, ZERO)) for top in self._growth()
        )

    def is_unbounded(self) -> bool:
        return any(self.proves(Rel(">", top**2, ZERO)) for top in self._growth())

    def bound(self) -> Expr | None:
        """An almost sure bound on its size: the largest at the ends and middles of the pieces."""
        largest: list[Expr] = []
        for size in map(self._size, self._values(self._pieces)):
            if not any(self.proves(Rel("<=", size, other)) for other in largest):
                largest = [*(e for e in largest if not self.proves(Rel("<=", e, size))), size]
        if not largest:
            return None
        bound = largest[0] if len(largest) == 1 else call("max", *largest)
        within = Rel("<=", -bound, self.formula), Rel("<=", self.formula, bound)
        return bound if self.surely(*within) else None

    @cached_property
    def _pieces(self) -> dict[str, tuple[Piece, ...]]:
        laws = self.sample.scalars.items()
        return {name: law.support(self.facts) for name, law in laws if self.value.has(symbol(name))}

    @cached_property
    def _reached(self) -> dict[str, tuple[Piece, ...]]:
        """The pieces that certainly belong to the support."""
        return {
            name: tuple(
                piece
                for piece in pieces
                if self.proves(Rel(">", piece.weight, ZERO))
                and (piece.low or piece.high or self._has_spread(self.sample.scalars[name]))
            )
            for name, pieces in self._pieces.items()
        }

    def _has_spread(self, law: Law) -> bool:
        """A normal law has the whole line for its support only if its variance is positive."""
        if isinstance(law, Mixture):
            return all(self._has_spread(part) for _, part in law.parts)
        return not isinstance(law, Normal) or self.proves(Rel(">", law.variance, ZERO))

    def _range(self, variable: Expr, piece: Piece) -> tuple[Rel, ...]:
        """Ends count if they may coincide, since an empty range would prove anything."""
        inside = piece.range_of(variable)
        if len(inside) == 2 and not self.proves(Rel("<", inside[0].left, inside[1].right)):
            return tuple(Rel("<=", end.left, end.right) for end in inside)
        return inside

    def _values(self, pieces: dict[str, tuple[Piece, ...]], of: Scalar = None) -> list[Expr]:
        """The values at some points of the pieces, where they are also the values nearby."""
        value = self.value if of is None else of
        variables = list(map(symbol, pieces))
        if not {*self.sample.variables(value)} <= {*variables} or _may_jump(value, variables):
            return []
        points = [[x for piece in found for x in _points(piece)] for found in pieces.values()]
        values = (
            value.subs(dict(zip(variables, point, strict=True)), simultaneous=True)
            for point in islice(product(*points), MOST_POINTS)
        )
        real = (there for there in values if not there.has(*_NOT_REAL))
        return list(dict.fromkeys(from_sympy(simplest(there)) for there in real))

    def _growth(self) -> Iterator[Expr]:
        """Leading coefficients: far out along one variable, the value has their sign and grows."""
        for name, pieces in self._reached.items():
            x, others = symbol(name), {n: p for n, p in self._reached.items() if n != name}
            directions = {1 for p in pieces if not p.high} | {-1 for p in pieces if not p.low}
            if self.value.is_polynomial(x) and (poly := sympy.Poly(self.value, x)).degree() > 0:
                for direction in sorted(directions):
                    yield from self._values(others, poly.LC() * direction ** poly.degree())

    def _size(self, value: Expr) -> Expr:
        if self.proves(Rel(">=", value, ZERO)):
            return value
        negative = self.proves(Rel("<=", value, ZERO))
        return from_sympy(-to_sympy(value)) if negative else call("abs", value)


def _may_jump(value: Scalar, variables: list[Scalar]) -> bool:
    jumps = value.atoms(sympy.Piecewise, sympy.floor, sympy.ceiling)
    exponents = (power.exp for power in value.atoms(sympy.Pow))  # 0^x jumps at 0.
    return any(part.has(*variables) for part in (*jumps, *exponents))


def _points(piece: Piece) -> list[Scalar]:
    ends = [to_sympy(end) for end in (piece.low, piece.high) if end]
    if len(ends) == 2:
        return list(dict.fromkeys([*ends, sum(ends) / 2]))
    if ends:
        return [ends[0], ends[0] + (1 if piece.low else -1)]
    return [sympy.S.Zero, sympy.S.One]
