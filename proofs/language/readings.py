"""Which way to read what has two plausible readings, and a record of each such place."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple


class Question(NamedTuple):
    key: str
    text: str
    """Both readings, and the edit that settles it."""
    firm: bool
    """Whether the second reading is plausible even if it cannot be checked."""


@dataclass
class Readings:
    second: Set[str] = frozenset()
    """The topics that are read the second way."""
    questions: dict[str, Question] | None = None
    """The first question met on each topic; None when nobody will try a second reading."""
    key: str = ""
    """The key that is being read."""

    def takes_second(self, topic: str, question: str, *, firm: bool = False) -> bool:
        if self.questions is not None:
            self.questions.setdefault(topic, Question(self.key, question, firm))
        return topic in self.second
