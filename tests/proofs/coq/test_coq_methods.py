"""From a study with [let] to a theorem that Coq accepts."""

import re
from functools import cache
from pathlib import Path

import pytest

from benchmarks.coq import extent, objection
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import (
    ByCombination,
    Citation,
    Link,
    ListedFact,
    VectorProof,
    WeightedFact,
)
from proofs.claims.conjectures import pose
from proofs.coq import NotExportable, coq_source
from proofs.coq.names import identifier
from proofs.formula.tree import T, VectorName
from proofs.rates.search import TheoremSearch
from proofs.study.files import study_from_text
from rateproof.studies import bundled_text

STUDIES = {
    "names": """
        assume = ["0 < E < 1/Rplus", "Rplus > 0"]
        [let]
        space = "operator(strongly_monotone(Rplus), lipschitz(Rplus))"
        u = "zero(space)"
        nil = "vector"
        [recurrence]
        start = 1
        initial = ["link_1[1] = nil"]
        step = ["link_1[t+1] = link_1[t] - E*space(link_1[t])"]
        [[claim]]
        name = "monotone"
        statement = "norm(link_1[t] - u)^2 <= (1 - E*Rplus)^(2*t - 2)*norm(nil - u)^2"
    """,
    "polyak": """
        [let]
        f = "function(convex)"
        x_star = "minimizer(f)"
        x0 = "vector"
        [recurrence]
        initial = ["x[0] = x0"]
        step = ["g[t] = subgradient(f, x[t])", "x[t+1] = x[t] - g[t]/norm(g[t])^2"]
        always = "0 <= t + 7"
        [[claim]]
        name = "length"
        statement = "dot(x[t] - x[t+1], g[t]) <= 1 + t*norm(x0)^2 + 7*norm(x0)^2"
    """,
    "noise": """
        [let]
        x0 = "vector"
        [recurrence]
        step = ["g[t] ~ unbiased(x0, 1)"]
        [[claim]]
        name = "second_moment"
        statement = "mean(norm(g[t])^2) <= norm(x0)^2 + 1"
    """,
}


def conjecture_of(name):
    text = STUDIES.get(name) or bundled_text(name)
    study = study_from_text(text, name)
    return pose(study, next(c for c in study.claims if name in STUDIES or c.name == "rate"))


@cache
def source_of(name):
    conjecture = conjecture_of(name)
    return coq_source(TheoremSearch(conjecture).run(seconds=300).certificate, conjecture)


def statement(source):
    return " ".join(source[source.index("\nTheorem ") : source.rindex("\nProof.")].split())


def test_a_whole_theorem_compiles_whatever_its_names(coqc):
    source = source_of("names")
    assert objection(source, coqc) == ""
    assert extent(source) == "whole"
    assert "Theorem monotone' (E' : space)" in source


def weighted_source():
    """The claim of "polyak" is a square with the weight t + 7."""
    square = WeightedFact(T + 7, ListedFact("norm_square", (VectorName("x0"),)))
    conjecture = conjecture_of("polyak")
    link = Link(
        (), conjecture.statement, ByCombination(((square,),), (Citation("always", 0, Position(0)),))
    )
    return coq_source(VectorProof(conjecture, link).to_json())


@pytest.mark.parametrize(
    ("true", "false", "error"),
    [("t + 7", "t + 8", "not a valid field equation"), ("<= 1 + ", "<= 0 + ", "Error")],
)
def test_a_changed_weight_or_a_stronger_statement_does_not_compile(true, false, error, coqc):
    head, theorem = " ".join(weighted_source().split()).split(" Theorem length ")
    assert true in theorem
    assert error in objection(f"{head} Theorem length {theorem.replace(true, false)}", coqc)


def test_a_denominator_that_only_a_line_makes_nonzero_is_a_hypothesis(coqc):
    source = weighted_source()
    assert objection(source, coqc) == ""
    assert "assumed_1: norm(g[t])^2 != 0 (so that a formula is defined)" in source
    assert "assumed_1 : forall t : R, integer t -> 0 <= t -> norm (g t) ^ 2 <> 0," in source


def test_the_scalar_part_of_a_stochastic_theorem_compiles(coqc):
    source = source_of("sgd-convex-average")
    assert objection(source, coqc) == ""
    assert extent(source) == "scalar part"
    assert "t stands for mean(f(sum(x[k], k, 1, t)/t) - f(x_star))" in source
    assert re.search(r"assumed_\d+: .*mean\(norm\(x\[t\+1\] - x_star\)\^2\)", source)


def test_the_manual_shows_the_theorem_that_is_written():
    manual = (Path(__file__).parents[3] / "docs/coq.md").read_text(encoding="utf-8")
    assert statement(source_of("gd-convex")) in " ".join(manual.split())


def test_a_claim_with_no_scalar_part_is_refused():
    with pytest.raises(NotExportable, match="no scalar part"):
        source_of("noise")


def test_a_scalar_theorem_keeps_names_that_only_vectors_need():
    assert [identifier("monotone"), identifier("line_1")] == ["monotone", "line_1"]
