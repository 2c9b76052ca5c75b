"""What `simulate` and `compare` both say of their estimates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from numerics.arithmetic.values import number_text, values_text
from numerics.simulation.experiment import Experiment
from numerics.simulation.tally import OVERFLOW, Estimate
from proofs.formula.text import text
from proofs.formula.tree import ONE, Expr, Num, Sym, rewrite
from proofs.study.methods import settings_of
from proofs.study.model import Algorithm, Study

DOMINANT_SHARE = 0.2
ENOUGH_RUNS = 100
SURPRISE = 5
"""In standard errors."""


def rule_text(formula: Expr, index: str) -> str:
    """A step or a setting as one would type it, with 0.999 for 999/1000."""

    def decimal(node: Expr) -> Expr:
        if not isinstance(node, Num) or node.value.denominator == 1 or node.value < 0:
            return node
        return Sym(f"{Decimal(shown):g}") if "." in (shown := number_text(node.value)) else node

    return text(rewrite(formula, decimal), index)


def described(study: Study, algorithm: Algorithm) -> tuple[str, dict[str, str]]:
    """The step and the settings as text. A batch of one goes without saying."""
    index, settings = study.index, settings_of(replace(study, algorithm=algorithm))
    step = "optimal" if isinstance(algorithm.step, str) else rule_text(algorithm.step, index)
    return step, {n: rule_text(e, index) for n, e in settings.items() if (n, e) != ("batch", ONE)}


def algorithm_text(step: str, settings: Mapping[str, str]) -> str:
    return ", ".join([step, *(f"{name} {value}" for name, value in settings.items())])


def place_text(parameters: Mapping[str, Fraction], dimension: int) -> str:
    return ", ".join(filter(None, [values_text(parameters), f"dimension {dimension:,}"]))


def estimate_json(estimate: Estimate) -> dict[str, object]:
    return {
        "t": estimate.t,
        "mean": repr(estimate.mean),
        "standard_error": repr(estimate.standard_error),
        "diverged": estimate.diverged,
        "exact": None if estimate.exact is None else repr(estimate.exact),
    }


def cautions(experiment: Experiment, estimates: Sequence[Estimate]) -> Iterator[str]:
    """Why the means should not be taken at face value, if there is a reason."""
    runs, far = experiment.runs, experiment.objective.far
    worst = max(estimates, key=lambda e: e.diverged)
    if worst.diverged:
        yield (
            f"Diverged: at t = {worst.t}, {worst.diverged:,} of {runs:,} runs have a squared "
            f"error above {min(far, OVERFLOW):.3g}. They count in the mean. Try a smaller step."
        )
        return
    for e in estimates:
        if e.exact is not None and not e.exact <= far:
            yield (
                f"Diverges in mean square: the exact Y_t is {e.exact:.3g} at t = {e.t}, because of "
                "runs too rare to have been sampled. Try a smaller step."
            )
            return
    if runs >= ENOUGH_RUNS and (heavy := next(filter(_is_heavy_tailed, estimates), None)):
        yield (
            f"Heavy tails: at t = {heavy.t} the mean rests on rare runs, so it and its standard "
            "error are probably too low. More runs help."
        )


def _is_heavy_tailed(e: Estimate) -> bool:
    missed = e.exact is not None and e.exact * (1 - 1e-6) - e.mean > SURPRISE * e.standard_error
    return missed or e.largest_share > DOMINANT_SHARE
