"""The bundled whole theorems. tests/numerics/test_instances.py refutes their mutants."""

import pytest

import rateproof
from proofs.claims.conjectures import find_claim, pose
from proofs.claims.hints import earlier_claims
from rateproof.theorems import decide_theorem

GALLERY = [study.name for study in rateproof.examples().studies if study.kind == "let"]


@pytest.mark.parametrize("name", GALLERY)
def test_the_step_and_the_rate_are_proved_from_the_assumptions(name):
    study = rateproof.load(name)
    shape = [(claim.name, claim.expect) for claim in study.claims]
    assert shape == [("one_step", "proved"), ("rate", "proved"), ("mutant", "refuted")]
    rate = find_claim(study, "rate")
    theorem = pose(study, rate)
    verdict = decide_theorem(theorem, (), earlier_claims(study, rate, theorem), 120)
    assert verdict.verdict == "proved", verdict.reason
    assert rateproof.verify(verdict.certificate, study).accepted
    if "one_step" not in verdict.citations.values():
        step = decide_theorem(pose(study, find_claim(study, "one_step")), (), (), 120)
        assert step.verdict == "proved", step.reason
