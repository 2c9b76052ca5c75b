"""The ways in which a lemma enters the outline, and the last step to the user's theorem."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from proofs.certificate.encoding import decode_theorem, encode, encode_theorem, from_json
from proofs.certificate.proof import (
    ByCondition,
    ByHypothesis,
    ByRecall,
    ComputedPosition,
    Fact,
    FactBlock,
    HypothesisKind,
    Justification,
    Lemma,
    Position,
    Proof,
    SequenceDefinition,
    within,
)
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    Rel,
    T,
    Term,
    TermAt,
    at,
    lift,
    sequence_names,
    walk,
)
from proofs.prover.induction.development import Failure
from proofs.prover.induction.hypotheses import normal
from proofs.prover.induction.obligation import Stuck
from proofs.prover.induction.precedents import Preamble, Precedent
from proofs.prover.sums.layout import laid_out, remade
from proofs.prover.sums.meanings import (
    carried,
    cited,
    hypothesis,
    image,
    proved,
    proved_nearby,
    shown,
)
from proofs.prover.sums.offers import Available, Facts
from proofs.prover.sums.site import Outline, Site, is_total, without_absurdity
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import reach


def hypotheses_of(conjecture: Conjecture, source: HypothesisKind) -> tuple[Rel, ...]:
    return conjecture.assume if source == "assume" else getattr(conjecture.recurrence, source)


def adopt(outline: Outline, inner: Conjecture, proof: Proof) -> None:
    """Add the lemmas of a proof that took the running sequences' steps as hypotheses."""
    steps, numbers = _steps_as_lemmas(outline, inner, proof), list[int]()

    def block(site: Site, facts: FactBlock, copies: dict[Fact, Fact]) -> FactBlock:
        for fact in facts:
            copies[fact] = copy(site, fact, copies)
            site = site.knowing(copies[fact])
        return tuple(copies[fact] for fact in facts)

    def copy(site: Site, fact: Fact, copies: dict[Fact, Fact]) -> Fact:
        rule = remade(fact.rule, copies.__getitem__, lambda inner: block(site, inner, copies))
        if isinstance(rule, ByRecall):
            rule = replace(rule, lemma=numbers[rule.lemma])
        elif isinstance(rule, ByHypothesis):
            relation = hypotheses_of(inner, rule.source)[rule.number]
            if relation in steps and rule.at:
                return Fact(fact.claim, ByRecall(steps[relation], 0, rule.at))
            number = hypotheses_of(outline.lowered.conjecture, rule.source).index(relation)
            return hypothesis(site, rule.source, number, rule.at)
        return Fact(fact.claim, rule)

    for lemma in proof.lemmas:
        known = number_of(outline, Hint(lemma.statement, lemma.when))
        numbers.append(len(outline.lemmas) if known is None else known)
        if known is not None:
            continue
        *bases, step = (
            laid_out(block(_with_conditions(site, lemma), facts, {}))
            for site, facts in zip(_sites(outline, len(lemma.bases)), lemma.blocks, strict=True)
        )
        outline.lemmas.append(replace(lemma, bases=tuple(bases), step=step))


def _steps_as_lemmas(outline: Outline, inner: Conjecture, proof: Proof) -> dict[Rel, int]:
    """A step that is defined everywhere is derived once, and any other wherever it is used."""
    used = {
        inner.recurrence.step[rule.number]
        for rule in (fact.rule for fact in proof.facts)
        if isinstance(rule, ByHypothesis) and rule.source == "step"
    }
    origins, steps = {}, outline.lowered.conjecture.recurrence.step
    for step in (sequence.step for sequence in outline.lowered.sequences):
        if step in used and is_total(claim := normal(step)):
            if (number := number_of(outline, Hint((step,)))) is None:
                site, number = outline.site(Position(0)), len(outline.lemmas)
                fact = hypothesis(site, "step", steps.index(step), Position(0))
                outline.lemmas.append(Lemma((), (claim,), (), laid_out([fact])))
            origins[step] = number
    return origins


def number_of(outline: Outline, hint: Hint) -> int | None:
    wanted = tuple(map(normal, hint.statement)), tuple(map(normal, hint.when))
    for number, lemma in outline.usable:
        if (tuple(map(normal, lemma.statement)), tuple(map(normal, lemma.when))) == wanted:
            return number
    return None


def _sites(outline: Outline, bases: int) -> list[Site]:
    firsts = [outline.site(Position(outline.start + n, fixed=True)) for n in range(bases)]
    return [*firsts, outline.site(Position(min(bases, 1)), bases)]


def _with_conditions(site: Site, lemma: Lemma, lowered: Sequence[Rel] = ()) -> Site:
    originals = [site.target.of(normal(guard)) for guard in lemma.when]
    pairs = zip(originals, lowered or originals, strict=True)
    offers = tuple(
        Available(new, partial(_derived, site, old, ByCondition(), new)) for old, new in pairs
    )
    return replace(site, conditions=offers)


def induct(
    outline: Outline, hint: Hint, work: float, variables: tuple[BoundVariable, ...] = ()
) -> Failure | None:
    """Add the statement by strong induction, or say why not. An extremum is one of its terms."""
    when, statement = tuple(map(normal, hint.when)), tuple(map(normal, hint.statement))
    lemma = Lemma(when, statement, (), (), variables)
    order = max(reach(outline.lowered.conjecture.recurrence.step), 1)
    failure = None
    for count in (0, order, order + 1):
        blocks = []
        try:
            for site in reversed(_sites(outline, count)):
                site = replace(_with_conditions(site, lemma), own=lemma, variables=variables)
                goals = [site.target.of(relation) for relation in statement]
                results = _proved_at_all(site, goals, order if count else 0, work)
                blocks.append(laid_out(map(partial(_finished, site), results, goals)))
        except Stuck as stuck:
            if count <= order:
                failure = Failure(site.target, Stuck(stuck.goal, stuck.point, stuck.why))
            if count and not stuck.point:
                break
        else:
            outline.lemmas.append(replace(lemma, bases=tuple(blocks[:0:-1]), step=blocks[0]))
            return None
    return failure


def _proved_at_all(site: Site, goals: Sequence[Rel], back: int, work: float) -> list[Fact]:
    """With more of the lemmas for as long as the goals seem false without them."""
    for breadth in ("none", "plain"):
        try:
            return proved(site, goals, back, work, attain=True, breadth=breadth)
        except Stuck as stuck:
            if not stuck.point:
                raise
    return proved(site, goals, back, work, attain=True, breadth="any")


def _finished(site: Site, fact: Fact, goal: Rel) -> Fact:
    return fact if fact.rule.keyword == "attained" else carried(site, fact, goal)


def borrow(outline: Outline, earlier: Sequence[Precedent]) -> None:
    """Begin the outline with the proofs of earlier claims, as they are and in lowered form."""
    own = [{"name": d.name, "formula": encode(d.formula)} for d in outline.definitions]
    preamble = Preamble(encode_theorem(outline.theorem), own)
    numbers = [preamble.add(precedent) for precedent in earlier]
    begun = from_json(vars(preamble))
    outline.definitions, outline.lemmas = list(begun.definitions), list(begun.lemmas)
    outline.borrowed = len(begun.lemmas)
    for number in numbers:
        with suppress(Stuck):
            outline.lemmas.append(_lowered_copy(outline, number))


def _lowered_copy(outline: Outline, number: int) -> Lemma:
    source = outline.lemmas[number]
    when, statement = (
        tuple(image(outline.lowered, normal(relation)) for relation in relations)
        for relations in (source.when, source.statement)
    )
    lemma = Lemma(when, statement, (), ())
    site = _with_conditions(outline.site(Position(0)), lemma)
    premises = tuple(shown(site, normal(guard), defined=False) for guard in source.when)
    results = []
    for part, (relation, goal) in enumerate(zip(source.statement, statement, strict=True)):
        rule = ByRecall(number, part, Position(0), premises)
        offer = Available(goal, partial(_derived, site, normal(relation), rule, goal))
        results.append(carried(site, proved_nearby(site, goal, [offer]), goal))
    return replace(lemma, step=laid_out(results))


def _derived(
    site: Site, original: Rel, rule: Justification, claim: Rel, _: Facts, signs: Facts
) -> Fact:
    return cited(site.knowing(*signs), original, rule, claim)


def conclusion(outline: Outline, number: int, horizon: Expr | None) -> Proof:
    """The theorem, from the lemma that is its lowered form, taken at the horizon if it has one."""
    theorem, claim, index = outline.theorem, outline.lowered.conjecture, horizon or T
    last = Lemma(tuple(map(normal, theorem.when)), tuple(map(normal, theorem.statement)), (), ())
    images = [at(normal(guard), index) for guard in claim.when[: len(theorem.when)]]
    site = _with_conditions(outline.site(Position(0)), last, images)
    place: Position | ComputedPosition = Position(0)
    if horizon:
        place = ComputedPosition(horizon, (site.order(Rel("<=", lift(outline.start), horizon)),))
    source = outline.lemmas[number]
    guards = [place.of(normal(guard)) for guard in source.when]
    premises = tuple(_condition(site, guard) for guard in guards)
    results = []
    for part, (relation, goal) in enumerate(zip(source.statement, last.statement, strict=True)):
        recall = Fact(place.of(normal(relation)), ByRecall(number, part, place, premises))
        if not is_total(recall.claim):
            recall = proved_nearby(site, recall.claim, [Available.of(recall)])
        results.append(carried(site, recall, goal))
    lemmas = _needed([*outline.lemmas, replace(last, step=laid_out(results))])
    return Proof(decode_theorem(encode_theorem(theorem)), lemmas, _definitions(outline, lemmas))


def _condition(site: Site, guard: Rel) -> Fact:
    if any(isinstance(node, Term | TermAt) for node in walk(guard)):
        return without_absurdity(proved_nearby(site, guard), guard)
    return site.order(guard)


def _needed(lemmas: Sequence[Lemma]) -> tuple[Lemma, ...]:
    """The last lemma after those that it rests on, numbered afresh."""
    used = {len(lemmas) - 1}
    for number in reversed(range(len(lemmas))):
        if number in used:
            used |= {r.lemma for r in _rules(lemmas[number]) if isinstance(r, ByRecall)}
    numbers = {old: new for new, old in enumerate(sorted(used))}

    def block(facts: FactBlock, copies: dict[Fact, Fact]) -> FactBlock:
        for fact in facts:
            rule = remade(fact.rule, copies.__getitem__, partial(block, copies=copies))
            if isinstance(rule, ByRecall):
                rule = replace(rule, lemma=numbers[rule.lemma])
            copies[fact] = Fact(fact.claim, rule)
        return tuple(copies[fact] for fact in facts)

    return tuple(
        replace(lemma, bases=tuple(block(b, {}) for b in lemma.bases), step=block(lemma.step, {}))
        for lemma in map(lemmas.__getitem__, numbers)
    )


def _rules(lemma: Lemma) -> Iterable[Justification]:
    return (fact.rule for block in lemma.blocks for fact in within(block))


def _definitions(outline: Outline, lemmas: Sequence[Lemma]) -> tuple[SequenceDefinition, ...]:
    claims = [fact.claim for lemma in lemmas for block in lemma.blocks for fact in within(block)]
    claims += [relation for lemma in lemmas for relation in (*lemma.when, *lemma.statement)]
    names = set(sequence_names(*claims))
    kept: list[SequenceDefinition] = []
    for definition in reversed(outline.definitions):
        if definition.name in names:
            kept.insert(0, definition)
            names.update(sequence_names(definition.formula))
    return tuple(kept)
