"""Claims that follow from simpler ones: about averages, means of sums, and unsquared norms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from proofs.certificate.vector_proof import Citation, Link, ListedFact, WeightedFact
from proofs.formula.constants import times
from proofs.formula.tree import ONE, ZERO, Expr, Op, Over, Rel, call, rewrite, sequence_names, walk
from proofs.rates.argument import HERE, Argument, Stage, VectorGoal, citations
from proofs.rates.forms import QuantityForms, QuantitySum, factored
from proofs.rates.roots import rooted, square_of
from proofs.study.setting import Setting


@dataclass(frozen=True)
class Reduction:
    simpler: VectorGoal
    finish: Callable[[Link], Link | None]
    """From the link for the simpler goal to that for the claim."""


def reductions(argument: Argument, goal: VectorGoal) -> Iterator[Reduction]:
    if goal.relation.op != "==":
        yield from _termwise(argument, goal)
        yield from _squared(argument, goal)


def _termwise(argument: Argument, goal: VectorGoal) -> Iterator[Reduction]:
    """Jensen's inequality, and means taken inside sums, minima and maxima."""
    forms, relation = QuantityForms(argument.theorem, goal.relation), goal.relation
    terms: list[WeightedFact] = []
    sides = []
    for side, sign in ((relation.left, 1), (relation.right, -1)):
        form, rewritten = forms.of(side), QuantitySum({})
        count = len(terms)
        for quantity, coefficient in form.parts.items():
            bound, facts = _bound(argument.setting, quantity, sign > 0)
            rewritten += forms.of(bound) * coefficient
            weight = forms.ring.quotient(coefficient)
            terms += [replace(fact, weight=times(weight, fact.weight)) for fact in facts]
        sides.append(forms.formula(rewritten) if len(terms) > count else side)

    def finish(link: Link) -> Link | None:
        first = WeightedFact(ONE, Citation(link, 0, HERE))
        known = [premise for term in terms for premise in _of_weights(argument, term, goal)]
        found = argument.combined(relation, goal.when, [first, *terms], known)
        if not found:
            argument.note(
                Stage.LEMMA,
                f"The open step is from {argument.shown(link.statement[0])}, which is proved, to "
                "the claim. Jensen's inequality needs a convex function, and weights that are not "
                "negative and add up to 1.",
            )
        return found

    if terms:
        yield Reduction(VectorGoal(Rel(relation.op, *sides), goal.when), finish)


def _of_weights(argument: Argument, term: WeightedFact, goal: VectorGoal) -> list[Citation]:
    """That the weights of an average are not negative, and that their sum is positive."""
    match term.fact:
        case ListedFact("jensen", (_, _, scale, Over() as total)):
            weights = replace(total, body=_weighted(argument.setting, total.body)[0])
            if sequence_names(weights) and weights in walk(scale):
                signs = Rel("<=", ZERO, replace(weights, name="min_over")), Rel("<", ZERO, weights)
                links = (argument.scalars([sign], goal.when, least_rounds=1) for sign in signs)
                return citations(filter(None, links))
    return []


def _bound(setting: Setting, quantity: Expr, is_above: bool) -> tuple[Expr, list[WeightedFact]]:
    """A formula on that side of the quantity, and the facts that add up to their distance."""
    is_mean = isinstance(quantity, Op) and quantity.name == "mean"
    inner = quantity.args[0] if isinstance(quantity, Op) and is_mean else quantity
    scale: Expr = ONE
    facts: list[WeightedFact] = []
    if is_above and (average := _average(setting, inner)):
        point, scale, total = average
        facts.append(WeightedFact(ONE, ListedFact("jensen", (inner, point, scale, total)), is_mean))
        weight, vector = _weighted(setting, total.body)
        term = rewrite(inner, lambda part: vector if part == point else part)
        inner = replace(total, body=term if weight == ONE else weight * term)
    if (
        is_mean
        and isinstance(inner, Over)
        and inner.name in ("sum", "min_over" if is_above else "max_over")
    ):
        is_reversed = inner.name == "sum" and not is_above
        # It comes first, since it shows Jensen's sum to be defined.
        termwise = ListedFact("mean_over", (inner,))
        facts.insert(0, WeightedFact(-scale if is_reversed else scale, termwise))
        inner = replace(inner, body=call("mean", inner.body))
    return (times(scale, inner), facts) if facts else (quantity, [])


def _average(setting: Setting, formula: Expr) -> tuple[Expr, Expr, Over] | None:
    """The first multiple of a sum of vectors in it, with its two factors."""
    for part in () if isinstance(formula, Over) else walk(formula):
        if isinstance(part, Expr) and setting.is_vector(part):
            scale, total = factored(setting, part)
            if isinstance(total, Over):
                return part, scale, total
    return None


def _weighted(setting: Setting, body: Expr) -> tuple[Expr, Expr]:
    """A summand as its weight and its vector, written just as the checker writes them."""
    if not (isinstance(body, Op) and body.name in ("*", "/")):
        return ONE, body
    place = next(n for n, argument in enumerate(body.args) if setting.is_vector(argument))
    inner, vector = _weighted(setting, body.args[place])
    kept = () if body.name == "*" and inner == ONE else (inner,)
    args = (*body.args[:place], *kept, *body.args[place + 1 :])
    return Op(body.name, args) if len(args) > 1 else args[0], vector


def _squared(argument: Argument, goal: VectorGoal) -> Iterator[Reduction]:
    """A norm or the mean of one, from a bound on the squares."""
    relation = goal.relation
    factor, core = factored(argument.setting, relation.left)
    square, support = _square(argument, core, goal)
    if square is None:
        return
    left = square if factor == ONE else factor**2 * square
    simpler = VectorGoal(Rel(relation.op, left, square_of(relation.right)), goal.when)

    yield Reduction(simpler, lambda link: rooted(argument, goal, link, support()))


def _square(
    argument: Argument, core: Expr, goal: VectorGoal
) -> tuple[Expr | None, Callable[[], list[Citation]]]:
    """What is at least the square of the formula, and the premises that say so."""
    match core:
        case Op("norm"):
            return core**2, list
        case Op("mean", (Op("norm") as norm,)):
            square, fact = call("mean", norm**2), ListedFact("mean_square", (norm,))
            relation, terms = Rel("<=", core**2, square), [WeightedFact(ONE, fact)]
            return square, lambda: citations(
                filter(None, [argument.combined(relation, goal.steady, terms)])
            )
    return None, list
