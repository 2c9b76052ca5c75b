"""Every kind of result as the last line of a cell, in one real Jupyter kernel."""

import os
import re
from pathlib import Path

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).parents[2]
SETUP = """
import dataclasses, rateproof as rp
claims = {"rate": "a[t] <= c/(t + 1)", "wrong": "a[t] <= c/(t + 2)"}
lemma = rp.study(
    title="Halving <b>$5 and $6</b>", assume=["c > 0"], values={"c": 8},
    recurrence={"initial": "a[0] == c", "step": "a[t+1] == a[t]/2"},
    claim=[{"name": name, "statement": statement} for name, statement in claims.items()],
)
lemma = dataclasses.replace(lemma, origin="<i>mine")
coins = rp.study(
    assume=["0 < p < 1"], values={"p": "1/2"},
    problem={"component": "(w - z)^2/2", "start": "z", "random": {"z": "bernoulli(p)"}},
)
method = rp.study(
    assume=["L > 0"], let={"f": "function(convex, smooth(L))", "x0": "vector"},
    recurrence={"initial": "x[0] = x0", "step": "x[t+1] = x[t] - 3*grad(f, x[t])/L"},
    claim={"name": "descent", "statement": "f(x[t+1]) <= f(x[t])"},
)
report = rp.check(lemma, timeout=300, evidence=False)
false = rp.check(method, timeout=300, evidence=False)["descent"]
found = rp.find(lemma, claim="wrong", timeout=300)
"""
MATH, TABLE = "text/markdown", "text/html"
CELLS = {
    "lemma": (MATH, r"a_t \le \frac{c}{t + 1}", "a[t+1] == a[t]/2"),
    "coins": (MATH, r"z \sim", "bernoulli(p)"),
    "method": (MATH, r"\nabla f(x_t)", "function(convex, smooth(L))"),
    "report": (MATH, "| wrong | refuted |", "1 proved, 1 refuted"),
    "report['rate']": (MATH, "**Theorem**", "rate: proved"),
    "report['wrong'].counterexample": (MATH, "claim fails", "left side"),
    "false": (MATH, "In dimension $1$", "descent: refuted"),
    "false.counterexample": (MATH, "In dimension $1$", "fails in dimension 1"),
    "false.counterexample.instance": ("text/plain", "x0", "dimension: 1"),
    "rp.verify(report['rate'].certificate)": ("text/plain", "a[t", "accepted"),
    "rp.derive(coins)": (MATH, r"\mathbb{E}", "w_star"),
    "rp.classes(coins, timeout=300)": (TABLE, "<img", "convex components"),
    "found": (MATH, "    [[claim]]", "ready to paste"),
    "found.repairs": ("text/plain", "a[t] <=", "verdict: refuted"),
    "rp.eval(lemma, at=[3])": (TABLE, "<td", "a[3] = 1"),
    "rp.sweep(lemma, 'rate', steps=9)": (TABLE, "&lt;i&gt;mine", "No violation"),
    "rp.simulate(coins, at=[0, 3, 9], runs=50)": (TABLE, "<img", "0.025"),
    "rp.compare(coins, steps=10, runs=40, trials=4)": (TABLE, "<img", "out='DIR'"),
    "rp.export(lemma, out='x', check=True)": (TABLE, "<td", "without `check`"),
    "rp.examples()": (TABLE, "<td", "sgd-lower-bound"),
    "rp.examples('jaggi-frank-wolfe')": (MATH, "**Claim**", "[[claim]]"),
}
SLIPS = [
    "rp.eval(lemma, values={'c': -1})",
    "rp.sweep(lemma)",
    "rp.simulate(coins, runs=1)",
    "rp.compare(coins, dim=0)",
    "rp.classes(coins, dim=0)",
    "rp.check(lemma, timeout=-1)",
    "rp.find(lemma, claim='rate', unknowns=['K'])",
    "rp.export(lemma, out='x', width=1)",
    "open('x.json', 'w').close(); rp.verify('x.json')",
]


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    sources = [SETUP, *(f"it = {x}\nprint(repr(it))\nit" for x in CELLS), *SLIPS]
    book = new_notebook(cells=list(map(new_code_cell, sources)))
    client = NotebookClient(book, allow_errors=True, coalesce_streams=True, startup_timeout=300)
    own = {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(folder)}
    client.execute(cwd=folder, env=os.environ | own)
    assert book.cells[0].outputs == []
    return dict(zip([*CELLS, *SLIPS], (cell.outputs for cell in book.cells[1:]), strict=True))


@pytest.mark.parametrize("source", CELLS)
def test_a_result_shows_itself(notebook, source):
    kind, rich, plain = CELLS[source]
    assert [output.output_type for output in notebook[source]] == ["stream", "execute_result"]
    printed, shown = notebook[source]
    assert re.fullmatch(r"<.{5,120}>\n", printed.text)
    assert rich in shown.data[kind]
    assert plain in shown.data["text/plain"]
    assert not re.search(r"Op\(|Sym\(|Fraction\(|--[a-z]{2}", shown.data["text/plain"])
    assert not re.search(r"<b>|<i>|\$5 and", shown.data.get(MATH, "") + shown.data.get(TABLE, ""))


@pytest.mark.parametrize("source", SLIPS)
def test_an_error_names_no_option(notebook, source):
    [error] = notebook[source]
    assert error.ename == "InputError"
    assert "--" not in error.evalue
