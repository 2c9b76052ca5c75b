"""Where verdicts come from, and what each needs."""

import ast
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import rateproof
from numerics import refutation
from proofs import checker
from proofs.agreement import under_every_reading
from proofs.budget import Budget, OutOfTime, OutOfWork
from proofs.certificate.encoding import to_json
from proofs.certificate.witness import NoWitness
from proofs.claims.conjectures import pose
from proofs.claims.readings import Reading
from proofs.decision import decide, verdict_on
from proofs.discovery.inquiry import Inquiry
from proofs.discovery.search import search
from proofs.errors import InputError
from proofs.formula.tree import ZERO, Rel, Sym
from proofs.prover import Open, certify, prove
from proofs.study.conjecture import Conjecture
from proofs.study.model import Doubt

ROOT = Path(__file__).parents[2]
PATIENT = 3000


def halving(bound):
    """The worst case is x[t] = 2 − 2^(1 − t), which tends to 2."""
    return rateproof.study(
        recurrence={"initial": ["x[0] == 0"], "step": ["x[t+1] <= x[t]/2 + 1"]},
        claim=[{"name": "bounded", "statement": f"x[t] <= {bound}"}],
    )


def decided(study, refuter=refutation, **options):
    return decide(pose(study, study.claims[0]), refuter=refuter, seconds=PATIENT, **options)


def callers(wanted):
    """The functions of the product that make such a call."""
    found = set()
    for package in ("proofs", "numerics", "rateproof"):
        for path in (ROOT / package).rglob("*.py"):
            source = path.read_text(encoding="utf-8")
            pending = [(ast.parse(source), "")] if "erdict" in source or "Offer" in source else []
            for node, inside in pending:
                inside = node.name if isinstance(node, ast.FunctionDef) else inside
                pending += [(child, inside) for child in ast.iter_child_nodes(node)]
                if isinstance(node, ast.Call) and wanted(ast.unparse(node.func), node.keywords):
                    found.add((path.name, inside))
    return found


def test_one_function_makes_verdicts():
    made = callers(lambda name, _: name.endswith("Verdict"))
    # The second only copies a verdict into the class that Jupyter can show.
    assert made == {("decision.py", "verdict_on"), ("result.py", "of")}
    assert not callers(lambda _, keywords: any(k.arg == "verdict" for k in keywords))
    assert callers(lambda name, _: name == "Offer") == {("workbench.py", "offer")}


def test_a_proved_verdict_has_its_proof_in_both_forms():
    verdict = decided(halving(2))
    assert (verdict.verdict, verdict.counterexample) == ("proved", None)
    checker.check(verdict.certificate)
    assert to_json(verdict.proof) == verdict.certificate


def test_a_refuted_verdict_has_a_counterexample_and_no_proof():
    verdict = decided(halving("3/2"))
    assert (verdict.verdict, verdict.certificate, verdict.proof) == ("refuted", None, None)
    assert verdict.counterexample.t >= 3


def test_a_proof_without_a_witness_decides_nothing():
    study = halving(2)
    conjecture = pose(study, study.claims[0])
    attempt = prove(conjecture, seconds=PATIENT)
    verdict = verdict_on(conjecture, attempt=attempt, witness=NoWitness("sequence"))
    assert (verdict.verdict, verdict.certificate) == ("undecided", None)
    assert "no infinite sequence was found" in verdict.reason


def test_another_prover_is_started_once_and_then_resumed():
    started, rounds_asked = [], []

    def run(seconds, rounds=None):
        rounds_asked.append(rounds)
        return Open("It has no idea.")

    def prover(conjecture, hints, **_):
        started.append(conjecture.name)
        return SimpleNamespace(run=run)

    blind = SimpleNamespace(refute=lambda *_, **__: None, find_witness=refutation.find_witness)
    verdict = decided(halving(2), blind, prover=prover)
    assert (verdict.verdict, verdict.reason) == ("undecided", "It has no idea.")
    assert (started, rounds_asked) == (["bounded"], [0, 1, None])


def test_find_offers_only_what_the_one_function_calls_proved(monkeypatch):
    inquiry = Inquiry.read(halving(2), None, [], None, None)
    assert search(inquiry, refutation, PATIENT, lambda _: None).offers
    monkeypatch.setattr(
        "proofs.discovery.workbench.verdict_on",
        lambda conjecture, **answers: verdict_on(conjecture, **answers | {"witness": None}),
    )
    answer = search(inquiry, refutation, PATIENT, lambda _: None)
    assert (answer.offers, answer.timed_out) == ((), False)


def test_a_verdict_stands_only_if_the_other_reading_agrees():
    study = halving(2)
    verdict = replace(decided(study), claim=study.claims[0])

    def beside(other):
        reading = Reading((Doubt("claim", "Which bound is meant?", other),), other)
        return under_every_reading(study, verdict, [reading], lambda read, _: decided(read))

    assert beside(halving(3)).certificate == verdict.certificate
    with pytest.raises(InputError, match="proved under one reading, and refuted under the other"):
        beside(halving(1))


def test_a_budget_limits_time_and_work_apart(monkeypatch):
    clock = SimpleNamespace(now=100)
    monkeypatch.setattr("proofs.budget.monotonic", lambda: clock.now)
    whole = Budget.of(8)
    quarter, counted = whole.share(1 / 4), whole.with_work(3)
    counted.spend(3)
    with pytest.raises(OutOfWork):
        counted.spend()
    clock.now += 3
    whole.spend(10**9)
    assert (whole.seconds, quarter.seconds) == (5, 0)
    with pytest.raises(OutOfTime):
        quarter.check_time()


def test_a_proof_of_another_theorem_proves_nothing():
    a = Sym("a")
    square, plain = (Conjecture("c", (Rel(">=", side, ZERO),)) for side in (a**2, a))
    attempt = prove(square, seconds=60)
    witness = refutation.find_witness(square, certify=certify, seconds=60)
    assert verdict_on(square, attempt=attempt, witness=witness).verdict == "proved"
    assert verdict_on(plain, attempt=attempt, witness=witness).verdict == "undecided"
