"""What follows the statement of a claim: its proof, a counterexample, or what is still open."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping

from proofs.certificate.counterexample import Counterexample
from proofs.certificate.proof import Proof
from proofs.certificate.vector_proof import VectorProof
from proofs.certificate.verdict import Verdict
from proofs.formula.tree import Expr, Named, Num, Sym, T, lift
from proofs.latex.hypotheses import without_needless
from proofs.latex.page import Chain, Page, listed, paragraphs
from proofs.latex.problem import (
    problem_statement,
    problem_text,
    recurrence_text,
    speaks_of_the_problem,
)
from proofs.latex.proof import proof_text
from proofs.latex.prose import decimal, formula, prose
from proofs.latex.theorem import abbreviations, indexed_in, rule_sentence, statement
from proofs.latex.vectors.checker_view import CheckerView
from proofs.latex.vectors.instance import instance_text
from proofs.latex.vectors.open_step import open_step_text
from proofs.latex.vectors.outline import vector_proof_text
from proofs.latex.vectors.statement import vector_statement, with_averages
from proofs.study.conjecture import Conjecture
from proofs.study.model import Study

TITLES = {
    "proved": ("Theorem", "Proof"),
    "refuted": ("False claim", "Counterexample"),
    "undecided": ("Open claim", "Neither proved nor refuted"),
}
"""For each verdict, the headings of the statement and of what follows it."""

_CHECKED = {"exact": "exact arithmetic", "arb": "ball arithmetic"}


def claimed(
    page: Page,
    verdict: Verdict,
    study: Study | None = None,
    problem: str = "",
    shared: Callable[[str], str] = str,
) -> str:
    """A claim of a `study` with a `[problem]` is about that. It is stated first, unless `problem`
    is the label under which it stands. The setting of a method goes through `shared`."""
    conjecture, step = without_needless(page.printer, verdict.conjecture), verdict.step
    if conjecture.setting:
        return vector_statement(page, conjecture, shared)
    if study and study.problem and speaks_of_the_problem(verdict):
        name = f"problem~{page.reference(problem)}" if problem else "this problem"
        text = problem_statement(page, study, verdict, conjecture, _derived(verdict), name)
        return paragraphs("" if problem else problem_text(page, study), text)
    text = statement(page, conjecture, _derived(verdict))
    return paragraphs(rule_sentence(step) + text) if isinstance(step, str) else text


def grounds(page: Page, verdict: Verdict, study: Study) -> str:
    """What the argument about a `[problem]` starts from, since `claimed` leaves it out."""
    is_needed = study.problem and verdict.counterexample is None
    return paragraphs(recurrence_text(page, study, verdict)) if is_needed else ""


def argument(
    page: Page, verdict: Verdict, earlier: Mapping[str, Conjecture] = {}, label: str = ""
) -> str:
    """A proof may cite the `earlier` theorems, by the words under which they stand.
    The labels of its displays begin with `label`."""
    if isinstance(verdict.proof, VectorProof):
        return vector_proof_text(page, verdict.conjecture, verdict.proof, earlier, label)
    values = [Chain.equal(named, named.body) for named in _derived(verdict)]
    lead = f"By the derivation,{page.phrase(values, '.')}" if values else ""
    return paragraphs(*(lead + _argument(page, verdict, earlier)).split("\n\n"))


def _derived(verdict: Verdict) -> list[Named]:
    """In a claim about the problem itself, such as E s = μ, values are results, not definitions."""
    conjecture, claim = verdict.conjecture, verdict.claim
    own = {named.name for named in abbreviations((*claim.statement, *claim.when))}
    found = abbreviations(conjecture.statement)
    has_sequences = conjecture.recurrence.sequences or conjecture.setting
    return [] if has_sequences else [n for n in found if n.name not in own]


def _argument(page: Page, verdict: Verdict, earlier: Mapping[str, Conjecture]) -> str:
    conjecture = verdict.conjecture
    names = {*conjecture.parameters, conjecture.index}
    if isinstance(verdict.proof, Proof):
        hints = [rel for hint in verdict.claim.invariants for rel in (*hint.statement, *hint.when)]
        words = {theorem.name: title for title, theorem in earlier.items()}
        cited = {n: words[name] for n, name in verdict.citations.items() if name in words}
        return proof_text(page, conjecture, verdict.proof, hints, cited)
    if verdict.counterexample is not None:
        return counterexample_text(page, conjecture, verdict.counterexample, names)
    if conjecture.setting:
        text = open_step_text(page, conjecture, verdict.reason)
        return f"{text} {_sentence(page, verdict.evidence, names)}"
    open_points = verdict.reason.partition("Try:")[0].splitlines()  # The rest is not for a paper.
    sentences = (_sentence(page, text.strip(), names) for text in (*open_points, verdict.evidence))
    return " ".join(sentences)


def counterexample_text(
    page: Page, conjecture: Conjecture, found: Counterexample, names: Collection[str]
) -> str:
    text = (
        instance_text(page, found) if found.instance else _choices(page, conjecture, found, names)
    )
    place = "" if found.t is None else f", at {page.math(Chain.equal(T, lift(found.t)))},"
    named = with_averages(page, conjecture) if found.instance else conjecture
    relation = indexed_in(page, conjecture).restored(named.statement[found.failing])
    if found.instance and CheckerView(conjecture).is_random(relation):
        place = f"{place or ','} with positive probability,"
    sides = [(relation.left, found.left), (relation.right, found.right)]
    if "undefined" in (found.left, found.right):
        undefined = [side for side, value in sides if value == "undefined"]
        text += f"Then{place} there is no real value for{page.phrase(undefined, '.')}"
    else:
        shown = [_value(page, side, value) for side, value in sides if not isinstance(side, Num)]
        text += f"Then{place}{page.display(shown, ',')}so the claim fails. " if shown else ""
    text += f"This was checked in {_CHECKED[found.checked]}. "
    onwards = found.continuation and f"The sequences go on for ever: {found.continuation}"
    if conjecture.recurrence.known and not conjecture.recurrence.always:
        onwards = ""  # A derived recurrence is that of a method, which can always go on.
    if found.instance:
        onwards = "The hypotheses hold at every step" * bool(conjecture.recurrence.always)
    return paragraphs(text + _sentence(page, onwards, names))


def _choices(
    page: Page, conjecture: Conjecture, found: Counterexample, names: Collection[str]
) -> str:
    values = [Chain.equal(Sym(name), Num(value)) for name, value in found.parameters.items()]
    choices = [_choice(page, what, value, names) for what, value in found.choices.items()]
    text = f"Take{page.phrase(values, '.')}" if values else ""
    if choices:
        text += f"Choose {listed(choices)}. "
    if any(step.op != "==" for step in conjecture.recurrence.step):
        text += f"{'Otherwise let' if choices else 'Let'} each step hold with equality. "
    return text


def _value(page: Page, side: Expr, value: str) -> Chain:
    """A fraction is exact, and a decimal shows confirmed digits only."""
    if fraction := re.fullmatch(r"(-?)(\d+)/(\d+)", value):
        return Chain.equal(side, rf"{fraction[1]}\frac{{{fraction[2]}}}{{{fraction[3]}}}")
    sign = "==" if re.fullmatch(r"-?\d+", value) else r"\approx"
    return Chain(side, ((sign, decimal(value)),))


def _choice(page: Page, what: str, value: str, names: Collection[str]) -> str:
    term, _, span = what.partition(" for ")
    chosen = formula(page, f"{term} == {value}") or page.words(f"{term} = {value}")
    return (f"{chosen} for {prose(page, span, names)}" if span else chosen).strip(" ")


def _sentence(page: Page, text: str, names: Collection[str]) -> str:
    if not text:
        return ""
    first = text.split()[0]
    capitalised = text[0].upper() + text[1:] if first.isalpha() and first not in names else text
    return prose(page, capitalised.rstrip(".") + ".", names)
