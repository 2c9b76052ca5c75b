"""Which way an unknown weakens a claim. Without such a way there is no best value."""

from __future__ import annotations

from fractions import Fraction
from itertools import groupby

from proofs.discovery.constants import directions
from proofs.errors import InputError
from proofs.formula.tree import ZERO, Rel, Sym, symbols
from rateproof.finding.sharpening import Dial
from rateproof.finding.template import Template

RUNGS = (
    *map(Fraction, (-1000, -10, -1, 0, 1, 2, 3, 4, 10, 100, 1000, 10**6)),
    *(Fraction(1, n) for n in (2, 10, 100, 1000)),
)


def direction_of(template: Template, name: str, dial: Dial) -> int:
    """1 if larger values are weaker, and −1 if smaller ones are."""
    formal, rungs = formal_directions(template, name), template.rungs(name, RUNGS)
    if len(formal) == 1:
        if formal == {1} and (good := dial.first_passing(r for r in rungs if r > 0)[1]):
            _refuse_turning(template, name, dial, [-good, *(r for r in rungs if 0 < r <= good)])
        return min(formal)
    # A formula that is not monotone may still give a claim that is, so values decide.
    positive = _refuse_turning(template, name, dial, [rung for rung in rungs if rung > 0])
    states = (
        positive
        if positive == ["passes", "fails"]
        else _refuse_turning(template, name, dial, rungs)
    )
    if len(states) == 2:
        return 1 if states[0] == "fails" else -1
    if formal:
        detail = "a larger value weakens it in some cases and strengthens it in others"
        equation = any(r.op == "==" and name in symbols(r) for r in template.claim.statement)
        raise _not_monotone(template, name, "it is an equation" if equation else detail)
    return 1


def formal_directions(template: Template, name: str) -> set[int]:
    """What the formulas alone say. Nothing, if the sequences themselves depend on the unknown."""
    conjecture = template.conjecture or template.bare_assumptions(name)
    if conjecture is None or name in symbols(*conjecture.recurrence.relations):
        return set()
    region = template.bench.region(conjecture)
    positive = region.given(Rel(">", Sym(name), ZERO))
    return directions(conjecture, Sym(name), positive) if len(positive.cloud) else set()


def _refuse_turning(template: Template, name: str, dial: Dial, rungs: list[Fraction]) -> list[str]:
    """The states along the rungs, without repeats. There may be only one change."""
    meaningful = (rung for rung in rungs if dial.state(rung) != "void")
    runs = [(state, list(values)) for state, values in groupby(meaningful, dial.state)]
    if len(runs) > 2:
        words = {"fails": "fails", "passes": "seems to hold"}
        shown = [(runs[0][0], runs[0][1][-1]), *((state, values[0]) for state, values in runs[1:3])]
        first, second, third = (f"{words[state]} at {name} = {value}" for state, value in shown)
        raise _not_monotone(template, name, f"it {first}, {second}, and {third}")
    return [state for state, _ in runs]


def _not_monotone(template: Template, name: str, detail: str) -> InputError:
    return InputError(
        f"the claim `{template.claim.name}` is not monotone in {name}: {detail}. So no value is "
        f"best. Let {name} occur once, in an inequality, or limit its range in `when`",
        template.study.origin,
        "--unknown",
    )
