"""How much a search may do. Work is counted, so that results repeat; the clock is only a cap."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from proofs.budget import Budget
from proofs.certificate.encoding import Certificate
from proofs.study.conjecture import Conjecture

Certify: TypeAlias = Callable[[Conjecture], Certificate | None]
EffortName: TypeAlias = Literal["quick", "thorough"]


@dataclass(frozen=True)
class Round:
    size: int
    length: int
    """How many indices each candidate is run for."""
    parents: Literal["none", "near", "late"] = "none"


@dataclass(frozen=True)
class Effort:
    rounds: tuple[Round, ...]
    suspects: int
    """How many of the candidates that fail in floats are re-checked, in each round."""
    probes: int
    """How many plans are run exactly without asking floats."""
    far: int
    """How many trajectories are followed to far horizons."""
    far_steps: int
    far_bits: int
    proofs: int
    """How many goals the prover is asked in all."""
    shapes: int
    """How many values are tried for parameters that stand in the indices of hypotheses."""
    summed: tuple[Round, ...]
    """The rounds for a claim with sums, which has a horizon and a switch to find as well."""
    switches: tuple[Round, ...] = ()
    """The rounds in which a claim without sums is tried with spikes and switches."""


_QUICK = (
    Round(600, 12),
    Round(2400, 10),
    *[Round(500, 18, "near")] * 3,
    Round(240, 140),
    Round(160, 140, "near"),
    Round(24, 1200, "late"),
)
_QUICK_SUMMED = (
    *_QUICK[:2],
    Round(4000, 14),
    *[Round(2000, 18, "near")] * 4,
    Round(1200, 90),
    *[Round(400, 140, "near")] * 2,
    _QUICK[-1],
)
_MORE = (
    *[Round(6000, 20), *[Round(800, 34, "near")] * 8] * 3,
    Round(600, 300),
    *[Round(200, 300, "near"), Round(200, 300, "late")] * 3,
    Round(100, 3000, "late"),
    Round(16, 20_000, "late"),
)
EFFORTS: Mapping[str, Effort] = {
    "quick": Effort(
        _QUICK,
        suspects=2,
        probes=16,
        far=2,
        far_steps=1000,
        far_bits=80,
        proofs=12,
        shapes=3,
        summed=_QUICK_SUMMED,
    ),
    "thorough": Effort(
        (*_QUICK, *_MORE),
        suspects=4,
        probes=300,
        far=10,
        far_steps=20_000,
        far_bits=240,
        proofs=60,
        shapes=8,
        summed=(*_QUICK_SUMMED, *_MORE),
        switches=(Round(2400, 16), Round(2400, 70), *[Round(400, 100, "near")] * 2),
    ),
}


@dataclass
class Allowance:
    """What one search may use: its effort, its time, and a prover for side goals."""

    effort: Effort
    budget: Budget
    prover: Certify
    _answers: dict[Conjecture, Certificate | None] = field(default_factory=dict)

    def tick(self, *_: int) -> None:
        self.budget.check_time()

    def certify(self, goal: Conjecture) -> Certificate | None:
        if goal not in self._answers and len(self._answers) < self.effort.proofs:
            self.tick()
            self._answers[goal] = self.prover(goal)
        return self._answers.get(goal)
