"""The one-step inequalities of a method: one for each claimed rate, or for the usual errors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from proofs.budget import OutOfWork
from proofs.certificate.vector_proof import VectorProof
from proofs.claims.conjectures import pose
from proofs.discovery.answer import MethodStep, Offer
from proofs.discovery.methods.bench import MethodBench
from proofs.formula.tree import ONE, ZERO, Over, Rel, Term, TermAt, walk
from proofs.one_step.scalar_links import tidy
from proofs.one_step.search import LemmaSearch
from proofs.rates.argument import is_step
from proofs.rates.potentials import one_step_guesses
from proofs.rates.potentials.method import MethodState
from proofs.rates.potentials.step import OneStep
from proofs.rates.potentials.unknowns import plausible_steps
from proofs.rates.potentials.usual import UsualError, usual_errors
from proofs.study.model import Claim, Hint, Study

MOST_GUESSES = 6


def rate_claims(study: Study) -> list[Claim]:
    """Those about the iterates that are no one-step inequalities themselves."""
    assigned = study.setting.assigned if study.setting else frozenset()

    def is_rate(relation: Rel) -> bool:
        parts = list(walk(relation))
        iterates = (p for p in parts if isinstance(p, Term | TermAt) and p.name in assigned)
        moves = any(isinstance(term, TermAt) or not term.fixed for term in iterates)
        return moves and (any(isinstance(p, Over) for p in parts) or not is_step(relation))

    return [claim for claim in study.claims if any(map(is_rate, claim.statement))]


def derive_steps(bench: MethodBench) -> None:
    claims = rate_claims(bench.study)
    for number, claim in enumerate(claims):
        bench.keep(steps=(*bench.answer.steps, MethodStep(claim.name, claim, "undecided")))
        with bench.task(f"steps for {claim.name}", 1 / (len(claims) - number)):
            for step in _steps_towards(bench, claim):
                bench.keep(steps=(*bench.answer.steps[:-1], step))
    if not claims:
        for error, _, offer in usual_steps(bench):
            bench.keep(steps=(*bench.answer.steps, MethodStep(error.name, offer=offer)))


def _steps_towards(bench: MethodBench, claim: Claim) -> Iterator[MethodStep]:
    """Ever better answers. The last is a step from which the claim was proved, if there is one."""
    theorem = pose(bench.study, claim)
    if bench.counterexample(theorem):
        yield MethodStep(claim.name, claim, "refuted")
        return
    theorem = replace(theorem, statement=tidy(theorem.statement), when=tidy(theorem.when))
    guesses, is_first = one_step_guesses(theorem, LemmaSearch(theorem), bench.budget), True
    for hint in islice(guesses, MOST_GUESSES):
        if not (offer := _certified(bench, hint, claim, f"{claim.name}_step")):
            continue
        if is_first:
            is_first = False
            yield MethodStep(claim.name, claim, "undecided", offer)
        stated = Hint(offer.claim.statement, offer.claim.when)
        if rate := bench.proved(replace(claim, invariants=(stated,), uses=())):
            links = VectorProof.from_json(rate.certificate).links
            if any(tidy(link.statement) == tidy(stated.statement) for link in links):
                yield MethodStep(claim.name, claim, "proved", offer)
                return


def _certified(bench: MethodBench, hint: Hint, base: Claim, name: str) -> Offer | None:
    """`base` lends its step rule and its own hypotheses."""
    claim = replace(base, statement=hint.statement, when=hint.when, invariants=(), uses=())
    offer = bench.proved(claim)
    return offer and offer.named(name, "", {each.name for each in bench.study.claims})


def usual_steps(bench: MethodBench) -> Iterator[tuple[UsualError, OneStep, Offer]]:
    """For each usual error, the first step that is proved."""
    base = Claim("step", (Rel("<=", ZERO, ONE),))
    theorem = pose(bench.study, base)
    lemmas, errors = LemmaSearch(theorem), list(usual_errors(MethodState(theorem)))

    def proved(error: UsualError) -> Iterator[tuple[UsualError, OneStep, Offer]]:
        for ansatz in error.shapes:
            for step in islice(plausible_steps(ansatz, lemmas, bench.budget), 2):
                if offer := _certified(bench, step.hint, base, f"{error.name}_step"):
                    yield error, step, offer

    for number, error in enumerate(errors):
        found, share = None, 0.7 / (len(errors) - number)
        with bench.task(f"steps for the {error.name}", share), suppress(OutOfWork):
            found = next(proved(error), None)
        if found:
            yield found
