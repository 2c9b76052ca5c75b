"""A finding on the terminal. Claims are never wrapped, so that they can be pasted."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from textwrap import indent

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from proofs.certificate.counterexample import Counterexample
from proofs.certificate.failure import counterexample_lines
from proofs.claims.conjectures import find_claim
from proofs.discovery.answer import (
    Answer,
    Asymptotics,
    Constants,
    OptimalStep,
    Repairs,
    Schedule,
    Tuning,
)
from proofs.discovery.asymptotics.arbitrary import arbitrary_constants
from proofs.discovery.claim_text import as_toml, statement_text
from proofs.errors import argument
from proofs.formula.text import chains, text
from proofs.formula.tree import Expr, symbols
from proofs.study.model import nodes_of, places
from proofs.study.step_rules import as_written, in_words
from rateproof.report.shown import printed

Section = tuple[str, list[str]]


def show(finding: Answer, console: Console) -> None:
    study = finding.study
    console.print(Text(study.title or study.origin, style="bold"))
    if rule := as_written(finding.step, study.index):
        console.print(Text(f"step: {in_words(rule)}", style="dim"))
    if study.always:
        console.print(Text(f"always {', '.join(chains(study.always, study.index))}", style="dim"))
    for title, lines in _sections(finding):
        console.print(Text(f"\n{title}", style="bold"))
        for line in lines:
            depth = 2 + len(line) - len(line.lstrip())
            console.print(Padding(Text(line.lstrip()), (0, 0, 0, depth), expand=False))
    if finding.offers:
        console.print(Text("\nProved, and ready to paste into the study", style="bold"))
    for offer in finding.offers:
        comment = f"# {offer.kind}\n" if offer.kind else ""
        claim = Text(f"\n{comment}{as_toml(offer.claim, study.index)}", style="green")
        console.print(claim, soft_wrap=True)


def _sections(finding: Answer) -> Iterator[Section]:
    index = finding.study.index
    if finding.claim:
        claim = find_claim(finding.study, finding.claim)
        when = f" when {', '.join(chains(claim.when, index))}" if claim.when else ""
        when += f"; always {', '.join(chains(claim.always, index))}" if claim.always else ""
        verdict = list(_verdict(finding.repairs, index)) if finding.repairs else []
        yield f"The claim {claim.name}", [statement_text(claim, index) + when, *verdict]
    for step in finding.steps:
        stated = [statement_text(offer.claim, index) for offer in filter(None, [step.offer])]
        rest = [] if step.rates else ["It is proved, but no rate was proved from it."]
        yield f"One step, for the {step.name}", [*stated, *rest]
    if finding.constants:
        yield from _constants(finding.constants, index)
    if finding.optimal_step:
        yield "The optimal step", _optimal(finding.optimal_step, index)
    if finding.schedule:
        yield from _schedule(finding.schedule, index)
    if tuning := finding.tuning:
        yield (
            f"The best constant {tuning.unknown} for {tuning.horizon} steps",
            _tuned(tuning, index),
        )
    elif finding.averages:
        spent = text(finding.averages.quantity, index)
        yield "The steps telescope", [f"Added up, they bound the mean and the least of {spent}."]
    if (bounds := finding.bounds) and (bounds.offers or not finding.averages):
        term = f"{bounds.sequence}[{index}]"
        yield f"The worst case as {index} grows", list(_regimes(bounds.regimes, term, index))
    if not finding.found:
        yield "Nothing was proved. What was tried", [*finding.tried, *_advice(finding)]


def _verdict(repairs: Repairs, index: str) -> Iterator[str]:
    if repairs.counterexample:
        yield f"refuted: {_failure(repairs.counterexample, index)}"
    elif repairs.verdict == "proved":
        advice = f"To sharpen a constant in it, name it and add {argument('unknowns')}."
        yield f"proved as it stands. {advice}"
    else:
        yield "undecided: it may be true as it stands."


def _failure(found: Counterexample, index: str) -> str:
    place, *choices = counterexample_lines(found, index, False)
    return f"{place} {'; '.join(map(str.strip, choices))}".rstrip()


def _constants(constants: Constants, index: str) -> Iterator[Section]:
    for name, constant in constants.values.items():
        lines = []
        if constant.proved:
            lines.append(f"proved   {name} = {text(constant.proved, index)}")
        if constant.refuted and constant.counterexample:
            lines.append(f"refuted  {name} = {text(constant.refuted, index)}")
            lines.append(f"         {_failure(constant.counterexample, index)}")
        elif constant.proved and not constant.note:
            lines.append("No value near it was refuted, so a better one may hold.")
        if constant.formula:
            lines.append(f"proved too, and sharper: {name} = {text(constant.formula, index)}")
        if lines := [*lines, *filter(None, [constant.note])]:
            yield f"The best {name}" if constant.monotone else f"A value of {name}", lines


def _optimal(step: OptimalStep, index: str) -> list[str]:
    status = "Proved" if step.proved else "Derived, but not proved"
    rule = f"{step.sequence}[{index}] = {text(step.formula, index)}"
    return [
        rule,
        f"{status}: no other step size makes the next term smaller.",
        "It is optimal for one step: over several, another schedule can end lower.",
    ]


def _tuned(tuning: Tuning, index: str) -> list[str]:
    status = "Proved" if tuning.proved else "Derived, but not proved"
    margin = f" by more than a factor of {tuning.factor}" * (tuning.factor > 1)
    when = f", when {', '.join(chains(tuning.when, index))}" if tuning.when else ""
    return [
        f"{tuning.unknown} = {text(tuning.value, index)}",
        f"{status}: no other {tuning.unknown} makes this bound smaller{margin}{when}.",
        f"  {text(tuning.bound, index)}",
        "It is best for the bound: a particular run may do better with another step.",
    ]


def _schedule(schedule: Schedule, index: str) -> Iterator[Section]:
    name = schedule.unknown
    yield f"The worst case for each {name}", list(_regimes(schedule.regimes, "", index))
    if schedule.value and schedule.optimality:
        when = f" when {', '.join(chains(schedule.when, index))}" if schedule.when else ""
        yield (
            f"The best {name} as {index} grows",
            [
                f"{name} = {text(schedule.value, index)} makes the formal leading term least",
                f"proved: {text(schedule.optimality, index)}{when}",
            ],
        )


def _regimes(regimes: tuple[Asymptotics, ...], term: str, index: str) -> Iterator[str]:
    for regime in regimes:
        indent = "  " if regime.when else ""
        if regime.when:
            yield f"when {', '.join(chains(regime.when, index))}"
        if not regime.terms:
            yield f"{indent}no expansion: {regime.obstacle}"
            continue
        total = text(reduce(Expr.__add__, regime.terms), index)
        yield f"{indent}{f'{term} ~ ' if term else ''}{total}  ({_status(regime)})"
    if names := arbitrary_constants(*(term for regime in regimes for term in regime.terms)):
        verb = "depends" if len(names) == 1 else "depend"
        yield f"{' and '.join(names)} {verb} on the parameters and the start, but not on {index}."
    if not regimes:
        yield "no expansion: the time ran out"


def _status(regime: Asymptotics) -> str:
    if regime.confirmed == len(regime.terms):
        return "confirmed on both sides"
    return "first term confirmed on both sides, second formal" if regime.confirmed else "formal"


def _advice(finding: Answer) -> Iterator[str]:
    if not finding.tried and not finding.timed_out and not finding.study.setting:
        yield "No shape of bound, since each is fitted to an expansion."
    if finding.timed_out:
        yield f"The time ran out; a larger {argument('timeout')} may help."
    if finding.schedule:
        yield "No value in the allowed range was shown to be best. Try: limit it in `assume`."
    elif finding.claim:
        yield f"Try: give the claim an `invariant`, or run `find` without {argument('claim')}."
    else:
        options = f"{argument('claim', 'NAME')} {argument('unknowns', 'K')}"
        yield f"Try: write a bound with a constant K in it, and add {options}."


def finding_text(finding: Answer) -> str:
    return printed(partial(show, finding))


def finding_cell(finding: Answer) -> str:
    """For Jupyter: the same sections, and each claim as mathematics above its table."""
    from proofs.latex.cells import cell_page, claim_text, titled
    from proofs.latex.page import paragraphs
    from proofs.latex.prose import prose

    study, page = finding.study, cell_page(finding.study)
    names = {*symbols(*nodes_of(places(study))), *finding.unknowns, study.index}
    rule = as_written(finding.step, study.index)
    parts = [f"Step: {prose(page, in_words(rule), names)}"] if rule else []
    if study.always:
        parts.append(f"Always {', '.join(map(page.math, study.always))}.")
    # `prose` reads no vectors, so a line that states a claim is set from the claim itself.
    claims = [claim for claim in study.claims if claim.name == finding.claim]
    claims += (step.offer.claim for step in finding.steps if step.offer)
    stated = {statement_text(claim, study.index): claim for claim in claims}
    for title, lines in _sections(finding):
        parts.append(f"**{page.words(title)}**")
        for line in lines:
            claim = stated.get(line.partition(" when ")[0].partition("; always ")[0])
            parts.append(claim_text(page, claim) if claim else prose(page, line, names))
    parts += ["**Proved, and ready to paste into the study**"] * bool(finding.offers)
    blocks = [paragraphs(*parts)]
    for offer in finding.offers:
        heading = page.heading(page.words(f"{offer.kind or offer.claim.name}:"))
        table = indent(as_toml(offer.claim, study.index), "    ")
        blocks += [paragraphs(heading + claim_text(page, offer.claim)), table]
    return titled(page, study, "\n\n".join(blocks))
