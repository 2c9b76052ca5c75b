"""Which search answers which inquiry about a method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from proofs.claims.conjectures import pose
from proofs.claims.hints import hints_of
from proofs.claims.readings import refuse_earlier_steps
from proofs.claims.strays import refuse_strays
from proofs.decision import Refuter, refuse_contradiction
from proofs.discovery.answer import Answer, BestConstant, Constants, Offer, Repairs
from proofs.discovery.families import CONSTANT
from proofs.discovery.inquiry import Inquiry
from proofs.discovery.methods.bench import ROUNDS, MethodBench
from proofs.discovery.methods.constants import LADDER, MethodConstant
from proofs.discovery.methods.rates import find_rates
from proofs.discovery.methods.steps import derive_steps
from proofs.discovery.template import Template
from proofs.errors import InputError
from proofs.formula.constants import joined, summands
from proofs.formula.tree import ONE, ZERO, Expr, Rel, Sym, lift
from proofs.study.model import Claim

Report = Callable[[Answer], None]


def derive_method(inquiry: Inquiry, refuter: Refuter, seconds: float, report: Report) -> Answer:
    """`report` hears of each advance, since the process may be stopped at any point."""
    return _answered(
        inquiry, MethodBench(inquiry.unanswered(), refuter, seconds, report), derive_steps
    )


def search_method(
    inquiry: Inquiry, refuter: Refuter, scalar_refuter: Refuter, seconds: float, report: Report
) -> Answer:
    bench = MethodBench(inquiry.unanswered(), refuter, seconds, report)
    if inquiry.claim is None:
        return _answered(inquiry, bench, partial(find_rates, scalar_refuter=scalar_refuter))
    if inquiry.unknowns:
        return _answered(inquiry, bench, partial(_constant, inquiry.claim, inquiry.unknowns[0]))
    return _answered(inquiry, bench, partial(_repair, inquiry.claim))


def _answered(inquiry: Inquiry, bench: MethodBench, task: Callable[[MethodBench], None]) -> Answer:
    try:
        with np.errstate(all="ignore"), bench.task():
            task(bench)
            bare = pose(bench.study, Claim("step", (Rel("<=", ZERO, ONE),)))
            if bench.tally["vacuous"] and not bench.answer.found:
                refuse_contradiction(bare, bench.remaining() / 2)
    except InputError as error:
        raise error.at(inquiry.study.origin) from None
    return inquiry.without_slips(replace(bench.answer, timed_out=bench.timed_out))


def _constant(claim: Claim, name: str, bench: MethodBench) -> None:
    def keep(constant: BestConstant, offer: Offer | None) -> None:
        taken = {each.name for each in bench.study.claims}
        named = offer and offer.named(f"{claim.name}_best", "", taken)
        bench.keep(constants=Constants({name: constant}, named))

    MethodConstant(Template.of(bench, claim, [name]), name, keep).search()


def _repair(claim: Claim, bench: MethodBench) -> None:
    """The verdict and, unless that is `proved`, the least factor on the bound that mends it."""
    theorem = pose(bench.study, claim)
    if found := bench.counterexample(theorem):
        refuse_strays(bench.study, claim, theorem)
        refuse_earlier_steps(bench.study, claim, found)
    elif bench.certificate(theorem, hints_of(bench.study, claim), ROUNDS):
        bench.keep(repairs=Repairs("proved"))
        return
    repairs = Repairs("refuted" if found else "undecided", found)
    bench.keep(repairs=repairs)
    if len(claim.statement) != 1 or (relation := claim.statement[0].ascending()).op == "==":
        return
    used = {*theorem.parameters, *bench.study.defines}
    name = next(name for n in count() if (name := f"K{n}") not in used)

    def keep(_: BestConstant, offer: Offer | None) -> None:
        if offer:
            taken = {each.name for each in bench.study.claims}
            named = offer.named(f"{claim.name}_repaired", CONSTANT, taken)
            bench.keep(repairs=replace(repairs, offers=(named,)))

    bounds = _scaled(relation.right, Sym(name))
    for number, bound in enumerate(bounds):
        scaled = replace(claim, statement=(replace(relation, right=bound),))
        template = Template.of(bench, scaled, [name])
        with bench.task(share=min(1, 1.5 / (len(bounds) - number))):
            # A slip in another term shows at once, however large this factor is.
            lavish = template.case({name: lift(LADDER[-1])}) if number < len(bounds) - 1 else None
            if not (lavish and lavish.fails()):
                MethodConstant(template, name, keep).search(sharpness=False)
        if bench.answer.found:
            return


def _scaled(bound: Expr, factor: Sym) -> list[Expr]:
    """With the factor on one term, from the last to the first, and then on the whole."""
    parts = [part if sign == "+" else -part for sign, part in summands(bound)]
    places = [n for n, (sign, _) in enumerate(summands(bound)) if sign == "+" and len(parts) > 1]
    singly = (joined("+", [*parts[:n], factor * parts[n], *parts[n + 1 :]]) for n in places[::-1])
    return [*singly, factor * bound]
