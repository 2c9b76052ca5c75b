"""`simulate`, against recurrences and NumPy loops written out here."""

import json
import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from numerics.simulation import runs as running
from proofs.errors import InputError
from proofs.study.files import study_from_text
from rateproof.api.simulate.function import simulate
from rateproof.cli import app

POSTER = {"mu": 1, "L": 19}
CONSTRUCTION = str(Path(__file__).parents[1] / "data/construction.toml")


def problem(component, random, start='start = "xi"', assume="[]"):
    laws = "\n".join(f'{name} = "{law}"' for name, law in random.items())
    text = f'assume = {assume}\n[problem]\ncomponent = "{component}"\n{start}\n'
    return study_from_text(f"{text}[problem.random]\n{laws}\n", "mine.toml")


RIDGE = "s*norm(w - xi)^2/2 + norm(w)^2/4"
LAWS = {"s": "uniform(0, 2)", "xi": "gaussian(m, 3)"}
LEAST_SQUARES = problem(
    "(dot(x, w - v) - e)^2/2", {"x": "gaussian(m, 3)", "e": "normal(1, 1/4)"}, 'start = "0"'
)


def agrees(estimate, expected):
    close = abs(estimate.mean - expected) < 4 * estimate.standard_error
    return close and estimate.standard_error < 0.03 * expected


def last(*study, **options):
    return simulate(*study, **options).values[-1]


def test_the_posters_first_errors():
    found = simulate(values=POSTER, at=[0, 1, 2], runs=50_000, dim=3).values
    for estimate, expected in zip(found, [1, 334 / 361, 77774906 / 90573095], strict=True):
        assert agrees(estimate, expected)
        assert estimate.exact == pytest.approx(expected, rel=1e-14)
    # ‖w₀ − w*‖² is χ² with 3 degrees of freedom, over 3.
    assert found[0].standard_error == pytest.approx(math.sqrt(2 / 3 / 50_000), rel=0.03)


@pytest.mark.parametrize(
    ("method", "step", "settings"),
    [
        ("sgd", "optimal", {}),
        ("sgd", "Y[t]/(2*Y[t] + N + W + mean(s^2))", {"batch": "1 + min(t, 3)"}),
        ("sgd", "0.3", {"average": "uniform"}),
        ("heavy-ball", "1/(t + 4)", {"momentum": "t/(t + 3)", "average": "t^2"}),
        ("nesterov", "0.2", {"momentum": 0.6, "batch": 2, "average": "sqrt(t + 1)"}),
    ],
)
def test_linear_methods_match_their_exact_moments(method, step, settings):
    options = {"method": method, "step": step, "settings": settings, "values": {"norm(m)": 4}}
    for e in simulate(problem(RIDGE, LAWS), at=[0, 1, 3, 20], runs=20_000, dim=2, **options).values:
        assert agrees(e, e.exact)


@pytest.mark.parametrize("moment", [{}, {"M0": -0.4}])
def test_a_start_given_by_y0(moment):
    study = problem(RIDGE, LAWS, 'Y0 = "2"')
    values = {"norm(m)": 4, **moment}
    for e in simulate(study, values=values, step="0.5", at=[1, 2], runs=100_000, dim=2).values:
        assert agrees(e, e.exact)


def test_adagrad_with_a_full_covariance_matches_a_numpy_loop():
    sigma, m, random = np.array([[2.5, 1], [1, 0.5]]), np.array([3, -1]), np.random.default_rng(0)
    w, squares = random.multivariate_normal(m, sigma, 20_000), 0
    for _ in range(10):
        s, xi = random.uniform(0, 2, (len(w), 1)), random.multivariate_normal(m, sigma, len(w))
        g = s * (w - xi) + w / 2
        squares += g * g
        w -= g / np.sqrt(squares)
    errors = ((w - m / 1.5) ** 2).sum(axis=1)
    options = {"method": "adagrad", "step": 1, "covariance": sigma, "vectors": {"m": m}}
    assert agrees(last(problem(RIDGE, LAWS), at=10, runs=10_000, **options), errors.mean())


def test_least_squares_matches_a_numpy_loop():
    variances, m, v = np.array([2.5, 0.5]), np.array([1, 0.5]), np.array([1, -2])
    hessian = np.diag(variances) + np.outer(m, m)
    minimizer, random = v + np.linalg.solve(hessian, m), np.random.default_rng(0)

    def gradients(w):
        x = random.normal(m, np.sqrt(variances), w.shape)
        return ((x * (w - v)).sum(axis=1) - random.normal(1, 0.5, len(w)))[:, None] * x

    noise = (gradients(np.tile(minimizer, (400_000, 1))) ** 2).sum(axis=1).mean()
    w = np.zeros((50_000, 2))
    for _ in range(15):
        full = np.linalg.norm((w - minimizer) @ hessian, axis=1, keepdims=True)
        w -= 0.5 / (noise + full) * gradients(w)
    options = {"covariance": variances, "vectors": {"m": m, "v": v}, "at": [0, 15], "runs": 5000}
    first, final = simulate(LEAST_SQUARES, step="0.5/(N + norm(grad_F))", **options).values
    assert first.mean == pytest.approx(minimizer @ minimizer)
    assert agrees(final, ((w - minimizer) ** 2).sum(axis=1).mean())


def test_the_oracles_step_goes_below_the_printed_bound():
    found = last("oracle-step", at=1000, runs=20_000)
    printed = (400 / 114) / 2 / (1000 + 2 * math.log(1001) + 400 / 228)
    assert found.mean + 10 * found.standard_error < printed
    assert abs(found.mean - 0.00041) < 4 * math.hypot(found.standard_error, 0.00002)


@pytest.mark.parametrize("step", [None, "1/((t + 2)*s)"])
def test_the_running_mean_rule(step):
    for e in simulate("running-mean", values={"T": 5}, step=step, at="1,30", runs=2000).values:
        assert agrees(e, 5 / (e.t + 1))


def test_the_oracles_vectors_mean_what_they_say():
    one = "(norm(grad_F - mu*(w - w_star)) + norm(grad_f - s*(w - xi)) + norm(w_star - m) + 1)"
    options = {"values": {**POSTER, "mu": 0.5, "norm(m)": 3}, "at": 5, "runs": 100}
    assert last(step=f"{one}/30", **options).mean == pytest.approx(
        last(step="1/30", **options).mean
    )


def test_y_without_a_formula_is_estimated_from_cohorts():
    # The branch makes the step count as random, though it is the optimal deterministic one.
    step = "mu*Y[t]/(S*(Y[t] + T)) if norm(grad_F) >= 0 else 0"
    result = simulate(values=POSTER, step=step, at=50, runs=10_000)
    assert result.values[0].exact is None
    assert "cohorts" in result.notes[0]
    assert agrees(result.values[0], last(values=POSTER, at=50, runs=2).exact)


@pytest.mark.parametrize("step", ["0.1", "Y[t]/10"])
def test_results_do_not_depend_on_how_the_work_is_split(step, monkeypatch):
    options = {"step": step, "at": [0, 7, 40], "runs": 1001, "settings": {"batch": 2}}
    alone = simulate("adam", workers=1, **options)
    assert simulate("adam", workers=3, **options) == alone
    assert simulate("adam", seed=1, **options).values != alone.values
    monkeypatch.setattr(running, "WORK_PER_LEG", 10_000)
    monkeypatch.setattr(running, "WAVE_BLOCKS", 3)
    with ThreadPoolExecutor(5) as pool:
        assert simulate("adam", executor=pool, **options) == alone
    assert last("adam", **options | {"at": 40}) == alone.values[-1]


def test_a_dask_cluster_gives_the_same_numbers():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = simulate("adam", at=20, runs=300, scheduler=cluster.scheduler_address)
    assert remote == simulate("adam", at=20, runs=300)


def test_memory_does_not_grow_with_the_steps():
    def peak(steps):
        tracemalloc.start()
        simulate("adam", at=steps, runs=8, dim=1, workers=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(200_000) < peak(10) + 200_000


def test_divergence_is_reported():
    result = simulate(values=POSTER, step=5, at=[1, 60, 3000], runs=200)
    early, growing, overflowed = result.values
    assert result.diverged
    assert early.diverged == 0 < growing.diverged
    assert 1e6 < growing.mean < math.inf
    assert (overflowed.mean, overflowed.diverged) == (math.inf, 200)
    assert result.notes[0].startswith("Diverged")
    assert json.loads(json.dumps(result.to_json(), allow_nan=False))["values"][2]["mean"] == "inf"


def test_a_blown_up_run_is_not_blamed_on_its_step():
    result = simulate(values=POSTER, step="9*norm(w)/norm(w)", at=3000, runs=20)
    assert result.values[0].diverged == 20


def test_divergence_in_mean_square_alone_is_reported():
    # η > 2μ/S = 0.299, yet almost every run stays bounded.
    result = simulate(values=POSTER, step=0.35, at=1000, runs=200)
    assert not result.diverged
    assert result.notes[0].startswith("Diverges in mean square")


@pytest.mark.parametrize(
    "saved",
    [
        b"0.75 0.25\n0.25 0.25\n",
        b"\xef\xbb\xbf0.75,0.25\r\n0.25, 0.25\r\n\r\n",
        b"# from savetxt\n7.5e-01\t2.5e-01\n2.5e-01\t2.5e-01",
    ],
)
def test_covariance_files_as_people_save_them(saved, tmp_path):
    (tmp_path / "sigma.csv").write_bytes(saved)
    expected = last("adam", covariance=[[0.75, 0.25], [0.25, 0.25]], at=5, runs=50)
    assert last("adam", covariance=[f"xi={tmp_path / 'sigma.csv'}"], at=5, runs=50) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "adamw"}, "method: unknown method .*adam"),
        ({"method": "adam"}, "no optimal step.*step='"),
        ({"settings": ["momentum=0.5"]}, "sgd has no setting `momentum`.*heavy-ball"),
        ({"method": "adam", "step": 1, "settings": ["beta2=1"]}, "beta2.*below 1"),
        ({"settings": ["batch=1.5"], "step": 1}, "batch.*whole number"),
        ({"settings": ["average=3 - t"], "step": 0.1}, "at t = 4, `average`"),
        ({"settings": ["batch=f"], "step": 1}, "formula in `t`"),
        ({"step": "1/t"}, "at t = 0, the step is not a finite number"),
        ({"step": "sqrt(1 - norm(w))"}, "the step is not a finite number"),
        ({"step": "grad_f"}, "is a vector"),
        ({"step": "c/(t + 1)"}, "no value for c"),
        ({"step": "f*Y[t+1]"}, "only sequence"),
        ({"step": "f*Y[t]", "runs": 100}, "at least 960"),
        ({"step": "1/s", "settings": ["batch=2"]}, "many samples"),
        ({"step": "__import__('os').getcwd()"}, "step: "),
        ({"values": {"mu": 1}}, "no value for L"),
        ({"values": {"mu": 1, "L": 1}}, "assume"),
        ({"values": {**POSTER, "nu": 1}}, "no parameter nu"),
        ({"values": {**POSTER, "T": "1e400"}}, "beyond"),
        ({"runs": 1}, "2 runs"),
        ({"runs": "1e9"}, "100,000,000"),
        ({"at": "1e18"}, "rateproof eval"),
        ({"at": "1e9", "runs": "1e6"}, "limit is 1e\\+13"),
        ({"at": "-1"}, "^at: "),
        ({"dim": 0}, "^dim: "),
        ({"dim": "1e9"}, "limit is 100,000"),
        ({"seed": -1}, "^seed: "),
        ({"workers": 0}, "at least 1"),
        ({"covariance": "0.5,0.6"}, "trace of Σ is 1.1"),
        ({"covariance": "0.5,0.5", "dim": 3}, "dimension 3"),
        ({"covariance": "2,-1"}, "semi-definite"),
        ({"covariance": [[0.5, 1], [1, 0.5]]}, "semi-definite"),
        ({"covariance": [[0.5, 0.1], [0, 0.5]]}, "not symmetric"),
        ({"covariance": "0.5,nan"}, "finite"),
        ({"covariance": "0,5;0,5"}, "commas or spaces"),
        ({"covariance": "missing.csv"}, "neither a file nor numbers"),
        ({"covariance": "zeta=1"}, "write xi="),
        ({"vectors": "m=3,4", "values": {**POSTER, "norm(m)": 6}}, r"norm\(m\) = 5"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        simulate(**{"values": POSTER, "at": 5, "runs": 50} | options)


def test_studies_that_cannot_be_simulated():
    with pytest.raises(InputError, match=r"needs a \[problem\]"):
        simulate("nguyen-hogwild")
    with pytest.raises(InputError, match=r"no value for norm\(m\)"):
        simulate(problem(RIDGE, LAWS))
    with pytest.raises(InputError, match="not strongly convex"):
        simulate(LEAST_SQUARES, step=1, covariance="3,0", vectors=["m=1,0", "v=1,1"])


def test_the_command_prints_one_object():
    options = "--set mu=1 --set L=20 --set T=2 --at 10,200 --runs 500 --dim 3 --seed 4 --json"
    result = CliRunner().invoke(app, ["simulate", CONSTRUCTION, *options.split()])
    found = json.loads(result.stdout)
    assert (result.exit_code, found["kind"], found["dimension"]) == (0, "simulation", 3)
    assert [value["t"] for value in found["values"]] == [10, 200]
    assert all(0 < float(v["standard_error"]) < float(v["mean"]) for v in found["values"])


def test_another_method_drops_the_settings_that_it_lacks():
    result = simulate("adam", method="rmsprop", at=1, runs=2)
    assert result.settings == {"decay": "0.99", "epsilon": "1e-8"}
