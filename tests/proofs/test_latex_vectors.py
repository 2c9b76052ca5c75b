"""Whatever a proof about vectors displays must be true. Runs in the plane check that, in floats."""

import math
import operator
import re
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest

import rateproof
from proofs.checker.vectors.facts import SPECIAL, listed
from proofs.claims.conjectures import pose
from proofs.formula.text import text as plain_text
from proofs.formula.tree import (
    BoundVariable,
    If,
    Index,
    MapName,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    sequence_names,
)
from proofs.language import parse_formula, parse_relations
from proofs.latex.notation import printer_for
from proofs.latex.page import Chain, Page
from proofs.latex.vectors import inequalities
from proofs.latex.vectors.open_step import open_step_text
from proofs.latex.vectors.statement import vector_statement
from proofs.latex.vectors.telescoping import telescoping
from proofs.latex.verdict import argument, claimed
from rateproof.studies import load

METHODS = Path(__file__).parents[2] / "rateproof" / "studies" / "methods"
VALUES = {"mu": 0.3, "L": 1.7, "eta": 0.09, "sigma": 0.8, "p": 0.4, "alpha": 0.6, "G": 3.0}
VALUES |= {"R": 1.2, "D": 2 * math.sqrt(2), "f_inf": -0.2, "b": -0.2, "N": 0.64, "T": 3}
POINTS = {"x0": np.array([0.9, -0.6]), "x_star": np.zeros(2), "v": np.array([0.2, 0.7])}
TILT, ONE_WAY = np.array([0.3, -0.5]), np.array([0.6, 0.8])
ARITHMETIC = {
    "+": lambda *xs: sum(xs),
    "*": lambda *xs: reduce(operator.mul, xs),
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "min": min,
    "max": max,
    "sqrt": math.sqrt,
    "norm": np.linalg.norm,
    "dot": np.dot,
    "origin": lambda: np.zeros(2),
}
TOTALS = {"sum": sum, "prod": math.prod, "min_over": min, "max_over": max}


class NotDrawn(Exception):
    def __init__(self, draw, chance):
        self.draw, self.chance = draw, chance


@dataclass(frozen=True)
class Run:
    """f(x) = μ|x|²/2 + (L − μ)·Σ log cosh x, its components f ± ⟨TILT, x⟩, h(x) = |x|₁/5,
    the square C = [−1, 1]², and a rotation with a stretch as A. Each draw has two outcomes."""

    theorem: object
    names: dict
    outcome: dict = field(default_factory=dict)
    bound: dict = field(default_factory=dict)

    def outcomes(self, formula, t):
        """Its value and probability on each path that it depends on."""
        try:
            yield 1.0, self.value(formula, t)
        except NotDrawn as need:
            for side, chance in ((1, need.chance), (-1, 1 - need.chance)):
                further = replace(self, outcome={**self.outcome, need.draw: side})
                yield from ((chance * p, x) for p, x in further.outcomes(formula, t))

    def side(self, draw, chance=0.5):
        if draw not in self.outcome:
            raise NotDrawn(draw, chance)
        return self.outcome[draw]

    def value(self, node, t):
        match node:
            case Num(value):
                return float(value)
            case Sym(name) | Term(name) | TermAt(name) if name in self.names:
                return self.names[name](self, self.index(node, t))
            case Sym(name):
                return VALUES[name]
            case VectorName(name):
                return POINTS[name]
            case Index():
                return t
            case BoundVariable():
                return self.bound[node]
            case Named(_, body):
                return self.value(body, t)
            case Term(name) | TermAt(name):
                return self.term(name, self.index(node, t))
            case Over(name, body, variable, low, high):
                indices = range(int(self.value(low, t)), int(self.value(high, t)) + 1)
                runs = (replace(self, bound={**self.bound, variable: k}) for k in indices)
                return TOTALS[name]([run.value(body, t) for run in runs])
            case If(condition, then, otherwise):
                return self.value(then if self.value(condition, t) else otherwise, t)
            case Op("mean", (inner,)):
                return sum(p * x for p, x in replace(self, outcome={}).outcomes(inner, t))
            case Op(name, args) if name in ARITHMETIC:
                return ARITHMETIC[name](*(self.value(arg, t) for arg in args))
            case Op(name, (function, *args)):
                return self.mapped(name, function, t, *(self.value(arg, t) for arg in args))
        a, b = (self.value(side, t) for side in (node.ascending().left, node.ascending().right))
        tie = np.abs(a - b).max() < 1e-10
        return tie if node.op == "==" else (tie and "=" in node.op) or a < b

    def index(self, node, t):
        if isinstance(node, Term):
            return node.offset + (0 if node.fixed else t)
        return int(self.value(node.index, t)) if isinstance(node, TermAt) else t

    def term(self, name, k):
        if name == "lam":
            return (1 + math.sqrt(1 + 4 * self.term(name, k - 1) ** 2)) / 2 if k else 1.0
        if name == "eta":
            return 0.5 / (1 + k % 2)
        own = replace(self, names={})
        match value := self.theorem.setting.value_of(Term(name, k, fixed=True)):
            case Op("unbiased" | "near" as law, (centre, variance)):
                size = math.sqrt(own.value(variance, k))
                sign = self.side((name, k)) if law == "unbiased" else 1
                return own.value(centre, k) + sign * size * ONE_WAY
            case Op("bernoulli", (chance,)):
                return float(self.side((name, k), own.value(chance, k)) > 0)
        return own.value(value, k)

    def mapped(self, op, function, t, *args):
        (mu, L), x = (VALUES["mu"], VALUES["L"]), args[-1]
        if op == "linear_minimizer":
            return -np.sign(x)
        if op == "project":
            return np.clip(x, -1, 1)
        if function.name == "h":
            shrunk = np.sign(x) * np.maximum(abs(x) - args[0] / 5, 0)
            return shrunk if op == "prox" else abs(x).sum() / 5
        if function.name == "A":
            is_nonexpansive = "L" not in self.theorem.parameters
            a, b = (0.6, 0.8) if is_nonexpansive else (mu, math.sqrt(L**2 - mu**2))
            return np.array([[a, -b], [b, a]]) @ x
        tilt = 0 * TILT
        if function.name == "f_i":
            tilt = TILT * self.side(
                ("f_i", isinstance(function, MapName) or self.index(function, t) + 2)
            )
        if op == "apply":
            return mu * x @ x / 2 + (L - mu) * np.log(np.cosh(x)).sum() + tilt @ x
        return mu * x + (L - mu) * np.tanh(x) + tilt


@dataclass(frozen=True)
class RecordingPage(Page):
    shown: list = field(default_factory=list)

    def math(self, item):
        self.shown.append((printed := super().math(item), self.printer.meanings, [item]))
        return printed

    def display(self, items, end=""):
        self.shown.append((printed := super().display(items, end), self.printer.meanings, items))
        return printed


@cache
def verdict_of(name, claim):
    return rateproof.check(METHODS / f"{name}.toml", claim, evidence=False)[claim]


def page_of(name, kind=Page):
    return kind(printer_for(load(METHODS / f"{name}.toml")))


def relations_in(items):
    for item in items:
        if isinstance(item, Chain):
            sides = [item.first, *(side for _, side in item.links)]
            links = zip(item.links, sides, strict=False)
            yield from (Rel(op, left, right) for (op, right), left in links if op[0] in "<=>")
        elif isinstance(item, Rel):
            yield item


def meaning(formula, names):
    """The formula in t at an index, where `names` says what its own names stand for."""
    return lambda run, k: replace(run, names=names).value(formula, k)


def displayed(name, claim):
    """The proof's text, and its relations, each with a run that knows the letters in it."""
    verdict, page = verdict_of(name, claim), page_of(name, RecordingPage)
    assert verdict.verdict == "proved"
    text, theorem = argument(page, verdict), verdict.conjecture
    shown = [entry for entry in page.shown if entry[0].strip() in text]
    letters, found = {}, []
    for _, _, items in shown:
        for own in relations_in(items):
            if isinstance(own.left, Named) and own.left.body == own.right:
                letters[own.left.name] = meaning(own.right, {})
    letters |= {n.name: meaning(n.body, {}) for n in page.printer.varying if n.name not in letters}
    sums = {}
    for _, meanings, items in shown:
        names = {key: meaning(formula, letters) for key, formula in meanings.items()}
        for own in (own for own in relations_in(items) if own.left != T):
            if isinstance(own.left, Term) and own.op == "==" and isinstance(own.right, Over):
                sums[own.left.name] = meaning(own.right, names)
            found.append((own, Run(theorem, {**sums, **names})))
    return text, found


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("sgd-convex-average", "rate"),
        ("sgd-free-steps", "rate"),
        ("gd-convex", "rate"),
        ("proximal-sgd", "rate"),
        ("frank-wolfe", "rate"),
        ("extragradient-best", "rate"),
        ("l-svrg", "one_step"),
        ("ef21", "one_step"),
        ("nesterov-lambda", "one_step"),
        ("nesterov-lambda", "rate"),
    ],
)
def test_every_displayed_relation_holds(name, claim):
    _, found = displayed(name, claim)
    assert len(found) > 2
    for relation, run in found:
        for t in (1, 2):
            assert all(holds for _, holds in run.outcomes(relation, t)), (relation, t)


@pytest.mark.parametrize("name", ["ef21", "l-svrg", "nesterov-lambda"])
def test_the_weights_and_the_dropped_terms_add_up_to_the_claim(name):
    @dataclass(frozen=True)
    class Recipe(RecordingPage):
        phrases: list = field(default_factory=list)

        def phrase(self, items, end=""):
            self.phrases.append((printed := super().phrase(items, end), items))
            return printed

    verdict, page = verdict_of(name, "one_step"), page_of(name, Recipe)
    text, run = argument(page, verdict), Run(verdict.conjecture, {})

    def after(*openings):
        said = (
            items
            for x, items in page.phrases
            for o in openings
            if o + x.rstrip(" \n\\]")[:25] in text
        )
        return next(said, [])

    def slack(relation):
        return Op("mean", (relation.ascending().right - relation.ascending().left,))

    displays = [list(relations_in(items)) for x, _, items in page.shown if x.startswith("\n")]
    facts, weights = displays[0], after("multiplying by") or after("these with the weights")
    weights = weights * len(facts) if len(weights) == 1 else weights
    result = displays[-1][0] if "the last term" in text else verdict.conjecture.statement[0]
    parts = [weight * slack(fact) for weight, fact in zip(weights, facts, strict=True)]
    parts += after("dropping the term", "dropping the terms")
    assert sum(run.value(part, 1) for part in parts) == pytest.approx(run.value(slack(result), 1))


def test_a_wrong_display_would_be_noticed():
    _, found = displayed("sgd-convex-average", "rate")
    turned = [(Rel(r.op, r.right, r.left), run) for r, run in found if r.op != "=="]
    assert sum(not all(holds for _, holds in run.outcomes(r, 1)) for r, run in turned) >= 3


def test_the_theorem_is_stated_in_words():
    text = claimed(page_of("sgd-convex-average"), verdict_of("sgd-convex-average", "rate"))
    assert text.startswith(r"Let $f$ be $L$-smooth and convex, with a minimizer $x^\star$.")
    assert r"$g_t$ has mean $\nabla f(x_t)$ and variance at most $\sigma^2$" in text
    assert r"\mathbb{E}[f(\bar{x}_t) - f(x^\star)]" in text
    assert r"\bar{x}_t = \frac{1}{t} \sum_{k=1}^{t} x_k" in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fista", r"\operatorname{prox}_{h/L}\left(y_t - \frac{\nabla f(y_t)}{L}\right)"),
        ("douglas-rachford", r"w^\star = x^\star + \alpha \nabla f(x^\star)"),
        ("subgradient-strongly-convex", r"g_t \in \partial f(x_t), \qquad x_{t+1} = \Pi_C("),
        ("frank-wolfe", r"Start from any $x_0 \in C$"),
        ("halpern", r"$A$ be nonexpansive, with a fixed point $x^\star$"),
        ("l-svrg", r"$f_{i_t}$ is a fresh copy of $f_i$"),
        ("sgd-free-steps", r"Let $(\eta_t)$ be a deterministic sequence"),
        ("sgd-nonconvex-horizon", r"Let $T \ge 1$ be an integer"),
    ],
)
def test_the_notation_is_a_papers(name, expected):
    study = load(METHODS / f"{name}.toml")
    assert expected in vector_statement(page_of(name), pose(study, study.claims[1]))


def test_the_proof_names_its_inequalities_and_shows_no_bookkeeping():
    text, _ = displayed("sgd-convex-average", "rate")
    for words in ("convexity", "smoothness", "variance bound", "unbiased", "Summing", "Jensen"):
        assert words in text
    assert text.count("unbiased") == 1
    assert not re.search(r"outside|q_?\d|\\nabla f\(x\^\\star\)|We still have", text)


def test_a_bound_on_the_momentum_is_proved_and_not_only_stated():
    text, _ = displayed("nesterov-lambda", "rate")
    assert "We show by induction" in text
    assert "induction hypothesis" in text


def test_a_first_step_has_no_index_in_its_weights_and_is_shown_once():
    name = "projected-subgradient-strongly-convex"
    text = argument(page_of(name), verdict_of(name, "rate"))
    (first,) = (part for part in text.split("\n\n") if "f(x_1)" in part)
    assert r"\eta_t" not in first
    assert text.count(r"r_1 \le") == 1


def test_an_earlier_theorem_is_cited_and_not_proved_again():
    rate, page = verdict_of("gd-convex", "rate"), page_of("gd-convex")
    study = load(METHODS / "gd-convex.toml")
    lemma = pose(study, study.claims[0])
    assert "convexity" in argument(page, rate)
    cited = argument(page, rate, {"Lemma 1": lemma})
    assert "Lemma 1" in cited
    assert "convexity" not in cited
    other = replace(lemma, assume=(*lemma.assume, Rel("<", Sym("L"), Num(1))))
    assert "Lemma 1" not in argument(page, rate, {"Lemma 1": other})


@pytest.mark.parametrize(
    ("statement", "step", "expected"),
    [
        ("V[t] + S[t] <= c + t*s", "V[t+1] + e[t] <= V[t] + s", ("1", "1", 0)),
        ("2*V[t+1] + 2*(t + 1)*m[t] <= c", "V[t+1] + e[t] <= V[t]", ("1", "2", 1)),
        ("V[t] <= a^(2*t)*c", "V[t+1] <= a^2*V[t]", ("a^2", "1", 0)),
        ("V[t] + S[t] <= c", "V[t+1] + e[t] <= V[t] + s", None),
        ("V[t] <= c/(t + 1)", "V[t+1] <= V[t] - V[t]^2/c", None),
        ("V[t] <= c", "V[t+1] <= sqrt(V[t])", None),
    ],
)
def test_only_a_sum_of_the_steps_is_called_one(statement, step, expected):
    sums = {"S": "sum(e[k], k, 0, t - 1)", "m": "min_over(e[k], k, 0, t)"}
    found = telescoping(
        *parse_relations(statement),
        *parse_relations(step),
        {name: parse_formula(formula) for name, formula in sums.items()},
        lambda formula: not sequence_names(formula),
    )
    assert (found and (plain_text(found.factor), plain_text(found.weight), found.ahead)) == expected


def test_an_open_step_is_typeset():
    study = load(METHODS / "gd-convex.toml")
    reason = (
        "The open step is from these inequalities to f(x[t]) - f(x_star) <= R^2/t:\n"
        "  norm(grad(f, x[t + 1]))^2 <= norm(grad(f, x[t]))^2\nHere q1 is f(x0).\nTry: a hint."
    )
    page, theorem = page_of("gd-convex"), pose(study, study.claims[1])
    text = open_step_text(page, theorem, reason)
    assert r"\lVert \nabla f(x_{t+1}) \rVert^2 \le \lVert \nabla f(x_t) \rVert^2" in text
    assert r"f(x_t) - f(x^\star) \le R^2/t" in text
    assert "q1" not in text
    other = open_step_text(page, theorem, "dot(x0, x[t] - x0) <= 0 is open: the time ran out")
    assert r"$\langle x_0, x_t - x_0 \rangle \le 0$ is open: the time ran out." in other


def test_every_listed_fact_has_its_words():
    known = {*inequalities.NAMES, *inequalities.SIGNS, *inequalities.SILENT}
    assert known == {*listed(), *SPECIAL}
