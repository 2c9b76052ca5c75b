"""Hypotheses whose range ends: what follows up to there is proved, and nothing beyond."""

import math
from dataclasses import replace

import pytest

import rateproof
from proofs.agreement import under_every_reading
from proofs.certificate.encoding import encode_theorem
from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import pose
from proofs.claims.readings import other_readings
from proofs.prover import Certified, prove

ASSUME = ["0 < q < 1", "integer(T)", "T >= 1", "integer(K)", "K >= 0"]
SHRINKING = {"initial": "r[0] == 1", "step": "r[t+1] <= q*r[t] for t = 0, ..., T - 1"}
DESCENT = {
    "initial": "f[0] == 1",
    "step": "f[t+1] <= f[t] - g[t] for 0 <= t < T",
    "always": "f[t] >= 0 for t <= T",
}
GAINING = {**DESCENT, "always": ["f[t] >= 0", "g[t] >= q for t < T"]}


def study_of(statement, recurrence, when=()):
    claim = {"name": "c", "statement": statement, "when": list(when)}
    return rateproof.study(assume=ASSUME, recurrence={"start": 0, **recurrence}, claim=[claim])


def attempt(*arguments):
    study = study_of(*arguments)
    conjecture = pose(study, study.claims[0])
    return conjecture, prove(conjecture, seconds=math.inf, rounds=1)


TRUE = {
    "at the end": ("r[T] <= q^T", SHRINKING),
    "up to the end": ("r[t] <= q^t", SHRINKING, ["t <= T"]),
    "at an earlier index": ("r[K] <= q^K", SHRINKING, ["K <= T"]),
    "a sum": ("sum(g[k], k, 0, T - 1) <= 1", DESCENT),
    "a minimum": ("min_over(g[k], k, 0, T - 1) <= 1/T", DESCENT),
    "a strict bound": ("sum(a[k], k, 0, T) > 0", {"always": "a[t] > 0 for t <= T"}),
    "a numbered end": (
        "r[50] <= 50",
        {"initial": "r[0] == 0", "step": "r[t+1] <= r[t] + 1, t < 50"},
    ),
    "a step that looks back": (
        "r[T] <= q^T",
        {"initial": "r[0] == 1", "step": "r[t] <= q*r[t-1] for t = 1, ..., T"},
    ),
    "a count of the steps": ("T <= 1/q", GAINING),
    "two ends": (
        "r[t] <= 1",
        {"initial": "r[0] == 1", "step": "r[t+1] <= r[t] for t < T and t < K"},
        ["t <= T", "t <= K"],
    ),
    "a delay": (
        "r[t+1] <= 1",
        {"step": "r[t+1] <= q*b[t-K] for t < T", "always": "b[t] <= 1"},
        ["K <= t < T"],
    ),
}
FALSE = {
    "one past the end": ("r[T+1] <= q^(T + 1)", SHRINKING),
    "at every index": ("r[t] <= q^t", SHRINKING),
    "at any other index": ("r[K] <= q^K", SHRINKING),
    "one summand too many": ("sum(g[k], k, 0, T) <= 1", DESCENT),
}


@pytest.mark.parametrize("name", TRUE)
def test_what_follows_within_the_range_is_proved_from_the_hypotheses_as_stated(name):
    conjecture, found = attempt(*TRUE[name])
    assert isinstance(found, Certified), found
    assert found.certificate["theorem"] == encode_theorem(conjecture)


@pytest.mark.parametrize("name", FALSE)
def test_what_needs_a_later_step_is_not_proved(name):
    _, found = attempt(*FALSE[name])
    assert "past the end of its range" in found.reason


@pytest.mark.parametrize(("first", "searches"), [("proved", 0), ("refuted", 1), ("undecided", 1)])
def test_only_a_proof_spares_the_search_with_a_step_that_goes_on(first, searches):
    study, decided = study_of("r[T] <= q^T", SHRINKING), []
    [claim] = study.claims
    verdict = Verdict(claim.name, first, pose(study, claim), claim)

    def decide(reading, claim):
        decided.append(reading)
        return replace(verdict, conjecture=pose(reading, claim))

    under_every_reading(study, verdict, other_readings(study, claim), decide)
    assert len(decided) == searches


def test_a_count_of_the_steps_is_refuted_without_asking_whether_they_go_on():
    report = rateproof.check(study_of("T + 1 <= 1/q", GAINING), evidence=False)
    assert report["c"].verdict == "refuted"


def test_an_export_states_the_range_in_words(tmp_path):
    rateproof.export(study_of("r[T] <= q^T", SHRINKING), out=tmp_path)
    theorem = (tmp_path / "claim-c.tex").read_text().split(r"\end{theorem}")[0]
    assert r"for all $t \ge 0$ with $t \le T - 1$" in theorem
    assert "cases" not in theorem
