"""Parameters for which a method cannot be run do not drop out of a proved claim unseen."""

import pytest

import rateproof
from numerics.instances import search
from proofs.claims.conjectures import pose
from proofs.discovery.inquiry import Inquiry
from proofs.discovery.methods.bench import MethodBench
from rateproof.theorems import decide_theorem

LET = {"f": "function(smooth(L), strongly_convex(mu))", "x_star": "minimizer(f)", "x0": "vector"}


def moved(size):
    return f"x[t+1] = x[t] - {size}*grad(f, x[t])"


def verdict(*step, assume=("0 < mu <= L",), always=(), when=()):
    """The claim holds at any point, so only the method's domain can stand in its way."""
    study = rateproof.study(
        assume=list(assume),
        let=LET,
        recurrence={"initial": ["x[0] = x0"], "step": list(step), "always": list(always)},
        claim=[{"name": "c", "statement": "f(x_star) <= f(x[t])", "when": list(when)}],
    )
    return decide_theorem(pose(study, study.claims[0]), (), (), seconds=120)


@pytest.mark.parametrize(
    ("step", "more", "reason"),
    [
        (["x[t+1] = x[t] - grad(f, x[t])/(L - mu)"], [], "1/(L - mu) is defined"),
        (["eta[t] == 1/(L - mu)", moved("eta[t]")], [], "1/(L - mu) is defined"),
        ([moved("sqrt(1 - c*t)")], ["c >= 0"], "sqrt(1 - c*t) is defined"),
        ([moved("(1/c if t > 2 else 1)")], ["c >= 0"], "allow c = 0, t = 3"),
        (["x[t+1] = sum(x[k]/(k + c), k, 0, t)"], ["c >= 0"], "allow c = 0"),
        (["x[t+1] = prox(f, c, x[t])"], ["c <= 1"], "0 < c"),
        (["b[t] ~ bernoulli(c)", moved("b[t]")], ["c > 0"], "0 <= 1 - c"),
    ],
)
def test_a_method_that_has_no_value_for_some_parameters_is_not_proved(step, more, reason):
    found = verdict(*step, assume=["0 < mu <= L", *more])
    assert found.verdict == "undecided"
    assert reason in found.reason


@pytest.mark.parametrize(
    "changes", [{"assume": ["0 < mu < L"]}, {"when": ["mu < L"]}], ids=["assume", "when"]
)
def test_ruling_those_parameters_out_gives_the_proof(changes):
    found = verdict(moved("1/(L - mu)"), **changes)
    assert (found.verdict, found.reason) == ("proved", "")


@pytest.mark.parametrize(
    "value", ["x[t] - grad(f, x[t])/(mu*t) if t > 0 else x[t]", "sum(x[k]/k, k, 1, t)"]
)
def test_an_if_guards_its_branches_and_a_range_its_terms(value):
    found = verdict(f"x[t+1] = {value}")
    assert (found.verdict, found.reason) == ("proved", "")


@pytest.mark.parametrize(
    ("step", "changes", "granted"),
    [
        ([moved("sqrt(L - mu)")], {"assume": ["mu > 0"]}, "sqrt(L - mu) is defined"),
        ([moved("sqrt(c)")], {"always": ["norm(x[t] - x_star)^2 <= c"]}, "sqrt(c) is defined"),
        (["x[t+1] ~ unbiased(x[t], L - 1)"], {}, "0 <= L - 1"),
        ([moved("c")], {"assume": ["0 < mu <= L", "c <= 1/(L - mu)"]}, "1/(L - mu) is defined"),
        ([moved("sqrt(1 - norm(x[t]))")], {}, "sqrt(1 - norm(x[t])) is defined"),
        (["x[t+1] = x[t]/norm(x[t])"], {}, "1/norm(x[t]) is defined"),
    ],
)
def test_what_the_declarations_or_the_run_may_guarantee_is_stated(step, changes, granted):
    found = verdict(*step, **changes)
    assert found.verdict == "proved"
    assert f"only the runs in which {granted}" in found.reason


@pytest.mark.parametrize(("assumed", "is_offered"), [("0 < mu <= L", False), ("0 < mu < L", True)])
def test_find_offers_nothing_that_check_leaves_undecided(assumed, is_offered):
    study = rateproof.study(
        assume=[assumed],
        let=LET,
        recurrence={"initial": ["x[0] = x0"], "step": [moved("1/(L - mu)")]},
        claim=[{"name": "c", "statement": "f(x_star) <= f(x[t])"}],
    )
    bench = MethodBench(
        Inquiry(study, None, [], None, None).unanswered(), search, 120, lambda _: None
    )
    assert (bench.proved(study.claims[0]) is not None) == is_offered
