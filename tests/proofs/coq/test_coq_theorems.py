"""From a study to a theorem that Coq accepts."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from benchmarks.coq import objection
from proofs.certificate.encoding import encode_theorem, from_json
from proofs.checker.rules import RULES
from proofs.checker.versions import LATER_RULES
from proofs.claims.conjectures import find_claim, pose
from proofs.coq import NotExportable, coq_source
from proofs.coq.library import paragraphs
from proofs.coq.names import identifier
from proofs.prover import prove
from proofs.study.files import study_from_text
from rateproof.studies import load

STUDIES = {
    "names": """
        assume = ["0 < R < 1", "S >= 0", "fun > 0", "power > 0", "fact_1 > 0", "N > 0", "O > 0"]
        define = {I = "R*S", at = "I/(t + 1)"}
        [recurrence]
        initial = ["conj[0] == 0"]
        step = ["conj[t+1] >= conj[t] + at + fun + power + fact_1 + N + O"]
        [[claim]]
        name = "Positive"
        statement = "conj[t] >= 0"
    """,
    "switch": """
        assume = ["integer(K)", "K >= 1", "0 <= q <= 1"]
        [recurrence]
        start = 1
        initial = ["x[1] == q"]
        step = ["x[t+1] == (q*x[t] if t >= K else q*x[t]/2)"]
        [[claim]]
        name = "rate"
        statement = "0 <= x[t] <= q^t"
    """,
    "negative": """
        assume = ["a > 0"]
        [recurrence]
        start = -2
        initial = ["x[-2] == a"]
        step = ["x[t+1] >= x[t] + t + 2"]
        [[claim]]
        name = "grows"
        statement = "x[t] >= max(a, 0, -1) + (t + 2)*(t + 1)/2"
        when = ["t > -1"]
    """,
    "horizon": """
        assume = ["integer(T)", "T >= 1", "k > 0"]
        define = {w = "k*(t + 1)", W = "sum(w[t]*g[t], t, 0, T - 1)"}
        [recurrence]
        step = ["d[t+1] <= d[t] - w*g[t]"]
        always = ["d[t] >= 0"]
        [[claim]]
        name = "mean"
        statement = "W/T <= d[0]/T"
    """,
    "rounding": """
        assume = ["integer(n)", "x > n"]
        [[claim]]
        name = "up"
        statement = "ceil(x) >= n + 1"
    """,
}


@cache
def proved(name, claim=None):
    study = study_from_text(STUDIES[name], name) if name in STUDIES else load(name)
    claim = find_claim(study, claim) if claim else study.claims[0]
    conjecture = pose(study, claim)
    return prove(conjecture, claim.invariants, seconds=300).certificate, conjecture


def statement(source):
    return " ".join(source[source.index("\nTheorem ") : source.rindex("\nProof.")].split())


@pytest.mark.parametrize("claim", ["theorem", "theorem_sharp"])
def test_the_posters_theorems_compile(claim, coqc):
    assert objection(coq_source(*proved("sgd-lower-bound", claim)), coqc) == ""


@pytest.mark.parametrize("name", STUDIES)
def test_each_kind_of_study_compiles(name, coqc):
    assert objection(coq_source(*proved(name)), coqc) == ""


def test_the_studies_compiled_here_use_every_rule():
    certificates = [proved("sgd-lower-bound", "theorem")[0], *(proved(n)[0] for n in STUDIES)]
    used = {fact.rule.keyword for c in certificates for fact in from_json(c).facts}
    # test_pi.py and test_checker_sums.py compile the others.
    assert used >= set(RULES) - {"pi"} - LATER_RULES


def test_the_theorem_is_stated_as_the_user_stated_it():
    assert statement(coq_source(*proved("switch"))) == (
        "Theorem rate (K q : R) (x : nat -> R) : integer K -> K >= 1 -> 0 <= q -> q <= 1 -> "
        "x 1%nat = q -> (forall t : nat, (1 <= t)%nat -> "
        "x (t + 1)%nat = (If INR t >= K then q * x t else q * x t / 2)) -> "
        "forall t : nat, (1 <= t)%nat -> 0 <= x t /\\ x t <= q ^ t."
    )
    assert "forall t : Z, (-2 <= t)%Z -> IZR t > " in statement(coq_source(*proved("negative")))
    assert "forall" not in statement(coq_source(*proved("rounding")))


def test_abbreviations_are_kept_when_the_conjecture_is_given():
    certificate, conjecture = proved("sgd-lower-bound", "theorem")
    assert statement(coq_source(certificate, conjecture)).endswith(
        "forall t : nat, mu < L / 18 -> "
        "Y t >= N_poster / (2 * mu) / (mu * INR t + 2 * mu * ln (INR t + 1) + W_poster)."
    )
    assert "let " not in statement(coq_source(certificate))
    assert "let at' (t : nat) := I / (INR t + 1) in" in statement(coq_source(*proved("names")))


def test_the_manual_shows_the_theorem_that_is_written():
    manual = (Path(__file__).parents[3] / "docs/coq.md").read_text(encoding="utf-8")
    assert statement(coq_source(*proved("sgd-lower-bound", "theorem"))) in " ".join(manual.split())


def test_derived_facts_are_hypotheses_only_where_the_proof_cites_them():
    certificate, conjecture = proved("sgd-lower-bound", "theorem")
    rules = [fact.rule for fact in from_json(certificate).facts]
    cited = {rule.number for rule in rules if rule.keyword == "given" and rule.source == "known"}
    recurrence = conjecture.recurrence
    assert len(cited) < len(recurrence.known)
    hypotheses = statement(coq_source(certificate)).count("(forall t")
    assert hypotheses == len(recurrence.step) + len(recurrence.always) + len(cited)


def test_a_file_has_only_the_lemmas_that_it_uses():
    source = coq_source(*proved("rounding"))
    assert "Lemma ceil_above" in source
    assert not re.search(r"Definition power|Lemma log_|_induction", source)


@pytest.mark.parametrize(
    ("true", "false"), [("ceil x >= n + 1.", "ceil x >= n + 2."), ("x > n ->", "x >= n ->")]
)
def test_a_falsified_statement_does_not_compile(true, false, coqc):
    source = coq_source(*proved("rounding"))
    assert source.count(true) == 1
    assert "Error" in objection(source.replace(true, false), coqc)


def test_an_admitted_lemma_is_noticed(coqc):
    source = "Lemma gap : False. Admitted. Print Assumptions gap."
    assert objection(source, coqc) == "axiom gap"


def test_power_has_its_usual_values_where_rpower_does_not(coqc):
    wanted = {"floor", "power", "whole_part", "power_integer", "pow_of_zero"}
    imports, *rest = paragraphs()
    checks = """
        Theorem values : power 0 0 = 1 /\\ power 0 (1/2) = 0 /\\ power (-2) 3 = -8.
        Proof. rewrite !power_integer, pow_of_zero by lra; simpl; lra. Qed.
        Print Assumptions values.
    """
    theory = [paragraph.text for paragraph in rest if paragraph.declares & wanted]
    assert objection("\n".join([imports.text, *theory, checks]), coqc) == ""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mu", "mu"),
        ("S", "S"),
        ("R", "R'"),
        ("forall", "forall'"),
        ("step_0", "step_0'"),
        ("dot(a, m)", "dot_a_m"),
        ("2nd", "x2nd"),
        ("_", "x_"),
        ("", "x"),
        ('*) Axiom no : False. (* "', "Axiom_no_False"),
    ],
)
def test_a_name_becomes_one_identifier(name, expected):
    assert identifier(name) == expected


def test_the_name_of_a_claim_stays_a_name():
    certificate, conjecture = proved("rounding")
    renamed = replace(conjecture, name="up : True. Admitted. (*")
    source = coq_source({**certificate, "theorem": encode_theorem(renamed)})
    assert source == re.sub(
        r"(Theorem|Assumptions) up\b", r"\1 up_True_Admitted", coq_source(certificate)
    )


def test_a_certificate_that_does_not_prove_the_claim_is_refused():
    certificate, _ = proved("rounding")
    with pytest.raises(NotExportable, match="another theorem"):
        coq_source(certificate, proved("switch")[1])
    with pytest.raises(NotExportable, match="checker rejects"):
        coq_source({**certificate, "lemmas": []})


def test_a_certificate_too_large_for_coq_is_refused():
    certificate, _ = proved("rounding")
    with pytest.raises(NotExportable, match="above 500,000"):
        coq_source({**certificate, "lemmas": certificate["lemmas"] * 1000})


def test_the_text_does_not_depend_on_the_process():
    certificate, _ = proved("switch")
    code = "import json, proofs.coq; print(proofs.coq.coq_source(json.loads(input())), end='')"
    again = subprocess.run(
        [sys.executable, "-c", code],
        input=json.dumps(certificate),
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert again.stdout == coq_source(certificate)
