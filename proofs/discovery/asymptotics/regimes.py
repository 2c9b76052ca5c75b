"""Run a formal calculation in every regime of the parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Generic, TypeVar

import sympy

from proofs.discovery.asymptotics.region import Region, Split, Unsupported
from proofs.errors import InputError
from proofs.formula.tree import Comparison, Expr, Rel, Sym, depends_on_index, terms
from proofs.prover.induction.hypotheses import normal
from proofs.symbolic import Scalar, factored

Result = TypeVar("Result")
DEEPEST = 6
REVERSED: Mapping[Comparison, Comparison] = {"<": ">", "<=": ">=", ">=": "<=", ">": "<", "==": "=="}
CLOSED: Mapping[Comparison, Comparison] = {"<": "<=", ">": ">="}


@dataclass(frozen=True)
class Regime(Generic[Result]):
    region: Region
    result: Result | None
    obstacle: str = ""


def regimes(
    region: Region,
    calculate: Callable[[Region], Result],
    alike: Callable[[Result, Result, Region], bool],
) -> list[Regime[Result]]:
    """The open regimes come first. Those whose results are `alike` are joined."""
    leaves = sorted(_explore(region, calculate), key=lambda leaf: len(leaf.region.pinned))
    groups: list[list[Regime[Result]]] = []
    for leaf in leaves:
        for group in groups:
            ours, theirs = group[0].result, leaf.result
            if alike(ours, theirs, leaf.region) if ours and theirs else ours == theirs:
                group.append(leaf)
                break
        else:
            groups.append([leaf])
    return [regime for group in groups for regime in _joined(region, group, leaves)]


def _explore(region: Region, calculate: Callable[[Region], Result]) -> list[Regime[Result]]:
    try:
        return [Regime(region, calculate(region))]
    except Unsupported as obstacle:
        return [Regime(region, None, str(obstacle))]
    except InputError:
        return [Regime(region, None, "the step is not smooth at the sequence's limit")]
    except Split as split:
        parts = []
        with suppress(Unsupported, InputError):
            parts = _parts(region, split.quantity) if len(region.conditions) < DEEPEST else []
    if len(parts) < 2:
        return [Regime(region, None, "it turns on a sign that could not be settled")]
    return [regime for part in parts for regime in _explore(part, calculate)]


def _parts(region: Region, quantity: Scalar) -> list[Region]:
    above = condition(region, quantity, ">")
    if terms(above) or depends_on_index(above):
        return []
    parts = [region.given(above), region.given(Rel(REVERSED[above.op], above.left, above.right))]
    parts.append(region.given(replace(above, op="=="), dict(_solved(region, above))))
    return [part for part in parts if len(part.cloud)]


def _joined(
    whole: Region, group: list[Regime[Result]], leaves: list[Regime[Result]]
) -> list[Regime[Result]]:
    """The group as one regime, if a few of its conditions set it apart from the other leaves."""

    def describes(conditions: list[Rel]) -> bool:
        outside = (leaf.region for leaf in leaves if all(leaf is not m for m in group))
        return all(any(_excludes(c, region) for c in conditions) for region in outside)

    seen = dict.fromkeys(c for member in group for c in member.region.conditions)
    closed = [replace(c, op=CLOSED[c.op]) for c in seen if c.op in CLOSED]
    common = [
        c for c in (*closed, *seen) if all(m.region.cloud.share(normal(c)) > 0.95 for m in group)
    ]
    if not describes(common):
        return group
    for candidate in list(common):
        if describes(fewer := [c for c in common if c != candidate]):
            common = fewer
    region = reduce(Region.given, common, replace(whole, pinned=group[0].region.pinned))
    return [replace(group[0], region=region)]


def _excludes(condition: Rel, region: Region) -> bool:
    if condition.op == "==":  # random points miss an equation even where it can hold
        return not len(region.given(condition).cloud)
    return region.cloud.share(normal(condition)) < 0.05


def condition(region: Region, value: Scalar, op: Comparison) -> Rel:
    """`value > 0` or `value >= 0` as one would write it: no sure factors, and no minus signs."""
    unsure = sympy.S.One
    for factor in sympy.Mul.make_args(factored(value)):
        base, times = factor.as_base_exp()
        signs = region.signs(factor)
        if len(signs) == 1:
            unsure *= min(signs)
        elif not times.is_even:
            unsure *= base
        else:
            sides = region.signs(base) - {0}
            unsure *= min(sides) * base if len(sides) == 1 else factor
    summands = sympy.Add.make_args(sympy.expand(unsure))
    negative = [term for term in summands if term.as_coeff_Mul()[0] < 0]
    larger, smaller = sympy.Add(*summands) - sympy.Add(*negative), -sympy.Add(*negative)
    if larger.is_number:
        return Rel(REVERSED[op], region.formula(smaller), region.formula(larger))
    return Rel(op, region.formula(larger), region.formula(smaller))


def _solved(region: Region, equation: Rel) -> Iterator[tuple[Expr, Expr]]:
    """One parameter in terms of the others, if the equation is linear in one."""
    gap = region.opened(region.scalar(equation.left - equation.right))
    for symbol in sorted(gap.free_symbols, key=str):
        slope, parameter = gap.diff(symbol), region.meanings[symbol.name]
        if isinstance(parameter, Sym) and not slope.has(symbol) and 0 not in region.signs(slope):
            yield parameter, region.formula(-gap.subs(symbol, 0) / slope)
            return
