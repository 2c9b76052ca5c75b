"""The checker, on certificates written by hand and on real ones changed in one place."""

import copy
import itertools
import operator
import random
import re
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from proofs import checker
from proofs.certificate.encoding import RULES as TYPED_RULES
from proofs.checker import signs
from proofs.checker.formulas import Conditional, Parameter, Rational, parts
from proofs.checker.lemmas import LEMMAS, STATEMENTS
from proofs.checker.rules import RULES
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
    with pytest.raises(checker.Rejected, match="format version 4"):
        checker.check({**real, "version": 4})


OPERATIONS = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
}
# Outside its domain a function has some unknown value, so a lemma must hold whichever that is.
UNKNOWN_VALUES = [lambda *args: 0, lambda *args: 3 + sum(args), lambda *args: -7 - args[0]]


def real_value(formula, values, unknown):
    match formula:
        case Rational(value):
            return mpmath.mpf(int(value))
        case Parameter(letter):
            return values[letter]
        case Conditional(condition, then, otherwise):
            taken = then if true(condition, values, unknown) else otherwise
            return real_value(taken, values, unknown)
    args = [real_value(arg, values, unknown) for arg in formula.args]
    try:
        value = (OPERATIONS.get(formula.op) or getattr(mpmath, formula.op))(*args)
    except ZeroDivisionError:
        value = mpmath.nan
    is_real = isinstance(value, mpmath.mpf) and mpmath.isfinite(value)
    return value if is_real else mpmath.mpf(unknown(*args))


def true(relation, values, unknown):
    left, right = (real_value(side, values, unknown) for side in (relation.left, relation.right))
    if abs(left - right) < 1e-30:
        return relation.op != "<"
    return relation.op != "==" and left < right


def on_the_grid(lemma):
    """For each point that meets the premises, the point and whether the conclusion holds."""
    found = parts(*lemma.premises, lemma.conclusion)
    letters = sorted({part.name for part in found if isinstance(part, Parameter)})
    results = []
    with mpmath.workdps(50):
        for point in itertools.product([-1, 0, 0.5, 1, 2], repeat=len(letters)):
            values = dict(zip(letters, map(mpmath.mpf, point), strict=True))
            whole = all(values[letter] % 1 == 0 for letter in lemma.integers)
            if whole and all(values[letter] in (1, 2) for letter in lemma.numerals):
                results += [
                    (point, true(lemma.conclusion, values, unknown))
                    for unknown in UNKNOWN_VALUES
                    if all(true(premise, values, unknown) for premise in lemma.premises)
                ]
    return results


# Those about whole numbers have a grid of their own, in test_checker_sums.py.
ON_WHOLE_NUMBERS = ("sum", "prod", "min_over", "max_over", "factorial", "binomial")


@pytest.mark.parametrize("name", [name for name in LEMMAS if not name.startswith(ON_WHOLE_NUMBERS)])
def test_each_listed_lemma_holds_on_a_grid(name):
    results = on_the_grid(LEMMAS[name])
    assert results
    assert [point for point, holds in results if not holds] == []


@pytest.mark.parametrize("name", ["log_monotone", "log_product", "pow_positive", "sqrt_square"])
def test_the_grid_catches_a_lemma_that_forgets_its_domain(name):
    forgetful = replace(LEMMAS[name], premises=LEMMAS[name].premises[1:])
    assert not all(holds for _, holds in on_the_grid(forgetful))


@pytest.mark.parametrize("outside", [["log", "-1"], ["^", "-1", "1/2"], ["^", "0", "-1/2"]])
def test_equal_arguments_do_not_make_an_undefined_statement_true(outside):
    name, *args = outside
    equal = [algebra(["==", arg, arg], "0") for arg in args]
    claim, lemma = ["==", outside, outside], "log_equal" if name == "log" else "pow_equal"
    fact = {"claim": claim, "rule": "lemma", "name": lemma, "premises": [1, 2][: len(args)]}
    with pytest.raises(checker.Rejected, match="the domain of"):
        checker.check(certificate(claim, [*equal, fact]))


def test_the_sign_tables_say_all_that_is_true_and_no_more():
    numbers = {signs.ZERO: [0], signs.NONNEGATIVE: [0, 2], signs.POSITIVE: [1, 3]}
    compare = {"==": operator.eq, "<=": operator.le, "<": operator.lt}

    def sign_of(values):
        return signs.POSITIVE if all(values) else signs.NONNEGATIVE if any(values) else signs.ZERO

    for a, b in itertools.product(numbers, repeat=2):
        pairs = list(itertools.product(numbers[a], numbers[b]))
        assert signs.SIGN_OF_SUM[a][b] == sign_of([x + y for x, y in pairs])
        assert signs.SIGN_OF_PRODUCT[a][b] == sign_of([x * y for x, y in pairs])
    for sign, values in numbers.items():
        assert signs.SIGN_OF_POWER[sign] == sign_of([x**3 for x in values])
        holding = {op for op, holds in compare.items() if all(holds(0, x) for x in values)}
        assert set(signs.ESTABLISHES[sign]) == holding
    for op, holds in compare.items():
        assert signs.SIGN_OF_GAP[op] == sign_of([x for x in (-1, 0, 1) if holds(0, x)])


def test_the_typed_proof_has_exactly_the_checkers_rules():
    typed = {name: {key.name for key in fields(rule)} for name, rule in TYPED_RULES.items()}
    typed["recall"].remove("values")  # The checker lets it be left out.
    assert typed == {name: set(keys) for name, (_, keys) in RULES.items()}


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
