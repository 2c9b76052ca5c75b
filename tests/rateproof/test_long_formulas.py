"""Flat sums and products that are longer than Python's stack is deep."""

import pytest

import rateproof


def row(operator, item):
    return operator.join([item] * 1500)


def saved(folder, source):
    (folder / "study.toml").write_text(source)
    return folder / "study.toml"


@pytest.mark.parametrize(
    ("step", "statement"),
    [
        ("x[t]/2", f"{row('+', 'a')} <= a"),
        ("x[t]/2", f"{row('*', '2')}*x[t] <= a"),
        ("x[t]/2", f"a <= min({row(',', '0')})"),
        (f"({row('+', 'x[t]')})/750", "x[t] <= a"),
    ],
    ids=["sum", "product", "min", "step"],
)
def test_a_false_claim_is_refuted(tmp_path, step, statement):
    study = saved(
        tmp_path,
        f"""
        assume = ["a > 0"]
        recurrence = {{ initial = ["x[0] == a"], step = ["x[t+1] == {step}"] }}
        claim = [{{ name = "long", statement = "{statement}" }}]
        """,
    )
    assert rateproof.check(study, timeout=600)["long"].verdict == "refuted"
    assert rateproof.sweep(study, values={"a": 1}, steps=3, engine="mpmath").violations


def test_a_long_step_size_is_simulated_like_its_short_form(tmp_path):
    def means(step):
        source = f"""
        [problem]
        component = "norm(w - xi)^2/2"
        start = "xi"
        random = {{ xi = "gaussian(m, 1)" }}
        [algorithm]
        step = "1/({step} + 2)"
        """
        result = rateproof.simulate(saved(tmp_path, source), at=[3], runs=10)
        return [estimate.mean for estimate in result.values]

    assert means(row("+", "t")) == pytest.approx(means("1500*t"))
