"""Whatever a generated proof displays must be true. mpmath checks that, on real sequences."""

import operator
import random
import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from pathlib import Path

import mpmath
import pytest

from numerics.orbit.iteration import iteration_of
from proofs.certificate.encoding import from_json
from proofs.checker.lemmas import LEMMAS
from proofs.claims.conjectures import find_claim, pose
from proofs.formula.text import text
from proofs.formula.tree import (
    If,
    Index,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    at,
    depends_on_index,
    free_variables,
    lift,
    substitute,
    walk,
)
from proofs.latex.notation import printer_for
from proofs.latex.page import Chain, Page
from proofs.latex.proof import argument, induction, proof_text
from proofs.latex.proof.displays import Displays
from proofs.latex.proof.reasons import lemma_reason
from proofs.latex.theorem import statement
from proofs.latex.verdict import argument as argument_for
from proofs.prover import prove
from rateproof import check
from rateproof.studies import load

MP = mpmath.mp.clone()
MP.dps = 80
FUNCTIONS = {
    "+": lambda *xs: sum(xs),
    "*": lambda *xs: reduce(operator.mul, xs),
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "min": min,
    "max": max,
    "abs": abs,
    **{name: getattr(MP, name) for name in ("sqrt", "log", "exp", "floor", "ceil")},
}
TOTALS = {"sum": MP.fsum, "prod": MP.fprod, "min_over": min, "max_over": max}


class Instance:
    """Parameters, and sequences whose numbered terms `meaning` gives as formulas."""

    def __init__(self, meaning, values):
        self.values = values
        self.term = cache(lambda term: self(meaning(term), 0))

    def __call__(self, node, t):
        match node:
            case Num(value):
                return MP.mpf(value.numerator) / value.denominator
            case Sym(name):
                return self.values[name]
            case Index():
                return MP.mpf(t)
            case Term():
                return self.term(at(node, t))
            case TermAt(name, index):
                return self.term(Term(name, int(self(index, t)), fixed=True))
            case Over(name, body, variable, low, high):
                indices = range(int(self(low, t)), int(self(high, t)) + 1)
                return TOTALS[name](
                    [self(substitute(body, {variable: lift(k)}), t) for k in indices]
                )
            case Named(_, body):
                return self(body, t)
            case If(condition, then, otherwise):
                return self(then if self(condition, t) else otherwise, t)
            case Op(name, args):
                return FUNCTIONS[name](*(self(arg, t) for arg in args))
        a, b = (self(side, t) for side in (node.ascending().left, node.ascending().right))
        tie = abs(a - b) <= 1e-50 * (1 + abs(a) + abs(b))
        return {"==": tie, "<=": tie or a < b, "<": not tie and a < b}[node.ascending().op]

    def meets(self, relations, t):
        try:
            return all(self(relation, t) for relation in relations)
        except (ZeroDivisionError, TypeError):
            return False


def instances(conjecture, count):
    rng, recurrence = random.Random(1), conjecture.recurrence
    indices = range(recurrence.start, recurrence.start + 9)
    given = {text(relation.left) for relation in recurrence.initial if relation.op == "=="}
    opened = [f"{name}[{k}]" for name in recurrence.sequences for k in (recurrence.start, "t")]
    opened = [name for name in opened if name not in given]
    constant = [relation for relation in conjecture.when if not depends_on_index(relation)]
    iteration, names = iteration_of(recurrence, opened), (*conjecture.parameters, *opened)
    for _ in range(20_000):
        values = {name: MP.mpf(2 ** rng.uniform(-4, 3)) for name in names}
        values |= {name: MP.mpf(rng.randint(1, 9)) for name in sorted(conjecture.integers)}
        instance = Instance(iteration.meaning, values)
        if instance.meets((*conjecture.assume, *constant, *recurrence.initial), 0) and all(
            instance.meets((*recurrence.always, *recurrence.step), t) for t in indices
        ):
            yield instance
            if not (count := count - 1):
                return


@dataclass(frozen=True)
class Recorder(Page):
    """Notes each formula that is set, with the assumptions in force at that place."""

    shown: list = field(default_factory=list)
    assumed: list = field(default_factory=list)
    introduced: dict = field(default_factory=dict)
    """The sequences that the text defines."""

    def phrase(self, items, end=""):
        self._note(items)
        return Page(self.printer).phrase(items, end)

    def display(self, items, end=""):
        self._note(items)
        return Page(self.printer).display(items, end)

    def _note(self, items):
        if self.assumed:
            self.shown.extend((item, self.assumed[-1]) for item in items)
        else:
            for item in items:
                if (
                    isinstance(item, Chain)
                    and isinstance(item.first, Term)
                    and item.links[0][0] == "=="
                ):
                    self.introduced.setdefault(item.first.name, item.links[0][1])


def runs(conjecture, count, introduced):
    """For steps with sums: each bounded term a little below its bound, and the others at random."""
    rng, run = random.Random(1), conjecture.recurrence
    first = {relation.left: relation.right for relation in run.initial}
    bounds = {step.left.name: step.right for step in run.step}

    def meaning(term):
        if term.name not in run.sequences:
            return at(introduced[term.name], term.offset)
        chance = lift(Fraction(rng.randint(1, 100), 1000))
        if term.name in bounds and term.offset > run.start:
            return at(bounds[term.name], term.offset - 1) * (1 - chance / 10)
        return first.get(term, chance)

    for _ in range(20_000):
        values = {name: MP.mpf(2 ** rng.uniform(-4, 3)) for name in conjecture.parameters}
        values |= {name: MP.mpf(rng.randint(1, 3)) for name in sorted(conjecture.integers)}
        instance, indices = Instance(meaning, values), range(run.start, run.start + 9)
        if instance.meets(conjecture.assume, 0) and all(
            instance.meets(run.always, t) for t in indices
        ):
            yield instance
            if not (count := count - 1):
                return


def false_and_checked(study, conjecture, certificate, monkeypatch, count=4):
    page, argue = Recorder(printer_for(study)), argument.argue

    def noting(passage, goal, case=""):
        earlier, supports = passage.dependencies.earlier, passage.dependencies.supports
        facts = [f.claim for f in earlier[goal.fact] if f.rule.keyword in ("case", "when", "index")]
        facts += [f.claim for f in supports[goal.fact] if f.rule.keyword == "when"]
        page.assumed.append([*(page.assumed[-1] if page.assumed else ()), *facts])
        proof = argue(passage, goal, case)
        page.assumed.pop()
        return proof

    def asserting(outline, when, statement):
        page.shown.extend((relation, when) for relation in statement)
        return " "

    monkeypatch.setattr(induction.ProofOutline, "_asserted", asserting)
    # What a case begins with is assumed, not asserted.
    monkeypatch.setattr(Displays, "case", lambda *_: "Case ")
    monkeypatch.setattr(Displays, "supposing", lambda *_, **__: "We may ")
    monkeypatch.setattr(argument, "argue", noting)
    monkeypatch.setattr(induction, "argue", noting)
    proof_text(page, conjecture, from_json(certificate))
    start = conjecture.recurrence.start
    lowest = start + max(max(len(lemma["bases"]) for lemma in certificate["lemmas"]) - 1, 0)
    false, checked = [], 0
    summed = any(
        isinstance(node, Over) for node in walk(*conjecture.statement, *conjecture.recurrence.step)
    )
    for instance in (
        runs(conjecture, count, page.introduced) if summed else instances(conjecture, count)
    ):
        for relation, assumed in relations_shown(page.shown, conjecture):
            chosen = free_variables(relation, *assumed)
            for t, k in product(range(lowest, lowest + 4), range(6 if chosen else 1)):
                claim, *given = (
                    substitute(r, dict.fromkeys(chosen, lift(k))) for r in (relation, *assumed)
                )
                if instance.meets(given, t):
                    checked += 1
                    false += [] if instance.meets([claim], t) else [page.printer(relation)]
    return sorted(set(false)), checked


def relations_shown(shown, conjecture):
    """The links of all chains. A letter is defined between its identity and the signs in that."""
    definitions = {
        k: item for k, (item, _) in enumerate(shown) if defines_a_letter(item, conjecture)
    }
    for k, (item, assumed) in enumerate(shown):
        nearest_last = sorted(definitions, key=lambda other: -abs(other - k))
        letters = {definitions[n].first: definitions[n].links[0][1] for n in nearest_last}
        chain = Chain(item.left, ((item.op, item.right),)) if isinstance(item, Rel) else item
        formulas = [chain.first, *(formula for _, formula in chain.links)]
        for left, (op, right) in zip(formulas, chain.links, strict=False):
            yield substitute(substitute(Rel(op, left, right), letters), letters), assumed


def defines_a_letter(item, conjecture):
    if not (isinstance(item, Chain) and isinstance(item.first, Sym)):
        return False
    return item.first.name not in conjecture.parameters and [op for op, _ in item.links] == ["=="]


@cache
def proved(name, claim):
    study = load(name)
    conjecture = pose(study, find_claim(study, claim))
    return study, conjecture, prove(conjecture, seconds=600).certificate


@cache
def text_of(name, claim):
    study, conjecture, certificate = proved(name, claim)
    return proof_text(Page(printer_for(study)), conjecture, from_json(certificate))


def with_sums(name):
    return str(Path(__file__).parents[1] / "data" / "sums-in-latex" / f"{name}.toml")


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("jaggi-frank-wolfe", "rate"),
        ("bcn-diminishing", "rate"),
        ("fista-momentum", "rate"),
        ("cubic-newton-star-convex", "rate"),
        ("nemirovski-slow-rate", "rate"),
        ("pu-nedic-product", "rate"),
        ("sgd-lower-bound", "theorem"),
        ("sgd-lower-bound", "robbins_monro"),
        ("ef21-pl", "rate"),
        ("ef21-nonconvex", "rate"),
        ("ghadimi-lan-tuned", "rate"),
        pytest.param(with_sums("descent"), "mean", id="mean"),
        pytest.param(with_sums("descent"), "least", id="least"),
        pytest.param(with_sums("weights"), "rate", id="weights"),
        pytest.param(with_sums("delay"), "level", id="delay"),
    ],
)
def test_every_displayed_relation_is_true(name, claim, monkeypatch):
    false, checked = false_and_checked(*proved(name, claim), monkeypatch)
    assert not false
    assert checked >= 16  # Four runs, at four indices


def test_the_frank_wolfe_proof_is_the_textbook_one():
    proof = text_of("jaggi-frank-wolfe", "rate")
    assert "For $t = 0$ there is nothing to prove" in proof
    assert "Let $t = 1$" in proof
    assert "By the recurrence and the induction hypothesis" in proof
    # (t + 1)/(t + 2)² ≤ 1/(t + 3), worked by hand
    assert r"(t + 1) (t + 3) \le (t + 2)^2" in proof
    assert len(proof) < 900


def test_the_posters_proof_completes_a_square_and_keeps_its_abbreviations():
    proof = text_of("sgd-lower-bound", "theorem")
    assert r"completing the square in $\eta_t$" in proof
    assert r"B_t - \frac{\mu^2 B_t^2}{S B_t + N}" in proof
    assert "of the logarithm" in proof
    assert r"W_{\mathrm{poster}}" in proof
    assert len(proof) < 2500


def test_a_sign_that_is_not_routine_is_stated_once_with_its_proof():
    proof = text_of("needell-srebro-ward", "rate")
    assert len(re.findall(r"\$\\rho (>|\\ge) 0\$", proof)) == 1
    assert r"used that $\rho > 0$. Indeed," in proof


def test_a_corollary_cites_its_theorem_only_if_the_reader_has_that():
    study = load(Path(__file__).parents[1] / "data" / "corollary-in-latex.toml")
    rate, corollary = check(study, evidence=False, timeout=600).verdicts
    page = Page(printer_for(study))
    citing = argument_for(page, corollary, {r"Theorem~\ref{rate}": rate.conjecture})
    assert citing.startswith(r"By Theorem~\ref{rate},")
    assert not re.search("induction|Step|Case", citing)
    assert len(citing) < 900
    alone = argument_for(page, corollary)
    assert "induction" in alone
    assert "Theorem" not in alone


@pytest.mark.parametrize("name", ["ef21-pl", "ef21-nonconvex"])
def test_an_elementary_condition_is_a_clause_with_the_hypothesis_behind_it(name):
    before, after = text_of(name, "rate").split("which follows from")
    assert r"+ \gamma L \le 1" in before
    assert r"\gamma \le \frac{1}{L + " in after
    assert "difference" not in before + after


def test_recurrences_that_telescope_are_added_with_their_weights():
    proof = text_of("ef21-nonconvex", "rate")
    # The weights that cancel G[t] and leave g[t], worked by hand
    assert r"the recurrences (multiplied by $2/\gamma$ and $1/\theta$)" in proof
    assert "induction" not in proof


def test_an_earlier_step_is_weighted_as_it_was_stated():
    # Step 1 bounds the sum, and the theorem that sum over L·T. Step 2 is needed as it stands.
    last = text_of("ghadimi-lan-tuned", "rate").partition(r"\emph{Step 3.}")[2]
    assert re.findall(r"Step (\d) \(multiplied by \$(.*?)\$", last) == [("1", "1/(L T)")]


def test_a_bound_on_the_step_keeps_the_abbreviations():
    displays = re.findall(
        r"\\\[.*?\\\]|\\begin.*?\\end", text_of("sgd-lower-bound", "robbins_monro"), re.S
    )
    assert displays
    assert not any(re.search(r"\bL\b", display) for display in displays)


def test_cases_that_the_argument_does_not_need_are_dropped():
    # Only the two entries of the minimum are cases.
    assert text_of("ghadimi-lan-tuned", "rate").count(r"\emph{Case") == 2


def test_an_auxiliary_invariant_is_a_step_that_is_cited():
    proof = text_of("nemirovski-slow-rate", "rate")
    assert proof.index(r"\emph{Step 1.}") < proof.index(r"\emph{Step 2.}") < proof.rindex("Step 1")


def test_a_telescoping_proof_names_its_sum_adds_the_steps_and_takes_the_horizon():
    proof = text_of(with_sums("descent"), "mean")
    phrases = [r"S_t = \sum_{k=0}^{t - 1} s_k", "Summing from $0$ to $t - 1$", "Taking $t = T$"]
    assert sorted(phrases, key=proof.index) == phrases
    assert "induction" not in proof
    assert "S_{1" not in proof


def test_a_theorem_keeps_its_horizon_and_its_abbreviations_inside_sums():
    study, conjecture, _ = proved(with_sums("weights"), "rate")
    theorem = statement(Page(printer_for(study)), conjecture)
    assert theorem.startswith(r"Let $T \ge 1$ be an integer.")
    assert theorem.index(r"w_t = 2 \gamma_t") < theorem.index(r"\sum_{k=1}^{T} w_k g_k")


def test_an_extremum_is_attained_at_an_index_with_a_letter_of_its_own():
    assert r"Choose $j$ with" in text_of(with_sums("delay"), "level")


def test_every_lemma_of_the_checker_has_its_words():
    assert [name for name in LEMMAS if lemma_reason(name) == lemma_reason("unheard_of")] == []
