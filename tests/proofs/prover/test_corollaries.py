"""Hypotheses at later indices, and proved claims used as facts."""

import math
import random
from functools import partial

import pytest

import rateproof
from numerics import refutation
from proofs.claims.conjectures import pose
from proofs.decision import decide
from proofs.discovery.stepping_stones import stepping_stones
from proofs.formula.text import text
from proofs.prover import Certified, ProofSearch, prove
from proofs.prover.induction import strategy


def posed(statement, when=(), assume=(), invariant=(), **recurrence):
    claim = {"name": "c", "statement": statement, "when": list(when), "invariant": list(invariant)}
    study = rateproof.study(
        assume=list(assume), claim=[claim], recurrence={"start": 0, **recurrence}
    )
    return pose(study, study.claims[0]), study.claims[0].invariants


DESCENT = {"step": "d[t+1] <= d[t] - f[t]", "always": "d[t] >= 0"}
AHEAD = {
    "one step": {"statement": "f[t] <= d[t]", **DESCENT},
    "two terms": {"statement": "f[t] + f[t+1] <= d[t]", **DESCENT},
    "a numbered term": {"statement": "f[3] <= d[3]", **DESCENT},
    "its own term": {
        "statement": "x[t] <= 1/4",
        "step": "x[t+1] <= x[t] - 4*x[t]^2",
        "always": "x[t] >= 0",
    },
    "two steps": {
        "statement": "f[t] <= d[t]",
        "step": ["d[t+1] <= d[t] - f[t]", "e[t+1] <= d[t]"],
        "always": "e[t] >= 0",
    },
    "two bounds on the next term": {
        "statement": "f[t] <= d[t]",
        "step": ["d[t+1] <= d[t] - f[t]", "d[t+1] >= g[t]^2"],
    },
}


@pytest.mark.parametrize("name", AHEAD)
def test_later_hypotheses_restrict_the_present_terms(name):
    assert isinstance(prove(*posed(**AHEAD[name]), seconds=math.inf, rounds=1), Certified)


def test_the_point_shown_is_not_one_that_the_next_step_rules_out():
    reason = prove(*posed("2*f[t] <= d[t]", **DESCENT), seconds=math.inf, rounds=0).reason
    assert "d[t+1]" in reason or "d[1]" in reason
    assert "exclude" not in reason


HORIZON = ["integer(T)", "T >= 1"]
HALVING = {"step": "x[t+1] <= x[t]/2", "always": "x[t] >= 0"}
RATE = ["x[t] <= x[0]/2^t"]
COMPUTED = {
    "always at the horizon": {"statement": "x[T] >= 0", "assume": HORIZON, **HALVING},
    "a step at the horizon": {"statement": "x[T] <= x[T-1]", "assume": HORIZON, **HALVING},
    "a lemma at the horizon": {
        "statement": "x[T] <= x[0]/2^T",
        "assume": HORIZON,
        "invariant": RATE,
        **HALVING,
    },
    "a lemma at twice the index": {"statement": "x[2*t] <= x[0]", "invariant": RATE, **HALVING},
    "a lemma at half the horizon": {
        "statement": "x[ceil(T/2)] <= 2/T",
        "assume": HORIZON,
        "invariant": ["x[t] == 1/(t + 1)"],
        "initial": "x[0] == 1",
        "step": "x[t+1] == x[t]/(1 + x[t])",
    },
    "one index written in two ways": {
        "statement": "x[2*T] == x[T + T]",
        "assume": HORIZON,
        **HALVING,
    },
    "the index at the horizon": {
        "statement": "x[t] == x[T]",
        "when": ["t == T"],
        "assume": HORIZON,
        **HALVING,
    },
    "the term before": {"statement": "x[t] <= x[t-1]", "when": ["t >= 1"], **HALVING},
    "a delay": {
        "statement": "x[t] <= 1",
        "assume": ["integer(d)", "d >= 0"],
        "initial": "x[0] == 1",
        "step": "x[t+1] <= x[t]/2 + x[max(0, t - d)]/2",
    },
    "halving the index": {
        "statement": "x[t] <= t",
        "initial": "x[0] == 0",
        "step": "x[t+1] <= 2*x[floor(t/2)] + 1",
    },
}


@pytest.mark.parametrize("name", COMPUTED)
def test_hypotheses_and_lemmas_hold_at_computed_indices(name):
    result = prove(*posed(**COMPUTED[name]), seconds=math.inf, rounds=1)
    assert isinstance(result, Certified), result


@pytest.mark.parametrize(
    "claim",
    [
        {"statement": "x[T-2] >= 0", "assume": HORIZON, **HALVING},
        {"statement": "x[t-1] >= 0", **HALVING},
        {"statement": "x[T] <= x[T+1]", "assume": HORIZON, **HALVING},
        {"statement": "x[t] <= 1", "initial": "x[0] == 1", "step": "x[t+1] <= x[2*t + 1]"},
    ],
    ids=["before the start", "before t = 0", "the wrong way", "not at an earlier index"],
)
def test_a_false_claim_at_a_computed_index_stays_open(claim):
    assert prove(*posed(**claim), seconds=math.inf, rounds=0).reason.startswith("Open: ")


def proved_in_turn(claims, assume=(), **recurrence):
    """The last claim by the plainest search, with the certificates of those before it."""
    study = rateproof.study(assume=list(assume), claim=claims, recurrence=recurrence)
    *earlier, last = (pose(study, claim) for claim in study.claims)
    proved = []
    for conjecture in earlier:
        proved.append(ProofSearch(conjecture, proved=proved).run(math.inf, 1).certificate)
    return ProofSearch(last, proved=proved).run(math.inf, rounds=0)


WALLIS = {"start": 1, "initial": "x[1] == 1/2", "step": "x[t+1] == x[t]*(2*t + 1)/(2*t + 2)"}
SHARP = {"name": "sharp", "statement": "x[t] <= 1/sqrt(3*t + 1)"}


@pytest.mark.parametrize(
    "corollary",
    [
        {"statement": "x[t] < 1/sqrt(3*t)"},
        {"statement": "x[t]/t <= 1/(2*t)"},
        {"statement": "x[3333] <= 1/100"},
        {"statement": "x[t] <= 1/100", "when": "t == 3333"},
        {"statement": "x[T] <= e", "when": ["integer(T)", "e > 0", "T >= 1/e^2", "T >= 1"]},
        {"statement": "x[2*t] <= 1/sqrt(6*t)"},
    ],
    ids=lambda claim: claim["statement"],
)
def test_a_corollary_takes_over_the_proof_of_the_rate(corollary):
    result = proved_in_turn([SHARP, {"name": "c", **corollary}], **WALLIS)
    assert isinstance(result, Certified), result
    ((number, name),) = result.citations.items()
    assert name == "sharp"
    assert text(result.proof.lemmas[number].statement[0]) == SHARP["statement"]


def test_a_lemma_that_two_earlier_claims_share_is_there_once():
    claims = [
        SHARP,
        {"name": "far", "statement": "x[3333] <= 1/100"},
        {"name": "c", "statement": "x[3333] + x[t] <= 1/100 + 1/sqrt(3*t)"},
    ]
    statements = [lemma.statement for lemma in proved_in_turn(claims, **WALLIS).proof.lemmas]
    assert len(set(statements)) == len(statements)


@pytest.mark.parametrize("own", [{"always": "h[t] <= 0"}, {"step": "0"}])
def test_a_claim_under_other_hypotheses_is_no_fact(own):
    claims = [
        {"name": "a", "statement": "x[t] <= 1", **own},
        {"name": "c", "statement": "x[t] <= 2"},
    ]
    result = proved_in_turn(claims, start=0, initial="x[0] == 1", step="x[t+1] == x[t] + h[t]")
    assert result.reason.startswith("Open: ")


def test_check_hands_a_proof_to_the_claims_that_need_it():
    helped = {"name": "helped", "statement": "x[t] < 1/sqrt(3*t)", "invariant": SHARP["statement"]}
    claims = [
        {"name": "false", "statement": "x[t] <= 1/(2*t)"},
        helped,
        {"name": "named", "statement": "x[300] < 1/30", "uses": "helped"},
        {"name": "unnamed", "statement": "x[2*t]^2 < 1/(6*t)", "always": "x[t] > 0"},
    ]
    study = rateproof.study(claim=claims, recurrence=WALLIS)
    for chosen in (["named", "unnamed"], ["unnamed", "named", "helped"]):
        for verdict in list(rateproof.check(study, chosen, timeout=300, evidence=False))[:2]:
            assert (verdict.verdict, list(verdict.citations.values())) == ("proved", ["helped"])


def test_a_corollary_takes_over_a_proof_about_sums():
    total = "sum(f[{0}], {0}, 0, {1} - 1)"
    claims = [
        {"name": "total", "statement": f"{total.format('k', 't')} <= d[0]"},
        {
            "name": "mean",
            "statement": f"{total.format('j', 'T')}/T <= e",
            "when": [*HORIZON, "e > 0", "T >= d[0]/e"],
        },
    ]
    result = proved_in_turn(claims, start=0, **DESCENT)
    assert list(result.citations.values()) == ["total"]


def test_check_uses_a_bound_that_only_find_discovers(monkeypatch):
    monkeypatch.setattr(strategy, "EFFORTS", (600,))
    # x[t] is about log(t)/t.
    recurrence = {"initial": "x[0] == 1", "step": "x[t+1] == (1 - 1/(t + 2))*x[t] + 1/(t + 2)^2"}
    claim = {"name": "c", "statement": "x[t] <= 1/100", "when": "t == 3000"}
    study = rateproof.study(claim=[claim], recurrence=recurrence)
    (claim,) = study.claims
    assert prove(pose(study, claim), seconds=math.inf, rounds=1).reason.startswith("Open: ")
    discover = partial(stepping_stones, study, claim, refutation)
    verdict = decide(pose(study, claim), refuter=refutation, discover=discover, seconds=600)
    assert verdict.verdict == "proved"


@pytest.mark.parametrize("seed", range(16))
def test_a_random_corollary_at_a_computed_index_is_proved_only_if_true(seed):
    chooser = random.Random(seed)
    a, b, c = chooser.randint(1, 3), chooser.randint(-3, 3), chooser.randint(-2, 3)
    index, place = chooser.choice([
        (f"{a}*T + ({b})", lambda n: a * n + b),
        (f"max({b}, T - {a})", lambda n: max(b, n - a)),
        (f"floor(T/{a}) + ({b})", lambda n: n // a + b),
    ])  # fmt: skip
    claims = [
        {"name": "rate", "statement": "x[t] <= 2*t", "when": "t >= 1"},
        {"name": "c", "statement": f"x[{index}] <= 2*({index}) + ({c})", "when": HORIZON},
    ]
    result = proved_in_turn(claims, start=0, initial="x[0] == 1", step="x[t+1] == 2*t + 2")
    true = all(place(n) >= 0 and (2 * place(n) or 1) <= 2 * place(n) + c for n in range(1, 30))
    if not true:
        assert result.reason.startswith("Open: ")
    elif place(1) >= 1:
        assert isinstance(result, Certified), result
