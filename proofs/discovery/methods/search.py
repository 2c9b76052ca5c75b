"""Which search answers which inquiry about a method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from proofs.claims.conjectures import pose
from proofs.claims.hints import hints_of
from proofs.decision import Refuter, refuse_contradiction
from proofs.discovery.answer import Answer, BestConstant, Constants, Offer, Repairs
from proofs.discovery.inquiry import Inquiry
from proofs.discovery.methods.bench import ROUNDS, MethodBench
from proofs.discovery.methods.constants import MethodConstant
from proofs.discovery.methods.rates import find_rates
from proofs.discovery.methods.steps import derive_steps
from proofs.discovery.template import Template
from proofs.errors import InputError
from proofs.formula.tree import ONE, ZERO, Rel, Sym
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
    """The verdict and, unless that is `proved`, the least multiple of the bound that holds."""
    theorem = pose(bench.study, claim)
    if found := bench.counterexample(theorem):
        bench.keep(repairs=Repairs("refuted", found))
    elif bench.certificate(theorem, hints_of(bench.study, claim), ROUNDS):
        bench.keep(repairs=Repairs("proved"))
        return
    if len(claim.statement) != 1 or (relation := claim.statement[0].ascending()).op == "==":
        return
    used = {*theorem.parameters, *bench.study.defines}
    name = next(name for n in count() if (name := f"K{n}") not in used)
    scaled = replace(claim, statement=(replace(relation, right=Sym(name) * relation.right),))

    def keep(_: BestConstant, offer: Offer | None) -> None:
        if offer and (repairs := bench.answer.repairs):
            taken = {each.name for each in bench.study.claims}
            named = offer.named(f"{claim.name}_repaired", "a weaker constant", taken)
            bench.keep(repairs=replace(repairs, offers=(named,)))

    MethodConstant(Template.of(bench, scaled, [name]), name, keep).search(sharpness=False)
