"""The atoms of a proof, in the order in which they are printed, and polynomials in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpz_mpoly_ctx

from proofs.formula.ratio import Poly, Ratio, is_arithmetic, ratio_of, variables
from proofs.formula.text import text
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    Gram,
    Index,
    Named,
    Num,
    Op,
    Over,
    Sym,
    Term,
    TermAt,
    depends_on_index,
)
from proofs.latex.names import LETTERS
from proofs.latex.proof.abbreviations import written_out


class Atoms:
    """Whatever is not arithmetic in some formulas. With `keep_names`, abbreviations are atoms too.

    Coefficients are integers, as they are printed.
    """

    def __init__(
        self, formulas: Iterable[Expr], *, keep_names: bool = False, first: Sequence[Expr] = ()
    ) -> None:
        """The parameters in `first` come before the others, in that order."""
        self._keep_names = keep_names
        found = dict.fromkeys(atom for formula in formulas for atom in self.atoms_in(formula))
        self.atoms = sorted(found, key=_order)
        self.atoms.sort(key=lambda atom: first.index(atom) if atom in first else len(first))
        self._context: Any = fmpz_mpoly_ctx.get(("x", max(len(self.atoms), 1)), "lex")
        self._parameters = sum(_order(atom)[0] == 0 for atom in self.atoms)
        self._numbers = {atom: k for k, atom in enumerate(self.atoms)}
        self._factored: dict[str, tuple[int, list[tuple[Poly, int]]]] = {}
        self._values: dict[Expr, Ratio] = {}
        self.one, self.zero = self.number(1), self.number(0)

    def atoms_in(self, formula: Expr) -> Iterator[Expr]:
        if isinstance(formula, Named) and not self._keep_names:
            yield from self.atoms_in(formula.body)
        elif isinstance(formula, Op) and is_arithmetic(formula):
            for argument in formula.args:
                yield from self.atoms_in(argument)
        elif not isinstance(formula, Num):
            yield formula if self._keep_names else written_out(formula)

    def covers(self, formula: Expr) -> bool:
        return all(atom in self._numbers for atom in self.atoms_in(formula))

    def number(self, value: Fraction | int) -> Ratio:
        top, bottom = map(self._context.constant, (value.numerator, value.denominator))
        return Ratio(top, bottom, limited=False)

    def whole(self, poly: Poly) -> Ratio:
        return Ratio(poly, self.one.bottom, limited=False)

    def quotient(self, top: Poly, bottom: Poly) -> Ratio:
        return Ratio.of(top, bottom, limited=False)

    def variable(self, x: int) -> Ratio:
        return self.whole(self._context.gen(x))

    def value(self, formula: Expr) -> Ratio:
        if formula not in self._values:
            self._values[formula] = ratio_of(formula, self._atom)
        return self._values[formula]

    def _atom(self, formula: Expr) -> Ratio:
        match formula:
            case Num(value):
                return self.number(value)
            case Named(_, body) if not self._keep_names:
                return self.value(body)
        return self.variable(self._numbers[formula if self._keep_names else written_out(formula)])

    def factors(self, value: Ratio) -> tuple[Fraction, list[tuple[Poly, int]]]:
        """The numerical factor, and the irreducible ones with their powers."""
        (above, top), (below, bottom) = self._factor(value.top), self._factor(value.bottom)
        return Fraction(above, below), [*top, *((poly, -power) for poly, power in bottom)]

    def collected(self, poly: Poly) -> list[tuple[Poly, Poly]]:
        """As a sum of (coefficient, monomial), with the parameters in the coefficients."""
        first = self._parameters
        if (used := variables(poly)) and used[-1] < first:
            first = used[-1] if len(poly) > 4 else first
        parts: dict[tuple[int, ...], dict[tuple[int, ...], int]] = {}
        for powers, coefficient in poly.terms():
            inner = (*powers[:first], *[0] * (len(powers) - first))
            parts.setdefault((*[0] * first, *powers[first:]), {})[inner] = coefficient
        make = self._context.from_dict
        return [(make(parts[m]), make({m: 1})) for m in sorted(parts, key=lambda m: m[::-1])[::-1]]

    def _factor(self, poly: Poly) -> tuple[int, list[tuple[Poly, int]]]:
        if (key := str(poly)) not in self._factored:
            content, factors = poly.factor()
            ordered = sorted(factors, key=lambda f: (len(f[0]), variables(f[0]), str(f[0])))
            self._factored[key] = int(content), [(p, int(power)) for p, power in ordered]
        return self._factored[key]


def _order(atom: Expr) -> tuple[int, bool, str]:
    """As the factors of a product are written: μ L t ln(t) η[t] Y[t]."""
    name = atom.name if isinstance(atom, Sym | Named | Term | TermAt) else ""
    rank = {Sym: 0, Gram: 0, Named: 0, Index: 1, BoundVariable: 1, Term: 3, TermAt: 3, Over: 4}.get(
        type(atom), 2
    )
    rank = 3 if isinstance(atom, Named) and depends_on_index(atom) else rank
    return rank, name.partition("_")[0].rstrip("0123456789") not in LETTERS, text(atom)
