"""Each listed fact, rule for multiplying out and kind of link, in proofs built by hand."""

import re

from benchmarks.coq import objection
from proofs import checker
from proofs.certificate.encoding import encode_theorem
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import (
    ByCombination,
    ByFirstIndices,
    BySplit,
    Citation,
    Link,
    ListedFact,
    VectorProof,
    WeightedFact,
)
from proofs.checker.vectors.expansion import Expansion
from proofs.checker.vectors.facts import instance, listed
from proofs.checker.vectors.timeline import Timeline
from proofs.coq import coq_source
from proofs.coq.library import paragraphs
from proofs.coq.vectors.printer import VectorPrinter, formula_of
from proofs.formula.tree import (
    ONE,
    ZERO,
    BoundVariable,
    If,
    MapName,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    call,
    lift,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.setting import ORIGIN, Declaration, Line, Setting

mu, L, G, D, c, w, eta = map(Sym, ["mu", "L", "G", "D", "c", "w", "eta"])
e, f, p, r, h, A, B, C = map(MapName, "efprhABC")
a, b, inner, least, both, composite, constrained, root, fixed = map(
    VectorName, ["a", "b", "inner", "least", "both", "composite", "constrained", "root", "fixed"]
)
x, y, g, s, z, step = (Term(name) for name in ("x", "y", "g", "s", "z", "size"))
k = BoundVariable("k")


def having(*names, **constants):
    return (*(Op(name, ()) for name in names), *(Op(n, (v,)) for n, v in constants.items()))


def norm(v):
    return call("norm", v)


def at(function, point):
    return call("apply", function, point)


def convex_at(v):
    return at(r, v) + at(h, v) + norm(v - a) + norm(v / 2) ** 2 - call("dot", v, b) - c


SETTING = Setting(
    (
        Declaration("f", "function", (), having(smooth=L, strongly_convex=mu, bounded_below=c)),
        Declaration("e", "function", (), having(smooth=L, strongly_convex=L)),
        Declaration("p", "function", (), having(smooth=L, pl=mu, lipschitz=G)),
        Declaration("r", "function", (), having("convex", lipschitz=G)),
        Declaration("h", "function", (), having("closed_convex")),
        Declaration("A", "operator", (), having("monotone", lipschitz=L, cocoercive=c)),
        Declaration("B", "operator", (), having(strongly_monotone=mu)),
        Declaration("C", "convex_set", (), having(diameter=D)),
        Declaration("a", "vector"),
        Declaration("b", "vector"),
        Declaration("inner", "point", ("C",)),
        Declaration("least", "minimizer", ("f",)),
        Declaration("both", "minimizer", ("f", "p")),
        Declaration("composite", "minimizer", ("f", "h")),
        Declaration("constrained", "minimizer", ("r", "C")),
        Declaration("root", "zero", ("A", "B")),
        Declaration("fixed", "fixed_point", ("A",)),
    ),
    (
        Line(Term("x", 0, True), a),
        Line(g, call("subgradient", r, x), 0),
        Line(s, call("linear_minimizer", C, g), 0),
        Line(y, call("prox", h, eta, x - g / (1 + 1 / L)), 0),
        Line(z, call("resolvent", A, eta, y), 0),
        Line(step, norm(g) ** 2 + 1, 0),
        Line(Term("x", 1), call("project", C, If(Rel("<=", step, G), y, z)), 0),
    ),
)
TOTAL = Over("sum", (k + 1) * TermAt("y", k), k, ZERO, T)
WEIGHTS = Over("sum", k + 1, k, ZERO, T)
AVERAGE = TOTAL * Term("share")
ASSUME = tuple(Rel("<", ZERO, v) for v in (mu, L, L - mu, eta, w, 1 - w, 1 + 1 / L, L + 1))
ALWAYS = (
    Rel("==", Term("share") * WEIGHTS, ONE),
    Rel("<=", ZERO, Term("share")),
    Rel("<", ZERO, T + 1),
    Rel("<=", ZERO, If(Rel("<", c, T), ONE, ZERO)),
    Rel("<=", ZERO, Over("min_over", k + 1, k, ZERO, T)),
    Rel("<=", ZERO, Over("sum", (k + 1) * convex_at(TermAt("y", k)), k, ZERO, T)),
)


def theorem(statement, when=()):
    recurrence = Recurrence(always=ALWAYS)
    return Conjecture("all", tuple(statement), when, ASSUME, recurrence=recurrence, setting=SETTING)


PREMISES = (
    *(Citation("assume", number) for number in range(len(ASSUME))),
    *(Citation("always", number, Position(0)) for number in range(len(ALWAYS))),
)
FACTS = [
    ("one",),
    ("square", c),
    ("quotient", L),
    ("norm_square", a),
    ("norm_sign", a - b),
    ("norm_product", a),
    ("norm_scale", c, a),
    ("cauchy_schwarz", a, b),
    ("triangle", a, b),
    ("vanishing", a - a, b),
    ("convex", r, g, b),
    ("convex", r, call("slope", r, a), b),
    ("convex", r, constrained, b),
    ("convex", h, y, composite),
    ("convex", h, composite, y),
    ("strongly_convex", f, mu, call("grad", f, a), b),
    ("strongly_convex", f, mu, least, b),
    ("strongly_convex", f, mu, call("prox", f, eta, a), b),
    ("chord", r, w, a, b),
    ("smooth_above", p, L, a, b),
    ("smooth_below", p, L, a, b),
    ("smooth_gradient", p, L, a, b),
    ("smooth_interpolation", p, L, a, b),
    ("smooth_convex", f, L, a, b),
    ("interpolation", f, mu, L, a, b),
    ("quadratic", e, L, L, a, b, inner),
    ("lipschitz", r, G, a, b),
    ("bounded_slope", r, G, g),
    ("bounded_slope", p, G, call("grad", p, a)),
    ("bounded_below", f, c, a),
    ("smooth_bounded_below", f, L, c, a),
    ("pl", p, mu, a, b),
    ("minimal", both, a),
    ("minimal", composite, y),
    ("minimal", constrained, s),
    ("smooth_minimal", f, L, least, a),
    ("monotone", A, a, b),
    ("strongly_monotone", B, mu, a, b),
    ("cocoercive", A, c, a, b),
    ("lipschitz_operator", A, L, a, b),
    ("normal", C, s, inner),
    ("normal", C, constrained, inner),
    ("normal", C, call("project", C, a), constrained),
    ("diameter", C, D, s, inner),
    ("segment", C, w, a, b),
    ("outside_sign", C, a),
    ("jensen", convex_at(AVERAGE), AVERAGE, Term("share"), TOTAL),
]
ABOUT_MEANS = {"variance", "variance_sign", "coin", "mean_square", "mean_dot"}
IDENTITIES = [
    (call("dot", call("grad", f, least), a), ZERO),
    (call("dot", call("grad", f, both) + call("grad", p, both), a), ZERO),
    (norm(at(A, root) + at(B, root)) ** 2, norm(ORIGIN) ** 2),
    (norm(at(A, fixed) - a), norm(a - fixed)),
    (at(r, z + eta * at(A, z)), at(r, y)),
    (at(r, call("prox", f, eta, a) + eta * call("grad", f, call("prox", f, eta, a))), at(r, a)),
    (at(r, y), at(r, call("prox", h, eta, x - L * g / (L + 1)))),
    (call("max", step, c), call("max", 1 + call("dot", g, g), c)),
    (norm(2 * a) ** 4, 16 * norm(a) ** 2 * call("dot", a, a)),
    (norm(If(Rel("<", c, T), a, a) / (T + 1)) ** 2, norm(a) ** 2 * (T + 1) ** lift(-2)),
    (If(Rel("<", norm(a), c), c, c), c),
    (call("outside", C, Term("x", 1)), ZERO),
]


def relations_of(facts):
    read = checker.read_theorem(encode_theorem(theorem([Rel("<", ZERO, ONE)])))
    expansion = Expansion(Timeline(read, read.declared), 0)
    printer = VectorPrinter.naming([], SETTING, "t")
    found = (instance(expansion, name, list(map(formula_of, args))) for name, *args in facts)
    return tuple(map(printer.comparison, found))


def compiled(link, coqc):
    source = coq_source(VectorProof(theorem(link.statement, link.when), link).to_json())
    assert objection(source, coqc) == ""
    return source


def test_every_listed_fact_but_those_about_means_is_tried():
    assert {name for name, *_ in FACTS} >= listed().keys() - ABOUT_MEANS


def test_every_listed_fact_is_proved_from_the_definitions(coqc):
    parts = tuple((WeightedFact(ONE, ListedFact(name, tuple(args))),) for name, *args in FACTS)
    source = compiled(Link((), relations_of(FACTS), ByCombination(parts, PREMISES)), coqc)
    assert "assumed_" not in source
    assert re.findall(r"Taken as given: (.*)\.", source) == [
        "subgradients exist",
        "at a minimizer, some subgradients add up to zero",
    ]


def test_coq_multiplies_out_as_the_checker_does_in_each_case_and_at_first_indices(coqc):
    statement = tuple(Rel("==", *sides) for sides in IDENTITIES)
    later = Rel("<", ZERO, T)
    identities = Link((), statement, ByCombination(((),) * len(statement), PREMISES))
    goal = (Rel("==", at(r, x + a), at(r, a + x)),)
    cases = (Link((on,), goal, ByCombination(((),))) for on in (Rel("<=", c, G), Rel("<", G, c)))
    split = Link((Rel("<=", lift(2), T),), goal, BySplit(Rel("<=", c, G), tuple(cases)))
    first = Link((), (Position(1, True).of(goal[0]),), ByCombination(((),), PREMISES))
    firsts = Link((later,), goal, ByFirstIndices((first,), split))
    cited = [(firsts, 0), *((identities, number) for number in range(len(statement)))]
    parts = tuple((WeightedFact(ONE, Citation(*pair, Position(0))),) for pair in cited)
    source = compiled(Link((later,), goal + statement, ByCombination(parts, PREMISES)), coqc)
    assert "assumed_" not in source


def test_the_real_line_is_a_space_with_a_smooth_strongly_convex_function(coqc):
    """Else the definitions could be contradictory, and every theorem empty."""
    example = """
        Definition line : space.
        Proof. apply (Build_space R 0 Rplus Rmult Rmult); intros; nra. Defined.
        Fact length (v : line) : norm v = Rabs v.
        Proof. apply sqrt_Rsqr_abs. Qed.
        Theorem square : let f (v : line) := v * v in
          smooth f (fun v => 2 * v) 2 /\\ strongly_convex f 2 /\\ minimizer f 0.
        Proof.
          repeat split; try intros a b; intros; rewrite ?length, ?pow2_abs; simpl in *.
          - pose proof (derivable_pt_lim_plus _ _ s _ _ (derivable_pt_lim_const a s)
              (derivable_pt_lim_mult _ _ s _ _ (derivable_pt_lim_id s)
                (derivable_pt_lim_const b s))) as D.
            pose proof (derivable_pt_lim_mult _ _ s _ _ D D) as M.
            cbv [plus_fct mult_fct fct_cte id] in M.
            match type of M with derivable_pt_lim _ _ ?d =>
              replace (2 * (a + s * b) * b) with d by ring end.
            exact M.
          - unfold Rabs; repeat destruct Rcase_abs; lra.
          - assert (0 <= w * (1 - w)) by nra; pose proof (pow2_ge_0 (a - b)); nra.
          - lra.
          - nra.
        Qed.
        Print Assumptions square.
    """
    definitions = [
        paragraph.text for paragraph in paragraphs(with_vectors=True) if paragraph.is_definition
    ]
    assert objection("\n".join([*definitions, example]), coqc) == ""
