"""For a claim that was not proved: what is open, where it seems to fail, and what to try."""

from __future__ import annotations

from proofs.errors import argument
from proofs.formula.ratio import written
from proofs.formula.text import text
from proofs.formula.tree import Rel, T, depends_on_index
from proofs.prover.induction.development import Development, Failure
from proofs.prover.induction.opaque import unmasked
from proofs.study.model import Hint

LONGEST_FORMULA = 160
OUT_OF_TIME = "The time ran out; a larger {} may help."


def explain(development: Development, claim: Hint, hints: list[Hint], timed_out: bool) -> str:
    index = development.conjecture.index
    lines = [OUT_OF_TIME.format(argument("timeout"))] if timed_out else []
    for hint in hints:
        if hint not in development.hints and hint in development.failures:
            statement = " and ".join(_short(relation, index) for relation in hint.statement)
            lines.append(
                f"The hint {statement} was not proved. {_open(development.failures[hint], index)}"
            )
    if failure := development.failures.get(claim):
        lines.append(described(failure, index, bool(development.conjecture.recurrence.sequences)))
    return "\n".join(lines)


def described(failure: Failure, index: str, has_sequences: bool) -> str:
    return f"{_open(failure, index)}\n{_advice(failure, has_sequences)}"


def _short(relation: Rel, index: str) -> str:
    printed = text(unmasked(written(relation)), index)
    return printed if len(printed) <= LONGEST_FORMULA else printed[:LONGEST_FORMULA] + " ..."


def _open(failure: Failure, index: str) -> str:
    stuck, target = failure.stuck, failure.target
    if target.fixed:
        part = f"the base case {index} = {target.offset}"
    else:
        part = f"the step from {index} to {index} + 1" if target.offset else "the claim itself"
    if stuck.why == "denominator":
        goal = f"that the denominator {text(unmasked(stuck.goal.right), index)} is not zero"
    else:
        goal = _short(stuck.goal, index)
    sentence = f"Open: {part}, which needs {goal}."
    point = stuck.point or {}
    if target.fixed or not depends_on_index(stuck.goal):
        point = {leaf: value for leaf, value in point.items() if leaf != T}
    if point:
        values = ", ".join(
            f"{text(unmasked(leaf), index)} = {value + 0:.4g}" for leaf, value in point.items()
        )
        sentence += f" It seems to fail at {values}."
    return sentence


def _advice(failure: Failure, has_sequences: bool) -> str:
    if failure.stuck.why in ("denominator", "domain"):
        return (
            "Try: add a condition to `assume` or `when`, or an `invariant`, that gives this sign."
        )
    if not failure.stuck.point:
        return (
            "It held at every sample point.\nTry: state an intermediate inequality as an"
            " `invariant`, or split the parameters' range over several claims with `when`."
        )
    if not has_sequences:
        return (
            "Try: look at that point, and exclude it with `when` if the claim is not meant there."
        )
    # The point obeys the hypotheses only at the indices shown.
    return (
        "That is no counterexample: the hypotheses at other indices may rule that point out.\nTry:"
        " an `invariant` that says what they imply or is stronger than the claim, or"
        " `rateproof find`."
    )
