"""`classes`: the bounds, the factors and their marks, in every output."""

import json
import subprocess
from dataclasses import replace
from fractions import Fraction

import pytest
from typer.testing import CliRunner

import rateproof
from numerics.arithmetic.formula import Formula
from proofs import checker
from proofs.classes.definitions import A_EXTSGD, A_SGD, A_STOCH, F_ESM, F_SM, F_SMC, Rate
from proofs.decision import verdict_on
from proofs.formula.text import text
from rateproof.cli import app
from rateproof.poster import survey as poster
from rateproof.studies import bundled_text


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def survey():
    return rateproof.classes()


@pytest.fixture
def without_proofs(monkeypatch):
    """A landscape in which nothing gets proved. It bypasses the cache."""
    for name in ("decide", "decide_theorem"):
        monkeypatch.setattr(poster, name, lambda conjecture, *_, **__: verdict_on(conjecture))
    return lambda: poster.poster_landscape.__wrapped__(poster.searching.__wrapped__(1))


def test_the_factors_end_in_the_posters_cap(survey):
    found = survey.to_json()
    assert [
        (f["value"], f["status"], f["every_t"], f["conditional"]) for f in found["factors"]
    ] == [
        ("32", "proved", False, False),
        ("32", "proved", True, False),
        ("8", "proved", True, False),
        ("775*d", "cited", False, False),
        ("8*775*d", "cited", False, True),
        ("32*775*d", "cited", False, True),
    ]
    assert found["conventions"] == {"Assumption 6": "64", "printed": "128"}


def test_what_is_proved_and_what_is_only_claimed(survey):
    bounds = survey.landscape.bounds
    assert bounds["B"].rates[Rate(F_SM, A_SGD)].status == "proved"
    claimed = bounds["B"].rates[Rate(F_SM, A_EXTSGD)]
    assert claimed.status == "cited" and "refuted" in claimed.caveats[0]
    assert {rate.algorithms for rate in bounds["sharp"].rates} == {A_SGD}
    assert {basis.status for basis in bounds["earlier"].rates.values()} == {"cited"}
    assert bounds["improved"].rates[Rate(F_ESM, A_STOCH)].status == "proved"
    assert bounds["improved"].rates[Rate(F_SMC, A_SGD)].status == "proved"
    (whole,) = (v for v in survey.landscape.verdicts if v.name == "improved on F_smc")
    assert "a random function with mean f" in str(checker.check(whole.certificate))
    assert Rate(F_SM, A_SGD) not in bounds["improved"].rates


def test_without_certificates_nothing_is_proved(survey, without_proofs):
    found = replace(survey, landscape=without_proofs())
    marks = [basis for bound in found.bounds for basis in bound.rates.values()]
    assert {basis.status for basis in marks + [f.basis for f in found.factors]} == {
        "cited",
        "undecided",
    }
    assert all(factor.when is None for factor in found.factors)
    assert "refuted" not in json.dumps(found.to_json())
    assert found.status == 3


def test_the_factors_follow_the_bounds(monkeypatch, without_proofs):
    def looser(name):
        return bundled_text(name).replace("<= 32*N", "<= 50*N")

    monkeypatch.setattr("rateproof.studies.bundled_text", looser)
    assert [text(factor.value) for factor in without_proofs().factors[:3]] == ["50", "50", "8"]


@pytest.mark.parametrize("smoothness", [2, 19, 300])
def test_the_bounds_enclose_exact_iterations(survey, smoothness):
    """The construction at μ = T = 1, iterated here from its closed form."""
    square = Fraction(smoothness**2, 3 * (smoothness - 1))
    values = {"mu": 1, "L": smoothness, "N": square, "Y0": 1, "W": square / 2}
    values = {name: Fraction(value) for name, value in values.items()}
    sharp, improved = (Formula(survey.landscape.bounds[n].formula) for n in ("sharp", "improved"))
    error = worst = Fraction(1)
    for t in range(200):
        low, high = sharp.exact(values, t), improved.exact(values, t)
        assert low <= error <= worst <= high <= 8 * low
        step = Fraction(2, t + 4 * smoothness)
        error = (1 - 2 * step + square * step**2) * error + step**2 * square
        worst = (1 - step) * worst + 2 * square * step**2


def test_the_schedule_tends_to_four_thirds_of_the_optimum():
    values = {"mu": 1, "L": 20, "T": 1}
    fixed, best = (
        Fraction(rateproof.eval(name, values=values, at="1e12").to_json()["values"][0]["value"])
        for name in ("fixed-schedule", "sgd-lower-bound")
    )
    assert abs(fixed / best - Fraction(4, 3)) < Fraction(1, 10**8)


def test_files_hold_a_figure_and_a_certificate_for_each_proof(tmp_path):
    result = run("classes", "--out", tmp_path, "--dim", "1e3", "--json")
    assert result.exit_code == 0
    proved = [c for c in json.loads(result.stdout)["claims"] if c["verdict"] == "proved"]
    certificates = list(tmp_path.glob("*.classes.json"))
    assert len(certificates) == len(proved) + 1  # And the lower bound on this problem.
    for path in certificates:
        checker.check(json.loads(path.read_text()))
    assert (tmp_path / "classes.png").read_bytes().startswith(b"\x89PNG")


def test_the_figure_spans_the_cap(survey):
    low, high = replace(survey, dimension=10).figure().axes[0].lines[-1].get_xdata()
    assert high / low == pytest.approx(32 * 775 * 10)


def test_a_users_file_is_not_overwritten(tmp_path):
    (tmp_path / "classes.png").write_text("mine")
    assert run("classes", "--out", tmp_path).exit_code == 2
    assert (tmp_path / "classes.png").read_text() == "mine"


def test_the_screen_ends_in_the_cap():
    result = run("classes", "additive-noise")
    assert result.exit_code == 0
    assert "32·775·d" in "".join(result.stdout.splitlines()[-2:])
    assert "N := sigma^2" in result.stdout


def own_problem(component, start, **random):
    problem = {"component": component, **start, "random": random}
    return rateproof.classes(rateproof.study(assume=["R >= 0"], problem=problem)).to_json()[
        "problem"
    ]


def test_the_lower_bound_is_decided_on_the_problem_itself():
    # At w0 = b every sampled gradient is 2b, so one step reaches the minimiser.
    noisy = own_problem("s*norm(w)^2/2 + (2 - s)*dot(b, w)", {"start": "b"}, s="uniform(1, 3)")
    assert (noisy["lower"], noisy["upper"]) == ("refuted", "proved")
    assert "norm(b) = " in noisy["fails_at"]
    plain = own_problem("norm(w)^2/2 + dot(z, w)", {"Y0": "R"}, z="gaussian(0, 1)")
    assert (plain["lower"], plain["when"]) == ("proved", ["Y0 > 0"])


def test_a_studys_own_names_are_not_those_of_the_classes():
    study = rateproof.study(
        index="k",
        assume=["t > 0", "d > 0", "L > 0", "mu > 0"],
        problem={
            "component": "(L + t)*norm(w)^2/2 + dot(z, w)",
            "Y0": "mu",
            "random": {"z": "gaussian(0, d)"},
        },
    )
    own = rateproof.classes(study).to_json()["problem"]
    assert own["constants"] == {"mu": "L + t", "L": "L + t", "N": "d", "Y0": "mu"}
    assert own["lower"] == "proved"


def test_a_problem_without_noise_gets_its_classes_and_a_reason():
    assert "N is 0" in own_problem("s*norm(w)^2", {"Y0": "1"}, s="uniform(0, 1)")["omitted"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["upper-bound"], "needs a [problem]"),
        (["--dim", "0"], "at least 1"),
        (["--dim", "1e400"], "limit"),
        (["--timeout", "nan"], "seconds"),
    ],
)
def test_bad_input(arguments, advice):
    result = run("classes", *arguments)
    assert result.exit_code == 2 and advice in result.output


def test_derive_names_the_classes():
    assert "In F_str, F_sm, F_esm. Not in F_smc, F_lip." in run("derive", "ridge").stdout
    found = json.loads(run("derive", "ridge", "--json").stdout)
    assert found["assumptions"]["4c"]["status"] == "fails"
    assert found["classes"]["F_esm"]["member"] is True


def test_the_report_has_the_section_and_compiles(tmp_path, pdflatex):
    study = replace(rateproof.load("additive-noise"), claims=(), symbols={"mu": r"\alpha"})
    rateproof.export(study, out=tmp_path)
    done = subprocess.run(
        [pdflatex, "-interaction=nonstopmode", "report"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout
    assert r"32 \cdot 775" in (tmp_path / "classes-factors.tex").read_text()
    assert r"\mu := \alpha" in (tmp_path / "classes-problem.tex").read_text()
    assert all("U+" not in path.read_text() for path in tmp_path.glob("classes-*.tex"))
