"""Between sums and their running sequences: equations, domains, and hypotheses at any index.

The functions call each other because sums nest. Each raises `Stuck` where it finds no proof.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from proofs.certificate.proof import (
    ABSURD,
    ByAssumption,
    ByAttainment,
    ByCases,
    ByCongruence,
    ByDefinedTerms,
    ByDefinition,
    ByHypothesis,
    ByRecall,
    ByTerms,
    ComputedPosition,
    Fact,
    HypothesisKind,
    Justification,
    Position,
    Scaled,
    SignTerm,
    SumOf,
)
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Op,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    at,
    call,
    children,
    index_of,
    lift,
    term_at,
)
from proofs.prover.facts.known import algebra, by_cases, lemma, two_cases
from proofs.prover.induction.hypotheses import normal
from proofs.prover.induction.obligation import Stuck
from proofs.prover.sums.instances import Breadth, Placement, instances, terms_of
from proofs.prover.sums.offers import Available, Facts
from proofs.prover.sums.site import SIDE_WORK, Site, gap, is_total, outside_sums, without_absurdity
from proofs.study.running_sums import (
    EMPTY,
    MOST_WRITTEN_OUT,
    Lowered,
    Running,
    as_total,
    canonical,
    combined,
    plus_offset,
    summand,
    width,
)

MINUS_ONE = lift(-1)


def equal(site: Site, a: Expr, b: Expr) -> Fact | None:
    """The fact a == b, where they differ by sums and by arithmetic on indices. None if alike."""
    claim = Rel("==", a, b)
    if canonical(a) == canonical(b):
        return None
    if is_total(claim) and gap(claim) == 0:
        return algebra(claim, Fraction(0))
    if isinstance(a, Over):
        return _total_is(site, a, b)
    if isinstance(b, Over):
        return congruent(claim, _total_is(site, b, a))
    if isinstance(a, Term | TermAt) and isinstance(b, Term | TermAt) and a.name == b.name:
        return congruent(claim, site.order(Rel("==", index_of(a), index_of(b))))
    if b == ONE and isinstance(a, Op) and a.name in ("^", "exp"):
        return without_absurdity(site.follow([claim], site.arithmetic())[0], claim)
    if not (pairs := _aligned(a, b)):
        raise Stuck(claim)
    return congruent(claim, *(equal(site, *pair) for pair in pairs))


def congruent(claim: Rel, *premises: Fact | None) -> Fact:
    return Fact(claim, ByCongruence(tuple(filter(None, premises))))


def _aligned(a: Expr, b: Expr) -> list[tuple[Expr, Expr]]:
    """The parts of two formulas that have the same outermost operation."""
    match a, b:
        case Op(), Op() if a.name == b.name and len(a.args) == len(b.args):
            return list(zip(a.args, b.args, strict=True))
        case If(p, x, y), If(q, u, v) if p.op == q.op:
            return [(p.left, q.left), (p.right, q.right), (x, u), (y, v)]
    return []


def restated(site: Site, fact: Fact, claim: Rel) -> Fact:
    """The same fact in other words. The site has the signs that one of the two forms needs."""
    old = fact.claim
    left, right = equal(site, old.left, claim.left), equal(site, old.right, claim.right)
    if not (left or right):
        return fact
    parts: list[SignTerm] = [fact, *filter(None, [right, left and Scaled(MINUS_ONE, left)])]
    signs = (*_signs(site, old.left, claim.left), *_signs(site, old.right, claim.right))
    return algebra(claim, SumOf(tuple(parts)), domain=signs)


def _signs(site: Site, a: Expr, b: Expr) -> Iterator[Fact]:
    """What the site knows of the signs and cases in either of two equal formulas, for the other."""
    if a == b:
        return
    for x, y in _aligned(a, b):
        yield from _signs(site, x, y)
        if x != y:
            yield from _exchanged(site, (ZERO, x), (ZERO, y))
    if isinstance(a, If) and isinstance(b, If) and a.condition != b.condition:
        p, q = a.condition, b.condition
        yield from _exchanged(site, (p.left, p.right), (q.left, q.right))


def _exchanged(site: Site, first: tuple[Expr, Expr], second: tuple[Expr, Expr]) -> Iterator[Fact]:
    others = {first: second, second: first, first[::-1]: second[::-1], second[::-1]: first[::-1]}
    for fact in dict.fromkeys(site.facts):
        if sides := others.get((fact.claim.left, fact.claim.right)):
            with suppress(Stuck):
                yield restated(site, fact, Rel(fact.claim.op, *sides))


def _chain(*links: Fact | None) -> Fact:
    """a == z, from a == b, b == c, …"""
    facts = tuple(filter(None, links))
    claim = Rel("==", facts[0].claim.left, facts[-1].claim.right)
    return algebra(claim, SumOf(facts)) if len(facts) > 1 else facts[0]


def _total_is(site: Site, total: Over, value: Expr) -> Fact:
    claim, terms = Rel("==", total, value), width(total)
    if isinstance(value, Over):
        limits = _with_limits(site, value, total.low, total.high)
    elif _running(site, value):
        limits = unfolded(site, value, total.low, total.high)
    else:
        with suppress(Stuck):
            if terms is not None and terms <= MOST_WRITTEN_OUT:
                return restated(site, _written_out(site, total, terms), claim)
        if value == EMPTY.get(total.name):
            return _written_out(site, total, 0)
        limits = _as_sums(site, value, total)
    same = limits.claim.right
    if canonical(same) == canonical(total):
        return congruent(claim, limits)
    if total.name not in EMPTY:
        raise Stuck(claim)
    termwise = _termwise(site, total, same)
    return _chain(termwise, congruent(Rel("==", same, value), limits, *_parts(limits)))


def _parts(fact: Fact) -> Facts:
    return fact.rule.premises if isinstance(fact.rule, ByCongruence) else ()


def _termwise(site: Site, total: Over, sums: Expr) -> Fact:
    """The fact that a sum is a linear combination of sums over the same range."""
    inside, k, cases = site.inside(total)

    def term(expr: Expr) -> Expr:
        match expr:
            case Op("*", (coefficient, last)):
                return coefficient * term(last)
            case Op("+", args):
                return Op("+", tuple(map(term, args)))
        return summand(as_total(expr), k)

    goal = Rel("==", term(total), term(sums))
    try:
        same = equal(inside, goal.left, goal.right) or congruent(goal)
    except Stuck:
        same = shown(inside, goal, defined=False)
    claim = Rel("==", total, sums)
    signs = tuple(_signs(site, sums, sums))
    return Fact(claim, ByTerms(k, (*cases, same), total), signs)


def _with_limits(site: Site, total: Over, low: Expr, high: Expr) -> Fact:
    limits = [(total.low, low), (total.high, high)]
    equations = [site.order(Rel("==", *pair)) for pair in limits if pair[0] != pair[1]]
    return congruent(Rel("==", total, replace(total, low=low, high=high)), *equations)


def _running(site: Site, term: Expr) -> Running | None:
    name = term.name if isinstance(term, Term | TermAt) else None
    return next((s for s in site.outline.lowered.sequences if s.name == name), None)


def unfolded(site: Site, term: Expr, low: Expr | None, high: Expr) -> Fact:
    """The term of a running sequence is its sum, here written with these limits."""
    running = _running(site, term)
    if running is None or not isinstance(term, Term | TermAt):
        raise Stuck(Rel("==", term, term))
    meaning = as_total(at(normal(Rel("==", ZERO, running.meaning)).right, index_of(term)))
    definition = Fact(Rel("==", term, meaning), ByDefinition(running.name, index_of(term)))
    limits = _with_limits(site, meaning, low or meaning.low, high)
    return _chain(definition, limits if _parts(limits) else None)


def _as_sums(site: Site, value: Expr, total: Over) -> Fact:
    """value == a linear combination of sums over the range of `total`."""
    match value:
        case Op(
            "+", (Term(a) | TermAt(a) as whole, Op("neg", (Term(b) | TermAt(b) as before,)))
        ) if a == b:
            last = plus_offset(total.low, -1)
            ends = unfolded(site, whole, None, total.high), unfolded(site, before, None, last)
            everything, head = (as_total(end.claim.right) for end in ends)
            tail = replace(everything, low=total.low)
            premises = (
                Rel("<=", head.low, total.low),
                Rel("<=", last, total.high),
                Rel("==", total.low, last + 1),
            )
            claim = Rel("==", everything, head + tail)
            split = lemma("sum_split", claim, *map(site.order, premises))
            parts = (ends[0], split, Scaled(MINUS_ONE, ends[1]))
            return algebra(Rel("==", value, tail), SumOf(parts))
        case Op("+", args):
            facts = [_as_sums(site, arg, total) for arg in args]
            sums: Expr = Op("+", tuple(fact.claim.right for fact in facts))
            return congruent(Rel("==", value, sums), *facts)
        case Op("*", (coefficient, inner)):
            fact = _as_sums(site, inner, total)
            return congruent(Rel("==", value, coefficient * fact.claim.right), fact)
    return unfolded(site, value, total.low, total.high)


def _written_out(site: Site, total: Over, terms: int) -> Fact:
    name, low, high = total.name, total.low, total.high
    if terms <= 0:
        if name not in EMPTY:
            raise Stuck(Rel("<=", low, high), why="domain")
        empty = site.order(Rel("<", high, low))
        return lemma(f"{name}_empty", Rel("==", total, EMPTY[name]), empty)
    last = plus_offset(low, terms - 1)
    limits = _with_limits(site, total, low, last)
    total = replace(total, high=last)
    if terms == 1:
        single = site.order(Rel("==", low, last))
        step = lemma(f"{name}_single", Rel("==", total, summand(total, last)), single)
        return _rewritten(limits, step)
    earlier = _written_out(site, replace(total, high=plus_offset(last, -1)), terms - 1)
    step = last_term(site, total, plus_offset(last, -1))
    value = combined(name, earlier.claim.right, summand(total, last))
    return _rewritten(limits, step, congruent(Rel("==", step.claim.right, value), earlier))


def _rewritten(limits: Fact, *links: Fact) -> Fact:
    return _chain(limits if _parts(limits) else None, *links)


def last_term(site: Site, total: Over, before: Expr) -> Fact:
    """The aggregate is the one up to `before`, with its last term."""
    name, low, high = total.name, total.low, total.high
    value = combined(name, replace(total, high=before), summand(total, high))
    premises = Rel("<=", low, high if name in EMPTY else before), Rel("==", high, before + 1)
    return lemma(f"{name}_last", Rel("==", total, value), *map(site.order, premises))


def hypothesis(
    site: Site, source: HypothesisKind, number: int, place: Position | ComputedPosition | None
) -> Fact:
    """A hypothesis of the lowered conjecture, where the site shows it to be defined."""
    outline = site.outline
    given, lowered = (
        conjecture.assume if source == "assume" else getattr(conjecture.recurrence, source)
        for conjecture in (outline.theorem, outline.lowered.conjecture)
    )
    moved = (place or Position(0)).of
    claim = moved(normal(lowered[number]))
    if number < len(given):
        return cited(site, moved(normal(given[number])), ByHypothesis(source, number, place), claim)
    running = outline.lowered.sequences[number - len(given)]
    if source == "initial":
        return _first(site, running, claim)
    return _step(site, running, moved(T), claim)


def cited(site: Site, original: Rel, rule: Justification, claim: Rel) -> Fact:
    """The lowered form of a relation that the rule gives, once that is shown to be defined."""
    signs = (*_signs(site, claim.left, original.left), *_signs(site, claim.right, original.right))
    fact = Fact(original, rule, (*signs, *domain(site, original)))
    return replace(fact, claim=claim) if original == claim else restated(site, fact, claim)


def _first(site: Site, running: Running, claim: Rel) -> Fact:
    low, high = running.meaning.low, lift(site.outline.start + running.lag)
    if isinstance(running.meaning.high, Op) and running.meaning.high.name == "max":
        high = low
    return restated(site, unfolded(site, claim.left, None, high), claim)


def _step(site: Site, running: Running, index: Expr, claim: Rel) -> Fact:
    name, low = running.meaning.name, running.meaning.low
    before, newest = (plus_offset(index, running.lag + n) for n in (0, 1))
    now, later, value = term_at(running.name, index), claim.left, claim.right
    if isinstance(value, If):
        guard = value.condition
        if begun := site.find(guard):
            branch = lemma("if_le_true", Rel("==", value, value.then), begun)
            step = _step(site, running, index, Rel("==", later, value.then))
        else:
            waiting = site.order(Rel("<", guard.right, guard.left))
            branch = lemma("if_le_false", Rel("==", value, now), waiting)
            step = _unchanged(site.knowing(waiting), running, later, now, before)
        return _chain(step, congruent(Rel("==", step.claim.right, value), branch))

    def extended(here: Site) -> Fact:
        whole = unfolded(here, later, None, newest)
        split = last_term(here, as_total(whole.claim.right), before)
        signs = tuple(_signs(here, value, split.claim.right))
        return restated(here, replace(_chain(whole, split), domain=signs), claim)

    if not (isinstance(running.meaning.high, Op) and running.meaning.high.name == "max"):
        return extended(site)
    # Until the range has begun, an extremum stands at its first term.
    cases = two_cases(Rel("<=", low, before))
    early = site.knowing(cases[1])
    only = unfolded(early, now, None, newest)
    total = as_total(only.claim.right)
    single = lemma(
        f"{name}_single",
        Rel("==", total, summand(total, newest)),
        early.order(Rel("==", low, newest)),
    )
    last = children(value)[1]
    assert isinstance(last, Expr)
    same = restated(early, _chain(only, single), Rel("==", now, last))
    extremum = name.removesuffix("_over")
    ordered = Rel("<=", now, last) if extremum == "min" else Rel("<=", last, now)
    weaker = algebra(ordered, same if extremum == "min" else Scaled(MINUS_ONE, same))
    left = lemma(f"{extremum}_is_left", Rel("==", call(extremum, now, last), now), weaker)
    stays = _unchanged(early, running, later, now, before)
    first = _chain(stays, congruent(Rel("==", now, value), left))
    return by_cases(claim, cases, [extended(site.knowing(cases[0])), first])


def _unchanged(site: Site, running: Running, later: Expr, now: Expr, before: Expr) -> Fact:
    """Two terms before the range has begun are equal."""
    values = []
    for term, high in ((later, plus_offset(before, 1)), (now, before)):
        is_extremum = running.meaning.name not in EMPTY
        total = unfolded(site, term, None, running.meaning.low if is_extremum else high)
        empty = None if is_extremum else _written_out(site, as_total(total.claim.right), 0)
        values.append(_chain(total, empty))
    return algebra(Rel("==", later, now), SumOf((values[0], Scaled(MINUS_ONE, values[1]))))


def domain(site: Site, node: Expr | Rel) -> Iterator[Fact]:
    """Facts by which the sums in a formula, and its terms at computed indices, are defined."""
    start = lift(site.outline.start)
    match node:
        case If(condition, then, otherwise):
            yield from domain(site, condition)
            for branch in (then, otherwise):
                with suppress(Stuck):
                    yield from domain(site, branch)
        case TermAt(_, index):
            yield from domain(site, index)
            yield site.order(Rel("<=", start, index))
        case Over(name, _, _, low, high):
            for limit in (low, high):
                yield from _definedness(site, limit)
            if name not in EMPTY:
                yield site.order(Rel("<=", low, high))
            inside, k, cases = site.inside(node)
            if facts := tuple(_definedness(inside, summand(node, k))):
                yield Fact(Rel("==", node, node), ByDefinedTerms(k, (*cases, *facts)))
        case _:
            for part in children(node):
                yield from domain(site, part)


def _definedness(site: Site, expr: Expr) -> Iterator[Fact]:
    if is_total(expr):
        yield from domain(site, expr)
    else:
        yield shown(site, Rel("==", expr, expr))


def shown(site: Site, goal: Rel, *, defined: bool = True) -> Fact:
    """A side condition, which may hold sums."""
    found = proved_nearby(site, image(site.outline.lowered, goal))
    return carried(site, found, goal, defined=defined)


def proved_nearby(site: Site, goal: Rel, extra: Sequence[Available] = ()) -> Fact:
    """From what holds at the goal's own indices or, failing that, from one step earlier too."""
    with suppress(Stuck):
        return proved(site, [goal], 0, extra=extra)[0]
    return proved(site, [goal], 1, extra=extra, breadth="any")[0]


def image(lowered: Lowered, relation: Rel) -> Rel:
    """With the terms of running sequences for the sums that they are."""

    def formula(expr: Expr) -> Expr:
        match expr:
            case Over() if (terms := width(expr)) is None or terms > 0:
                return lowered.term_for(expr) or expr
            case Op(name, args):
                return Op(name, tuple(map(formula, args)))
            case If(condition, then, otherwise):
                return If(image(lowered, condition), formula(then), formula(otherwise))
        return expr

    return Rel(relation.op, formula(relation.left), formula(relation.right))


def carried(site: Site, fact: Fact, goal: Rel, *, defined: bool = True) -> Fact:
    """From what the search found for a goal's lowered form, the goal with its domain."""
    if fact.claim == ABSURD:
        return fact
    site = site.knowing(*fact.domain)
    if isinstance(fact.rule, ByCases) and not fact.domain:
        first, second = (
            (*cases, carried(site.knowing(*cases), result, goal, defined=defined))
            for *cases, result in fact.rule.cases
        )
        return Fact(goal, ByCases(fact.rule.on, (first, second)))
    new = restated(site, fact, goal)
    needs = tuple(domain(site, goal)) if defined else ()
    return Fact(goal, new.rule, (*fact.domain, *new.domain, *needs))


def proved(
    site: Site,
    goals: Sequence[Rel],
    back: int,
    work: float = SIDE_WORK,
    extra: Sequence[Available] = (),
    attain: bool = False,
    breadth: Breadth = "none",
) -> list[Fact]:
    """Lowered goals, from what holds at their indices and up to `back` steps before.

    With `attain`, each minimum or maximum that is left is also taken to be one of its terms.
    """
    local = [*site.conditions, *extra, *map(Available.of, _assumptions(site))]
    found = instances(site, goals, [offer.relation for offer in local], back, breadth)
    offers = [*site.arithmetic(), *local, *(_offer(site, instance) for instance in found)]
    offers = list({(offer.relation, offer.guards): offer for offer in offers}.values())
    relations = [*goals, *(offer.relation for offer in offers)]
    totals = dict.fromkeys(n for r in relations for n in outside_sums(r) if isinstance(n, Over))
    opened = {fact.claim.left for fact in _assumptions(site)}
    for total in totals:
        if attain and total.name not in EMPTY and total not in opened:
            return _by_attainment(
                site, total, goals, partial(proved, back=back, work=work, breadth=breadth)
            )
    named = sorted(terms_of(relations), key=repr)
    offers += [*_between_totals(site, list(totals), named), *_coincidences(named)]
    return site.follow(goals, offers, work)


def _assumptions(site: Site) -> list[Fact]:
    return [fact for fact in site.facts if isinstance(fact.rule, ByAssumption)]


def _by_attainment(
    site: Site, total: Over, goals: Sequence[Rel], prove: partial[list[Fact]]
) -> list[Fact]:
    nonempty = site.order(Rel("<=", total.low, total.high))
    inside, k, cases = site.inside(total)
    attained = Fact(Rel("==", total, summand(total, k)), ByAssumption())
    inside = inside.knowing(attained)
    results = zip(goals, prove(inside, goals, attain=True), strict=True)
    return [
        Fact(
            goal, ByAttainment(k, (*cases, attained, carried(inside, r, goal)), total, (nonempty,))
        )
        for goal, r in results
    ]


def _between_totals(
    site: Site, totals: Sequence[Over], terms: Sequence[Term | TermAt]
) -> list[Available]:
    """An aggregate against the one with a term fewer, and an extremum against its terms."""
    facts = []
    for longer, shorter in permutations(totals, 2):
        alike = canonical(replace(longer, high=shorter.high)) == canonical(shorter)
        if alike and gap(Rel("==", shorter.high, longer.high)) == 1:
            with suppress(Stuck):
                facts.append(last_term(site, longer, shorter.high))
    offers = list(map(Available.of, facts))
    for total in totals:
        for index in dict.fromkeys(map(index_of, terms)) if total.name not in EMPTY else ():
            sides = total, summand(total, index)
            claim = Rel("<=", *(sides if total.name == "min_over" else sides[::-1]))
            guards = Rel("<=", total.low, index), Rel("<=", index, total.high)
            offers.append(Available(claim, partial(_listed, f"{total.name}_bound", claim), guards))
    return offers


def _coincidences(terms: Sequence[Term | TermAt]) -> Iterator[Available]:
    """Two terms of a sequence are equal where their indices are."""
    for a, b in combinations(terms, 2):
        meet = Rel("==", index_of(a), index_of(b))
        if a.name == b.name and TermAt in (type(a), type(b)) and not (is_total(meet) and gap(meet)):
            yield Available(claim := Rel("==", a, b), partial(_congruent, claim), (meet,))


def _congruent(claim: Rel, premises: Facts, _: Facts) -> Fact:
    return congruent(claim, *premises)


def _listed(name: str, claim: Rel, premises: Facts, _: Facts) -> Fact:
    return lemma(name, claim, *premises)


def _offer(site: Site, instance: Placement) -> Available:
    def derive(premises: Facts, signs: Facts) -> Fact:
        bounds, conditions = premises[: len(instance.bounds)], premises[len(instance.bounds) :]
        place = instance.place
        if isinstance(place, ComputedPosition):
            place = replace(place, bounds=bounds)
        if isinstance(instance.source, int):
            rule = ByRecall(
                instance.source, instance.number, place or Position(0), conditions, instance.values
            )
            return Fact(instance.relation, rule)
        return hypothesis(site.knowing(*premises, *signs), instance.source, instance.number, place)

    return Available(instance.relation, derive, (*instance.bounds, *instance.when))
