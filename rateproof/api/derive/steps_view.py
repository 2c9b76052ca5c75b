"""The one-step inequalities of a method in the terminal. They are never wrapped, to be pasted."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from rich.console import Console
from rich.text import Text

from proofs.discovery.answer import MethodStep, Offer
from proofs.discovery.claim_text import statement_text
from proofs.discovery.methods.terms import weighted_sums
from proofs.errors import argument
from proofs.formula.text import chains, text
from rateproof.api.derive.steps import DerivedSteps
from rateproof.conventions import Exit
from rateproof.report.shown import printed

_VERDICTS = {
    "proved": "The claim {} was proved from it.",
    "undecided": "The claim {} was not proved from it.",
}


def show_steps(result: DerivedSteps, console: Console) -> None:
    study = result.study
    console.print(Text(study.title or study.origin, style="bold"))
    for step in result.steps:
        subject = f"the claim {step.name}" if step.claim else f"the {step.name}"
        console.print(Text(f"\nOne step, for {subject}", style="bold"))
        for line in _lines(step, study.index):
            console.print(Text.assemble("  ", line), soft_wrap=True)
    if result.status != Exit.OK:
        console.print(Text("\nNo one-step inequality was proved. What was tried", style="bold"))
        advice = "Try: claim a rate, or state a step as a claim and run `rateproof check`."
        for line in (*result.tried, advice):
            console.print(Text(f"  {line}"))
    if result.timed_out:
        console.print(f"\nThe time ran out; a larger {argument('timeout')} may find more.")


def _lines(step: MethodStep, index: str) -> Iterator[str | Text]:
    if step.offer is None:
        yield "None: the claim is refuted." if step.verdict == "refuted" else "None was found."
        return
    claim = step.offer.claim
    when = f"  when {', '.join(chains(claim.when, index))}" if claim.when else ""
    yield Text(statement_text(claim, index) + when, style="green")
    yield from _sums(step.offer, index)
    if step.verdict:
        yield _VERDICTS[step.verdict].format(step.name)


def _sums(offer: Offer, index: str) -> Iterator[str | Text]:
    for case in weighted_sums(offer.certificate):
        where = f" where {', '.join(chains(case.when, index))}" if case.when else ""
        yield f"is proved{where}, as " + ("the sum of" if case.terms else "an identity")
        for term in case.terms:
            what = f"{'the mean of ' * term.in_mean}{term.name}"
            yield Text.assemble("  ", (text(term.weight, index), "cyan"), f"  times {what}")
            yield Text(f"      {text(term.relation, index)}", style="dim")


def steps_as_latex(result: DerivedSteps) -> str:
    rows = " \\\\\n".join(f"  {row}" for row in result.latex_rows())
    return "\n".join([r"\begin{align*}", rows, r"\end{align*}"])


def steps_text(result: DerivedSteps) -> str:
    return printed(partial(show_steps, result))
