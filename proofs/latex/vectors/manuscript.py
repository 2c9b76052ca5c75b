"""What the parts of one proof share: the page, the names, and the numbers of its displays."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from proofs.formula.constants import folded
from proofs.formula.tree import Num, Rel, T, depends_on_index, expand
from proofs.latex.page import Page, chains, listed
from proofs.latex.theorem import for_all
from proofs.latex.vectors.letters import Letters
from proofs.one_step.scalar_links import least_index
from proofs.study.conjecture import Conjecture

CLAIM, ASSUMPTIONS, FIRST_TERMS = "the claim", "the assumptions", "the initial condition"


@dataclass(frozen=True)
class Provenance:
    """How the text refers to a hypothesis or to a link."""

    words: str
    is_shown: bool = False
    """Whether the reader can look the relation up, so that it need not be displayed again."""

    @property
    def inequality(self) -> str:
        """As what is summed or unrolled, which a theorem cannot be."""
        return f"the inequality of {self.words}" if self.words[:1].isupper() else self.words


@dataclass
class Manuscript:
    page: Page
    theorem: Conjecture
    letters: Letters
    label: str
    """What the labels of its displays begin with."""
    case: tuple[Rel, ...] = ()
    """The conditions of the case at hand."""
    told: set[object] = field(default_factory=set)
    _numbers: count[int] = field(default_factory=lambda: count(1))

    def is_new(self, topic: object) -> bool:
        """True the first time only, so that nothing is said twice."""
        is_new = topic not in self.told
        self.told.add(topic)
        return is_new

    def numbered(
        self, statement: Sequence[Rel], when: Sequence[Rel], page: Page | None = None
    ) -> tuple[str, str]:
        """The end of a sentence that displays the statement, and the words that refer to it."""
        page, label = page or self.page, f"{self.label}:{next(self._numbers)}"
        standing = [r for r in self.theorem.when if not depends_on_index(r)]
        known = {expand(relation).ascending() for relation in (*standing, *self.case)}
        when = [r for r in when if expand(r).ascending() not in known]
        start, scope = self.theorem.recurrence.start, ""
        if depends_on_index(*when, *statement):
            is_always = all(map(is_first_index, when)) and least_index(when, start) == start
            scope = "" if is_always else for_all(page, start, when, ".")
        elif when:
            scope = f"provided that{page.phrase(chains(when), '.')}"
        shown = chains(folded(relation) for relation in statement)
        text = page.labelled(label).display(shown, "" if scope else ".")
        return text + scope, page.reference(label)


def is_first_index(condition: Rel) -> bool:
    """Whether it reads t ≥ n or t > n."""
    own = condition.ascending()
    return own.op != "==" and own.right == T and isinstance(own.left, Num)


def sentence(actions: Sequence[str]) -> str:
    """What is done, up to its result. A comma after a display goes inside it."""
    text = f"{listed(actions)}, we get" if actions else "we have"
    text = re.sub(r"\n(\\\]|\\end\{\w+\*\})\n, ", r",\n\1\n", text).replace("$$\n, ", ",$$\n")
    return text[0].upper() + re.sub(r"\n (?=\w)", "\n", text[1:])
