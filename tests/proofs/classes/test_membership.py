"""Which assumptions a problem meets. Expected constants are worked out by hand."""

import pytest
import sympy

from proofs.classes.membership import membership_of
from proofs.errors import InputError
from proofs.language import parse_formula
from proofs.study.files import study_from_text
from proofs.symbolic import to_sympy
from rateproof.studies import load


def problem(curvature="s", assume=(), component=None, **laws):
    random = "\n".join(f'{name} = "{law}"' for name, law in laws.items())
    component = component or f"({curvature})*norm(w - xi)^2/2"
    toml = f"""assume = {["T > 0", *assume]}
        [problem]
        component = "{component}"
        start = "xi"
        [problem.random]
        xi = "gaussian(m, T)"
        {random}"""
    return study_from_text(toml, "test")


def findings(study):
    return {a.label: found for a, found in membership_of(study).findings.items()}


def same(formula, expected):
    return sympy.simplify(to_sympy(formula) - to_sympy(parse_formula(expected))) == 0


def names(membership, status="met"):
    return {functions.name for functions in membership.classes(status)}


def test_the_posters_construction():
    study = load("sgd-lower-bound")
    found = findings(study)
    assert {label for label, f in found.items() if f.status != "met"} == {"2", "7"}
    assert found["2"].status == found["7"].status == "fails"
    assert same(found["3"].constants["mu"], "mu")
    assert same(found["4"].constants["L"], "mu")
    assert same(found["4c"].constants["L"], "L")
    assert same(found["5"].constants["L"], "L^2/(3*(L - mu))")
    assert same(found["6"].constants["N"], "mu*L^2*T/(3*(L - mu))")
    assert names(membership_of(study)) == {"F_str", "F_sm", "F_smc", "F_esm"}


def test_additive_noise_is_as_smooth_as_its_mean_and_still_has_no_bounded_gradient():
    found = findings(load("additive-noise"))
    assert all(same(found[label].constants["L"], "mu") for label in ("4", "4c", "5"))
    assert same(found["6"].constants["N"], "sigma^2")
    assert found["7"].status == "fails"


def test_unbounded_curvature_is_expected_smooth_without_smooth_components():
    study = load("ridge")
    assert names(membership_of(study)) == {"F_str", "F_sm", "F_esm"}
    assert names(membership_of(study), "fails") == {"F_smc", "F_lip"}
    assert same(findings(study)["5"].constants["L"], "(mu^2 + (mu + lambda)^2)/(mu + lambda)")


@pytest.mark.parametrize(
    ("curvature", "assume", "laws", "convex", "smooth"),
    [
        ("s", [], {"s": "uniform(-1, 3)"}, "fails", "3"),
        ("s", [], {"s": "mixture(1/10, -5, 9/10, 1)"}, "fails", "5"),
        ("s", ["v > 0"], {"s": "normal(1, v)"}, "fails", "fails"),
        ("s^2", [], {"s": "normal(0, 1)"}, "met", "fails"),
        ("s^2", [], {"s": "uniform(-2, 1)"}, "met", "4"),
        ("2 - s", [], {"s": "exponential(1)"}, "fails", "fails"),
        ("s*(1 - s)", [], {"s": "beta(2, 2)"}, "met", "1/4"),
        ("s*r", ["a > 0"], {"s": "uniform(0, a)", "r": "uniform(1, 2)"}, "met", "2*a"),
        ("s", ["a > 0", "b > 0"], {"s": "mixture(1/2, a, 1/2, b)"}, "met", "max(a, b)"),
        ("s", [], {"s": "density(2*x, 0, 1)"}, "met", "1"),
        # Each of these is true for some allowed parameters and false for others.
        ("s", ["-1 < a < 1"], {"s": "uniform(a, 2)"}, "undecided", "2"),
        ("s", ["v >= 0"], {"s": "normal(1, v)"}, "undecided", "undecided"),
        ("s", ["0 <= p <= 1/4"], {"s": "mixture(p, -1, 1 - p, 1)"}, "undecided", "1"),
        ("1 + c*s", ["c >= 0"], {"s": "exponential(1)"}, "met", "undecided"),
        # An open range with equal ends is empty, and would prove s + r >= 0.
        ("s + r", ["a == -1"], {"s": "uniform(a, -1)", "r": "uniform(0, 4)"}, "fails", "a + 4"),
    ],
)
def test_convexity_and_smoothness_of_components(curvature, assume, laws, convex, smooth):
    found = findings(problem(curvature, assume, **laws))
    assert found["1"].status == convex
    if smooth in ("fails", "undecided"):
        assert found["4c"].status == smooth
    else:
        assert same(found["4c"].constants["L"], smooth)


def test_a_negative_value_at_one_point_is_no_failure():
    found = findings(problem("1 if s > 0 else -1", s="uniform(0, 1)"))
    assert found["1"].status == "met"


def test_a_curvature_made_of_the_sample_vector_is_not_called_bounded():
    found = findings(problem(component="norm(xi)^2*norm(w)^2/2"))
    assert found["1"].status == "met"
    assert found["4c"].status == found["5"].status == "undecided"
    assert "Tr Σ" in found["5"].reason


def test_a_heavy_tail_breaks_the_second_moments():
    # E s = 2 and E s² = ∞.
    study = problem(s="density(2/x^3, 1, inf)")
    assert findings(study)["5"].status == findings(study)["6"].status == "fails"
    assert names(membership_of(study)) == {"F_str"}


def test_a_class_is_undecided_only_while_no_assumption_fails():
    membership = membership_of(problem(assume=["-1 < a < 1"], s="uniform(a, 2)"))
    assert names(membership, "undecided") == {"F_sm", "F_smc"}
    members = {name: entry["member"] for name, entry in membership.to_json()["classes"].items()}
    assert members == {"F_str": True, "F_sm": None, "F_smc": None, "F_esm": True, "F_lip": False}
    with pytest.raises(TypeError):
        bool(next(iter(membership.findings.values())))


def test_a_problem_that_is_not_strongly_convex_is_told_so():
    with pytest.raises(InputError, match="not strongly convex"):
        membership_of(problem(s="uniform(-1, 1)"))
