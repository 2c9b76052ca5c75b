"""Formulas for the scalar sequences that no line assigns. In them each knob is a parameter."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache, partial, reduce

from numerics.instances.replay.agenda import Agenda
from numerics.instances.search.family import InstanceFamily
from numerics.instances.search.knobs import HALF_FIRST, LENGTH, ONE_FIRST, SHARE, SIZE, KnobRange
from numerics.instances.search.outline import Boundary, TheoremOutline
from proofs.formula.tree import Expr, Sym, T, Term, at, call

VARIED_STEPS = 2


@dataclass(frozen=True)
class ScalarRules:
    formulas: dict[Term, Expr]
    firsts: dict[Expr, Expr]
    """Terms that are an exception."""
    knobs: dict[str, KnobRange]
    agenda: Agenda


@lru_cache(maxsize=64)
def rules_of(outline: TheoremOutline, family: InstanceFamily) -> ScalarRules:
    formulas, firsts, knobs = dict[Term, Expr](), dict[Expr, Expr](), dict[str, KnobRange]()
    start, is_plain = outline.start, outline.setting.is_plain
    for sequence in outline.sequences:
        term = sequence.leaf
        assert isinstance(term, Term)
        if equations := [x.value for x in sequence.boundaries if x.side == "=="]:
            formulas[term] = equations[0]
            continue
        bounds = [x for x in sequence.boundaries if family.adaptive or is_plain(x.value)]
        knob: Expr = Sym(name := f"{term.name}[]")
        for _ in range(family.fading):
            knob /= T + (1 - start)
        formulas[term], knobs[name] = _between(bounds, knob)
        for t in range(start, start + VARIED_STEPS * (family.varied and is_plain(formulas[term]))):
            formula, knobs[f"{name}{t}"] = _between(bounds, Sym(f"{name}{t}"))
            firsts[at(term, t)] = at(formula, t)
    return ScalarRules(formulas, firsts, knobs, Agenda(outline.conjecture, formulas))


def _between(bounds: list[Boundary], knob: Expr) -> tuple[Expr, KnobRange]:
    lows, highs = ([x.value for x in bounds if x.side == side] for side in (">=", "<="))
    strict = {x.side for x in bounds if x.relation.op in ("<", ">")}
    low = reduce(partial(call, "max"), lows) if lows else None
    high = reduce(partial(call, "min"), highs) if highs else None
    gap = LENGTH if strict else SIZE
    if high is None:
        return (knob, ONE_FIRST) if low is None else (low + knob, gap)
    if low is None:
        return high - knob, gap
    return (1 - knob) * low + knob * high, HALF_FIRST if "<=" in strict else SHARE
