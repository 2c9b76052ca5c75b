"""The replay accepts a stored counterexample, and nothing that is not one."""

import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from numerics.refutation import find_witness, refute
from numerics.refutation.replay import replay
from numerics.refutation.replay.ties import tied
from numerics.refutation.search import confirmation
from proofs.certificate.counterexample import Choice, Counterexample, Extent, Stretch, Tail, Zero
from proofs.checker import Rejected
from proofs.formula.tree import Sym, Term, lift
from proofs.language import parse_formula as formula
from proofs.prover import certify
from tests.numerics.conjectures import conjecture, relations

ROOT = Path(__file__).parents[2]
Y, NEXT, FIRST = Term("y"), Term("y", 1), Term("y", 0, fixed=True)
HALVING = {"first": "y[0] == 1", "step": "y[t+1] == y[t]/2"}
KINDS = {
    "surd": conjecture("x < 1", assume="x^2 == 2"),
    "bracketed-parameter": conjecture("x < 1", assume="x^3 + x == 5"),
    "huge-index": conjecture("t < 1e40"),
    "undefined": conjecture("1/(t - 12345)^2 > 0"),
    "slack": conjecture("y[t] <= 1", first="y[0] == 1", step="y[t+1] <= 2 - y[t]"),
    "quadratic": conjecture("y[t] > 1/4", first="y[0] == 1", step="y[t+1] + y[t+1]^2 == y[t]"),
    "implicit": conjecture(
        "y[t] <= 1/(t + 1)", first="y[0] == 1", step="y[t+1] + y[t+1]^3 == y[t]"
    ),
    "certified": conjecture(
        "y[t] < 1/2", first="y[0] == 1/2", step="y[t+1] == y[t] - y[t]^2", always="y[t] >= 0"
    ),
    "horizon": conjecture("y[t] <= 20", first="y[0] == 0", step="y[t+1] == y[t] + 1/(t + 1)"),
    "box": conjecture("y[t] >= 1", "t >= 1e40", first="y[0] == 1", step="y[t+1] == sqrt(y[t])/2"),
}


@cache
def stored(kind):
    """As version 1 wrote it. These files are never regenerated."""
    path = ROOT / "tests" / "data" / "counterexamples-1" / f"{kind}.json"
    return Counterexample.from_json(json.loads(path.read_text(encoding="utf-8")))


def accepted(found, claim=None):
    try:
        replay(claim or found.conjecture, found)
    except Rejected:
        return False
    return True


def by_hand(claim, first, rule, box, index=0, steps=1, **changes):
    """One sequence y, which follows one rule."""
    choices = (Choice(NEXT, formula(rule) if isinstance(rule, str) else rule),)
    ends = (None if end is None else Fraction(end) for end in box)
    stretches, tail = (Stretch(steps, choices),), Tail(choices, {Y: Extent(*ends)})
    head = (Choice(FIRST, lift(first)),)
    found = Counterexample(claim, head, 0, stretches, tail, index, 0, "terms", 128)
    return replace(found, **changes)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_survives_its_file_and_refutes_only_its_conjecture(kind):
    found = refute(KINDS[kind], certify=certify, effort="quick")
    read = Counterexample.from_json(json.loads(json.dumps(found.to_json())))
    assert read.to_json() == found.to_json()
    for case in (read, stored(kind)):
        assert accepted(case)
        assert accepted(case, KINDS[kind])
        assert not accepted(case, replace(KINDS[kind], assume=relations("1 < 0")))
        assert not accepted(case, replace(KINDS[kind], when=relations("t < 0")))


def test_the_stored_kinds_use_every_part_of_the_format():
    assert {stored(kind).reach for kind in KINDS} == {"terms", "horizon", "box"}
    assert stored("certified").tail.certificate
    assert isinstance(stored("bracketed-parameter").head[0].value, Zero)
    assert isinstance(stored("implicit").tail.choices[0].value, Zero)


def test_the_replay_loads_nothing_of_the_search_or_the_prover():
    code = "import sys, numerics.refutation.replay; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)
    loaded = done.stdout.split()
    assert "numerics.refutation.replay.trajectory" in loaded
    apart = ("numerics.refutation.search", "proofs.prover", "proofs.language", "numpy", "sympy")
    assert [module for module in loaded if module.startswith(apart)] == []
    for path in (ROOT / "numerics" / "refutation" / "replay").glob("*.py"):
        assert not any(name in path.read_text(encoding="utf-8") for name in apart[:2])


def test_nothing_leaves_the_search_that_the_replay_rejects(monkeypatch):
    def reject(*_):
        raise Rejected

    claim = conjecture("x < 0", assume="x > 0")
    assert refute(claim, certify=certify, effort="quick")
    assert find_witness(claim, certify=certify)
    monkeypatch.setattr(confirmation, "replay", reject)
    assert refute(claim, certify=certify, effort="quick") is None
    assert not find_witness(claim, certify=certify)


def test_one_change_is_accepted_just_where_fractions_say_that_it_still_refutes():
    rules = {"first": "y[0] == a", "step": "y[t+1] <= c[t]*y[t]", "always": "0 <= c[t] <= 1/2"}
    claim = conjecture("y[t] <= 1/(t + 3)", "t >= 1", "0 < a <= 3", **rules)
    step, outcomes = Choice(NEXT, formula("c[t]*y[t]")), set()
    usual = {"a": 3, "y": 3, "c": Fraction(1, 2), "later": Fraction(1, 2), "index": 2, "top": 3}
    values = [Fraction(n, 4) for n in range(-2, 15)]
    changes = [{key: x} for key in ("a", "y", "c", "later", "top") for x in values]
    changes += [{"a": x, "y": x} for x in values] + [{"index": t} for t in range(-1, 9)]
    for change in changes:
        a, y, c, later, index, top = (usual | change).values()
        stretch, onwards = ((Choice(Term("c"), lift(x)), step) for x in (c, later))
        head = (Choice(Sym("a"), lift(a)), Choice(FIRST, lift(y)))
        tail = Tail(onwards, {Y: Extent(Fraction(0), Fraction(top))})
        found = Counterexample(claim, head, 0, (Stretch(6, stretch),), tail, index, 0, "terms", 128)
        allowed = 0 < a == y <= 3 and 0 <= 2 * c <= 1 and 0 <= 2 * later <= 1
        shown = allowed and y * c**6 <= top and 1 <= index <= 6
        valid = shown and y * c**index * (index + 3) > 1
        assert accepted(found) == valid, change
        outcomes.add((*change, valid))
    for valid in (True, False):
        assert {(key, valid) for key in usual} <= outcomes


@pytest.mark.parametrize(
    ("step", "always", "rule", "box"),
    [
        ("y[t+1] == y[t] - 1/1000", "y[t] >= 0", "y[t] - 1/1000", (0, 1)),
        ("y[t+1] == y[t] - 1/1000", "y[t] >= 0", "y[t] - 1/1000", (None, None)),
        ("y[t+1] == y[t] + 1", "y[t] <= 1e40", "y[t] + 1", (0, None)),
        ("y[t+1] == y[t]", "t <= 1e6", "y[t]", (1, 1)),
        ("y[t+1] == y[t] + 0/(t - 500)", "", "y[t] + 0/(t - 500)", (1, 1)),
        ("y[t+1]*(t - 500) == y[t]*(t - 500) + 0*log(500 - t)", "", "y[t]", (1, 1)),
        ("y[t+1] < y[t]", "", "y[t]", (1, 1)),
    ],
)
def test_a_prefix_with_a_false_tail_is_rejected(step, always, rule, box):
    lasting = conjecture("y[t] <= 0", first="y[0] == 1", step=f"y[t+1] == {rule}")
    claim = conjecture("y[t] <= 0", first="y[0] == 1", step=step, always=always)
    assert not accepted(by_hand(claim, 1, rule, box))
    assert accepted(by_hand(lasting, 1, rule, (None, None))) == ("500" not in rule)


@pytest.mark.parametrize(
    ("relation", "value", "expected"),
    [
        ("y[t]/y[t+1] == 1 + sqrt(2)", "y[t]/(1 + sqrt(2))", True),
        ("2*y[t+1] <= y[t] + y[t]", "y[t]", True),
        ("y[t+1]^2 == y[t]", "-sqrt(y[t])", True),
        ("y[t+1]^2 + y[t+1] == y[t]", "(sqrt(1 + 4*y[t]) - 1)/2", True),
        ("y[t+1]^2 + y[t+1] == y[t]", "(sqrt(1 + 4*y[t]) + 1)/2", False),
        ("y[t+1] == y[t]", "sqrt(y[t]^2)", False),
        ("y[t+1] == y[t]", "y[t] + 1e-900", False),
        ("y[t+1] < y[t]", "y[t]", False),
    ],
)
def test_a_tie_is_an_identity(relation, value, expected):
    assert tied(relations(relation)[0], [Choice(NEXT, formula(value))]) == expected


def test_a_tie_does_not_expand_a_tower_of_powers():
    tower = ((lift(2) ** 999) ** 999) ** 999
    assert not tied(relations("2*y[t+1] == y[t]")[0], [Choice(NEXT, tower)])


@pytest.mark.parametrize(
    ("equation", "ends", "valid"),
    [
        ("x^3 - 2", (1, 2), True),
        ("2 - x^3", (2, 1), True),
        ("x^3 - 2", (2, 1), False),
        ("x^3 - 2", (2, 3), False),
        ("1/(x - 3/2)", (1, 2), False),
        ("floor(x) - 3/2", (1, 2), False),
        ("(1 if x > 3/2 else -1)", (1, 2), False),
        ("1/2 - 0^(x - 1)", (1, 2), False),
    ],
)
def test_a_bracket_needs_a_continuous_change_of_sign(equation, ends, valid):
    head = (Choice(Sym("x"), Zero(formula(equation), tuple(map(lift, ends)))),)
    claim = conjecture("x < 0", assume=f"{equation} == 0")
    tail = Tail((), {Sym("x"): Extent(None, None)})
    assert accepted(Counterexample(claim, head, 0, (), tail, 0, 0, "terms", 128)) == valid


def test_an_integer_parameter_is_one():
    claim = conjecture("n^2 >= n")
    head = (Choice(Sym("n"), formula("1/2")),)
    found = Counterexample(claim, head, 0, (), Tail((), {}), 0, 0, "terms", 128)
    assert accepted(found)
    assert not accepted(found, replace(claim, integers=frozenset("n")))


def test_a_certificate_serves_only_its_own_tail():
    found = stored("certified")
    tail, other = found.tail, stored("implicit").tail.certificate
    for changed in (
        replace(tail, certificate=None),
        replace(tail, certificate=other),
        replace(tail, certificate=tail.certificate | {"lemmas": []}),
        replace(tail, box={Y: Extent(None, None)}),
        replace(tail, choices=(Choice(NEXT, Y),)),
    ):
        assert not accepted(replace(found, tail=changed))
    doomed = replace(found.conjecture.recurrence, always=relations("y[t] >= 1/1000"))
    assert not accepted(found, replace(found.conjecture, recurrence=doomed))


def test_far_indices_are_read_where_they_are():
    # The harmonic series first passes 20 at this index.
    for index in (272400599, 272400600, 10**100):
        assert accepted(replace(stored("horizon"), index=index)) == (index >= 272400600)
    for kind in ("box", "huge-index"):
        for index in (10**40 - 1, 10**40, 10**3000):
            assert accepted(replace(stored(kind), index=index)) == (index >= 10**40)


def test_a_leap_follows_the_sequence_that_was_checked():
    # The tail's rule alone would reach 100 at the index, but the first step here stays put.
    claim = conjecture("y[t] < 100", first="y[0] == 0", step="y[t+1] <= y[t] + 1")
    found = by_hand(claim, 0, "y[t] + 1", (0, None), 100, reach="horizon", bits=500)
    assert accepted(found)
    found = replace(found, stretches=(Stretch(1, (Choice(NEXT, Y),)),))
    with pytest.raises(Rejected, match="same choices"):
        replay(claim, found)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"steps": 10**12}, "at most 100,000"),
        ({"steps": -1}, "at least one step"),
        ({"index": 10**40}, "end before the index"),
        ({"index": 10**300, "reach": "horizon", "bits": 500}, "a leap goes up to"),
        ({"index": -1}, "begin at 0"),
        ({"first": 10**12}, "at most 1,000 first terms"),
        ({"bits": 10**9}, "64 to 4096 bits"),
        ({"failing": -1}, "no such relation"),
        ({"head": ()}, "just the parameters and the first terms"),
        ({"head": (Choice(FIRST, lift(5)), Choice(FIRST, lift(1)))}, "chosen twice"),
        ({"head": (Choice(FIRST, Sym("b")),)}, "not yet chosen"),
        ({"tail": Tail((), {})}, "one term of each sequence"),
        ({"tail": Tail((Choice(Y, lift(0)),), {})}, "looks past"),
        ({"tail": Tail((Choice(NEXT, NEXT),), {})}, "not yet chosen"),
        ({"tail": Tail((Choice(NEXT, Y / 2),), {})}, "not shown to be in the box"),
        ({"stretches": (Stretch(1, ()),)}, "choose other terms"),
    ],
)
def test_limits_and_gaps_are_named(changes, reason):
    claim, fields = conjecture("y[t] <= 0", **HALVING), dict(changes)
    found = by_hand(claim, 1, "y[t]/2", (0, 1), steps=fields.pop("steps", 1))
    assert accepted(by_hand(claim, 1, "y[t]/2", (0, 1)))
    with pytest.raises(Rejected, match=reason):
        replay(claim, replace(found, **fields))
