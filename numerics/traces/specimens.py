"""Ways to settle all that a recurrence leaves open, so that one sequence is left to draw."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice, product

from numerics.orbit.iteration import Iteration, Rule, iteration_of
from proofs.formula.constants import folded
from proofs.formula.equations import difference, polynomial, roots
from proofs.formula.text import with_range
from proofs.formula.tree import (
    ONE,
    ZERO,
    Comparison,
    Expr,
    If,
    Num,
    Rel,
    T,
    Term,
    at,
    depends_on_index,
    expand,
    sequence_names,
    terms,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.steps import bound_on, explicit_steps

_MOST_SPECIMENS, _MOST_COMBINATIONS = 60, 20_000
_NUMBERS = tuple(Num(Fraction(x)) for x in ("1", "1/2", "3/2", "1/10", "1/100"))
_CLOSED: dict[Comparison, Comparison] = {"<": "<=", ">": ">="}


@dataclass(frozen=True)
class Specimen:
    iteration: Iteration
    choices: tuple[Rel, ...]
    """The first terms and the free sequences that were chosen."""
    main: tuple[Term, ...]
    """The state that the first step is about, as against running sums."""
    ranges: tuple[Rel, ...]
    """The steps say nothing once one of these fails."""


def specimens(conjecture: Conjecture, given: Collection[str]) -> Iterator[Specimen]:
    """The likeliest first. Each step holds with equality, and the hypotheses are still to check."""
    recurrence, uses = conjecture.recurrence, (*conjecture.statement, *conjecture.when)
    ranges = ranges_in(recurrence)
    on_start = (rel for rel in conjecture.when if terms(rel) and not depends_on_index(rel))
    recurrence = replace(recurrence, initial=(*recurrence.initial, *on_start))
    for steps in _explicit([_closed(with_range(step, "")[0]) for step in recurrence.step]):
        plain = replace(recurrence, step=steps)
        loose = iteration_of(plain, given, conjecture.index, uses, ranging=True)
        for choices in islice(_mixed(_options(conjecture, plain, loose)), _MOST_SPECIMENS):
            firsts = [rel for rel in choices if not depends_on_index(rel)]
            rules = [rel for rel in choices if depends_on_index(rel)]
            settled = replace(plain, initial=(*firsts, *plain.initial), step=(*steps, *rules))
            iteration = iteration_of(settled, given, conjecture.index, uses)
            yield Specimen(iteration, choices, _main(iteration, plain), ranges)


def ranges_in(recurrence: Recurrence) -> tuple[Rel, ...]:
    """The conditions on the index under which the steps hold."""
    return tuple(test for step in recurrence.step for test in _range_of(step))


def _range_of(step: Rel) -> Iterator[Rel]:
    inner, side = with_range(step, "")[0].left, step.left
    while side != inner and isinstance(side, If):
        yield side.condition
        side = side.then


def _closed(step: Rel) -> Rel:
    """The sequences that a strict step allows come as close to equality as one likes."""
    return replace(step, op=_CLOSED.get(step.op, step.op))


def _explicit(steps: Sequence[Rel]) -> Iterator[tuple[Rel, ...]]:
    """A step that is a quadratic in its newest term gives way to each of its roots in turn."""
    solved = {
        x.relation: [Rel("==", x.term, root) for root in found]
        for x in explicit_steps(steps)[0]
        if x.formula is None and (found := roots(expand(difference(x.relation)), x.term))
    }
    return product(*(solved.get(step, [step]) for step in steps))


def _options(conjecture: Conjecture, recurrence: Recurrence, loose: Iteration) -> list[list[Rel]]:
    always = [with_range(relation, "")[0] for relation in recurrence.always]
    at_start = [*recurrence.initial, *(at(relation, recurrence.start) for relation in always)]
    options: dict[Term, list[Expr]] = {}
    for term, first in loose.first_terms.items():
        if term in loose.chosen:
            highs, lows = _ends(term, at_start)
            inside = [*(high / 2 for high in highs), *(low + 1 for low in lows)]
            options[term] = [*[first] * (first != ZERO), *_NUMBERS, *highs, *inside, ZERO]
    # A claim about a sum of d[k] names the running sum, whose step names d.
    bounded = sequence_names(*(relation.ascending().left for relation in conjecture.statement))
    sums = [x for x in recurrence.step if x.op == "==" and {*sequence_names(x.left)} & {*bounded}]
    bounded += sequence_names(*sums)
    is_bounded = any(step.op != "==" for step in recurrence.step[:1])
    sources = _main(loose, recurrence) if is_bounded else ()
    for name, rule in loose.rules.items():
        if (term := Term(name)) in loose.chosen and rule == Rule(0, ZERO):
            highs, lows = _ends(term, always)
            count = T + (1 - recurrence.start)
            firsts = chain(*_ends(Term(name, recurrence.start, fixed=True), recurrence.initial))
            others = [*firsts, *_NUMBERS, ONE / count, ONE / count**2, *(low + 1 for low in lows)]
            # What a step spends, such as a gap, keeps pace with what it is spent from.
            shares = [x / n for x in sources for n in (2, 10, 100)]
            is_spent = name in bounded and any(_is_added(term, x) for x in recurrence.step[:1])
            middle = [*shares, *others] if is_spent else [*others, *shares]
            options[term] = [*highs, *(high / 2 for high in highs), *middle, *lows, ZERO]
    return [
        [Rel("==", term, value) for value in dict.fromkeys(map(folded, values))]
        for term, values in options.items()
    ]


def _main(iteration: Iteration, recurrence: Recurrence) -> tuple[Term, ...]:
    return tuple(x for x in iteration.state if x.name in sequence_names(*recurrence.step[:1]))[:1]


def _is_added(term: Term, step: Rel) -> bool:
    """Whether it enters with a coefficient that has no terms, as a step size does not."""
    coefficients = polynomial(expand(difference(step)), term) or []
    return len(coefficients) == 2 and not terms(coefficients[1])


def _ends(term: Term, relations: Sequence[Rel]) -> tuple[list[Expr], list[Expr]]:
    """Its upper and its lower bounds, as far as they have no terms."""
    found = [x for rel in relations if (x := bound_on(term, rel)) and not terms(x[1])]
    return [x for side, x in found if side == "<="], [x for side, x in found if side == ">="]


def _mixed(options: Sequence[Sequence[Rel]]) -> list[tuple[Rel, ...]]:
    """One of each, early options first."""
    depth = int(_MOST_COMBINATIONS ** (1 / max(len(options), 1)))
    places = product(*(range(min(len(own), depth)) for own in options))
    return [
        tuple(own[place] for own, place in zip(options, chosen, strict=True))
        for chosen in sorted(places, key=sum)
    ]
