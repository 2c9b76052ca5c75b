"""Hypotheses at later indices, and proved claims used as facts."""

import math

import pytest

import rateproof
from proofs.claims.conjectures import pose
from proofs.prover import Certified, prove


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
