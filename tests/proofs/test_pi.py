"""The constant π in the prover, the checker, SymPy and Coq."""

from fractions import Fraction

import pytest
import sympy

from benchmarks.coq import objection
from proofs import checker
from proofs.certificate.encoding import encode_theorem, from_json
from proofs.coq import coq_source
from proofs.formula.tree import PI, Rel, Sym, lift, substitute
from proofs.language import parse_relations
from proofs.latex.page import Page
from proofs.latex.printer import Printer
from proofs.latex.proof import proof_text
from proofs.prover import Certified, prove
from proofs.study.conjecture import Conjecture
from proofs.symbolic import from_sympy, symbol, to_sympy

DECIMALS = (
    "3.14159265358979323846264338327950288419716939937510"
    "58209749445923078164062862089986280348253421170679"
)


def conjecture(statement, assume="0 < 1"):
    """P stands for the constant."""

    def read(text):
        return tuple(substitute(relation, {Sym("P"): PI}) for relation in parse_relations(text))

    return Conjecture("claim", read(statement), assume=read(assume))


def accepts(relation):
    theorem = encode_theorem(Conjecture("bound", (relation,)))
    fact = {"id": 1, "claim": theorem["statement"][0], "rule": "pi"}
    lemma = {"when": [], "statement": theorem["statement"], "bases": [], "step": [fact]}
    try:
        checker.check(
            {"format": checker.FORMAT, "version": 1, "theorem": theorem, "lemmas": [lemma]}
        )
    except checker.Rejected:
        return False
    return True


@pytest.mark.parametrize("places", [0, 1, 2, 5, 16, 17, 50, 99, 100])
def test_the_checker_accepts_the_true_bounds_and_no_others(places):
    low = Fraction(DECIMALS[: 2 + places])
    low, high = lift(low), lift(low + Fraction(1, 10**places))
    assert accepts(Rel("<", low, PI))
    assert accepts(Rel("<", PI, high))
    assert not accepts(Rel("<", PI, low))
    assert not accepts(Rel("<", high, PI))


@pytest.mark.parametrize(
    "relation",
    [
        Rel("<", lift(3), Sym("pi")),
        Rel("<", Sym("x"), PI),
        Rel("<", PI, PI),
        Rel("==", lift(3), PI),
        Rel("<", lift(3), -PI),
    ],
)
def test_the_rule_is_about_the_constant_and_a_rational_only(relation):
    assert not accepts(relation)


@pytest.mark.parametrize(
    "claim",
    [
        ("c <= 1", "0 < c <= 6/P^2"),
        ("333/106 < P < 355/113",),
        (f"P > {DECIMALS}",),
        ("c < 0.60792710185402662867", "c <= 6/P^2"),
        ("9.8696044010893586188 < P^2 < 9.8696044010893586189",),
        ("1.772 < sqrt(P) < 1.773",),
        ("1.836 < log(2*P) < 1.84",),
        ("23.1 < exp(P) < 23.2",),
        ("floor(P) == 3",),
        ("P*x^2 + 1 >= 3*x",),
        ("(3/P)^t <= 1",),
    ],
)
def test_true_claims_are_proved(claim):
    assert isinstance(prove(conjecture(*claim), seconds=300), Certified)


@pytest.mark.parametrize(
    "claim", [("P < 3.14159",), (f"P < {DECIMALS}",), ("pi > 3",), ("c < 6/P^2", "c <= 6/P^2")]
)
def test_false_claims_are_not(claim):
    assert not isinstance(prove(conjecture(*claim), seconds=300, rounds=1), Certified)


def test_coq_and_verify_keep_the_constant_apart_from_parameters(coqc):
    statement = f"P*pi >= 3*pi and {DECIMALS[:22]} < P < 22/7 and PI/P <= PI"
    certificate = prove(conjecture(statement, "pi >= 0, PI >= 0"), seconds=300).certificate
    source = coq_source(certificate)
    assert "PI * pi >= 3 * pi" in source
    assert "PI' / PI <= PI'" in source
    assert objection(source, coqc) == ""
    assert '3*"pi" <= π*"pi"' in str(checker.check(certificate))


def test_a_written_proof_names_the_bound_that_it_uses():
    claim = conjecture("P < 22/7")
    text = proof_text(Page(Printer()), claim, from_json(prove(claim, seconds=300).certificate))
    assert text.startswith(r"Recall that $\pi < 3.142$.")


def test_sympy_keeps_the_constant_apart_from_a_symbol():
    assert to_sympy(PI * Sym("pi")) == sympy.pi * symbol("pi")
    assert from_sympy(sympy.pi * symbol("pi")) == PI * Sym("pi")
