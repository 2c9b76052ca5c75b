import json
from fractions import Fraction

import mpmath
import pytest
from typer.testing import CliRunner

import rateproof
from rateproof.api.evaluate import view
from rateproof.cli import app

POSTER = ("--set", "mu=1", "--set", "L=19")


def run(*args):
    return CliRunner().invoke(app, ["eval", *map(str, args)])


def stated(step, first="y[0] == 1", **keys):
    return rateproof.study(recurrence={"initial": first, "step": step, **keys})


def test_the_poster_against_its_recurrence_for_u():
    values = json.loads(run(*POSTER, "--at", "0,2,3000,1e18", "--digits", 60, "--json").stdout)
    first, second, late, far = values["values"]
    assert (first["exact"], second["exact"]) == ("1", "77774906/90573095")
    with mpmath.workdps(90):
        rho, u = mpmath.mpf(54) / 361, mpmath.mpf(1)
        for _ in range(3000):
            u += rho * u / (u + 1 - rho)
        assert mpmath.mpf(late["lower"]) < 1 / u < mpmath.mpf(late["upper"])
        assert late["value"] == mpmath.nstr(1 / u, 60, strip_zeros=False)
        u = 1 / mpmath.mpf(far["value"])
        assert u + (1 - rho) * mpmath.log(u) <= 1 + rho * int(far["t"]) <= u + mpmath.log(u)
    assert "mpmath" in late["methods"]


def test_precision_rises_by_itself_where_errors_are_amplified():
    study = stated("y[t+1] == 4*y[t]*(1 - y[t])", "y[0] == 1/3")
    (term,) = rateproof.eval(study, at=1500, digits=15).values
    with mpmath.workdps(600):
        expected = mpmath.sin(2**1500 * mpmath.asin(mpmath.sqrt(mpmath.mpf(1) / 3))) ** 2
        assert term.value == mpmath.nstr(expected, 15, strip_zeros=False)


def test_digits_that_cannot_be_confirmed_are_not_printed():
    result = rateproof.eval(stated("y[t+1] == y[t]^2/2"), at="1e18")
    (term,) = result.values
    assert (term.value, term.lower[0], term.complete) == (None, "-", False)
    assert "Not all digits" in result.notes[0]


def test_an_exact_zero_is_shown_as_zero():
    (term,) = rateproof.eval(stated("y[t+1] == y[t] - 1/10"), at=10).values
    assert (term.value, term.lower, term.upper, term.exact) == ("0", "0", "0", 0)


def test_another_sequence_and_a_coupled_study():
    assert "exactly 18036/250895" in run(*POSTER, "--sequence", "η", "--at", 1).output
    (term,) = rateproof.eval("ridge", at="1e18").values
    assert term.methods == ("series in 1/t",)
    study = stated(["a[t+1] == sqrt(a[t] + b[t])", "b[t+1] == b[t]/10"], ["a[0] == 1", "b[0] == 1"])
    (term,) = rateproof.eval(study, at="1e17", digits=3, sequence="b").values
    assert term.value == "1.00e-100000000000000000"


def test_inequalities_run_at_equality_and_broken_conditions_are_reported():
    result = rateproof.eval("rakhlin-lemma1", values={"G": 1, "lam": 1}, at=[2, 3])
    assert [term.exact for term in result.values] == [-3, Fraction(1, 4)]
    assert any("t = 2" in note and "d[t] >= 0" in note for note in result.notes)


def test_a_breach_between_the_indices_is_reported_and_the_values_are_called_no_bound():
    notes = " ".join(rateproof.eval("rakhlin-lemma1", values={"G": 1, "lam": 1}, at=9).notes)
    assert "At t = 2 these values break d[t] >= 0" in notes and "no bound" in notes


def test_a_very_long_value_is_rounded_on_screen_and_exact_in_json():
    arguments = "jaggi-frank-wolfe", "--set", "C=1/2^7000", "--set", "delta=0", "--set", "h[0]=1"
    assert f"C = about {mpmath.nstr(mpmath.mpf(2) ** -7000, 10)[:9]}" in run(*arguments).output
    stored = json.loads(run(*arguments, "--json").stdout)["parameters"]["C"]
    assert Fraction(stored) == Fraction(1, 2**7000)


def test_a_long_iteration_is_announced(monkeypatch, capsys):
    monkeypatch.setattr(view, "monotonic", iter([0.0, 2.0]).__next__)
    report = view.forecasting(lambda done, total: None)
    for done in (2000, 4000, 6000, 8000):
        report(done, 246_000)
    assert capsys.readouterr().err == "Iterating 246,000 steps will take about 0:02:00.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--set", "mu=1"), "--set L=VALUE"),
        (("--set", "mu=1", "--set", "L=1"), "assume"),
        ((*POSTER, "--at", "1.5"), "whole number"),
        ((*POSTER, "--at", "-1"), "before the first index"),
        ((*POSTER, "--at", "1e101"), "1e100"),
        ((*POSTER, "--digits", "0"), "--digits"),
        ((*POSTER, "--digits", "1e6"), "limit"),
        ((*POSTER, "--digits", "5000", "--at", "1e18"), "2,000 digits"),
        ((*POSTER, "--sequence", "Z"), "Y, eta"),
        (("--set", "mu=1", "--set", "L=1e12", "--at", "1e18"), "limit of 100,000,000"),
        (("fista-momentum", "--at", "1e18"), "limit of 100,000,000"),
        (("qa-sqrt2", "--set", "x[1]=3"), "x[1] < 2"),
        (("qa-finite-horizon", "--set", "n=1", "--at", "1e4"), "too large"),
    ],
)
def test_bad_input_names_the_cause(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2
    assert message in result.output


def test_an_undefined_step_is_named():
    with pytest.raises(rateproof.InputError, match=r"y\[t\]/\(t - 3\) is undefined"):
        rateproof.eval(stated("y[t+1] == y[t]/(t - 3)"), at=9)
