"""Version 2 of the certificate format, on certificates written by hand and on changes to them."""

import ast
import copy
import itertools
import json
import math
import operator
import random
from fractions import Fraction

import mpmath
import pytest

from benchmarks.coq import objection
from proofs import checker
from proofs.certificate.encoding import encode, from_json, to_json
from proofs.certificate.proof import ComputedPosition, Lemma
from proofs.checker import formulas
from proofs.checker.lemmas import LATER_LEMMAS, LATER_STATEMENTS
from proofs.checker.syntax import read_formula, read_relation
from proofs.checker.versions import LATER_RULES
from proofs.coq import coq_source
from proofs.formula import tree

AGGREGATES = {"sum": sum, "prod": math.prod, "min_over": min, "max_over": max}
SYMBOLS = {ast.Add: "+", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
SYMBOLS |= {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "=="}


def written(text):
    """The JSON of a formula in Python's notation. The letters i, j, k and n are variables."""

    def convert(node):
        match node:
            case ast.Constant(value):
                return str(value)
            case ast.Name(name):
                return ["t"] if name == "t" else ["var", name] if name in "ijkn" else name
            case ast.Subscript(ast.Name(name), index):
                return ["at", name, convert(index)]
            case ast.UnaryOp(_, ast.Constant(value)):
                return str(-value)
            case ast.BinOp(left, ast.Sub(), right):
                return ["+", convert(left), ["neg", convert(right)]]
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return [SYMBOLS[type(op)], convert(left), convert(right)]
            case ast.IfExp(condition, then, otherwise):
                return ["if", *map(convert, (condition, then, otherwise))]
            case ast.Call(ast.Name(name), [body, variable, low, high]):
                return [name, convert(body), variable.id, convert(low), convert(high)]
        return [node.func.id, *map(convert, node.args)]

    return convert(ast.parse(text, mode="eval").body)


class Facts(list):
    """A block. Each method adds a fact and returns its id."""

    def __init__(self, outer=None):
        self.claims = outer.claims if outer is not None else {}

    def by(self, rule, claim, **keys):
        self.claims[number := len(self.claims) + 1] = claim = written(claim)
        self.append({"id": number, "claim": claim, "rule": rule, **keys})
        return number

    def given(self, claim, source, at=None, number=0):
        return self.by("given", claim, source=source, number=number, at=at)

    def recall(self, claim, lemma, at, premises=(), **keys):
        return self.by("recall", claim, lemma=lemma, number=0, at=at, premises=[*premises], **keys)

    def lemma(self, claim, name, *premises):
        """A premise that is given as text is plain arithmetic."""
        premises = [self.linear(p) if isinstance(p, str) else p for p in premises]
        return self.by("lemma", claim, name=name, premises=premises)

    def linear(self, claim, *weighted, plus=0):
        """From facts, each alone or as (weight, fact), and a number."""
        terms = [str(plus)]
        for weight, fact in (item if isinstance(item, tuple) else (1, item) for item in weighted):
            how = "scale" if self.claims[fact][0] == "==" else "*"
            terms.append([how, str(weight), ["fact", fact]])
        return self.by("algebra", claim, multiplier="1", term=["+", *terms])

    def unfold(self, claim, name, index):
        return self.by("unfold", claim, name=name, index=written(index))

    def over(self, rule, claim, over, block, *premises, variable="k"):
        keys = {"over": written(over), "variable": variable, "premises": [*premises]}
        return self.by(rule, claim, block=block, **keys)


def lemma(statement, step, *bases, when=(), **keys):
    relations = {"when": list(map(written, when)), "statement": [written(statement)]}
    return {**relations, "bases": list(bases), "step": step, **keys}


def certificate(*lemmas, start=0, integers=(), definitions=None, **hypotheses):
    sources = ["assume", "initial", "step", "always", "known"]
    theorem = {source: list(map(written, hypotheses.get(source, ()))) for source in sources}
    theorem |= {"name": "c", "index": "t", "start": start, "integers": list(integers)}
    theorem |= {key: lemmas[-1][key] for key in ("when", "statement")}
    data = {"format": checker.FORMAT, "version": 2, "theorem": theorem, "lemmas": lemmas}
    if definitions:
        data["definitions"] = [{"name": n, "formula": written(f)} for n, f in definitions.items()]
    return json.loads(json.dumps(data))


def anywhere(index, *bounds):
    return ["at", written(index), list(bounds)]


NOW = ["shift", 0]


def telescoping():
    """A running sum, as a defined sequence, and a horizon."""
    base, step, end = Facts(), Facts(), Facts()
    first = base.unfold("S[0] == sum(g[k], k, 0, 0 - 1)", "S", "0")
    empty = base.lemma("sum(g[k], k, 0, 0 - 1) == 0", "sum_empty", base.linear("0 - 1 < 0", plus=1))
    base.linear("S[0] <= d[0] - d[0]", first, empty)
    now = step.unfold("S[t] == sum(g[k], k, 0, t - 1)", "S", "t")
    later = step.unfold("S[t + 1] == sum(g[j], j, 0, t + 1 - 1)", "S", "t + 1")
    last = step.lemma(
        "sum(g[k], k, 0, t + 1 - 1) == sum(g[k], k, 0, t - 1) + g[t]",
        "sum_last",
        step.linear("0 <= t + 1 - 1", step.by("index", "0 <= t")),
        "t + 1 - 1 == t - 1 + 1",
    )
    descent = step.given("d[t + 1] <= d[t] - g[t]", "step", NOW)
    so_far = step.recall("S[t] <= d[0] - d[t]", 0, NOW)
    step.linear("S[t + 1] <= d[0] - d[t + 1]", (-1, now), later, last, descent, so_far)
    horizon = anywhere("T", end.given("0 <= T", "assume"))
    bound = end.recall("S[T] <= d[0] - d[T]", 0, horizon)
    meaning = end.unfold("S[T] == sum(g[k], k, 0, T - 1)", "S", "T")
    sign = end.given("0 <= d[T]", "always", horizon)
    end.linear(claim := "sum(g[k], k, 0, T - 1) <= d[0]", bound, (-1, meaning), sign)
    return certificate(
        lemma("S[t] <= d[0] - d[t]", step, base),
        lemma(claim, end),
        integers=["T"],
        definitions={"S": "sum(g[k], k, 0, t - 1)"},
        assume=["0 <= T"],
        step=["d[t + 1] <= d[t] - g[t]"],
        always=["0 <= d[t]"],
    )


def best_iterate():
    """A minimum is at most the mean."""
    facts, least = Facts(), "min_over(g[i], i, 0, t)"
    each = Facts(facts)
    each.lemma(f"{least} <= g[k]", "min_over_bound", *(each.by("case", c) for c in RANGE))
    constant = f"sum({least}, k, 0, t)"
    sums = facts.over("termwise", f"{constant} <= sum(g[k], k, 0, t)", constant, each)
    ordered = facts.linear("0 <= t + 1", facts.by("index", "0 <= t"), plus=1)
    count = facts.lemma(f"{constant} == (t - 0 + 1)*{least}", "sum_constant", ordered)
    facts.linear(claim := f"(t + 1)*{least} <= sum(g[k], k, 0, t)", sums, (-1, count))
    return certificate(lemma(claim, facts))


RANGE = ("0 <= k", "k <= t")


def delays():
    """A maximum over a window is attained, and the induction hypothesis holds there."""
    base, step, low = Facts(), Facts(), "max(0, t - D)"
    base.given("x[0] <= 1", "initial")
    delay = step.linear("t - D <= t", step.given("0 <= D", "assume"))
    index, largest = step.by("index", "0 <= t"), f"max_over(x[k], k, {low}, t)"
    short, long, inside = Facts(step), Facts(step), Facts(step)
    right = short.lemma(f"{low} == t - D", "max_is_right", short.by("case", "0 <= t - D"))
    short.linear(f"{low} <= t", right, delay)
    negative = long.linear("t - D <= 0", long.by("case", "t - D < 0"))
    long.linear(f"{low} <= t", long.lemma(f"{low} == 0", "max_is_left", negative), index)
    ordered = step.by("cases", f"{low} <= t", on=written("0 <= t - D"), cases=[short, long])
    floor = inside.lemma(f"0 <= {low}", "max_left")
    started = inside.linear("0 <= k", floor, inside.by("case", f"{low} <= k"))
    earlier = inside.linear("k < t + 1", inside.by("case", "k <= t"), plus=1)
    term = inside.recall("x[k] <= 1", 0, anywhere("k", started, earlier))
    inside.linear(f"{largest} <= 1", term, inside.by("case", f"{largest} == x[k]"))
    bound = step.over("attained", f"{largest} <= 1", largest, inside, ordered)
    step.linear("x[t + 1] <= 1", bound, step.given(f"x[t + 1] <= {largest}", "step", NOW))
    hypotheses = {
        "assume": ["0 <= D"],
        "initial": ["x[0] <= 1"],
        "step": [f"x[t + 1] <= {largest}"],
    }
    return certificate(lemma("x[t] <= 1", step, base), integers=["D"], **hypotheses)


def summand_with_the_index():
    """Induction on the upper limit, with a variable where the theorem has t."""
    base, step, end = Facts(), Facts(), Facts()
    empty = base.lemma("sum(n - k, k, 1, 0) == 0", "sum_empty", base.linear("0 < 1", plus=1))
    base.linear("2*sum(n - k, k, 1, 0) == 0*(2*n - 0 - 1)", (2, empty))
    ordered = step.linear("1 <= t + 1", step.by("index", "0 <= t"))
    split = "sum(n - k, k, 1, t + 1) == sum(n - k, k, 1, t) + (n - (t + 1))"
    last = step.lemma(split, "sum_last", ordered, "t + 1 == t + 1")
    general = "2*sum(n - k, k, 1, t) == t*(2*n - t - 1)"
    so_far = step.recall(general, 0, NOW, values=[written("n")])
    step.linear("2*sum(n - k, k, 1, t + 1) == (t + 1)*(2*n - (t + 1) - 1)", (2, last), so_far)
    claim = "2*sum(t - k, k, 1, t) == t*(2*t - t - 1)"
    end.recall(claim, 0, NOW, values=[written("t")])
    return certificate(lemma(general, step, base, variables=["n"]), lemma(claim, end))


def reciprocals():
    """A summand that is defined only by a hypothesis, and one that is defined only by cases."""
    facts, product = Facts(), "prod(1/a[k], k, 0, t)"
    total = "sum(1/b[k] if 0 < b[k] else 0, k, 0, t)"
    positive, inverse, outer, yes, no = (Facts(facts) for _ in range(5))
    positive.given("0 < a[k]", "always", anywhere("k", positive.by("case", "0 <= k")))
    facts.by("defined", f"{product} == {product}", variable="k", block=positive)
    sign = inverse.given("0 < a[k]", "always", anywhere("k", inverse.by("case", "0 <= k")))
    inverse.by("algebra", "0 < 1/a[k]", multiplier=["fact", sign], term="1")
    above = facts.over("termwise", f"0 < {product}", product, inverse)
    same = "(1/b[k] if 0 < b[k] else 0) == (1/b[k] if 0 < b[k] else 0)"
    for block, case in ((no, "b[k] <= 0"), (yes, "0 < b[k]")):
        block.by("case", case)
        block.linear(same)
    outer.by("cases", same, on=written("b[k] <= 0"), cases=[no, yes])
    facts.by("defined", f"{total} == {total}", variable="k", block=outer)
    facts.linear(claim := f"{total} < {total} + {product}", above)
    return certificate(lemma(claim, facts), always=["0 < a[t]"])


def comparisons():
    """Every form of `termwise`, and a nested one."""
    facts = Facts()
    index = facts.by("index", "0 <= t")
    a, b = "prod(a[k], k, 0, t)", "prod(a[i] + 1, i, 0, t)"
    for claim, gaps in {
        f"0 <= {a}": [],
        f"{a} < {b}": [("a[k] < a[k] + 1", 0, 1)],
        f"1 <= {b}": [("0 <= 1", 0, 1), ("1 <= a[k] + 1", 1, 0)],
        f"{b} == prod(1 + a[k], k, 0, t)": [("a[k] + 1 == 1 + a[k]", 0, 0)],
        "0 < sum(a[k] + 1, k, 0, t)": [("0 < a[k] + 1", 1, 1)],
    }.items():
        each = Facts(facts)
        sign = each.given("0 <= a[k]", "always", anywhere("k", each.by("case", "0 <= k")))
        for gap, weight, plus in gaps:
            each.linear(gap, *[sign] * weight, plus=plus)
        over = a if "prod" in claim else "sum(0, k, 0, t)"
        facts.over("termwise", claim, over, each, *[index] * (" < " in claim))
    outer, inner = Facts(facts), Facts(facts)
    inner.linear("2*c*a[j] - a[k] == 2*c*a[j] - a[k]")
    row = "sum(2*c*a[j] - a[k], j, 0, k) == 2*c*sum(a[j], j, 0, k) - sum(a[k], j, 0, k)"
    outer.over("termwise", row, "sum(0, j, 0, k)", inner, variable="j")
    claim = (
        "sum(sum(2*c*a[j] - a[i], j, 0, i), i, 0, t)"
        " == 2*c*sum(sum(a[i], i, 0, k), k, 0, t) - sum(sum(a[k], j, 0, k), k, 0, t)"
    )
    facts.over("termwise", claim, "sum(0, k, 0, t)", outer)
    return certificate(lemma(claim, facts), always=["0 <= a[t]"])


def epochs():
    """An index with a floor, and equals put for equals."""
    facts, first = Facts(), "2*floor(t/2)"
    positive = facts.by("when", "0 <= floor(t/2)")
    started = facts.linear(f"0 <= {first}", (2, positive))
    there = facts.given(f"x[{first} + 1] == x[{first}]", "step", anywhere(first, started))
    same = facts.linear(f"{first} + 1 == 1 + floor(t/2)*2")
    claim = (
        f"sum(abs(x[{first}] + x[k]), k, 0, {first} + 1)"
        f" == sum(abs(x[{first} + 1] + x[j]), j, 0, 1 + floor(t/2)*2)"
    )
    turned = facts.linear(f"{first} == floor(t/2)*2")
    facts.by("congruence", f"x[{first} + 1] == x[floor(t/2)*2 + 1]", premises=[turned])
    facts.by("congruence", claim, premises=[there, same])
    return certificate(lemma(claim, facts, when=["0 <= floor(t/2)"]), step=["x[t + 1] == x[t]"])


def strong_induction():
    """With no base: a term is at most the sum of those before it, so none is positive."""
    facts, total = Facts(), "sum(y[k], k, 1, t - 1)"
    each = Facts(facts)
    earlier = each.linear("k < t", each.by("case", "k <= t - 1"), plus=1)
    each.recall("y[k] <= 0", 0, anywhere("k", each.by("case", "1 <= k"), earlier))
    sign = facts.over("termwise", f"{total} <= 0", total, each)
    facts.linear("y[t] <= 0", sign, facts.given(f"y[t] <= {total}", "always", NOW))
    return certificate(lemma("y[t] <= 0", facts), start=1, always=[f"y[t] <= {total}"])


def bound_on_exp(claim):
    relations = {"when": [], "statement": [claim]}
    step = [{"id": 1, "claim": claim, "rule": "exp"}]
    return certificate({**relations, "bases": [], "step": step})


def bounds_on_exp(x, digits):
    """A true lower bound and a true upper bound, which agree to that many decimals."""
    with mpmath.workdps(digits + 50):
        value = mpmath.exp(mpmath.mpf(x.numerator) / x.denominator)
        nearest = int(mpmath.nint(value * 10**digits))
    below, above = Fraction(nearest - 1, 10**digits), Fraction(nearest + 1, 10**digits)
    return ["<", str(below), ["exp", str(x)]], ["<", ["exp", str(x)], str(above)]


WITHOUT_SLACK = (telescoping, best_iterate, delays, summand_with_the_index, strong_induction)
WRITTEN = {build.__name__: build() for build in (*WITHOUT_SLACK, reciprocals, comparisons, epochs)}


def accepted(data):
    try:
        checker.check(data)
    except checker.Rejected:
        return False
    return True


@pytest.mark.parametrize("name", WRITTEN)
def test_a_certificate_is_accepted_as_version_2_only_and_survives_being_typed(name):
    theorem = checker.check(WRITTEN[name])
    again = to_json(from_json(WRITTEN[name]))
    assert again["version"] == 2
    assert checker.check(again).statement == theorem.statement
    with pytest.raises(checker.Rejected, match="version 1 does not have"):
        checker.check({**WRITTEN[name], "version": 1})


def test_the_certificates_here_use_every_rule_of_version_2():
    used = {fact.rule.keyword for data in WRITTEN.values() for fact in from_json(data).facts}
    assert used | {"exp"} >= LATER_RULES


def test_the_theorem_is_printed_with_its_sums_and_without_the_defined_sequences():
    printed = str(checker.check(WRITTEN["telescoping"]))
    assert "d, g be any real sequences" in printed
    assert printed.endswith("Then\n    sum(g[k], k, 0, T - 1) <= d[0]")


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        (["sum", ["at", "x", ["var", "t"]], "t", "1", ["t"]], "sum(x[t], t, 1, t)"),
        (["sum", ["*", ["t"], ["var", "t"]], "t", "1", "2"], """sum(t*t', t', 1, 2)"""),
        (["sum", ["*", "k", ["var", "k"]], "k", "1", "2"], """sum(k*k', k', 1, 2)"""),
        (written("sum(sum(k, k, 0, k), k, 0, 1)"), "sum(sum(k, k, 0, k), k, 0, 1)"),
    ],
)
def test_a_bound_variable_is_never_printed_like_something_else(formula, printed):
    assert formulas.show(read_formula(formula)) == printed


@pytest.mark.parametrize("x", ["0", "1/3", "3", "41/2"])
def test_exp_is_bounded_to_many_digits_and_never_wrongly(x):
    for op, left, right in bounds_on_exp(Fraction(x), 120):
        assert accepted(bound_on_exp([op, left, right]))
        assert not accepted(bound_on_exp([op, right, left]))
    assert not accepted(bound_on_exp(["<", "1", ["exp", "0"]]))
    assert not accepted(bound_on_exp(["<", "1/2", ["exp", "-1"]]))


def trivially(formula, **keys):
    facts = Facts()
    facts.linear(f"{formula} == {formula}")
    return certificate(lemma(f"{formula} == {formula}", facts), **keys)


UNDEFINED = {
    "x[t - 1]": "before the start",
    "x[-1]": "before the start",
    "x[T]": "before the start",
    "x[t/2]": "not an integer",
    "x[c]": "not an integer",
    "sum(x[k - 1], k, 0, t)": "before the start",
    "sum(x[k], k, T, t)": "before the start",
    "sum(x[k], k, min(0, T), t)": "before the start",
    "sum(1/k, k, 0, t)": "denominator",
    "sum(k, k, 0, c)": "not an integer",
    "sum(k, k, 0, floor(1/c))": "denominator",
    "min_over(k, k, 1, t)": "may be empty",
    "sum(max_over(j, j, 1, k), k, 0, t)": "may be empty",
    "factorial(t - 1)": "domain",
    "factorial(1/2)": "domain",
    "binomial(t, T)": "domain",
    "x[k]": "no variable",
    "sum(k, k, 0, k)": "no variable",
}


@pytest.mark.parametrize("formula", UNDEFINED)
def test_a_statement_that_may_be_undefined_is_rejected(formula):
    with pytest.raises(checker.Rejected, match=UNDEFINED[formula]):
        checker.check(trivially(formula, integers=["T"]))


def test_what_is_defined_by_its_form_needs_no_facts():
    formula = "sum(x[k - 1]*max_over(x[j], j, 0, k), k, 1, T) + x[max(0, T)] + binomial(t + 2, 2)"
    assert accepted(trivially(formula, integers=["T"]))


def test_version_1_keeps_its_terms_before_the_start():
    data = trivially("x[t - 1]")
    before = [path for path, item in places(data) if item == written("x[t - 1]")]
    data = changed(data, before, ["shift", "x", -1])
    assert accepted({**data, "version": 1})
    assert not accepted(data)
    undefined = checker.read_theorem(trivially("x[t - 1]")["theorem"])
    assert checker.check({**data, "version": 1}) != undefined


def unsound_arguments():
    """Each would be accepted but for the one thing that its reason names."""

    def claiming(claim, rule, **keys):
        facts = Facts()
        facts.by(rule, claim, **keys)
        return certificate(lemma(claim, facts))

    for definitions in ({"S": "S[t] + 1"}, {"S": "U[t] + 1", "U": "S[t]"}, {"x": "0"}):
        yield "not fresh", trivially("x[t]", definitions=definitions)
    yield "no variable", trivially("t", definitions={"S": "k"})

    facts = Facts()  # What one k satisfies is no fact about another.
    outer, inner = Facts(facts), Facts(facts)
    inner.linear("k <= 0", outer.by("case", "k <= 0"))
    outer.over("termwise", "sum(j, j, 1, 1) <= 0", "sum(j, j, 1, 1)", inner)
    facts.over("termwise", claim := "sum(sum(j, j, 1, 1), k, 0, 0) <= 0", "sum(0, k, 0, 0)", outer)
    yield "is in use", certificate(lemma(claim, facts))

    facts = Facts()  # An empty range assumes an absurdity, which must stay inside.
    each = Facts(facts)
    absurd = each.linear("0 < 0", each.by("case", "1 <= k"), each.by("case", "k <= 0"), plus=1)
    facts.over("termwise", "0 <= 0", "sum(0, k, 1, 0)", each)
    facts.linear("0 < 0", absurd)
    yield "not available", certificate(lemma("0 < 0", facts))
    for rule, over, reason in (("termwise", "sum", "strict"), ("attained", "min_over", "empty")):
        keys = {"over": written(f"{over}(0, k, 1, 0)"), "variable": "k", "premises": []}
        yield reason, claiming("0 < 0", rule, block=each, **keys)

    for claim in (
        "sum(1, k, 0, 1) <= sum(1, k, 0, 0)",
        "sum(1, k, 0, 1) <= 1",
        "sum(1, k, 0, 1) <= prod(1, k, 0, 1)",
    ):
        facts = Facts()
        each = Facts(facts)
        each.linear("1 <= 1")
        facts.over("termwise", claim, "sum(1, k, 0, 1)", each)
        yield "term by term", certificate(lemma(claim, facts))

    facts = Facts()
    each = Facts(facts)
    each.linear("-2 <= 1", plus=3)
    facts.over("termwise", claim := "prod(-2, k, 0, 1) <= 1", "prod(1, k, 0, 1)", each)
    yield "0 <= -2 is not established", certificate(lemma(claim, facts))

    facts = Facts()
    claim = "sum(k, k, 0, t) == (t - 0 + 1)*k"
    each = Facts(facts)
    each.lemma(claim, "sum_constant", each.linear("0 <= t + 1", each.by("index", "0 <= t"), plus=1))
    facts.over("termwise", "0 <= 0", "sum(0, k, 0, 0)", each)
    yield "not an instance", certificate(lemma("0 <= 0", facts))

    facts = Facts()
    facts.lemma(claim := "sum(1, k, 1/2, 1/2) == 1", "sum_single", "1/2 == 1/2")
    yield "needs an integer", certificate(lemma(claim, facts))

    facts = Facts()
    facts.recall("0 < 0", 0, anywhere("t", facts.by("index", "0 <= t")))
    yield "in range", certificate(lemma("0 < 0", facts))

    facts = Facts()
    facts.given(
        claim := "floor(1/2) == 1/2",
        "always",
        anywhere("1/2", facts.linear("0 <= 1/2", plus="1/2")),
    )
    yield "not an integer", certificate(lemma(claim, facts), always=["floor(t) == t"])

    general = Facts()
    general.linear("n == n")
    for value, reason in (("1/2", "not an integer"), ("floor(1/0)", "denominator")):
        facts = Facts()
        facts.recall(claim := f"{value} == {value}", 0, NOW, values=[written(value)])
        yield reason, certificate(lemma("n == n", general, variables=["n"]), lemma(claim, facts))

    facts = Facts()  # The last lemma has a condition on its variable, the theorem no variable.
    facts.by("when", "n < n")
    yield "no variable", certificate(lemma("n < n", facts, when=["n < n"], variables=["n"]))

    facts, total = Facts(), "sum(log(c), k, 0, 1)"
    facts.linear("log(c) == log(c)")
    facts.by("defined", claim := f"{total} == {total}", variable="k", block=[])
    yield "domain of log", certificate(lemma(claim, facts))

    facts = Facts()
    facts.by("congruence", "x[0] == x[1]", premises=[facts.linear("0 <= 1", plus=1)])
    yield "equations", certificate(lemma("x[0] == x[1]", facts))
    for claim in (
        "x[0] == y[0]",
        "sum(2, k, 0, 2) == prod(2, k, 0, 2)",
        "sum(sum(j, j, 0, k), k, 0, 2) == sum(sum(k, j, 0, k), k, 0, 2)",
    ):
        yield "differ", claiming(claim, "congruence", premises=[])


@pytest.mark.parametrize(
    ("reason", "data"), list(unsound_arguments()), ids=lambda x: x if isinstance(x, str) else ""
)
def test_an_unsound_argument_is_rejected(reason, data):
    with pytest.raises(checker.Rejected, match=reason):
        checker.check(data)


def test_a_sign_that_held_in_one_case_does_not_clear_a_denominator_in_the_other():
    facts = Facts()
    cases = [Facts(facts), Facts(facts)]
    for block, case in zip(cases, ("1 <= c", "c < 1"), strict=True):
        assumed = block.by("case", case)
        if block is cases[0]:
            block.linear("0 < c", assumed, plus=1)
        block.linear("c/c == 1")
        block.linear("0 == 0")
    facts.by("cases", "0 == 0", on=written("1 <= c"), cases=cases)
    with pytest.raises(checker.Rejected, match="denominator c"):
        checker.check(certificate(lemma("0 == 0", facts)))


def random_index(rng, leaves, depth):
    if depth == 0:
        return rng.choice([*leaves, *map(tree.lift, (-2, 0, 1)), -tree.ONE])
    a, b = (random_index(rng, leaves, rng.randrange(depth)) for _ in range(2))
    k = tree.BoundVariable(rng.choice("kn"))
    total = tree.Over("sum", tree.term_at("y", random_index(rng, [*leaves, k], depth - 1)), k, a, b)
    return rng.choice([a + b, a - b, tree.Op("+", (a, tree.ONE, b)), a * b, total])


def test_the_checker_moves_a_formula_as_the_prover_does():
    rng, n = random.Random(0), tree.BoundVariable("n")
    general = Lemma((), (), (), (), variables=(n,))
    for _ in range(400):
        term, index, value = (random_index(rng, [tree.T, n, tree.Sym("T")], d) for d in (3, 1, 1))
        relation = tree.Rel("<", tree.term_at("x", term), tree.Term("x", 1))
        moved = general.instance(relation, ComputedPosition(index, ()), [value])
        put = {formulas.INDEX: index, formulas.FreeVariable("n"): value}
        put = {old: read_formula(encode(new), ["n"]) for old, new in put.items()}
        expected = formulas.move(read_relation(encode(relation), ["n"]), put)
        assert read_relation(encode(moved), ["n"]) == expected


# An evaluator of the JSON that shares nothing with the checker. What is undefined raises.
FUNCTIONS = {"+": lambda *a: sum(a), "*": lambda *a: math.prod(a), "/": operator.truediv}
FUNCTIONS |= {"neg": operator.neg, "abs": abs, "min": min, "max": max, "floor": math.floor}
FUNCTIONS |= {"<": operator.lt, "<=": operator.le, "==": operator.eq}
UNDEFINED_VALUE = (KeyError, ValueError, ZeroDivisionError)


def whole(number):
    if number % 1:
        raise ValueError(number)
    return int(number)


def value(data, world):
    match data:
        case str():
            return Fraction(data) if data[0] in "-0123456789" else world[data]
        case ["t"] | ["var", _]:
            return world[tuple(data)]
        case ["at", name, index]:
            return world[name, "terms"][whole(value(index, world))]
        case ["if", condition, then, otherwise]:
            return value(then if value(condition, world) else otherwise, world)
        case [op, body, k, low, high] if op in AGGREGATES:
            indices = range(whole(value(low, world)), whole(value(high, world)) + 1)
            terms = [value(body, world | {("var", k): Fraction(i)}) for i in indices]
            return Fraction(AGGREGATES[op](terms))
    return Fraction(FUNCTIONS[data[0]](*(value(part, world) for part in data[1:])))


def random_world(rng, start):
    """Sequences of the kinds that the hypotheses here allow, often at the edge of what they do."""
    world = {name: Fraction(rng.randrange(-1, 4)) for name in "TDc"}
    for name in "abgxy":
        numbers = rng.choice([[-1, 0, 1, 2], [1, 2], [0, 1], [0], [1], [-1, 0]])
        world[name, "terms"] = {i: Fraction(rng.choice(numbers)) for i in range(start, 60)}
    g = world["g", "terms"]
    world["d", "terms"] = {i: sum(g.get(j, 0) for j in range(i, 9)) for i in g}
    return world


def holds(relations, world, t):
    try:
        return all(value(relation, world | {("t",): Fraction(t)}) for relation in relations)
    except UNDEFINED_VALUE:
        return False


def outcomes(theorem, worlds):
    """Whether the statement is defined and true, wherever the hypotheses and conditions are."""
    start = theorem["start"]
    for world in worlds[start]:
        each = theorem["step"] + theorem["always"]
        once = holds(theorem["assume"] + theorem["initial"], world, start)
        if once and all(holds(each, world, t) for t in range(start, 8)):
            for t in range(start, 4):
                if holds(theorem["when"], world, t):
                    yield holds(theorem["statement"], world, t)


def places(data, path=()):
    yield path, data
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from places(item, (*path, key))


def changed(original, paths, new):
    data = copy.deepcopy(original)
    for path in paths:
        holder = data
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = new
    return data


SWAPS = {"sum": "prod", "prod": "sum", "min_over": "max_over", "max_over": "min_over", "max": "min"}
SWAPS |= {"<": "<=", "<=": "<", "==": "<", "+": "*", "k": "j", "i": "k", "j": "k"}


def variations(item):
    match item:
        case str() if item in SWAPS:
            return [SWAPS[item]]
        case "0" | "1" | "2":
            return [str(int(item) + 1), str(int(item) - 1)]
        case ["t"] | ["var", _] | "T" | "D":
            return [["+", item, "1"], ["+", item, "-1"], ["t"], ["var", "k"], ["/", item, "2"]]
        case ["at", str(name), index]:
            return [["at", name, ["+", index, "-1"]], ["/", "1", item], ["neg", item], "1"]
        case ["<" | "<=" as op, left, right]:
            return [[op, right, left], ["<", left, right], ["<=", left, right]]
        case [op, body, k, low, high] if op in list(AGGREGATES):
            others = [[op, body, k, ["+", low, "-1"], high], [op, body, k, low, ["+", high, "1"]]]
            return [*others, [SWAPS[op], body, k, low, high]]
    return []


@pytest.mark.parametrize("name", [build.__name__ for build in WITHOUT_SLACK])
def test_a_certificate_changed_in_one_place_is_rejected(name):
    """Left aside are `over`, which may only give a range, and the numbers of an identity."""
    original, survivors = WRITTEN[name], []
    for path, item in places(original):
        if not {"over", "term", "multiplier"} & set(path):
            changes = (new for new in variations(item)[:1] if new != item)
            survivors += [path for new in changes if accepted(changed(original, [path], new))]
    # A fact may be stated more weakly, or a bound variable that nothing uses renamed.
    assert [p for p in survivors if not (p[-2:] == ("claim", 0) or p[-1] == 2)] == []


@pytest.mark.parametrize("name", WRITTEN)
def test_whatever_is_accepted_after_random_changes_is_true_of_concrete_sequences(name):
    rng, original = random.Random(name), WRITTEN[name]
    worlds = {start: [random_world(rng, start) for _ in range(25)] for start in (-1, 0, 1, 2)}
    assert set(outcomes(original["theorem"], worlds)) == {True}
    everywhere = [(path, item) for path, item in places(original) if variations(item)]
    in_theorem = [item for path, item in everywhere if path[0] == "theorem"]
    theorems = {}
    for _ in range(150):
        # The same change throughout keeps much of a proof intact, so it tests the side conditions.
        old, share = rng.choice(in_theorem), rng.choice([1, 1, 0.9])
        paths = [path for path, item in everywhere if item == old and rng.random() < share]
        data = changed(original, paths, rng.choice(variations(old)))
        data["theorem"]["start"] += rng.choice([0, 0, 0, 0, -1, 1])
        if accepted(data):
            theorems[json.dumps(data["theorem"])] = data["theorem"]
    assert theorems
    for theorem in theorems.values():
        assert all(outcomes(theorem, worlds)), theorem


def python_lemmas():
    """Each lemma about ranges, factorials and binomials, as Python reads its own text."""
    for line in LATER_STATEMENTS.replace("\n ", " ").splitlines():
        name, _, statement = line.partition(":")
        if name.startswith((*AGGREGATES, "factorial", "binomial")):
            premises, conclusion = statement.split("=>")
            for op in AGGREGATES:
                conclusion = conclusion.replace(f"{op}(", f"over('{op}', lambda k: ")
            yield name, f"all([{premises.strip()}])", conclusion.replace(", k,", ",").strip()


@pytest.mark.parametrize(("name", "premises", "conclusion"), list(python_lemmas()))
def test_each_lemma_about_whole_numbers_holds_on_a_grid(name, premises, conclusion):
    premises, conclusion = (compile(text, name, "eval") for text in (premises, conclusion))
    meanings = {
        "over": lambda op, f, low, high: AGGREGATES[op](map(f, range(low, high + 1))),
        "f": lambda k: (7 * k * k + 3 * k) % 11 - 4,
        "exp": lambda x: Fraction(3) ** x,  # It turns sums into products, and is exact.
        "factorial": math.factorial,
        "binomial": math.comb,
        "integer": lambda _: True,
    }
    letters, checked = sorted({*LATER_LEMMAS[name].integers, *"nc"}), 0
    for point in itertools.product(range(-1, 3), repeat=len(letters)):
        names = meanings | dict(zip(letters, point, strict=True))
        if eval(premises, names):
            checked += 1
            assert eval(conclusion, names), point
    assert checked


@pytest.mark.parametrize("name", WRITTEN)
def test_coq_confirms_each_certificate(name, coqc):
    assert objection(coq_source(WRITTEN[name]), coqc) == ""


def test_coq_follows_the_checker_through_awkward_indices_and_names(coqc):
    """A negative start, two bases, an index inside an index, and names that Coq or t has."""
    rule = "x[floor(q**{0} + y[{0} + 1]) + {0} + 1] <= factorial(R)*sum(y[k + {0}], k, 0, {0} - 1)"
    first, second, step = Facts(), Facts(), Facts()
    for facts, index in ((first, "-2"), (second, "-1")):
        facts.by("congruence", f"y[{index}] == y[{index}]", premises=[])
    step.recall("y[t - 1] == y[t - 1]", 0, ["shift", -1])
    step.linear("y[t + 1] == y[t + 1]")
    end = Facts()
    end.given("0 <= R", "assume")
    end.given("0 < q", "assume", number=1)
    for at, index in ((["fixed", 2], "2"), (["shift", 3], "(t + 3)")):
        place = f"floor(q**{index} + y[{index} + 1]) + {index} + 1"
        end.given(f"-2 <= {place}", "known", at)
        total = f"sum(y[k + {index}], k, 0, {index} - 1)"
        each = Facts(end)
        started = [each.by("case", "0 <= k"), *[each.by("index", "-2 <= t")] * (index != "2")]
        each.linear(f"-2 <= k + {index}", *started, plus=4 if index == "2" else 3)
        end.by("defined", f"{total} == {total}", variable="k", block=each)
        end.given(rule.format(index), "always", at)
    end.linear("0 == 0")
    data = certificate(
        lemma("y[t] == y[t]", step, first, second),
        lemma("0 == 0", end),
        start=-2,
        integers=["R"],
        assume=["0 <= R", "0 < q"],
        always=[rule.format("t")],
        known=["-2 <= floor(q**t + y[t + 1]) + t + 1"],
    )
    renamed = json.dumps(data).replace('"k"', '"t"').replace('"y"', '"over"')
    assert objection(coq_source(json.loads(renamed)), coqc) == ""


def test_coq_confirms_bounds_on_exp(coqc):
    claims = [claim for x in ("0", "1/3", "3") for claim in bounds_on_exp(Fraction(x), 40)]
    data = bound_on_exp(claims[0])
    data["lemmas"][0]["step"] = [{"id": n, "claim": c, "rule": "exp"} for n, c in enumerate(claims)]
    assert objection(coq_source(data), coqc) == ""


def test_coq_states_the_sums():
    source = " ".join(coq_source(WRITTEN["telescoping"]).split())
    assert "Definition sum " in source.partition("-----")[0]
    assert (
        "Theorem c (T : R) (d g : R -> R) : integer T -> 0 <= T -> "
        "(forall t : R, integer t -> 0 <= t -> d (t + 1) <= d t - g t) -> "
        "(forall t : R, integer t -> 0 <= t -> 0 <= d t) -> "
        "sum (fun k : R => g k) 0 (T - 1) <= d 0."
    ) in source
