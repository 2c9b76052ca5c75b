"""Studies with [let]: the trees that they are read as, in every spelling."""

import tomllib
from pathlib import Path

import pytest

from proofs.claims.conjectures import pose
from proofs.claims.hints import antecedents, earlier_claims, hints_of
from proofs.claims.readings import doubts_about, steps_bounded
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    MapName,
    Op,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    call,
    expand,
    walk,
)
from proofs.study.loader import study_from_data
from proofs.study.model import Hint, everywhere
from proofs.study.setting import ORIGIN, Declaration, Line
from proofs.study.setting_text import declaration_text, setting_text
from tests.proofs.typed_theorems import (
    ASSUME,
    CASES,
    COMPOSITE,
    DESCENT,
    FINITE_SUM,
    HEAVY,
    MONOTONE,
    NOISY,
    POINTS,
    SMOOTH,
    study,
)

ROOT = Path(__file__).parents[2]
FILES = sorted(
    [*ROOT.glob("rateproof/studies/methods/*.toml"), *ROOT.glob("tests/data/traps/*.toml")]
)
F, X, X0, ETA = MapName("f"), Term("x"), VectorName("x0"), Sym("eta")
SAMPLED = "x[t+1] = x[t] - eta*grad(f_i, x[t])"


def read(**keys):
    return study_from_data(study(**keys), "<test>")


def meaning(data):
    found = study_from_data(data, "<test>")
    assert not found.doubts
    return [everywhere(pose(found, claim), expand) for claim in found.claims]


def statement(**keys):
    return read(**keys).claims[0].statement


def firsts(found):
    return {text(line.term): line.first for line in found.setting.lines}


def test_gradient_descent_is_read_into_a_setting():
    found = read()
    assert found.setting.declarations == (
        Declaration("f", "function", (), (Op("convex", ()), Op("smooth", (Sym("L"),)))),
        Declaration("x_star", "minimizer", ("f",)),
        Declaration("x0", "vector"),
    )
    assert found.setting.lines == (
        Line(Term("x", 0, fixed=True), X0),
        Line(Term("x", 1), X - ETA * call("grad", F, X), 0),
    )
    assert found.recurrence.relations == ()
    assert pose(found, found.claims[0]).setting == found.setting


@pytest.mark.parametrize("name", CASES)
def test_a_typed_theorem_is_the_plain_one(name):
    typed, plain = CASES[name]
    assert meaning(typed) == meaning(plain)


def echoed(data):
    """The study as its reports print it."""
    found = study_from_data(data, "<test>")
    setting, recurrence, index = found.setting, found.recurrence, found.index

    def shown(relations):
        return [text(relation, index) for relation in relations]

    again = {
        "index": index,
        "assume": [*shown(found.assume), *(f"integer({name})" for name in found.integers)],
        "let": {d.name: declaration_text(d, setting, index) for d in setting.declarations},
        "define": {name: text(body, index) for name, body in found.defines.items()},
        "claim": [
            {"name": claim.name, "statement": shown(claim.statement), "when": shown(claim.when)}
            for claim in found.claims
        ],
    }
    if recurrence:
        lines = setting_text(setting, recurrence.start, index)
        again["recurrence"] = {
            "start": recurrence.start,
            "initial": lines["initial"] + shown(recurrence.initial),
            "step": lines["step"] + shown(recurrence.step),
            "always": shown(recurrence.always),
        }
    return again


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_theorem_reads_back_from_its_echo(path):
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    assert meaning(echoed(data)) == meaning(data)


@pytest.mark.parametrize(
    "keys",
    [
        {"let": FINITE_SUM, "step": SAMPLED, "claim": "f_i(x[t]) >= norm(grad(f_i, 0))"},
        {"initial": ["x[0] = x0", "x[1] = 0"], "step": HEAVY, "claim": "x[t] == -x0/2"},
        {"initial": ["x[-1] = x0", "x[0] = x0"], "step": HEAVY},
        {"define": {"V": "norm(x[t])^2"}, "claim": "sum(V[k], k, 0, t) <= V[0] + V"},
    ],
)
def test_rarer_forms_read_back_from_their_echo(keys):
    assert meaning(echoed(study(**keys))) == meaning(study(**keys))


def test_zero_is_the_origin_where_a_vector_is_needed():
    found = read(
        initial=["x[0] = x0", "m[0] = 0"],
        step=["m[t+1] = 0 if t == 3 else m[t] + grad(f, x[t])", "x[t+1] = x[t] - m[t+1]"],
        claim="f(0) >= 0",
    )
    assert found.setting.lines[1].value == found.setting.lines[2].value.then == ORIGIN
    assert found.claims[0].statement == (Rel(">=", call("apply", F, ORIGIN), ZERO),)
    assert found.setting.vector_sequences == {"x", "m"}


def test_a_vector_equation_is_one_on_the_norm():
    assert statement(claim="x[t] == x0") == (Rel("==", call("norm", X - X0) ** 2, ZERO),)
    gradient = call("norm", call("grad", F, X0))
    assert read(assume=["L > 0", "grad(f, x0) = 0"]).assume[1] == Rel("==", gradient**2, ZERO)


def test_each_place_has_its_own_draw_of_a_component():
    found = read(
        let=FINITE_SUM,
        assume=[*ASSUME, "f_i(x_star) >= 0"],
        step=SAMPLED,
        always="norm(grad(f_i, x[t])) <= L",
        claim="mean(f_i(x[t+1])) <= f_i(x[t])",
    )
    (claim,) = found.claims[0].statement
    fresh, drawn = MapName("f_i"), Term("f_i")
    assert found.assume[-1].left.args[0] == fresh
    assert found.setting.lines[1].value == X - ETA * call("grad", drawn, X)
    assert found.recurrence.always[0].left == call("norm", call("grad", drawn, X))
    assert claim.left == call("mean", call("apply", fresh, Term("x", 1)))
    assert claim.right == call("apply", drawn, X)


def test_an_abbreviation_in_a_step_has_that_draw():
    found = read(let=FINITE_SUM, define={"g": "grad(f_i, x[t])"}, step="x[t+1] = x[t] - eta*g")
    assert expand(found.setting.lines[1].value) == X - ETA * call("grad", Term("f_i"), X)


def test_only_numbers_that_come_from_vectors_are_lines():
    found = read(
        initial=["x[0] = x0", "s[0] == 1", "lam[0] == 1", "r[0] == norm(x0)"],
        step=[
            "lam[t+1] == lam[t] + 1",
            "r[t+1] <= r[t] + norm(x[t])",
            "s[t+1] == s[t] + norm(grad(f, x[t]))^2",
            "a[t] == lam[t]/sqrt(s[t+1])",
            "x[t+1] == x[t] - a[t]*grad(f, x[t])",
        ],
    )
    assert list(firsts(found)) == ["x[0]", "s[0]", "s[t+1]", "a[t]", "x[t+1]"]
    assert [text(r.left) for r in found.recurrence.relations] == [
        "lam[0]",
        "r[0]",
        "lam[t+1]",
        "r[t+1]",
    ]


@pytest.mark.parametrize(
    ("keys", "start", "expected"),
    [
        ({"initial": ["x[-1] = x0", "x[0] = x0"], "step": HEAVY}, 0, [0]),
        ({"initial": ["x[0] = x0", "x[1] = x0"], "step": HEAVY}, 0, [1]),
        ({"initial": ["x[0] = x0", "x[1] = x0"], "step": HEAVY, "start": 1}, 1, [1]),
        ({"initial": ["x[-1] = x0", "x[0] = x0"], "step": f"{HEAVY} for t >= 0"}, 0, [0]),
        ({"initial": "x[1] = x0"}, 1, [1]),
        ({"step": "x[t] = x[t-1] - eta*grad(f, x[t-1])"}, 0, [1]),
        (
            {
                "initial": ["x[0] = x0", "x[1] = x0"],
                "step": ["d[t] = x[t] - x[t-1]", "g[t] = grad(f, x[t])", "x[t+1] = d[t] - g[t]"],
            },
            0,
            [1, 0, 1],
        ),
        ({"step": "x[t+1] = x[t] - (x[t-1] if t >= 1 else x0)"}, 0, [0]),
        ({"step": "x[t+1] = x[0] - sum(grad(f, x[k]), k, 0, t)"}, 0, [0]),
        (
            {"step": "x[t+1] = x[max(0, t - tau)]", "assume": ["integer(tau)", "tau >= 0"]},
            0,
            [0],
        ),
    ],
)
def test_a_line_holds_from_where_its_terms_exist(keys, start, expected):
    found = read(**keys)
    assert found.recurrence.start == start
    assert [first for first in firsts(found).values() if first is not None] == expected


def test_a_hypothesis_reaches_back_to_a_term_before_the_start():
    found = read(initial=["x[-1] = 0", "x[0] = x0"], step=HEAVY, always="norm(x[t] - x[t-1]) <= L")
    assert found.recurrence.always[0].left == call("norm", X - TermAt("x", T - 1))


def test_sums_of_maps_and_a_later_declaration():
    let = {"x_star": "minimizer(F, C)", **COMPOSITE, "C": "convex_set(diameter(L))"}
    found = read(let=let | {"x_star": "minimizer(F, C)"}, define={"F": "f + h"})
    assert [d.name for d in found.setting.declarations] == ["f", "h", "C", "x_star", "x0"]
    assert found.setting.declared["x_star"].of == ("f", "h", "C")
    operators = {**MONOTONE, "B": "operator(cocoercive(L))", "x_star": "zero(A + B)"}
    found = read(let=operators, step="x[t+1] = x[t] - eta*(A + B)(x[t])")
    both = call("apply", MapName("A"), X) + call("apply", MapName("B"), X)
    assert found.setting.declared["x_star"].of == ("A", "B")
    assert found.setting.lines[1].value == X - ETA * both


def test_a_declaration_is_read_whatever_its_typography():
    typed = {
        "f": " Function( convex(), smooth(𝐿), )",
        "x_star": "minimiser(f).",
        "x0": "\uff56ector",
    }
    assert read(let=typed).setting == read().setting


def test_an_introduced_f_star_stays_a_parameter():
    let = {**SMOOTH, "f": "function(smooth(L), bounded_below(f_star))"}
    assert statement(let=let, claim="$f(x_t) \\ge f^*$")[0].right == Sym("f_star")


def test_a_power_of_a_scalar_stays_a_power():
    (claim,) = statement(
        step=r"$x^{t+1} = x^t - \eta \nabla f(x^t)$", claim=r"$\|x^2\|^2 \le \beta^t \eta^2$"
    )
    assert claim == Rel("<=", call("norm", Term("x", 2, True)) ** 2, Sym("beta") ** T * ETA**2)


def test_without_let_its_functions_are_ordinary_names():
    data = {"claim": {"name": "c", "statement": r"$grad \cdot near + E + J_A + P_C \ge 0$"}}
    data["assume"] = ["grad > 0", "near > 0", "E > 0", "J_A > 0", "P_C > 0"]
    (claim,) = study_from_data(data, "<test>").claims[0].statement
    assert {part.name for part in walk(claim) if isinstance(part, Sym)} == {
        *("grad", "near", "E", "J_A", "P_C")
    }


def test_earlier_claims_and_invariants_are_hints():
    data = study(step=NOISY)
    data["claim"] = [
        {"name": "start", "statement": "f(x0) >= f(x_star)"},
        {"name": "step", "statement": "mean(f(x[t+1])) <= mean(f(x[t])) + norm(g[0])"},
        {"name": "rate", "statement": "mean(f(x[t])) <= t", "uses": "start", "invariant": "x[t]=0"},
    ]
    found = study_from_data(data, "<test>")
    start, step, rate = found.claims
    conjecture, earlier = pose(found, rate), (Hint(start.statement), Hint(step.statement))
    assert earlier_claims(found, rate, conjecture) == earlier
    assert antecedents(found, rate, conjecture) == dict(
        zip(("start", "step"), earlier, strict=True)
    )
    assert hints_of(found, rate) == (earlier[0], Hint((Rel("==", call("norm", X) ** 2, ZERO),)))


def test_a_study_without_a_recurrence_states_inequalities():
    found = read(let=POINTS, step=None, claim="dot(x, y) <= norm(x)*norm(y)")
    conjecture = pose(found, found.claims[0])
    assert conjecture.recurrence.relations == conjecture.setting.lines == ()
    assert conjecture.statement[0].left == call("dot", VectorName("x"), VectorName("y"))


def test_a_second_reading_of_a_line_is_a_doubt():
    found = read(step=r"$x_{t+1} = x_t - \eta \nabla f(x_t) / e$", assume=[*ASSUME, "e < L"])
    (doubt,) = doubts_about(found, found.claims[0])
    assert doubt.other.setting != found.setting


@pytest.mark.parametrize("when", ["a[t] <= 1/L", "norm(g[t]) <= L"])
def test_a_bound_at_one_index_may_be_meant_for_all(when):
    found = read(step=[NOISY[0], "x[t+1] = x[t] - eta*a[t]*g[t]"], when=when)
    assert steps_bounded(found, found.claims[0]).other.claims[0].always == found.claims[0].when


def test_a_claim_may_fix_the_free_step():
    data = study(step=DESCENT.replace("eta", "a[t]"))
    data["claim"][0]["step"] = "eta"
    (conjecture,) = meaning(data)
    assert conjecture.recurrence.step == (Rel("==", Term("a"), ETA),)


def test_a_constant_of_a_property_needs_an_assumption():
    (warning,) = read(assume="eta > 0").warnings
    assert warning.startswith("let.f: no assumption mentions L")
    assert '"L > 0"' in warning


def test_mean_beside_a_random_term_is_over_everything():
    found = statement(step=NOISY, claim="mean(f(x[t+1])) <= f(x[t])")
    assert found == (Rel("<=", call("mean", call("apply", F, Term("x", 1))), call("apply", F, X)),)


def test_a_mean_of_a_component_at_a_declared_vector_is_no_draw_of_the_step():
    found = read(let=FINITE_SUM, step="x[t+1] = x[t] - mean(grad(f_i, x0))")
    assert found.setting.lines[1].value == X - call("mean", call("grad", MapName("f_i"), X0))


def test_a_lower_bound_called_f_star_may_be_the_least_value():
    let = {**SMOOTH, "f": "function(smooth(L), bounded_below(f_star))"}
    found = read(let=let, claim="f(x_star) <= f_star")
    (doubt,) = found.doubts
    assert text(doubt.other.assume[-1]) == "f_star == f(x_star)"
    assert not found.warnings


def test_a_when_that_bounds_a_norm_may_be_meant_for_every_iterate():
    found = read(when=["norm(grad(f, x[t])) <= L", "norm(x[t]) >= 1"])
    (meant,) = steps_bounded(found, found.claims[0]).other.claims
    assert [text(relation) for relation in meant.always] == ["norm(grad(f, x[t])) <= L"]
    assert [text(relation) for relation in meant.when] == ["norm(x[t]) >= 1"]
