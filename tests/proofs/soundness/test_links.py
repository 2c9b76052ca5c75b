"""The rules of a certificate about vectors: what each accepts, and each reason to reject."""

import copy
import re
from fractions import Fraction
from functools import reduce
from operator import getitem

import pytest

from proofs.checker import Rejected, check, read_theorem
from proofs.checker.syntax import read_formula
from proofs.checker.vectors.links import LINK_RULES
from tests.proofs.soundness.concrete import Curve, Function, Point, World
from tests.proofs.soundness.notation import (
    certificate,
    cite,
    combination,
    link,
    relations,
    scalar_theorem,
    term,
    written,
)

POINT = "x0 = vector"
NOISE, COIN = "g[t] ~ unbiased(x0, 1)", "b[t] ~ bernoulli(1/2)"
WALK = "x[0] = x0; x[t+1] = x[t]/2"
SIGN = combination("0 <= norm(x[t])", term("norm_sign(x[t])"))


def rejects(data, reason):
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(data)


def alone(statement, *terms, let=POINT, lines="", when="", premises=(), depth=0, **hypotheses):
    only = combination(statement, *terms, when=when, premises=premises, depth=depth)
    return certificate(let, lines, only, **hypotheses)


def sgd_step():
    """A step of SGD on a convex, smooth function that bounds its noise."""
    gradient = "grad(f, x[t])"
    return alone(
        "mean(norm(x[t+1] - x_star)^2) <= mean(norm(x[t] - x_star)^2) + eta^2*V"
        f" - 2*eta*mean(f(x[t]) - f(x_star)) + (eta^2 - eta/L)*mean(norm({gradient})^2)",
        term("smooth_convex(f, L, x[t], x_star)", "2*eta", mean=True),
        term("variance(g[t], 1)", "eta^2"),
        let=f"f = function(convex, smooth(L)); x_star = minimizer(f); {POINT}",
        lines=f"x[0] = x0; g[t] ~ unbiased({gradient}, V); x[t+1] = x[t] - eta*g[t]",
        assume="0 < L; 0 <= 2*eta; 0 <= eta^2",
        premises=[cite("assume", n) for n in range(3)],
    )


def changed(data, path, value):
    data = copy.deepcopy(data)
    reduce(getitem, path[:-1], data)[path[-1]] = value
    return data


def test_a_step_of_sgd_is_accepted_and_true():
    given = {"f": Function(Curve(2), Curve(1)), "x_star": Point(0, 0), "x0": Point(1, 2)}
    assert World(check(sgd_step()), given | {"L": 2, "eta": Fraction(1, 3), "V": 4}).bears_out(3)


TERMS, LET, LINES = ("links", 0, "parts", 0), ("theorem", "let"), ("theorem", "lines")


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ((*TERMS, 0, "weight"), written("eta^2"), "the identity is false"),
        ((*TERMS, 1, "weight"), written("-eta^2"), "0 <= -eta^2 is not among the premises"),
        ((*TERMS, 0, "fact", "args", 2), written("x[t+1]"), "the identity is false"),
        ((*TERMS, 0, "fact", "args", 3), written("x0"), "the identity is false"),
        ((*TERMS, 0, "fact", "args", 1), "1", "smooth(f, 1) is not established"),
        ((*TERMS, 0, "fact", "name"), "smooth_below", "the identity is false"),
        ((*TERMS, 0, "fact", "name"), "convex", "no fact 'convex' with 4 arguments"),
        ((*TERMS, 0, "mean"), False, "the identity is false"),
        ((*TERMS, 0, "mean"), 1, "`mean` is true or false"),
        ((*TERMS, 1, "fact", "args", 0), written("g[t+1]"), "the identity is false"),
        ((*TERMS, 1, "fact", "args", 0), written("x[t+1]"), "drawn(x[t+1]) is not established"),
        ((*TERMS, 1, "fact", "args", 1), written("norm(x[t+1])"), "before("),
        ((*TERMS, slice(1, 2)), [], "the identity is false"),
        (TERMS[:-1], [], "each relation needs one sum"),
        (("links", 0, "premises", slice(0, 1)), [], "1/L is not shown to be defined"),
        (("links", 0, "premises", slice(1, 2)), [], "0 <= 2*eta is not among the premises"),
        (("links", 0, "premises", 0, "at"), ["shift", 0], "this hypothesis has no index"),
        (("links", 0, "premises", 0), cite(0), "there is no entry 0"),
        (("links", 0, "depth"), -1, "is not established"),
        (("links", 0, "rule"), "obvious", "there is no such rule"),
        (("links",), [], "the last link is not the theorem"),
        (("theorem", "statement"), relations("1 < 0"), "the last link is not the theorem"),
        (("theorem", "assume", 0, 0), "<=", "1/L is not shown to be defined"),
        ((*LET, 0, "properties", slice(0, 1)), [], "convex(f) is not established"),
        ((*LET, 0, "properties", 1, 1), "K", "smooth(f, L) is not established"),
        ((*LET, 1), {"name": "x_star", "kind": "vector", "of": [], "properties": []}, "is false"),
        ((*LINES, 1, "value", 0), "near", "the identity is false"),
        ((*LINES, 1, "value", 1), written("grad(f, x[t+1])"), "x[t+1] is not known when g[t]"),
        ((*LINES, slice(1, 3)), sgd_step()["theorem"]["lines"][:0:-1], "do not fit together"),
        ((*LINES, 1, "first"), 1, "is not established"),
        ((*LINES, 1, "first"), -1, "g[t] is assigned before the start"),
        (("version",), 2, "expected an object with exactly the keys"),
    ],
)
def test_a_certificate_changed_in_one_place_is_rejected(path, value, reason):
    rejects(changed(sgd_step(), path, value), reason)


def test_the_order_of_two_draws_decides_which_noise_vanishes():
    goal, biased = "mean(dot(g[t] - x0, c[t])) == 0", "c[t] ~ near(x0, 1)"
    check(alone(goal, lines=f"{biased}; {NOISE}"))
    rejects(alone(goal, lines=f"{NOISE}; {biased}"), "the identity is false")


@pytest.mark.parametrize(
    ("lines", "source", "hypothesis", "term_of_a", "rule"),
    [
        ("", "always", "a[t] == dot(g[t] - x0, x0)", "a[t]", "t"),
        ("a[0] = 0;", "step", "a[t+1] == dot(g[t] - x0, x0)", "a[t+1]", "t - 1"),
        ("a[t+1] = 0;", "initial", "a[0] == dot(g[0] - x0, x0)", "a[0]", "t"),
    ],
)
def test_a_term_that_only_a_hypothesis_gives_may_be_random(
    lines, source, hypothesis, term_of_a, rule
):
    noise = hypothesis.partition(" == ")[2]
    data = alone(
        f"mean({term_of_a}*{noise}) == 0",
        lines=lines + NOISE,
        premises=[cite(source)],
        **{source: hypothesis},
    )
    sequences = {"a": read_formula(written(f"dot(g[{rule}] - x0, x0)"))}
    world = World(read_theorem(data["theorem"]), {"x0": Point(1, 2)}, sequences=sequences)
    assert world.meets_hypotheses(2) and not world.bears_out(2)
    rejects(data, "the identity is false")


def test_a_first_term_that_is_merely_positive_is_not_random():
    lines = f"{NOISE}; a[t+1] = a[t] + norm(g[t])^2"
    hypotheses = {"initial": "0 < a[0]", "always": "0 < a[t]", "premises": [cite("always")]}
    check(alone("mean(a[t]*dot(g[t] - x0, x0)) == 0", lines=lines, **hypotheses))


def test_a_random_condition_gives_no_domain_inside_a_mean():
    check(alone("1/b[t] + mean(b[t]) == 1/b[t] + 1/2", lines=COIN, when="0 < b[t]"))
    undefined = alone("mean(1/b[t]) == mean(1/b[t])", lines=COIN, when="0 < b[t]")
    assert not World(read_theorem(undefined["theorem"]), {}).bears_out(1)
    rejects(undefined, "mean(1/b[t]) is not shown to be defined")


CLOSED, SET = f"h = function(closed_convex); {POINT}", f"C = convex_set; {POINT}"
CONVEX, PARTS = f"f = function(convex); {POINT}", "f = function(); f_i = component(f, smooth(1))"
MEAN = "sum(x[k], k, 0, 1)"


def jensen(formula, point=f"{MEAN}/2", **keys):
    fact = term(f"jensen({formula.replace('@', f'({point})')}, {point}, 1/2, {MEAN})")
    return alone("0 <= 0", fact, let=CONVEX, lines=WALK, **keys)


def defined(formula, **keys):
    return alone(f"{formula} == {formula}", **keys)


def declaring(let, lines="", **keys):
    return alone("0 <= 0", let=let, lines=lines, **keys)


REJECTED = {
    "a strict claim": (alone("0 < norm(x0)", term("norm_sign(x0)")), "the sign claimed"),
    "an equation": (alone("0 == norm(x0)", term("norm_sign(x0)")), "the sign claimed"),
    "a zero weight": (alone("0 < 0", term("one()", "0")), "0 < 0 is not among"),
    "a mean on heads": (
        alone("mean(b[t]) == 1", term(cite("when"), "-1", mean=True), lines=COIN, when="b[t] == 1"),
        "`when` is random",
    ),
    "a fact with a mean on heads": (
        alone("0 <= 0", term("variance(g[t], b[t] - 1)"), lines=f"{COIN};{NOISE}", when="1<=b[t]"),
        "`when` is random",
    ),
    "before the start": (
        alone("0 <= 0", premises=[cite("always", at=("shift", -1))], always="0 < a[t]"),
        "before the start",
    ),
    "no index": (
        alone("0 <= 0", premises=[cite("always", at=("any", 0))], always="0 < a[t]"),
        "not an index",
    ),
    "a link's condition": (
        certificate(
            POINT,
            "",
            combination("0 < a", term(cite("when")), when="0 < a"),
            combination("0 < a", term(cite(0))),
        ),
        "0 < a is not among the premises",
    ),
    "a zero denominator": (defined("1/(a - a)"), "a denominator is zero"),
    "a root": (defined("sqrt(a)"), "sqrt(a) is not shown to be defined"),
    "an untaken branch": (defined("(0 if norm(x0) <= 0 else 1/norm(x0))"), "to be defined"),
    "an early term": (defined("norm(x[t-1])", lines=WALK), "x[t-1] is not shown to be defined"),
    "an infinite value": (defined("h(x0)", let=CLOSED), "outside(h, x0) <= 0 is not among"),
    "the step of a prox": (defined("h(prox(h, a, x0))", let=CLOSED), "0 < a is not among"),
    "a step that is a coin": (
        defined("mean(norm(y[t]))", let=CLOSED, lines=f"{COIN}; y[t] = prox(h, b[t], x0)"),
        "the step size of a prox or a resolvent is random",
    ),
    "a new resolvent": (
        alone("0 <= 0", term("norm_sign(resolvent(A, 1, x0))"), let=f"A = operator; {POINT}"),
        "need not exist",
    ),
    "a random index": (defined("a[b[t]]", lines=COIN), "has a random index"),
    "a random factor": (
        alone("0 <= 0", term("mean_dot(g[t], g[t])"), lines=NOISE),
        "steady(g[t]) is not established",
    ),
    "two infinite functions": (
        alone(
            "0 <= 0",
            term("normal(C, x_star, x_star)"),
            let=f"{CLOSED}; C = convex_set; x_star = minimizer(h, C)",
        ),
        "tangent(C, x_star) is not established",
    ),
    "a rough function that is not convex": (
        alone(
            "0 <= 0",
            term("convex(f, x_star, x0)"),
            let=f"{CONVEX}; h = function(); x_star = minimizer(f, h)",
        ),
        "tangent(f, x_star) is not established",
    ),
    "a minimizer on a set": (
        alone(
            "norm(grad(f, x_star))^2 == 0",
            let=f"{SET}; f = function(smooth(1)); x_star = minimizer(f, C)",
        ),
        "the identity is false",
    ),
    "PL of a mean": (
        alone(
            "0 <= 0",
            term("pl(f, 1, x0, x0)"),
            let=f"{POINT}; f = function(); f_i = component(f, smooth(1), pl(1))",
        ),
        "pl(f, 1) is not established",
    ),
    "convexity of a component": (
        alone("0 <= 0", term("chord(f_i, 1, x0, x0)"), let=f"{CONVEX}; f_i = component(f)"),
        "convex(f_i) is not established",
    ),
    "a concave formula": (jensen("-f(@)"), "is not convex by its form"),
    "a product": (jensen("dot(@, -@)"), "is not convex by its form"),
    "a square of a value": (jensen("f(@)^2"), "is not convex by its form"),
    "a point in a denominator": (jensen("1/dot(@, x0)"), "is not convex by its form"),
    "another average": (jensen("f(@)", f"{MEAN}/3"), "is not that multiple of that sum"),
    "no average": (jensen("f(x0)"), "this is not a function of an average"),
    "a mean of a product": (
        alone("0 <= 0", term("mean_over(prod(b[k], k, 0, 1))"), lines=COIN),
        "is not a sum, a minimum or a maximum",
    ),
    "too many atoms": (
        defined(f"norm({'+'.join(f'x[t+{n}]' for n in range(101))})^2", lines="x[t] ~ near(x0, 1)"),
        "too many vectors and values",
    ),
    "a line that reads itself": (defined("a[t]", lines="a[t] = a[t] + 1"), "nested too deeply"),
    "a vector plus a scalar": (defined("norm(x0 + 1)"), "do not fit together"),
    "a missing gradient": (defined("norm(grad(f, x0))", let=CONVEX), "do not fit together"),
    "a draw in a formula": (defined("norm(unbiased(x0, 1))"), "do not fit together"),
    "a name twice": (declaring(f"{POINT}; {POINT}"), "x0 cannot be declared here"),
    "an unknown kind": (declaring("x0 = matrix"), "there is no kind"),
    "a minimizer of a vector": (declaring(f"{POINT}; y0 = minimizer(x0)"), "y0 is of nothing"),
    "an unknown property": (declaring("f = function(monotone)"), "not a property of a function"),
    "a moving constant": (declaring("f = function(smooth(t))"), "a property of f varies"),
    "smooth and infinite": (declaring("f = function(smooth(1), closed_convex)"), "f is finite"),
    "the index's name": (declaring("t = vector"), "the index is declared"),
    "a computed index": (declaring(POINT, "x[2*t] = x0"), "cannot be assigned like this"),
    "a late initial line": (declaring(POINT, "x[t+1] = x0; x[0] = x0"), "follows a step"),
    "two sorts": (declaring(POINT, "x[0] = x0; x[t+1] = 1"), "x changes its sort"),
    "two lines": (declaring(POINT, "x[1] = x0; x[t+1] = x0"), "x has two lines"),
    "a later draw": (declaring(POINT, f"a[t] = b[t]; {COIN}"), "b[t] is not known when a[t]"),
    "a later component": (
        declaring(f"{PARTS}; {POINT}", "a[t] = f_i[t+1](x0)"),
        "f_i[t+1] is not known when a[t]",
    ),
    "the independent draw in a line": (
        declaring(f"{PARTS}; {POINT}", "a[t] = f_i(x0)"),
        "f_i is not known when a[t]",
    ),
    "a step that a hypothesis ties to a later draw": (
        alone(
            "mean(dot(g[t+1] - x0, y[t])) == 0",
            lines=f"{NOISE}; v[t] = a[t]*x0; y[t] = v[t]",
            always="a[t] == norm(g[t+1])",
            depth=-1,
        ),
        "the identity is false",
    ),
    "nothing declared": (
        changed(alone("0 <= 0"), ("theorem",), scalar_theorem("0 <= 0")),
        "the theorem declares nothing",
    ),
}


@pytest.mark.parametrize("name", REJECTED)
def test_each_reason_to_reject(name):
    rejects(*REJECTED[name])


def restating(statement, premise, quantities, scalar="0 <= q[t]", when="", source=0, **keys):
    """A `scalars` link whose scalar theorem concludes its one hypothesis."""
    fact = {"id": 0, "claim": written(scalar), "rule": "given", "source": "always", "number": 0}
    stated = scalar_theorem(scalar, keys.pop("inner_when", ""), always=scalar, **keys)
    lemma = {key: stated[key] for key in ("when", "statement")}
    lemma |= {"bases": [], "step": [fact | {"at": ["shift", 0]}]}
    inner = {"format": "rateproof-certificate", "version": 2, "theorem": stated, "lemmas": [lemma]}
    named = {name: written(formula) for name, formula in quantities.items()}
    keys = {"quantities": named, "premises": [cite(source)], "certificate": inner}
    return certificate(POINT, f"{WALK}; {COIN}", premise, link("scalars", statement, when, **keys))


NORM, LATER = {"q": "norm(x[t])"}, SIGN | {"when": relations("1 <= t")}
INVERSE = combination("0 <= 1/a[t]", term(cite("when")), when="0 <= 1/a[t]")
GUARDED = {"p": "0 if 0 <= 1/a[t] else 0", "r": "1/a[t] if 0 <= 1/a[t] else 0"}
SCALARS = {
    "another statement": restating("0 <= norm(x0)", SIGN, NORM),
    "another condition": restating("0 <= norm(x[t])", SIGN, NORM, inner_when="1 <= a"),
    "another hypothesis": restating("0 <= norm(x[t])", LATER, NORM),
    "starts elsewhere": restating("0 <= norm(x[t])", LATER, NORM, start=1),
    "need not be an integer": restating("0 <= norm(x[t])", SIGN, NORM, integers=["n"]),
    "needs one premise": restating("0 <= norm(x[t])", SIGN, NORM, assume="1 < 0"),
    "the parameter q depends on the index": restating("0 <= norm(x[t])", SIGN, NORM, "0 <= q"),
    "holds only at one t": restating(
        "0 <= a[t]", SIGN, {"q": "a[t]"}, when="0 <= a[t]", source="when"
    ),
    "do not fit together": restating("0 <= norm(x[t])", SIGN, {"q": "x[t]"}),
    "q holds a sum, and stands in one": restating(
        "0 <= 1", SIGN, {"q": "sum(k, k, 0, t)"}, "0 <= sum(q[k], k, 0, t)"
    ),
    "else 0 is not shown to be defined": restating(
        " <= ".join(f"({side})" for side in GUARDED.values()), INVERSE, GUARDED, "p[t] <= r[t]"
    ),
    "a table of quantities": changed(
        restating("0 <= norm(x[t])", SIGN, NORM), ("links", 1, "quantities"), []
    ),
}


def test_a_scalar_theorem_holds_for_quantities():
    check(restating("0 <= norm(x[t])", SIGN, NORM))
    check(restating("0 <= norm(x[t])", LATER, NORM, when="1 <= t", start=1))


@pytest.mark.parametrize("reason", SCALARS)
def test_each_reason_to_reject_a_scalar_theorem(reason):
    rejects(SCALARS[reason], reason)


def by_cases(on="a <= 0", cases=(0, 1), second="0 < a"):
    halves = (SIGN | {"when": relations(when)} for when in ("a <= 0", second))
    keys = {"on": written(on), "cases": list(cases), "premises": []}
    return certificate(POINT, WALK, *halves, link("split", "0 <= norm(x[t])", **keys))


def test_two_cases_must_cover_everything():
    check(by_cases())
    rejects(by_cases(second="1 < a"), "that link says something else")
    rejects(by_cases(cases=(1, 0)), "that link says something else")
    rejects(by_cases(cases=(0,)), "the cases must be")
    rejects(by_cases(on="a < 0"), "the cases must be")
    rejects(by_cases(on="1/a <= 0"), "1/a is not shown to be defined")


def by_first_index(first="0", later="1 <= t"):
    at_first = combination(f"0 <= norm(x[{first}])", term(f"norm_sign(x[{first}])"))
    last = link("firsts", "0 <= norm(x[t])", firsts=[0], rest=1)
    return certificate(POINT, WALK, at_first, SIGN | {"when": relations(later)}, last)


def test_the_first_indices_and_the_rest_must_cover_every_index():
    check(by_first_index())
    rejects(by_first_index(first="1"), "that link says something else")
    rejects(by_first_index(later="1 < t"), "that link says something else")


EXAMPLES = [sgd_step(), restating("0 <= norm(x[t])", SIGN, NORM), by_cases(), by_first_index()]


def test_each_rule_has_an_example():
    assert [data["links"][-1]["rule"] for data in EXAMPLES] == list(LINK_RULES)


def places(data, path=()):
    inner = (
        data.items() if isinstance(data, dict) else enumerate(data) if type(data) is list else ()
    )
    for key, value in inner:
        yield (*path, key)
        yield from places(value, (*path, key))


STRAYS = [None, True, -1, 10**30, 0.5, "", "0", "f", [], {}, [[]], ["t"], ["origin"], ["map", "f"]]


@pytest.mark.parametrize("data", EXAMPLES, ids=LINK_RULES)
def test_a_stray_value_anywhere_raises_nothing_but_a_rejection(data):
    rejected, paths = 0, list(places(data))
    for number, path in enumerate(paths):
        try:
            check(changed(data, path, STRAYS[number % len(STRAYS)]))
        except Rejected:
            rejected += 1
    assert rejected > 0.9 * len(paths)


def test_the_printed_theorem_says_what_is_understood():
    let = f"f = function(strongly_convex(mu)); {POINT}"
    lines = f"{NOISE}; s[t] = subgradient(f, a[t]*g[t])"
    assert str(check(declaring(let, lines))).partition("It is understood that\n")[2].split(
        "\n"
    ) == [
        "    the lines and the hypotheses are defined, at every step",
        "    strongly_convex includes convex, whatever its argument",
        "    relations on random terms hold almost surely",
        "    the means that the proof takes are finite, as with finitely many outcomes",
        "    a sequence that is not assigned is random only if a hypothesis makes it so",
        "    a choice depends on no later draw",
    ]
