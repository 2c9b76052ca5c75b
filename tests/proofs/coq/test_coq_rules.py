"""Certificates built here, to reach what the checker allows and the prover may never write."""

import random
import re
from fractions import Fraction

import pytest
import sympy

from benchmarks.coq import objection
from proofs.certificate.encoding import encode, encode_theorem
from proofs.checker import FORMAT, version_needed
from proofs.checker.lemmas import LATER_LEMMAS, LEMMAS
from proofs.coq import NotExportable, coq_source
from proofs.coq.library import listed_statement, paragraphs, patterns
from proofs.formula.tree import (
    ZERO,
    BoundVariable,
    Op,
    Over,
    Rel,
    Sym,
    T,
    TermAt,
    call,
    lift,
    rewrite,
    substitute,
    term_at,
    walk,
)
from proofs.language import parse_formula, parse_relations
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.symbolic import from_sympy, to_sympy

ABSURD = Rel("<", ZERO, ZERO)


def relation(text):
    (only,) = parse_relations(text)
    return only


class Block(list):
    def add(self, claim, rule, **details):
        claim = relation(claim) if isinstance(claim, str) else claim
        self.append({"id": len(self), "claim": encode(claim), "rule": rule, **details})
        return len(self) - 1

    def grant(self, claim):
        """Anything follows from fact 0, which is 0 < 0. Coq still checks every later fact."""
        term = "0" if claim.op == "==" else ["fact", 0]
        return self.add(claim, "algebra", multiplier=["fact", 0], term=term)


def certificate(conjecture, bases, step):
    theorem = encode_theorem(conjecture)
    lemma = {"when": theorem["when"], "statement": theorem["statement"]}
    lemmas = [{**lemma, "bases": bases, "step": step}]
    return {
        "format": FORMAT,
        "version": version_needed([theorem, lemmas]),
        "theorem": theorem,
        "lemmas": lemmas,
    }


def absurd_block():
    block = Block()
    block.add(ABSURD, "given", source="assume", number=0, at=None)
    return block


def from_absurdity(block):
    conjecture = Conjecture("anything", (ABSURD,), assume=(ABSURD,), integers=frozenset("K"))
    return coq_source(certificate(conjecture, [], block))


def put_summand(part):
    """Something for f(k) that has k in an index and in a limit."""
    if not (isinstance(part, TermAt) and part.name == "f"):
        return part
    j = BoundVariable("j")
    return term_at("Y", part.index + 1) * Over("sum", term_at("Y", j - 1) / T, j, ZERO, part.index)


def add_instance(block, name, formulas):
    values = {Sym(letter): parse_formula(text) for letter, text in formulas.items()}
    *premises, claim = (substitute(rewrite(p, put_summand), values) for p in patterns(name))
    block.add(claim, "lemma", name=name, premises=[block.grant(p) for p in premises])


@pytest.mark.parametrize("later", [False, True])
def test_every_lemma_of_the_checker_is_proved_and_applies(later, coqc):
    awkward = {"a": "K - ceil(p)^2", "b": "-2*floor(q)", "x": "-p", "y": "Y[t+1] - 1", "z": "-3"}
    awkward |= {"e": "t + 1", "f": "t", "g": "-K", "n": "3"}
    awkward |= {"l": "max(0, t - K)", "h": "t - 1", "m": "abs(K)", "i": "0", "d": "-1"}
    awkward |= {"j": "K if p > 0 else min(t, 2)", "c": "p - 1", "r": "-p"}
    literals = [{"e": "2", "f": "0", "g": "1", "n": "1"}, {"e": "-2", "f": "-1", "g": "-0"}]
    block = absurd_block()
    names = [name for name in LEMMAS if (name in LATER_LEMMAS) == later]
    for name in names:
        add_instance(block, name, awkward)
        # A negative power in a premise would need the sign of its base.
        for exponents in literals[: 1 if "cancel" in name else 2] if "pow" in name else ():
            add_instance(block, name, awkward | exponents)
    source = from_absurdity(block)
    assert all(listed_statement(name) in source for name in names)
    assert objection(source, coqc) == ""


def test_a_listed_lemma_reads_as_in_the_checker():
    assert listed_statement("pow_bernoulli").split("\n") == [
        "Lemma pow_bernoulli (a e : R) :",
        "  integer e -> 0 <= a -> 0 <= e -> 1 + e * (a - 1) <= power a e.",
    ]


def test_the_theory_assumes_nothing():
    text = "\n".join(paragraph.text for paragraph in paragraphs(with_vectors=True))
    assert not re.search(r"\b(Admitted|admit|Abort|Axiom|Parameter|Hypothesis|LISTED)\b", text)


def random_formula(rng, depth):
    x, y = Sym("x"), Sym("y")
    if depth == 0:
        return rng.choice([x, y, x + 1, x + 1 + y, lift(3) / 4, call("log", 1 / x), lift(-2)])
    left, right = (random_formula(rng, rng.randrange(depth // 2, depth)) for _ in range(2))
    power = left ** lift(rng.choice([-2, -1, 0, 2]))
    quotients = [left / right, 1 / -left, left / (y + right), (left - right) ** lift(-1)]
    return rng.choice([left + right, left * right, power, *quotients])


def grant_signs(block, formula, rng):
    """A sign for all that may be a factor of a denominator, innermost first."""
    for part in reversed(list(walk(formula))):
        if not (isinstance(part, Op) and part.name in ("*", "/", "^", "neg")):
            claim = rng.choice([Rel("<", ZERO, part), Rel("<", part, ZERO)])
            if all(
                fact["claim"][1:] not in (["0", encode(part)], [encode(part), "0"])
                for fact in block
            ):
                block.grant(claim)


def identities(seed, count, depth):
    rng, block = random.Random(seed), absurd_block()
    for _ in range(count):
        formula = random_formula(rng, depth)
        if any(sympy.cancel(to_sympy(part)) == 0 for part in walk(formula)):
            continue
        opaque = to_sympy(formula).subs(to_sympy(call("log", 1 / Sym("x"))), to_sympy(Sym("l")))
        cancelled = from_sympy(sympy.cancel(opaque))
        claim = Rel("==", formula, substitute(cancelled, {Sym("l"): call("log", 1 / Sym("x"))}))
        for side in (claim.left, claim.right):
            grant_signs(block, side, rng)
        block.add(claim, "algebra", multiplier="1", term="0")
    return from_absurdity(block)


def test_nested_denominators_of_either_sign_are_cleared(coqc):
    source = identities(seed=1, count=8, depth=3)
    assert re.search(r"clear_denominators;\s+hide", source)
    assert objection(source, coqc) == ""


def test_long_numbers_are_written_in_hexadecimal(coqc):
    block, large = absurd_block(), 3**700
    power = lift(3) ** lift(700)
    block.add(Rel("<", lift(-large), power), "algebra", multiplier="1", term=str(2 * large))
    small = Fraction(1, large)
    block.add(Rel("<", ZERO, lift(small)), "algebra", multiplier="1", term=str(small))
    source = from_absurdity(block)
    assert str(large) not in source
    assert objection(source, coqc) == ""


def test_an_exponent_too_large_for_unary_is_refused():
    block = absurd_block()
    block.grant(Rel("<", ZERO, call("exp", Sym("x") ** lift(2001))))
    with pytest.raises(NotExportable, match="2001"):
        from_absurdity(block)


def test_two_bases_with_recall_of_earlier_and_fixed_indices(coqc):
    step_rule, claim = relation("x[t+2] == x[t]"), relation("x[t] > 0")
    initial = (relation("x[3] > 0"), relation("x[4] > 0"))
    conjecture = Conjecture("both", (claim,), recurrence=Recurrence(3, initial, (step_rule,)))
    bases, step = [Block(), Block()], Block()
    for number, base in enumerate(bases):
        base.add("t + stray[t] == stray[t] + t", "algebra", multiplier="1", term="0")
        base.add(initial[number], "given", source="initial", number=number, at=None)
    before, recall = ["shift", "x", -1], {"lemma": 0, "number": 0, "premises": []}
    step.add("4 <= t", "index")
    step.add("x[4] > 0", "recall", at=["fixed", 4], **recall)
    step.add("0 < 1", "recall", at=["shift", -1], **recall)
    step[-1]["claim"] = ["<", "0", before]
    step.add("0 < 1", "given", source="step", number=0, at=["shift", -1])
    step[-1]["claim"] = ["==", ["shift", "x", 1], before]
    term = ["+", ["fact", 2], ["scale", "-1", ["fact", 3]]]
    step.add("x[t+1] > 0", "algebra", multiplier="1", term=term)
    assert objection(coq_source(certificate(conjecture, bases, step)), coqc) == ""
