"""Far horizons beside plain iteration: python -m benchmarks.horizon

Each cell is the CPU time of one enclosure to 50 digits, set-up included, without start-up and
derivation. The last column scales a timed Arb loop of the same recurrence up to 10^18 steps.
"""

from __future__ import annotations

import time
from fractions import Fraction

from numerics.arithmetic.balls import precision
from numerics.orbit.evaluation import evaluate_sequence
from numerics.orbit.iteration import Iteration, iteration_of
from numerics.orbit.orbit import Orbit, Stepper
from proofs.claims.conjectures import recurrence_of
from proofs.language import parse_formula
from rateproof.studies import load

DIGITS, LOOP_STEPS = 50, 20_000
STEPS = ("optimal", "1/(2*L)", "2/(mu*t + 4*L)", "3/(2*mu*(t + 5))", "min(1/(2*L), 2/(mu*(t + 1)))")
CASES = ((20, 18), (1000, 9), (1000, 18), (1000, 60), (10_000, 18), (100_000, 18))
"""L/μ, and the exponent of t."""
YEAR = 365.25 * 86_400


def parameters(kappa: int) -> dict[str, Fraction]:
    return {"mu": Fraction(1), "L": Fraction(kappa), "T": Fraction(1)}


def leap_seconds(iteration: Iteration, kappa: int, exponent: int) -> float:
    began = time.process_time()
    (term,) = evaluate_sequence(iteration, "Y", parameters(kappa), [10**exponent], DIGITS)
    if not term.complete:
        raise SystemExit(f"fewer than {DIGITS} digits at L/mu = {kappa}, t = 1e{exponent}")
    return time.process_time() - began


def loop_years(iteration: Iteration) -> float:
    with precision(200):
        began = time.process_time()
        Orbit(Stepper.of(iteration), parameters(1000)).advance(LOOP_STEPS)
        return (time.process_time() - began) / LOOP_STEPS * 1e18 / YEAR


def main() -> None:
    study = load("sgd-lower-bound")
    columns = [f"L/μ = {kappa:,}, t = 1e{exponent}" for kappa, exponent in CASES]
    print(f"| step | {' | '.join(columns)} | loop to 1e18 |")
    print("| --- " * (len(CASES) + 2) + "|")
    for step in STEPS:
        rule = None if step == "optimal" else parse_formula(step)
        iteration = iteration_of(recurrence_of(study, rule, concrete=True))
        cells = [f"{leap_seconds(iteration, *case):.2f} s" for case in CASES]
        print(f"| `{step}` | {' | '.join(cells)} | {loop_years(iteration):,.0f} years |")


if __name__ == "__main__":
    main()
