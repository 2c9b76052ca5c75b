"""The one-step inequalities that are guessed for a goal, kept from one round to the next."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.budget import Budget, OutOfTime
from proofs.certificate.vector_proof import Citation
from proofs.one_step.scalar_links import tidy
from proofs.rates.argument import Argument, VectorGoal, citations
from proofs.rates.potentials import one_step_guesses
from proofs.study.model import Hint

FIRST_LOOK_SECONDS = 1.0


class StepGuesses:
    def __init__(self, argument: Argument) -> None:
        self._argument = argument
        self._found: dict[VectorGoal, list[Hint]] = {}
        self._sources: dict[VectorGoal, Iterator[Hint]] = {}

    def towards(self, goal: VectorGoal) -> Iterator[list[Citation]]:
        """The relations of each guess, pledged."""
        for hint in self._hints(goal):
            when = tuple(dict.fromkeys([*goal.steady, *tidy(hint.when)]))
            yield citations(self._argument.pledge(r, when) for r in tidy(hint.statement))

    def _hints(self, goal: VectorGoal) -> Iterator[Hint]:
        argument, found = self._argument, self._found.setdefault(goal, [])
        yield from list(found)
        while True:
            # A source that runs out of time is not put back, and so begins again.
            if (source := self._sources.pop(goal, None)) is None:
                theorem = replace(argument.theorem, statement=(goal.relation,), when=goal.when)
                source = one_step_guesses(theorem, argument.lemmas, argument.budget)
            budget, deadline = argument.budget, argument.budget.deadline
            if not argument.round:
                budget.deadline = min(deadline, Budget.of(FIRST_LOOK_SECONDS).deadline)
            try:
                hint = next((each for each in source if each not in found), None)
            except OutOfTime:
                if budget.deadline == deadline:
                    raise
                return
            finally:
                budget.deadline = deadline
            if hint or argument.round:
                self._sources[goal] = source
            if hint is None:
                return
            found.append(hint)
            yield hint
