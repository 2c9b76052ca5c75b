"""What a verdict rests on, as JSON, and the way back through the checker and the replay."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from proofs import checker
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate, encode_theorem, from_json
from proofs.certificate.vector_proof import VectorProof
from proofs.certificate.verdict import Verdict
from proofs.certificate.witness import Witness
from proofs.checker.syntax import require
from proofs.decision import verdict_on
from proofs.prover import Certified, Open
from proofs.prover.induction.stand_ins import begun_later, with_formulas
from proofs.study.conjecture import Conjecture
from proofs.study.range_ends import endless


def evidence_of(verdict: Verdict) -> dict[str, Any]:
    if verdict.counterexample:
        return {"counterexample": verdict.counterexample.to_json()}
    if verdict.certificate and (witness := verdict.witness) and witness.case:
        return {
            "certificate": verdict.certificate,
            "witness": {"case": witness.case.to_json(), "lemmas": list(witness.lemmas)},
        }
    return {"reason": verdict.reason}


def verified(
    conjecture: Conjecture, evidence: Mapping[str, Any], citations: Mapping[int, str]
) -> Verdict:
    """Raises `Rejected` unless the evidence is about this conjecture and passes its checks."""
    if "counterexample" in evidence:
        found = Counterexample.from_json(evidence["counterexample"])
        require(_same(found.conjecture, conjecture), "the counterexample is to another claim")
        found = _with_account(replace(found, conjecture=conjecture))
        return verdict_on(conjecture, counterexample=found)
    if "certificate" not in evidence:
        return verdict_on(conjecture, attempt=Open(str(evidence["reason"])))
    certificate = evidence["certificate"]
    require(_proves(certificate, conjecture), "the certificate proves another claim")
    proof = VectorProof.from_json(certificate) if conjecture.setting else from_json(certificate)
    attempt = Certified(proof, certificate, citations)
    return verdict_on(
        conjecture, attempt=attempt, witness=_witness(conjecture, evidence["witness"])
    )


def _same(one: Conjecture, other: Conjecture) -> bool:
    return encode_theorem(one) == encode_theorem(other)


def _proves(certificate: Certificate, conjecture: Conjecture) -> bool:
    theorem = encode_theorem(conjecture)
    is_about_it = certificate["theorem"] == theorem
    return is_about_it and checker.check(certificate) == checker.read_theorem(theorem)


def _witness(conjecture: Conjecture, data: Mapping[str, Any]) -> Witness:
    """Whatever a counterexample refutes, it meets the hypotheses, or their stand-ins."""
    case, lemmas = Counterexample.from_json(data["case"]), tuple(data["lemmas"])

    def holds(goal: Conjecture) -> bool:
        return any(_proves(lemma, goal) for lemma in lemmas)

    def is_met(hypotheses: Conjecture) -> bool:
        return _same(replace(hypotheses, statement=case.conjecture.statement), case.conjecture)

    met = is_met(conjecture)
    if not (met or conjecture.setting):
        later = begun_later(conjecture, holds)
        met = is_met(later) or is_met(endless(later)) or is_met(with_formulas(conjecture, holds))
    require(met, "the witness meets other hypotheses")
    if case.instance:
        from numerics.instances.replay import replay as replay_instance

        replay_instance(case.conjecture, case.instance, case.index, case.failing)
    else:
        from numerics.refutation.replay import replay

        replay(case.conjecture, case)
    return Witness({}, case.t, {}, "", case, lemmas)


def _with_account(found: Counterexample) -> Counterexample:
    """Replayed. What a reader is told comes from that replay, and not from the file."""
    if found.instance is None:
        from numerics.refutation.search.account import retold

        return retold(found)
    from numerics.instances.readout import account_of
    from numerics.instances.replay import replay

    run = replay(found.conjecture, found.instance, found.index, found.failing)
    return replace(found, account=account_of(found, found.instance, run))
