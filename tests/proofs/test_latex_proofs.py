"""Whatever a generated proof displays must be true. mpmath checks that, on real sequences."""

import operator
import random
from dataclasses import dataclass, field
from functools import cache, reduce

import mpmath
import pytest

from numerics.orbit.iteration import iteration_of
from proofs.certificate.encoding import from_json
from proofs.checker.lemmas import LEMMAS
from proofs.claims.conjectures import find_claim, pose
from proofs.formula.text import text
from proofs.formula.tree import If, Index, Named, Num, Op, Rel, Sym, Term, at, substitute
from proofs.latex.notation import printer_for
from proofs.latex.page import Chain, Page
from proofs.latex.proof import argument, induction, proof_text
from proofs.latex.proof.reasons import lemma_reason
from proofs.prover import prove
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


class Instance:
    """Parameters, and sequences that take each step with equality."""

    def __init__(self, iteration, values):
        self.values = values
        self.term = cache(lambda term: self(iteration.meaning(term), 0))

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
    iteration, names = iteration_of(recurrence, opened), (*conjecture.parameters, *opened)
    for _ in range(20_000):
        values = {name: MP.mpf(2 ** rng.uniform(-4, 3)) for name in names}
        values |= {name: MP.mpf(rng.randint(1, 9)) for name in sorted(conjecture.integers)}
        instance = Instance(iteration, values)
        if instance.meets((*conjecture.assume, *recurrence.initial), 0) and all(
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

    def phrase(self, items, end=""):
        self._note(items)
        return Page(self.printer).phrase(items, end)

    def display(self, items, end=""):
        self._note(items)
        return Page(self.printer).display(items, end)

    def heading(self, markup):
        if markup.startswith("Case"):
            self.shown.append(None)  # What comes next is assumed, not asserted.
        return markup

    def _note(self, items):
        if self.shown[-1:] == [None]:
            self.shown.pop()
        elif self.assumed:
            self.shown.extend((item, self.assumed[-1]) for item in items)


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

    monkeypatch.setattr(argument, "argue", noting)
    monkeypatch.setattr(induction, "argue", noting)
    proof_text(page, conjecture, from_json(certificate))
    start = conjecture.recurrence.start
    lowest = start + max(max(len(lemma["bases"]) for lemma in certificate["lemmas"]) - 1, 0)
    false, checked = [], 0
    for instance in instances(conjecture, count):
        for relation, assumed in relations_shown(page.shown, conjecture):
            for t in range(lowest, lowest + 4):
                if instance.meets(assumed, t):
                    checked += 1
                    false += [] if instance.meets([relation], t) else [page.printer(relation)]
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
    ],
)
def test_every_displayed_relation_is_true(name, claim, monkeypatch):
    false, checked = false_and_checked(*proved(name, claim), monkeypatch)
    assert not false
    assert checked > 30


def test_the_frank_wolfe_proof_is_the_textbook_one():
    proof = text_of("jaggi-frank-wolfe", "rate")
    assert "For $t = 0$ there is nothing to prove" in proof
    assert "Base case, $t = 1$" in proof
    assert "By the recurrence and the induction hypothesis" in proof
    # 2/(t + 3) − 2(t + 1)/(t + 2)², worked by hand
    assert r"2 C (1 + \delta)/((t + 2)^2 (t + 3))" in proof
    assert len(proof) < 900


def test_the_posters_proof_completes_a_square_and_keeps_its_abbreviations():
    proof = text_of("sgd-lower-bound", "theorem")
    assert r"completing the square in $\eta_t$" in proof
    assert r"B_t - \frac{\mu^2 B_t^2}{S B_t + N}" in proof
    assert "of the logarithm" in proof
    assert r"W_{\mathrm{poster}}" in proof
    assert len(proof) < 2500


def test_a_sign_that_is_not_routine_gets_a_proof():
    proof = text_of("needell-srebro-ward", "rate")
    assert proof.count(r"We still have to check that $\rho") == 1


def test_an_auxiliary_invariant_is_a_step_that_is_cited():
    proof = text_of("nemirovski-slow-rate", "rate")
    assert proof.index(r"\emph{Step 1.}") < proof.index(r"\emph{Step 2.}") < proof.rindex("Step 1")


def test_every_lemma_of_the_checker_has_its_words():
    assert [name for name in LEMMAS if lemma_reason(name) == lemma_reason("unheard_of")] == []
