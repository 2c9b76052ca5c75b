"""What a proof says when it cites a hypothesis or one of the checker's lemmas."""

from __future__ import annotations

from proofs.certificate.proof import (
    ByAssumption,
    ByCongruence,
    ByHypothesis,
    ByListedLemma,
    ByRecall,
    ByTerms,
    ComputedPosition,
    Fact,
)
from proofs.formula.constants import folded
from proofs.formula.tree import Rel, T, Term, depends_on_index
from proofs.latex.page import Page
from proofs.latex.proof.condensed import ByMeaning
from proofs.latex.proof.dependencies import Dependencies, kind

_HYPOTHESES = {
    "step": "the recurrence",
    "initial": "the initial condition",
    "case": "the case at hand",
    "pi": r"the value of $\pi$",
    "exp": "the series of the exponential",
}
LAWS = ("exp_sum", "pow_sum", "pow_multiple", "pow_product", "pow_power", "pow_exp", "prod_exp")
"""The laws of exponents, which go without saying."""
# By the beginning of a lemma's name; the first match counts. No words: it goes without saying.
_LEMMAS = {
    **dict.fromkeys(LAWS, ""),
    "antisymmetry": "the assumptions",
    "integer_gap": "integrality",
    "root_": "After raising both sides to a power",
    "max_": "the definition of the maximum",
    "min_": "the definition of the minimum",
    "abs_": "the definition of the absolute value",
    "floor_equal": "",
    "floor_": "the definition of the floor",
    "ceil_equal": "",
    "ceil_": "the definition of the ceiling",
    "if_": "",
    "sqrt_": "",
    "exp_above_line": r"the inequality $1 + x \le \exp(x)$",
    "exp_below_line": r"the inequality $1 - x \le \exp(-x)$",
    "exp_tangent": "convexity of the exponential",
    "exp_": "",
    "log_product": "",
    "log_power": "",
    "log_monotone": "monotonicity of the logarithm",
    "log_cancel": "After taking logarithms",
    "log_tangent": "concavity of the logarithm",
    "log_midpoint": r"the inequality $\ln(x) \ge 2 (x - 1)/(x + 1)$ for $x \ge 1$",
    "log_trapezoid": r"the inequality $\ln(x) \le (x - 1/x)/2$ for $x \ge 1$",
    "log_": "",
    "pow_at_": "monotonicity of powers",
    "pow_monotone": "monotonicity of powers",
    "pow_bernoulli": "Bernoulli's inequality",
    "pow_concave": "concavity of powers with an exponent between 0 and 1",
    "pow_convex": "convexity of powers with an exponent of at least 1",
    "pow_reciprocal": "convexity of powers with a negative exponent",
    "pow_cancel": "After raising both sides to a power",
    "pow_equal": "",
    "pow_positive": "",
    "pow_sign": "",
    "pow_of_": "",
    "pow_antitone": "monotonicity of powers",
    "pow_negative": "convexity of powers with a negative exponent",
    "factorial_sign": "",
    "factorial_": "the definition of the factorial",
    "binomial_sign": "",
    "binomial_": "the definition of the binomial coefficient",
    "sum_split": "splitting the sum",
    "sum_shift": "shifting the index of the sum",
    "sum_": "the definition of the sum",
    "prod_split": "splitting the product",
    "prod_shift": "shifting the index of the product",
    "prod_": "the definition of the product",
}


def reason(fact: Fact, dependencies: Dependencies, page: Page) -> str:
    """The words after "by", or for a reduction the opening of its sentence."""
    titles = dependencies.titles
    match fact.rule:
        case ByHypothesis(source, number) if (source, number) in titles:
            return titles[source, number]
        case ByListedLemma(name):
            return titles.get((name, 0), lemma_reason(name))
        case ByRecall() if dependencies.is_induction_hypothesis(fact):
            return "the induction hypothesis"
        case ByRecall(lemma, _, ComputedPosition(index)) if not depends_on_index(index):
            title = titles.get(("lemma", lemma), f"Step {lemma + 1}")
            return title and f"{title} with {page.math(Rel('==', T, folded(index)))}"
        case ByMeaning() if fact.claim.left == fact.claim.right:
            return ""
        case ByMeaning(name):
            return f"the definition of {page.math(Term(name))}" if name else ""
        case ByCongruence():
            return ""
        case ByTerms():
            return "comparing term by term"
        case ByAssumption() if fact.claim.op == "==":
            return "the choice of the index"
        case ByRecall(lemma):
            return titles.get(("lemma", lemma), f"Step {lemma + 1}")
    return _HYPOTHESES.get(kind(fact), "the assumptions")


def lemma_reason(name: str) -> str:
    matching = (words for beginning, words in _LEMMAS.items() if name.startswith(beginning))
    return next(matching, "a standard property")
