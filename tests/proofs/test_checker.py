"""The checker, on certificates written by hand and on real ones changed in one place."""

import copy
import itertools
import random
import re
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from proofs import checker
from proofs.checker.lemmas import LEMMAS, STATEMENTS
from proofs.claims.conjectures import find_claim, pose
from proofs.prover import prove
from rateproof.studies import load

T = ["t"]


def certificate(statement, step, bases=(), when=(), **hypotheses):
    lists = {key: [] for key in ["integers", "assume", "initial", "step", "always", "known"]}
    claim = {"when": list(when), "statement": [statement]}
    hypotheses = {key.rstrip("_"): value for key, value in hypotheses.items()}
    theorem = {"name": "c", "index": "t", "start": 0, **lists, **claim, **hypotheses}
    lemma = {**claim, "bases": [numbered(base) for base in bases], "step": numbered(step)}
    return {"format": checker.FORMAT, "version": 1, "theorem": theorem, "lemmas": [lemma]}


def numbered(facts):
    return [{"id": number, **fact} for number, fact in enumerate(facts, 1)]


def algebra(claim, term, multiplier="1"):
    return {"claim": claim, "rule": "algebra", "multiplier": multiplier, "term": term}


def given(claim, source="assume", at=None):
    return {"claim": claim, "rule": "given", "source": source, "number": 0, "at": at}


def recall(claim, at):
    return {"claim": claim, "rule": "recall", "lemma": 0, "number": 0, "at": at, "premises": []}


def doubling(recalled_at=0):
    """x[0] = 1 and x[t+1] = 2x[t] keep x positive."""
    x0, now, later = ["fixed", "x", 0], ["shift", "x", 0], ["shift", "x", 1]
    initial, step = ["==", x0, "1"], ["==", later, ["*", "2", now]]
    base = [
        given(initial, "initial"),
        algebra(["<", "0", x0], ["+", "1", ["scale", "-1", ["fact", 1]]]),
    ]
    induction = [
        given(step, "step", ["shift", 0]),
        recall(["<", "0", ["shift", "x", recalled_at]], ["shift", recalled_at]),
        algebra(["<", "0", later], ["+", ["*", "2", ["fact", 2]], ["scale", "-1", ["fact", 1]]]),
    ]
    return certificate(["<", "0", now], induction, [base], initial=[initial], step_=[step])


def test_an_induction_written_by_hand_is_accepted_and_its_theorem_printed():
    printed = str(checker.check(doubling()))
    assert "x[0] == 1" in printed
    assert "x[t+1] == 2*x[t]" in printed
    assert printed.endswith("Then\n    0 < x[t]")


def without_its_base():
    changed = doubling()
    changed["lemmas"][0]["bases"] = []
    return changed


QUOTIENT = ["==", ["/", "a", "a"], "1"]
LOGARITHM = ["<=", ["log", "a"], ["log", "a"]]
GAP = ["<=", ["+", "0", "1"], "a"]
UNSOUND = {
    "earlier indices": doubling(recalled_at=1),
    "only at earlier|not the hypothesis|not established": without_its_base(),
    "denominator a": certificate(QUOTIENT, [algebra(QUOTIENT, "0")]),
    "domain of log": certificate(LOGARITHM, [algebra(LOGARITHM, "0")]),
    "sign claimed": certificate(
        ["<", "0", ["^", "a", "2"]], [algebra(["<", "0", ["^", "a", "2"]], ["square", "a"])]
    ),
    "multiplier": certificate(["<=", "1", "0"], [algebra(["<=", "1", "0"], "0", multiplier="0")]),
    "only an equation": certificate(
        ["<=", "0", "a"], [algebra(["<=", "0", "a"], ["scale", "a", "1"])]
    ),
    "known sign": certificate(["<=", "1", "0"], [algebra(["<=", "1", "0"], "-1")]),
    "needs an integer": certificate(
        GAP,
        [
            given(["<", "0", "a"]),
            {"claim": GAP, "rule": "lemma", "name": "integer_gap", "premises": [1]},
        ],
        assume=[["<", "0", "a"]],
    ),
    "case at hand": certificate(["<", "0", "a"], [{"claim": ["<", "0", "a"], "rule": "case"}]),
    "range of the index": certificate(["<=", "1", T], [{"claim": ["<=", "1", T], "rule": "index"}]),
    "before the start": certificate(
        ["<=", "0", ["+", T, "-1"]],
        [given(["<=", "0", ["+", T, "-1"]], "always", ["shift", -1])],
        always=[["<=", "0", T]],
    ),
    "may not depend": certificate(["<=", T, "5"], [given(["<=", T, "5"])], assume=[["<=", T, "5"]]),
}


@pytest.mark.parametrize("reason", UNSOUND)
def test_an_unsound_argument_is_rejected(reason):
    with pytest.raises(checker.Rejected, match=reason):
        checker.check(UNSOUND[reason])


@pytest.fixture(scope="module", params=["hazan-conditional-gradient", "nemirovski-2-9"])
def real(request):
    study = load(request.param)
    return prove(pose(study, find_claim(study, "repaired"))).certificate


def places(data, path=()):
    yield path, data
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from places(item, (*path, key))


def changed(original, path, value):
    data = copy.deepcopy(original)
    holder = data
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return data


def accepted(data):
    try:
        checker.check(data)
    except checker.Rejected:
        return False
    return True


def is_number(value):
    return isinstance(value, str) and re.fullmatch(r"-?\d+(/\d+)?", value)


def test_a_changed_coefficient_is_rejected(real):
    numbers = [(path, v) for path, v in places(real) if is_number(v) and "term" in path]
    assert len(numbers) > 5
    for path, value in numbers:
        assert not accepted(changed(real, path, str(Fraction(value) + 1))), path


def test_a_changed_step_or_claim_is_rejected(real):
    parts = {("theorem", "step"), ("theorem", "statement"), ("theorem", "when")}
    numbers = [(path, v) for path, v in places(real) if is_number(v) and path[:2] in parts]
    assert len(numbers) > 5
    for path, value in numbers:
        assert not accepted(changed(real, path, str(Fraction(value) + 1))), path


def test_a_dropped_case_base_or_last_fact_is_rejected(real):
    lists = [(path, v) for path, v in places(real) if path[-1:] in [("cases",), ("bases",)]]
    assert lists
    for path, value in [*lists, (("lemmas", 0, "step"), real["lemmas"][0]["step"])]:
        assert not accepted(changed(real, path, value[:-1])), path


def test_a_malformed_certificate_is_refused_without_a_crash(real):
    rubbish = [
        None,
        True,
        -1,
        1.5,
        "",
        "1/0",
        "9" * 5000,
        [],
        {},
        ["^", "2", "9" * 50],
        [[]],
        10**30,
    ]
    chooser, everywhere = random.Random(0), [path for path, _ in places(real) if path]
    results = [
        accepted(changed(real, chooser.choice(everywhere), chooser.choice(rubbish)))
        for _ in range(250)
    ]
    # What survives has only changed a name or a hypothesis that the proof does not use.
    assert sum(results) < 10


def test_another_format_version_is_named(real):
    with pytest.raises(checker.Rejected, match="format version 2"):
        checker.check({**real, "version": 2})


def real_value(formula, values):
    """A formula of the lemma list in mpmath, or None outside its domain."""
    if isinstance(formula, Fraction | str):
        return values[formula] if isinstance(formula, str) else mpmath.mpf(int(formula))
    name, *args = formula
    if name == "if":
        return real_value(args[1] if true(args[0], values) else args[2], values)
    a, *rest = (real_value(arg, values) for arg in args)
    operations = {
        "+": lambda: a + rest[0],
        "*": lambda: a * rest[0],
        "/": lambda: a / rest[0],
        "^": lambda: a ** rest[0],
        "neg": lambda: -a,
        "abs": lambda: abs(a),
        "min": lambda: min(a, *rest),
        "max": lambda: max(a, *rest),
    }
    return operations.get(name, lambda: getattr(mpmath, name)(a))()


def true(relation, values):
    kind, *sides = relation
    if kind in ("integer", "numeral"):
        return values[sides[0]] % 1 == 0 and (kind == "integer" or values[sides[0]] >= 1)
    left, right = (real_value(side, values) for side in sides)
    tied = abs(left - right) < 1e-30
    return (
        tied if kind == "==" else left < right and not tied if kind == "<" else tied or left < right
    )


@pytest.mark.parametrize("name", LEMMAS)
def test_each_listed_lemma_holds_on_a_grid(name):
    *premises, conclusion = LEMMAS[name]
    line = next(line for line in STATEMENTS.splitlines() if line.startswith(f"{name}:"))
    letters = sorted(set(re.findall(r"\b[a-z]\b", line.partition(":")[2])))
    instances = 0
    with mpmath.workdps(50):
        for point in itertools.product([-1, 0, 0.5, 1, 2], repeat=len(letters)):
            values = dict(zip(letters, map(mpmath.mpf, point), strict=True))
            if name in ("pow_equal", "log_equal") and min(point) <= 0:
                continue
            if all(true(premise, values) for premise in premises):
                instances += 1
                assert true(conclusion, values), values
    assert instances


def test_the_manual_lists_exactly_the_checkers_lemmas():
    manual = (Path(__file__).parents[2] / "docs" / "certificates.md").read_text(encoding="utf-8")
    assert f"```text\n{STATEMENTS.strip()}\n```" in manual


def test_a_huge_power_or_a_very_deep_theorem_is_refused():
    power = ["^", ["+", "a", "b", "c"], "1000"]
    with pytest.raises(checker.Rejected, match="too large"):
        checker.check(certificate(["<=", "0", power], [algebra(["<=", "0", power], "1")]))
    deep, formula = doubling(), "a"
    for _ in range(400):
        formula = ["+", formula, "1"]
    deep["theorem"]["always"] = [["<", formula, "1"]]
    with pytest.raises(checker.Rejected, match="nested too deeply"):
        checker.check(deep)
