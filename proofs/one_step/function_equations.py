"""What ties a root, a power or a sum to the other variables. The scalar prover proves each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofs.formula.constants import folded
from proofs.formula.ratio import Ratio
from proofs.formula.tree import Op, Over, substitute
from proofs.one_step.coefficients import Coefficients


def function_equations(field: Coefficients, x: int, others: Sequence[int]) -> Iterator[Ratio]:
    """Formulas that are zero, those first that give the variable outright."""
    value, meanings = field.variable(x), field.ring.meanings
    match meanings[x], field.arguments.get(x, ()):
        case Op("sqrt"), (radicand,):
            yield value**2 - radicand
        case Op("^"), (base, exponent):
            for y in others:
                match meanings[y], field.arguments.get(y, ()):
                    case Op("^"), (same, smaller) if same == base and not smaller.is_zero:
                        if (k := _count(exponent - smaller)) > 0:
                            yield value - field.variable(y) * base**k
                        elif (k := _count(exponent / smaller)) > 1:
                            yield value - field.variable(y) ** k
            if (q := exponent.constant) is not None:
                yield value**q.denominator - base**q.numerator
        case Over("sum", body, variable, low, high), _:
            if (count := field.ratio(high - low + 1).constant) in (0, 1):
                first = substitute(body, {variable: folded(low)})
                yield value - field.ratio(first) if count else value
            for y in others:
                match meanings[y]:
                    case Over("sum", term, letter, start, end) if start == low:
                        is_alike = substitute(term, {letter: variable}) == body
                        if is_alike and field.ratio(high - end) == field.one:
                            last = field.ratio(substitute(body, {variable: high}))
                            yield value - field.variable(y) - last


def _count(ratio: Ratio) -> int:
    """Its value if that is a whole number, and else 0."""
    number = ratio.constant
    return int(number) if number is not None and number.denominator == 1 else 0
