"""`compare`, at a small size."""

import csv
import json
import math
from dataclasses import replace
from fractions import Fraction

import pytest
from typer.testing import CliRunner

from numerics.simulation import tuner
from numerics.simulation.entrants import hogwild_step
from proofs.errors import InputError
from proofs.formula.tree import T, lift
from proofs.study.files import study_from_text
from rateproof.api.compare import bounds
from rateproof.api.compare.files import NAMES
from rateproof.api.compare.function import compare
from rateproof.api.simulate.bench import Choices, bench_of
from rateproof.api.simulate.function import simulate
from rateproof.cli import app

STUDY = """
assume = ["0 < mu <= L/2", "T > 0"]
[problem]
component = "s*norm(w - xi)^2/2"
start = "xi"
[problem.random]
s = "mixture(1 - mu/L, uniform(0, mu/(1 - mu/L)), mu/L, uniform(0, L))"
xi = "gaussian(m, T)"
[algorithm]
step = "any"
[[claim]]
name = "sharp"
statement = "N/(mu*(mu*t + 2*W)) <= Y[t]"
when = ["t >= 10"]
[[claim]]
name = "false"
statement = "Y[t] >= T"
[[claim]]
name = "elsewhere"
statement = "Y[t] >= 0"
when = ["L > 100*mu"]
[[claim]]
name = "known_false"
statement = "Y[t] >= 2*T"
expect = "refuted"
"""
VALUES = {"mu": 1, "L": 20, "T": 1}
S, STEPS = 400 / 57, 100
TINY = {"steps": 10, "trials": 2, "runs": 20}


def own(component, law='xi = "gaussian(0, 1)"'):
    text = f'[problem]\ncomponent = "{component}"\nY0 = "1"\n[problem.random]\n{law}'
    return study_from_text(text, "own.toml")


@pytest.fixture(scope="module", autouse=True)
def no_hurry():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bounds, "SECONDS_PER_CLAIM", 300)
        yield


@pytest.fixture(scope="module")
def study():
    return study_from_text(STUDY, "study.toml")


@pytest.fixture(scope="module")
def result(study, tmp_path_factory):
    out = tmp_path_factory.mktemp("compare")
    return compare(study, values=VALUES, steps=STEPS, trials=20, runs=3000, dim=4, out=out)


def named(items, name):
    return next(item for item in items if item.name == name)


def test_the_baseline_is_the_exact_optimum(result):
    y = 1
    for _ in range(STEPS):
        y -= y * y / (S * (y + 1))
    assert result.methods[0].values[-1].mean == pytest.approx(y, rel=1e-12)


def test_tuned_sgd_comes_close_to_the_optimum_and_does_not_pass_it(result):
    gain, spread = result.gain(named(result.methods, "SGD"))
    assert 0.8 < gain < 1 + 4 * spread


def test_normalised_steps_gain_on_this_problem(result):
    assert result.gain(named(result.methods, "RMSprop"))[0] > 2
    last = named(result.methods, "running-mean rule").values[-1]
    assert abs(last.mean - 1 / (STEPS + 1)) < 4 * last.standard_error


def test_each_row_is_repeated_by_simulate(study, result):
    for curve in result.methods[1:]:
        algorithm = {"method": curve.method, "step": curve.step, "settings": curve.settings}
        again = simulate(study, values=VALUES, at=STEPS, runs=3000, dim=4, **algorithm)
        assert again.values[0].mean == pytest.approx(curve.values[-1].mean, rel=1e-9)


def test_lower_bounds_come_from_the_claims(result):
    (bound,) = (bound for bound in result.bounds if bound.side == "lower")
    assert (bound.name, bound.status) == ("sharp", "proved")
    assert bound.applies_to == "SGD with deterministic steps"
    assert min(bound.values) == 10
    assert bound.values[STEPS] == pytest.approx(1 / (1 + STEPS / S))
    notes = " ".join(result.notes)
    assert "false is left out: `rateproof check` refutes it" in notes
    assert "elsewhere is left out" in notes
    assert "known_false" not in notes


def test_the_upper_bound_uses_the_doubled_noise_and_holds(result):
    bound, burn_in = named(result.bounds, "burn_in"), 80 * (20 / (2 * S) - 1)
    assert min(bound.values) >= burn_in
    assert bound.values[STEPS] == pytest.approx(16 * 2 * S / (STEPS - burn_in + 80))
    curve = named(result.methods, "SGD, 2/(mu*t + 4*L)")
    assert curve.step == "2/(t + 80)"
    for ceiling in (bound, named(result.bounds, "improved")):
        assert (ceiling.side, ceiling.status) == ("upper", "proved")
        assert all(e.exact < ceiling.values.get(e.t, math.inf) for e in curve.values)


def test_unbounded_curvature_gives_the_least_l_that_the_bound_needs():
    study = own("s*norm(w - xi)^2/2", 'xi = "gaussian(0, 1)"\ns = "exponential(3)"')
    # E s = 3 and E s² = 18, so L = 6.
    bench = bench_of(study, Choices())
    assert hogwild_step(bench.space, *bench.blueprint.curvatures()) == lift(Fraction(2, 3)) / (
        T + 8
    )


def test_the_files(result):
    table, curves, png, pdf = result.files
    rows = {row["name"]: row for row in csv.DictReader(table.read_text().splitlines())}
    assert float(rows["Adam"]["gain"]) == result.gain(named(result.methods, "Adam"))[0]
    assert (rows["Adam"]["kind"], rows["sharp"]["kind"]) == (
        "tuned simulation",
        "proved lower bound",
    )
    assert curves.read_text().count("Adam,") == len(result.methods[0].values)
    assert png.read_bytes().startswith(b"\x89PNG")
    assert pdf.read_bytes().startswith(b"%PDF")


def test_tuning_is_equal_and_on_other_samples(monkeypatch):
    tried, plan = [], tuner.plan
    monkeypatch.setattr(tuner, "plan", lambda trial: tried.append(trial) or plan(trial))
    study = own("norm(w - xi)^2")
    found = compare(study, steps=10, trials=7, runs=256, workers=2)
    adam, nesterov = (
        [(e.runs, e.stream) for e in tried if e.optimizer.method == method]
        for method in ("adam", "nesterov")
    )
    assert adam == nesterov == [(128, 1)] * 7 + [(2048, 2)] * 5
    trial = tried[-1]
    reported = replace(trial, stream=0)
    assert tuner.run([plan(trial)]) != tuner.run([plan(reported)])
    assert compare(study, steps=10, trials=7, runs=256, workers=1) == found


def test_least_squares_is_compared_with_tuned_sgd():
    found = compare(own("(dot(xi, w) - 1)^2/2"), covariance="0.9,0.1", **TINY)
    assert found.to_json()["baseline"] == "SGD"
    assert not found.bounds
    assert "no exact recurrence" in found.notes[0]


def test_a_problem_without_noise(tmp_path):
    found = compare(own("norm(w)^2/2", ""), out=tmp_path, **TINY)
    assert found.methods[0].values[-1].mean == 0
    assert len(found.files) == len(NAMES)


def test_a_users_file_is_kept(tmp_path):
    (tmp_path / "compare.png").write_text("mine")
    with pytest.raises(InputError, match=r"compare\.png"):
        compare("adam", out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "options", [{"steps": 1}, {"trials": 0}, {"trials": "1e9"}, {"steps": "1e9"}, {"runs": 1}]
)
def test_sizes_out_of_range(options):
    with pytest.raises(InputError, match=next(iter(options))):
        compare("adam", **options)


def test_the_command_includes_the_studys_own_algorithm():
    options = ["compare", "adam", "--steps", "10", "--trials", "2", "--runs", "20", "--json"]
    found = json.loads(CliRunner().invoke(app, options).stdout)
    assert found["kind"] == "simulation"
    assert (found["methods"][-1]["name"], found["methods"][-1]["method"]) == (
        "the study's own",
        "adam",
    )
