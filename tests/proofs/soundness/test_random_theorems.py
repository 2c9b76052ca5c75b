"""Seeded random methods, with claims near the true constants, given to the prover and the refuter.

Each proved claim is run on concrete members over every outcome, and none may also be refuted.
"""

import copy
import random
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import pytest

import rateproof
from numerics.instances import search
from proofs.certificate.encoding import encode_theorem
from proofs.checker import Rejected, check, read_theorem
from proofs.claims.conjectures import pose
from proofs.prover import Certified, certify
from proofs.rates import TheoremSearch
from rateproof.theorems import decide_theorem
from tests.proofs.soundness.concrete import (
    ORIGIN,
    Curve,
    Function,
    Mixture,
    Point,
    World,
)

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
CONSTANTS = {"L": 2, "mu": HALF, "p": THIRD, "x_star": ORIGIN}
STRONG = [Curve(2), Curve(HALF), Curve(2, changes=((HALF, -3 * HALF),))]
CONVEX = [*STRONG, Curve(2, changes=((THIRD, -2),))]
CLASSES = {
    "smooth(L), strongly_convex(mu)": STRONG,
    "smooth(L), convex": CONVEX,
    "smooth(L)": [*CONVEX, Curve(2, changes=((1, -4), (2, 2)))],
}
"""With L = 2 and mu = 1/2. Each member is least at 0."""
ORACLES = {
    "exact": ["g[t] = grad(f, {0})"],
    "unbiased": ["g[t] ~ unbiased(grad(f, {0}), sigma^2)"],
    "biased": ["g[t] ~ near(grad(f, {0}), sigma^2)"],
    "component": ["g[t] = grad(f_i, {0})"],
    "coin": ["b[t] ~ bernoulli(p)", "g[t] = b[t]*grad(f, {0})"],
}
UPDATES = {
    "plain": "x[t+1] = x[t] - eta*g[t]",
    "prox": "x[t+1] = prox(h, eta, x[t] - eta*g[t])",
    "projected": "x[t+1] = project(C, x[t] - eta*g[t])",
    "scaled": "x[t+1] = x[t] - eta*g[t]/(1 + norm(g[t])^2)",
}
FAR, GAP, SLOPE = "norm(x[{}] - x_star)^2", "f(x[{}]) - f(x_star)", "norm(grad(f, x[{}]))^2"
CLAIMS = [
    "E({far1}) <= (1 - {k}*mu*eta)*E({far}) + {m}*eta^2*{noise}",
    "E({far1}) <= E({far}) - {k}*eta*E({gap}) + {m}*eta^2*{noise}",
    "E({gap1}) <= E({gap}) - {k}*eta/2*E({slope}) + {m}*L*eta^2*{noise}/2",
    "E({slope1}) <= {m}*E({slope}) + {k}*L^2*eta^2*{noise}",
    "E({far}) <= (1 - {k}*mu*eta)^t*norm(x0 - x_star)^2 + {m}*eta*{noise}/mu",
    "t*E({gap}) <= {m}*norm(x0 - x_star)^2/(2*eta) + {k}*t*eta*{noise}",
]


def drawn(seed):
    """A theorem, the curves of its class, and the largest step that it allows."""
    chance = random.Random(seed)
    (kind,) = chance.choices(list(CLASSES), [3, 2, 1])
    (oracle,) = chance.choices(list(ORACLES), [3, 3, 1, 2, 1])
    (update,) = chance.choices(list(UPDATES), [10, 2, 2, 1])
    claim = chance.choice([c for c in CLAIMS if "mu" in kind or "mu" not in c])
    reach = Fraction(chance.choice(["1/2", "1/2", "1", "1", "1", "11/10"]))
    let = {"f": f"function({kind})"}
    let |= {"f_i": f"component(f, {kind})"} if oracle == "component" else {}
    let |= {"prox": {"h": "function(closed_convex)"}, "projected": {"C": "convex_set()"}}.get(
        update, {}
    )
    objective = {"prox": "f + h", "projected": "f, C"}.get(update, "f")
    let |= {"x_star": f"minimizer({objective})", "x0": "vector"}
    noises = dict.fromkeys(["unbiased", "biased"], "sigma^2")
    noises["component"] = "2*mean(norm(grad(f_i, x_star))^2)"
    quantities = {"far": FAR, "gap": GAP, "slope": SLOPE}
    statement = claim.format(
        k=chance.choice(["1/2", "1/2", "1", "1", "1", "11/10"]) + "*p" * (oracle == "coin"),
        m=chance.choice(["9/10", "1", "1", "1", "2", "2"]),
        noise=noises.get(oracle, "0"),
        **{name: text.format("t") for name, text in quantities.items()},
        **{f"{name}1": text.format("t+1") for name, text in quantities.items()},
    ).replace("E(", "(" if oracle == "exact" else "mean(")
    assume = ["0 < mu <= L" if "mu" in kind else "L > 0", f"0 < eta <= {reach}/L"]
    assume += ["sigma >= 0"] * ("sigma" in statement) + ["0 < p <= 1"] * (oracle == "coin")
    steps = [*(line.format("x[t]") for line in ORACLES[oracle]), UPDATES[update]]
    study = rateproof.study(
        assume=assume,
        let=let,
        recurrence={"initial": ["x[0] = x0"], "step": steps},
        claim=[{"name": "c", "statement": statement}],
    )
    return pose(study, study.claims[0]), CLASSES[kind], reach / CONSTANTS["L"]


def worlds(theorem, curves, largest):
    """Tilts make the gradient at the minimizer non-zero, for a component or beside h or C."""
    declared, chance = theorem.declared.entities, random.Random(0)
    tilt = HALF if declared.keys() & {"h", "C"} else 0

    def tilted(curve, more):
        return Function(Curve(curve.bend, tilt + more, 0, curve.changes))

    for curve, eta, sigma in product(curves, (largest, largest / 20), (0, 2)):
        other = chance.choice([curve, *curves])
        parts = Mixture(((THIRD, tilted(curve, sigma)), (2 * THIRD, tilted(other, -sigma * HALF))))
        members = {"f": parts if "f_i" in declared else tilted(curve, 0), "f_i": parts}
        members |= {"h": Function(Curve(kink=1)), "C": Function(Curve(ends=(0, 3)))}
        start = Point(*(chance.choice([-1, HALF, 1, 3 * HALF, 5]) for _ in range(2)))
        for x0 in (start, start / 50):
            yield World(theorem, CONSTANTS | members | {"eta": eta, "sigma": sigma, "x0": x0})


@cache
def proof_of(seed):
    attempt = TheoremSearch(drawn(seed)[0]).run(seconds=60, rounds=0)
    return attempt.certificate if isinstance(attempt, Certified) else None


@cache
def outcome(seed):
    conjecture, curves, largest = drawn(seed)
    refuted = search.refute(conjecture, certify=certify, effort="quick")
    if not proof_of(seed):
        return "refuted" if refuted else "undecided"
    assert not refuted
    for world in worlds(check(proof_of(seed)), curves, largest):
        assert world.meets_hypotheses(1) and world.bears_out(3)
    return "proved"


SEEDS = range(32, 50)


def test_no_proved_claim_fails_on_a_member_or_is_also_refuted():
    outcomes = [outcome(seed) for seed in SEEDS]
    assert min(outcomes.count("proved"), outcomes.count("refuted")) >= 4


def test_the_members_are_sharp_enough_to_break_false_claims():
    refuted = [drawn(seed) for seed in SEEDS if outcome(seed) == "refuted"]
    broken = [
        not all(world.bears_out(3) for world in worlds(read_theorem(encode_theorem(c)), *rest))
        for c, *rest in refuted
    ]
    assert sum(broken) > len(broken) / 2


def test_a_found_proof_with_one_multiplier_changed_is_rejected():
    changes = 0
    for data in copy.deepcopy([proof_of(seed) for seed in SEEDS if proof_of(seed)]):
        for term in (x for link in data["links"] for part in link.get("parts", ()) for x in part):
            weight, changes = term["weight"], changes + 1
            term["weight"] = ["+", weight, "1"]
            with pytest.raises(Rejected):
                check(data)
            term["weight"] = weight
    assert changes >= 10


@pytest.mark.parametrize("name", ["beyond-textbook-inequalities", "empty-class"])
def test_a_trap_that_is_not_false_gets_its_verdict(name):
    """The false ones are in tests/numerics/test_instances.py."""
    study = rateproof.load(Path(__file__).parents[2] / f"data/traps/{name}.toml")
    (claim,) = study.claims
    verdict = decide_theorem(pose(study, claim), (), (), seconds=120)
    assert verdict.verdict == claim.expect
    assert claim.expect == "proved" or "contradict each other" in verdict.reason


def test_a_step_that_is_limited_by_its_draw_never_leaves_a_mean():
    def verdict(statement):
        study = rateproof.study(
            let={"x0": "vector"},
            recurrence={
                "initial": "x[0] = x0",
                "step": ["g[t] ~ unbiased(x0, 1)", "x[t+1] = x[t] - eta[t]*(g[t] - x0)"],
                "always": ["0 <= eta[t] <= norm(g[t])"],
            },
            claim=[{"name": "c", "statement": statement}],
        )
        return decide_theorem(pose(study, study.claims[0]), (), (), seconds=120).verdict

    assert verdict("mean(dot(x[t+1] - x[t], x0)) == 0") == "refuted"
    assert verdict("dot(x[t+1] - x[t], g[t] - x0) <= 0") == "proved"


def test_an_unknown_that_cancels_from_a_potential_does_not_stop_the_search():
    study = rateproof.study(
        let={"x0": "vector"},
        recurrence={
            "initial": ["x[0] = x0", "a[0] = norm(x0)"],
            "step": ["g[t] ~ unbiased(x[t], 1)", "x[t+1] = g[t]", "a[t+1] >= dot(g[t], x0)"],
        },
        claim=[{"name": "c", "statement": "mean(a[t+1]*dot(g[t] - x[t], x0)) == 0"}],
    )
    assert not isinstance(TheoremSearch(pose(study, study.claims[0])).run(120), Certified)
