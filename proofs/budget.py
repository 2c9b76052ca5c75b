"""Limits on a search: a deadline, and an amount of work that does not depend on the machine."""

from __future__ import annotations

import math
from dataclasses import dataclass
from time import monotonic


class OutOfTime(Exception):
    """The deadline has passed."""


class OutOfWork(Exception):
    """One attempt has used its share, or has grown too large."""


@dataclass
class Budget:
    """Work is counted, so that results repeat; the clock is only a cap. By default, no limit."""

    deadline: float = math.inf
    work: float = math.inf

    @classmethod
    def of(cls, seconds: float) -> Budget:
        return cls(monotonic() + seconds)

    @property
    def seconds(self) -> float:
        """The time that is left."""
        return max(self.deadline - monotonic(), 0)

    def share(self, part: float) -> Budget:
        """A budget that ends after this part of the time that is left."""
        return Budget.of(part * self.seconds)

    def with_work(self, work: float) -> Budget:
        """A budget with the same deadline, and work of its own."""
        return Budget(self.deadline, work)

    def check_time(self) -> None:
        if monotonic() >= self.deadline:
            raise OutOfTime

    def spend(self, amount: float = 1) -> None:
        self.work -= amount
        self.check_time()
        if self.work < 0:
            raise OutOfWork
