"""The order in which the ways to a theorem about vectors are tried."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from proofs import checker
from proofs.budget import Budget, OutOfTime, OutOfWork
from proofs.certificate.encoding import Certificate, encode_theorem
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import Citation, Link, VectorProof
from proofs.errors import argument as argument_name
from proofs.errors import giving_up_on_fault
from proofs.formula.tree import (
    Over,
    Rel,
    Term,
    TermAt,
    at,
    depends_on_index,
    has_moving_term,
    shift,
    walk,
)
from proofs.one_step.scalar_links import KINDS, tidy
from proofs.prover import Certified, Open
from proofs.prover.induction.explanation import OUT_OF_TIME
from proofs.prover.induction.strategy import EFFORTS
from proofs.rates.argument import (
    Argument,
    Conditions,
    Stage,
    VectorGoal,
    citations,
    is_step,
    joined,
    statement_of,
)
from proofs.rates.blends import blends, forward
from proofs.rates.chain import RateChain
from proofs.rates.descent import descents
from proofs.rates.guesses import StepGuesses
from proofs.rates.invariants import is_first_index
from proofs.rates.loose import by_comparison, by_loose_facts
from proofs.rates.reductions import reductions
from proofs.rates.target import BoundedError
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

GUESSES_IN_ROUND = (1, 4, 12, 40)
NO_STEP = (
    "No one-step inequality was found that leads to the claim.\n"
    "Try: state one as an earlier claim or as an `invariant`, such as V[{0}+1] <= V[{0}] with your"
    " potential for V."
)


class TheoremSearch:
    """Proves the `hints` in order, then the conjecture. `offered` statements are tried at need.

    The links of the `proved` certificates are taken over, if their hypotheses are ours.
    """

    def __init__(
        self,
        conjecture: Conjecture,
        hints: Sequence[Hint] = (),
        *,
        offered: Sequence[Hint] = (),
        proved: Sequence[Certificate] = (),
    ) -> None:
        self._theorem, self._argument = conjecture, Argument(conjecture)
        self._claim = Hint(tidy(conjecture.statement), tidy(conjecture.when))
        self._steady = tuple(r for r in self._claim.when if not depends_on_index(r))
        self._hints = [self._standing(hint) for hint in hints]
        earlier = [VectorProof.from_json(c) for c in proved if _carries_over(c, conjecture)]
        self._names = {proof.conclusion: proof.theorem.name for proof in earlier}
        self._links = {self._standing(Hint(x.statement, x.when)): x for x in self._names}
        """What is proved, of all that the user has stated."""
        stated = dict.fromkeys([*self._links, *map(self._standing, offered)])
        self._offered = [hint for hint in stated if hint not in self._hints]
        self._guesses = StepGuesses(self._argument)
        self._rounds_done, self._result = -1, Open("")
        self._obstacle: tuple[Stage, str] | None = None

    def _standing(self, hint: Hint) -> Hint:
        when = tuple(dict.fromkeys([*self._steady, *tidy(hint.when)]))
        return Hint(tidy(hint.statement), when, hint.name)

    def run(self, seconds: float = 30, rounds: int = len(EFFORTS)) -> Certified | Open:
        """Go on until `rounds` rounds are done in all, counting those of earlier calls.

        With no rounds, only the user's steps and the likeliest guess are tried.
        """
        argument = self._argument
        argument.budget.deadline = Budget.of(seconds).deadline
        for number in range(self._rounds_done + 1, rounds + 1):
            argument.begin(number)
            link = None
            with giving_up_on_fault("a proof"), np.errstate(all="ignore"):
                try:
                    link = self._round()
                except OutOfTime:
                    return self._open(timed_out=True)
            if link:
                return self._certified(link)
            self._rounds_done, self._result = number, self._open(argument.was_cut_short)
        return self._result

    def _open(self, timed_out: bool) -> Open:
        """A round that was cut short may not have come as far as the one before."""
        obstacle = self._argument.obstacle
        if obstacle and (not timed_out or not self._obstacle or obstacle[0] > self._obstacle[0]):
            self._obstacle = obstacle
        lines = [OUT_OF_TIME.format(argument_name("timeout"))] * timed_out
        lines.append(self._obstacle[1] if self._obstacle else NO_STEP.format(self._theorem.index))
        return Open("\n".join(dict.fromkeys("\n".join(lines).splitlines())), timed_out)

    def _certified(self, link: Link) -> Certified | Open:
        proof = VectorProof(self._theorem, link)
        certificate = proof.to_json()
        try:
            checker.check(certificate)
        except checker.Rejected as why:
            return Open(f"The search found an argument, but the checker did not accept it: {why}.")
        numbered = enumerate(proof.links[:-1])
        return Certified(
            proof, certificate, {n: self._names[x] for n, x in numbered if x in self._names}
        )

    def _round(self) -> Link | None:
        for number, hint in enumerate(self._hints):
            self._stated(hint, self._hints[:number], Stage.HINT)
        link = self._prove(self._claim, [*self._hints, *self._offered[::-1]], Stage.LEMMA)
        if not link and (failed := [h for h in self._hints if h not in self._links]):
            # Statements that need each other are proved in one induction.
            together = tuple(r for hint in (*failed, self._claim) for r in hint.statement)
            if found := self._by_induction(
                Hint(together, self._claim.when), self._proved(self._hints)
            ):
                count = len(self._claim.statement)
                return joined(citations([found])[-count:], self._claim.when)
        return link

    def _stated(self, hint: Hint, before: Sequence[Hint], stage: Stage) -> Link | None:
        """The link for something that the user wrote."""
        if hint not in self._links and (link := self._prove(hint, before, stage)):
            self._links[hint] = link
            self._names |= {link: hint.name} if hint.name else {}
        return self._links.get(hint)

    def _proved(self, hints: Sequence[Hint]) -> list[Link]:
        return [self._links[hint] for hint in hints if hint in self._links]

    def _prove(self, hint: Hint, helps: Sequence[Hint], stage: Stage) -> Link | None:
        argument = self._argument
        if hint in self._links:
            return joined(citations([self._links[hint]]), hint.when)
        if argument.setting.is_plain(*hint.statement):
            plain = [x for x in self._proved(helps) if argument.setting.is_plain(*x.statement)]
            return argument.scalars(hint.statement, hint.when, citations(plain), stage=stage)
        links: list[Link] = []
        for relation in hint.statement:
            attempts = self._attempts(VectorGoal(relation, hint.when), helps, links, stage)
            if not (link := self._first(attempts)):
                is_joint = len(hint.statement) > 1
                return self._by_induction(hint, self._proved(helps)) if is_joint else None
            links.append(link)
        return joined(citations(links), hint.when)

    def _first(self, attempts: Iterator[Link | None]) -> Link | None:
        """A chain that just misses suggests a false claim, so it ends the first turn."""
        for link in attempts:
            if link or (self._argument.has_missed and not self._argument.round):
                return link
        return None

    def _attempts(
        self, goal: VectorGoal, helps: Sequence[Hint], before: Sequence[Link], stage: Stage
    ) -> Iterator[Link | None]:
        argument, relation = self._argument, goal.relation
        is_local = _is_local(argument, relation)
        has_sums = any(
            isinstance(part, Over) and not argument.setting.is_plain(part)
            for part in walk(relation)
        )
        if not has_sums and argument.seems_local(relation, goal.when):
            yield argument.local(relation, goal.when, stage=stage)
        usable = [hint for hint in helps if self._is_usable(hint, goal)]
        known = [*before, *self._proved(usable)]
        if is_local:
            yield from self._with_known(goal, usable, before, stage)
            yield argument.local(relation, goal.when, stage=stage) if argument.round else None
        for reduction in reductions(argument, goal):
            simpler = self._attempts(reduction.simpler, helps, before, stage)
            yield (link := self._first(simpler)) and reduction.finish(link)
        if is_local and not is_step(relation) and not _has_fixed_term(argument, relation):
            return
        with suppress(OutOfWork):
            target = BoundedError(argument, goal)
            # A rate reads better as a step and its unrolling than as a bound that gives itself.
            is_rate = depends_on_index(relation.right)
            inductively = partial(self._by_induction, Hint((relation,), goal.when), known)
            stated = [(hint, self._pledged(hint, usable)) for hint in usable]
            facts = [forward(argument, fact) for _, pledges in stated for fact in pledges]
            yield from self._chained(target, facts, known)
            yield from self._chained(target, blends(target, [*filter(_is_step, facts)]), known)
            if not is_local:
                yield from self._with_known(goal, usable, before, stage) if not has_sums else ()
                yield None if is_rate else inductively()
            if facts and (argument.round or not any(map(_is_step, facts))):
                yield self._loosely(target, usable, before)
            if not is_local or argument.round:
                guessed = islice(self._guesses.towards(goal), GUESSES_IN_ROUND[argument.round])
                yield from self._chained(target, chain.from_iterable(guessed), known)
            yield inductively() if is_rate and not is_local else None

    def _is_usable(self, hint: Hint, goal: VectorGoal) -> bool:
        """Whether it holds wherever the goal is claimed, or from some index on."""
        return all(r in goal.when or is_first_index(r) for r in hint.when)

    def _pledged(self, hint: Hint, others: Sequence[Hint]) -> list[Citation]:
        """Its relations, to be proved if they turn out to help."""
        if hint in self._links:
            return citations([self._links[hint]])
        if hint in self._hints:
            return []
        earlier = [h for h in self._offered[: self._offered.index(hint)][::-1] if h in others]
        parts = [replace(hint, statement=(relation,)) for relation in hint.statement]
        return citations(
            self._argument.pledge(
                part.statement[0], hint.when, partial(self._stated, part, earlier, Stage.GUESS)
            )
            for part in parts
        )

    def _chained(
        self,
        target: BoundedError,
        facts: Iterable[Citation],
        known: Sequence[Link],
    ) -> Iterator[Link | None]:
        for fact in facts if target.error is not None else ():
            relation = statement_of(fact)
            with suppress(OutOfWork):
                if not is_step(relation):
                    yield from by_comparison(target, fact)
                    continue
                others = [link for link in known if link is not fact.source]
                for descent in descents(target, relation):
                    yield from RateChain(target, descent, fact, others).links()

    def _established(self, usable: Sequence[Hint], before: Sequence[Link]) -> list[Citation]:
        """All that the user stated and that can be proved."""
        pledged = (fact for hint in usable for fact in self._pledged(hint, usable))
        kept = (self._argument.redeemed([fact]) or () for fact in pledged)
        return [*citations(before), *chain.from_iterable(kept)]

    def _with_known(
        self, goal: VectorGoal, usable: Sequence[Hint], before: Sequence[Link], stage: Stage
    ) -> Iterator[Link | None]:
        """A local lemma that uses earlier statements, at t and one step on."""
        argument = self._argument
        timely = [h for h in usable if argument.lowest(h.when) <= argument.lowest(goal.when)]
        hoped = [*citations(before), *(f for h in timely for f in self._pledged(h, usable))]
        if hoped and argument.seems_local(goal.relation, goal.when, _with_next(hoped, goal)):
            known = _with_next(self._established(timely, before), goal)
            yield argument.local(goal.relation, goal.when, known, stage) if known else None

    def _loosely(
        self, target: BoundedError, usable: Sequence[Hint], before: Sequence[Link]
    ) -> Link | None:
        """A statement that the proof wants and that stays open is left out of the next attempt."""
        argument = self._argument
        facts = [*citations(before), *(f for hint in usable for f in self._pledged(hint, usable))]
        while facts := [fact for fact in facts if not argument.is_broken(fact)]:
            if (link := by_loose_facts(target, facts)) or not any(map(argument.is_broken, facts)):
                return link
        return None

    def _by_induction(self, hint: Hint, known: Sequence[Link]) -> Link | None:
        """The statement at t gives itself at t + 1 by a local lemma."""
        argument, statement = self._argument, hint.statement
        first, steady = argument.lowest(hint.when), VectorGoal(statement[0], hint.when).steady
        if any(isinstance(part, Over) for part in walk(*statement)) or not depends_on_index(
            *statement
        ):
            return None
        when: Conditions = (*argument.since(first, steady), *statement)
        given = citations(link for link in known if argument.lowest(link.when) <= first)
        if not all(argument.seems_local(shift(r, 1), when, given) for r in statement):
            return None
        if not all(argument.seems_local(at(r, first), steady) for r in statement):
            return None
        premises = []
        for relation in statement:
            later = shift(relation, 1)
            step = argument.pledge(later, when, partial(argument.local, later, when, given))
            premises += [step, argument.pledge(at(relation, first), steady)]
        sides = [side for relation in statement for side in (relation.left, relation.right)]
        names = argument.names(side for side in sides if has_moving_term(side))
        facts = citations(premises)
        return argument.scalars(
            statement, hint.when, facts, quantities=names, start=first, least_rounds=1
        )


def _with_next(facts: Sequence[Citation], goal: VectorGoal) -> list[Citation]:
    """An invariant holds at t + 1 too, which matters to a step."""
    later = [
        replace(f, at=Position(1)) for f in facts if is_step(goal.relation) and not _is_step(f)
    ]
    return [*facts, *later]


def _is_step(fact: Citation) -> bool:
    return is_step(statement_of(fact))


def _is_local(argument: Argument, relation: Rel) -> bool:
    """Whether it is a step, or speaks of no iterate that moves."""
    parts = list(walk(relation))
    if any(isinstance(part, Over) and not argument.setting.is_plain(part) for part in parts):
        return False
    iterates = [
        p for p in parts if isinstance(p, Term | TermAt) and p.name in argument.setting.assigned
    ]
    return is_step(relation) or all(isinstance(term, Term) and term.fixed for term in iterates)


def _has_fixed_term(argument: Argument, relation: Rel) -> bool:
    return any(isinstance(p, Term) and p.offset > argument.start for p in walk(relation))


def _carries_over(certificate: Certificate, conjecture: Conjecture) -> bool:
    """Links cite hypotheses by number, so those of the certificate must begin our lists."""
    old, new = certificate["theorem"], encode_theorem(conjecture)
    return (
        "links" in certificate
        and all(old[key] == new[key] for key in ("let", "lines", "start"))
        and set(old["integers"]) <= set(new["integers"])
        and all(old[kind] == new[kind][: len(old[kind])] for kind in KINDS)
    )
