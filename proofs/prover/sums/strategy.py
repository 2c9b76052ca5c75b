"""The search for a proof of any conjecture: by induction on running sequences, if it has sums."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from proofs.budget import Budget, OutOfTime
from proofs.certificate.encoding import Certificate
from proofs.certificate.proof import Position
from proofs.errors import argument
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    depends_on_index,
    expand,
    free_variables,
    offset_by,
    split_offset,
    substitute,
    symbols,
    walk,
)
from proofs.prover.induction.development import Failure
from proofs.prover.induction.explanation import OUT_OF_TIME, described
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.obligation import Stuck
from proofs.prover.induction.precedents import Precedent, precedents
from proofs.prover.induction.strategy import EFFORTS, Certified, InductionSearch, Open, certified
from proofs.prover.sums import guesses
from proofs.prover.sums.horizons import HorizonSearch
from proofs.prover.sums.lemmas import adopt, borrow, conclusion, induct, number_of
from proofs.prover.sums.site import Outline
from proofs.prover.sums.step_counts import restated
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.range_ends import ends_of
from proofs.study.running_sums import Lowered, lowered


class ProofSearch:
    """Proves the `hints` in order, then the conjecture. `offered` statements are tried at need.

    The theorems of the `proved` certificates are facts, if their hypotheses are among ours.
    """

    def __init__(
        self,
        conjecture: Conjecture,
        hints: Sequence[Hint] = (),
        *,
        offered: Sequence[Hint] = (),
        proved: Sequence[Certificate] = (),
    ) -> None:
        self._search: InductionSearch | _SumSearch | HorizonSearch
        self._search = direct = _search_for(conjecture, hints, offered, proved)
        if ends_of(conjecture):
            unending, guessed = restated(conjecture)
            search = _search_for(unending, [*hints, *guessed], offered, ())
            self._search = HorizonSearch(conjecture, search.run, direct.run, bool(proved))

    def run(self, seconds: float = 30, rounds: int = len(EFFORTS)) -> Certified | Open:
        """Go on until `rounds` rounds are done in all, counting those of earlier calls.

        Each round allows more work than the last. With no rounds, only plain induction is tried.
        """
        return self._search.run(seconds, rounds)


def _search_for(
    conjecture: Conjecture,
    hints: Sequence[Hint],
    offered: Sequence[Hint],
    proved: Sequence[Certificate],
) -> InductionSearch | _SumSearch:
    if not (found := lowered(conjecture, hints)):
        return InductionSearch(conjecture, hints, offered=offered, proved=proved)
    # An offered statement is not worth a sequence of its own.
    wider = [lowered(conjecture, [*hints, offer]) for offer in offered]
    fitting = [w.hints[-1] for w in wider if w and w.sequences == found.sequences]
    return _SumSearch(conjecture, found, fitting, precedents(conjecture, proved, hints))


def prove(
    conjecture: Conjecture,
    hints: Sequence[Hint] = (),
    *,
    offered: Sequence[Hint] = (),
    proved: Sequence[Certificate] = (),
    seconds: float = 30,
    rounds: int = len(EFFORTS),
) -> Certified | Open:
    """One run of a `ProofSearch`."""
    return ProofSearch(conjecture, hints, offered=offered, proved=proved).run(seconds, rounds)


def certify(conjecture: Conjecture, seconds: float = 2.0) -> Certificate | None:
    """The certificate of a proof, if a short search finds one."""
    found = prove(conjecture, seconds=seconds, rounds=2)
    return found.certificate if isinstance(found, Certified) else None


def holds(conjecture: Conjecture, seconds: float = 2.0) -> bool:
    return certify(conjecture, seconds) is not None


class _SumSearch:
    def __init__(
        self,
        conjecture: Conjecture,
        found: Lowered,
        offered: Sequence[Hint],
        earlier: Sequence[Precedent],
    ) -> None:
        self._outline, self._lowered = Outline(conjecture, found), found
        self._offered, self._earlier = offered, earlier
        self._goal = _for_every_horizon(found)
        self._claim = Hint(self._goal.statement, self._goal.when)
        self._shared = standing_conditions(self._goal)
        self._hints = list(map(self._standing, found.hints))
        self._inner: tuple[int, InductionSearch] | None = None
        self._prepared: InductionSearch | None = None
        self._failures: dict[tuple[Hint, float, int], Failure] = {}
        relations = [r for h in (self._claim, *self._hints) for r in (*h.statement, *h.when)]
        self._nodes = list(walk(*relations, *self._goal.recurrence.relations, *self._goal.assume))

    def _standing(self, hint: Hint) -> Hint:
        return Hint(hint.statement, tuple(dict.fromkeys([*self._shared, *hint.when])))

    def run(self, seconds: float, rounds: int) -> Certified | Open:
        outline = self._outline
        outline.budget = Budget.of(seconds)
        try:
            with np.errstate(all="ignore"):
                if self._earlier and not outline.lemmas:
                    borrow(outline, self._earlier)
                if obstacle := self._search(rounds):
                    return replace(obstacle, reason=self._in_users_terms(obstacle.reason))
                number = number_of(outline, self._claim)
                assert number is not None
                proof = conclusion(outline, number, self._lowered.horizon)
        except OutOfTime:
            return Open(OUT_OF_TIME.format(argument("timeout")), timed_out=True)
        except Stuck as stuck:
            return Open(self._in_users_terms(self._described(Failure(Position(0), stuck))))
        said = [Hint(lemma.statement, lemma.when) for lemma in proof.lemmas[:-1]]
        cited = {said.index(p.hint): p.claim for p in self._earlier if p.claim and p.hint in said}
        return certified(proof, cited)

    def _search(self, rounds: int) -> Open | None:
        if number_of(self._outline, self._claim) is not None:
            return None
        if not any(map(_needs_strong_induction, self._nodes)):
            return self._by_inner_search(rounds)
        obstacle = None
        for done, work in enumerate(EFFORTS[: max(rounds, 1)], 1):
            if rounds:
                self._add_lemmas(work)
            if not (failure := self._failure_of(self._claim, work)):
                return None
            obstacle = self._by_inner_search(min(done, rounds))
            if not obstacle or obstacle.timed_out:
                break
            if any(isinstance(node, Over) for node in self._nodes):
                obstacle = Open(self._described(failure))
        return obstacle

    def _add_lemmas(self, work: float) -> None:
        for guess in (*guesses.signs(self._lowered), *guesses.monotonicity(self._goal)):
            self._failure_of(self._standing(guess), EFFORTS[0] / 2)
        for hint in self._hints:
            self._failure_of(hint, max(work, EFFORTS[1]))

    def _failure_of(self, hint: Hint, work: float) -> Failure | None:
        """Add the statement to the outline, or say why not."""
        key = hint, work, len(self._outline.lemmas)
        if number_of(self._outline, hint) is None and key not in self._failures:
            variables = tuple(sorted(free_variables(*hint.statement), key=repr))
            if failure := induct(self._outline, hint, work, variables):
                self._failures[key] = failure
        return self._failures.get(key)

    def _by_inner_search(self, rounds: int) -> Open | None:
        outline, kept = self._outline, len(self._outline.lemmas)
        if self._inner is None or self._inner[0] != kept:
            hints = [hint for hint in self._lowered.hints if not self._has(hint)]
            self._inner = kept, InductionSearch(self._goal, hints, offered=self._offered)
            general = (lemma for _, lemma in outline.usable if not lemma.variables)
            self._inner[1].grant(Hint(lemma.statement, lemma.when) for lemma in general)
        search = self._inner[1]
        if rounds and self._prepared is not search:
            groups = guesses.groups(self._lowered, self._goal)
            search.prepare((list(map(self._standing, g)) for g in groups), outline.budget.seconds)
            self._prepared = search
        if obstacle := search.attempt(outline.budget.seconds, rounds):
            return obstacle
        try:
            adopt(outline, self._goal, search.development.proof(self._claim))
        except (Stuck, OutOfTime):
            del outline.lemmas[kept:]
            raise
        return None

    def _has(self, hint: Hint) -> bool:
        return any(number_of(self._outline, h) is not None for h in (hint, self._standing(hint)))

    def _described(self, failure: Failure) -> str:
        return described(failure, self._goal.index, has_sequences=True)

    def _in_users_terms(self, reason: str) -> str:
        index = self._goal.index

        def meaning(found: re.Match[str]) -> str:
            place = found[2].replace(" ", "")
            if moving := re.fullmatch(rf"{re.escape(index)}(\+\d+)?", place):
                term = Term(found[1], int(moving[1] or 0))
            elif re.fullmatch(r"-?\d+", place):
                term = Term(found[1], int(place), fixed=True)
            else:
                return found[0]
            return text(self._lowered.restored(term), index)

        names = "|".join(self._lowered.meanings)
        return re.sub(rf"\b({names})\[([^\]]*)\]", meaning, reason) if names else reason


def _needs_strong_induction(node: Expr | Rel) -> bool:
    """A sum that no running sequence gives, or a term at an index that moves, such as t − τ."""
    return isinstance(node, Over) or (isinstance(node, TermAt) and depends_on_index(node))


def _for_every_horizon(found: Lowered) -> Conjecture:
    """Where no step knows the horizon, the claim at it is the claim at every t."""
    conjecture = found.conjecture
    horizon, offset = split_offset(found.horizon or T)
    if not isinstance(horizon, Sym) or horizon in walk(*conjecture.recurrence.relations):
        return conjecture
    moved = [relation for relation in conjecture.assume if horizon in walk(relation)]
    hinted = [relation for hint in found.hints for relation in (*hint.statement, *hint.when)]
    if set(symbols(*moved)) - {horizon.name} or horizon in walk(*hinted):
        return conjecture

    def at_t(relations: Iterable[Rel]) -> tuple[Rel, ...]:
        return tuple(substitute(expand(r), {horizon: offset_by(T, -offset)}) for r in relations)

    return replace(
        conjecture,
        statement=at_t(conjecture.statement),
        when=at_t([*conjecture.when[:-1], *moved]),
        assume=tuple(relation for relation in conjecture.assume if relation not in moved),
    )
