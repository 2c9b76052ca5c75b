"""One relation about vectors becomes a link. The checker judges each link that is found."""

import tomllib
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from proofs import checker
from proofs.budget import Budget
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import (
    ByFirstIndices,
    BySplit,
    Citation,
    Link,
    ListedFact,
    VectorProof,
    WeightedFact,
)
from proofs.claims.conjectures import pose
from proofs.formula.rationals import rational_value
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    MapName,
    Rel,
    Sym,
    T,
    Term,
    VectorName,
    call,
    lift,
    substitute,
)
from proofs.one_step.search import Demand, LemmaSearch
from proofs.prover import Open
from proofs.study.loader import study_from_data

ROOT = Path(__file__).parents[2]
METHODS, LEMMAS = ROOT / "rateproof/studies/methods", ROOT / "tests/data/lemmas"
TRAPS = ROOT / "tests/data/traps"


def theorems(path, **claim):
    """The claims of a study file, or one other claim under its hypotheses."""
    data = tomllib.loads(path.read_text())
    data |= {"claim": [{"name": "other", **claim}]} if claim else {}
    study = study_from_data(data, path.name)
    return [pose(study, each) for each in study.claims]


def method(name, statement=None, **claim):
    claim |= {"statement": statement} if statement else {}
    return theorems(METHODS / f"{name}.toml", **claim)[0]


def demand_of(theorem):
    return Demand(theorem.statement[0], theorem.when)


def searched(theorem):
    return LemmaSearch(theorem).prove(demand_of(theorem), Budget.of(60))


def accepted(theorem, link):
    assert isinstance(link, Link), link
    checker.check(
        VectorProof(replace(theorem, statement=link.statement, when=link.when), link).to_json()
    )
    return link


def proved(theorem):
    """As the theorem itself, so that the checker compares the link with the claim."""
    link = searched(theorem)
    assert isinstance(link, Link), link
    checker.check(VectorProof(theorem, link).to_json())
    return link


def facts_of(link):
    (terms,) = link.rule.parts
    return sorted(
        (term.fact.name, text(term.weight)) for term in terms if isinstance(term.fact, ListedFact)
    )


@pytest.mark.parametrize("path", sorted(LEMMAS.glob("*.toml")), ids=lambda path: path.stem)
def test_lemmas_from_the_literature_are_proved(path):
    for theorem in theorems(path):
        proved(theorem)


def test_the_interpolation_inequality_is_used_where_the_textbook_ones_fail():
    (theorem,) = theorems(TRAPS / "beyond-textbook-inequalities.toml")
    assert facts_of(proved(theorem)) == [("smooth_interpolation", "1")]


def test_the_proof_is_the_textbook_one():
    assert facts_of(proved(method("gd-convex"))) == [
        ("convex", "1"),
        ("norm_square", "t/(2*L)"),
        ("smooth_above", "t + 1"),
    ]


def test_equal_constants_are_a_case_of_their_own():
    rule = proved(method("gd-tight")).rule
    assert isinstance(rule, BySplit) and text(rule.on) == "L <= mu"


def test_first_indices_stand_apart_where_the_earlier_step_is_needed():
    # x[t] is y[t] at t = 0, and from then on its projection.
    study = LEMMAS / "projected-gradient.toml"
    data = tomllib.loads(study.read_text())
    data["recurrence"]["initial"].append("y[0] = x0")
    data["recurrence"]["step"].append("y[t+1] = x[t] - grad(f, x[t])/L")
    data["claim"] = [{"name": "nearer", "statement": "norm(x[t] - x_star) <= norm(y[t] - x_star)"}]
    study = study_from_data(data, study.name)
    links = VectorProof(theorem := pose(study, study.claims[0]), proved(theorem)).links
    assert any(isinstance(link.rule, ByFirstIndices) for link in links)


@pytest.mark.parametrize(
    "name",
    [
        "cocoercive-nonconvex",
        "mean-of-norm",
        "noise-at-new-point",
        "same-component-twice",
        "step-depends-on-draw",
    ],
)
def test_false_lemmas_stay_open(name):
    (theorem,) = theorems(TRAPS / f"{name}.toml")
    result = searched(theorem)
    assert isinstance(result, Open) and not result.timed_out
    assert "false" not in result.reason


def test_an_open_lemma_names_parameters_at_which_no_combination_was_found():
    theorem = method("gd-nonconvex", "f(x[t+1]) <= f(x[t]) - 3*eta/4*norm(grad(f, x[t]))^2")
    result = searched(theorem)
    assert not LemmaSearch(theorem).is_plausible(demand_of(theorem), Budget.of(60))
    values = dict(part.split(" = ") for part in result.reason.split(" exist at ")[1].split(", "))
    # The descent lemma gives the factor 1 - eta*L/2, and is tight.
    assert float(values["eta"]) * float(values["L"]) > 1 / 2


def test_a_value_that_may_be_infinite_is_named():
    result = searched(
        method("proximal-gradient-convex", "f(x_star) + h(x_star) <= f(x[t]) + h(x[t])")
    )
    assert result.reason.endswith("h(x[t]) may be infinite")


def test_too_many_points_give_up_at_once():
    result = searched(method("gd-convex", "f(x[9]) - f(x_star) <= L*R^2/38"))
    assert "more than 7 points" in result.reason and not result.timed_out


def test_a_spent_budget_is_reported_and_not_remembered():
    theorem = method("gd-convex")
    search = LemmaSearch(theorem)
    assert search.prove(demand_of(theorem), Budget.of(0)).timed_out
    accepted(theorem, search.prove(demand_of(theorem), Budget.of(60)))


def test_an_induction_hypothesis_with_a_power_is_used():
    bound = "norm(x[{0}] - x_star)^2 <= (1 - mu*eta)^({0})*norm(x0 - x_star)^2"
    proved(method("gd-strongly-convex", bound.format("t+1"), when=bound.format("t")))


def test_an_earlier_link_is_cited():
    step = method("gd-strongly-convex")
    search = LemmaSearch(step)
    link = search.prove(demand_of(step), Budget.of(60))
    far = method(
        "gd-strongly-convex", "norm(x[t+2] - x_star)^2 <= (1 - mu*eta)^2*norm(x[t] - x_star)^2"
    )
    known = (Citation(link, 0, Position(0)), Citation(link, 0, Position(1)))
    assert (
        link
        in accepted(far, search.prove(Demand(far.statement[0], (), known), Budget.of(60))).supports
    )


def with_unknown():
    """A step 1/L lowers L*x^2/2 by norm(grad)^2/(2*L), and no smooth function by less."""
    f, c = MapName("f"), Sym("c")
    decrease = c * call("norm", call("grad", f, Term("x"))) ** 2
    relation = Rel("<=", call("apply", f, Term("x", 1)) + decrease, call("apply", f, Term("x")))
    return LemmaSearch(method("gd-convex")), Demand(relation), c


def test_probe_finds_the_best_constant():
    search, demand, c = with_unknown()
    found = search.probe([demand], [c], {Sym("L"): Fraction(4)}, Budget.of(60), {c: -1})
    assert found[c] == pytest.approx(1 / 8, rel=1e-3)


def test_fit_gives_constants_that_can_be_proved():
    search, demand, c = with_unknown()
    square = call("norm", Term("x")) ** 2
    at_least = Demand(Rel("<=", square / (2 * Sym("L")), c * square))
    values = next(search.fit([demand, at_least], [c], Budget.of(60)))
    assert rational_value(substitute(values[c], {Sym("L"): lift(4)})) == Fraction(1, 8)


def test_combination_supplies_membership_and_signs():
    theorem = method("frank-wolfe", "norm(x[t] - x_star)^2/L <= D^2/L")
    fact = ListedFact("diameter", (MapName("C"), Sym("D"), Term("x"), VectorName("x_star")))
    search, terms = LemmaSearch(theorem), [WeightedFact(1 / Sym("L"), fact)]
    accepted(theorem, search.combination(demand_of(theorem), terms, Budget.of(60)))
    wrong = search.combination(demand_of(theorem), [WeightedFact(ONE, fact)], Budget.of(60))
    assert "do not add up" in wrong.reason


def test_domain_of_a_function_that_may_be_infinite():
    theorem = method("proximal-gradient-convex")
    search, value = LemmaSearch(theorem), call("apply", MapName("h"), Term("x"))
    assert isinstance(search.domain(value, (), Budget.of(60)), Open)
    (citation,) = search.domain(value, (Rel("<=", ONE, T),), Budget.of(60))
    link = accepted(theorem, citation.source)
    assert link.statement == (Rel("<=", call("outside", MapName("h"), Term("x")), ZERO),)
