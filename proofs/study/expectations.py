"""A paper's 𝔼, where it may not be `mean`: it is often given the past, or over the step's draw."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Expr, MapName, Op, Rel, Term, TermAt, children, expand, walk
from proofs.study.components import components_in, later_terms, name_it, outside_means
from proofs.study.model import Study, places
from proofs.study.reader import reading
from proofs.study.schema import StudyTable
from proofs.study.setting import DRAWS, Setting

_SIGN = re.compile(r"𝔼|𝐄|(?<![A-Za-z_])E(?![A-Za-z0-9])|\\math[a-z]+E")


def refuse_loose_expectations(study: Study, setting: Setting, table: StudyTable) -> None:
    """`mean(...)` has one meaning, so this is only about formulas that have the sign."""
    run = _Run(setting, study.index)
    sources = [(key, own) for key, own in table.keyed_formulas() if isinstance(own, str)]
    abbreviated = " ".join(own for key, own in sources if key.startswith("define."))
    for key, nodes in places(study):
        written = " ".join(own for place, own in sources if place == key)
        if _SIGN.search(written) or ("mean" not in written and _SIGN.search(abbreviated)):
            with reading(key):
                for relation in (expand(node) for node in nodes if isinstance(node, Rel)):
                    run.refuse_conditional(relation)
                    run.refuse_inner_mean(relation)
                    run.refuse_own_draw(relation)


@dataclass(frozen=True)
class _Run:
    setting: Setting
    index: str

    @cached_property
    def random(self) -> set[str | Term]:
        """The sequences that a draw reaches, and those of their first terms that it reaches."""
        found: set[str | Term] = set()
        for line in self.setting.lines * len(self.setting.lines):
            parts = list(outside_means(line.value))
            drawn = any(isinstance(part, Op) and part.name in DRAWS for part in parts)
            if drawn or any(self._varies(part, found) for part in parts):
                found |= {line.term, line.term.name}
        return found

    def _varies(self, part: Expr | Rel, random: set[str | Term]) -> bool:
        if not isinstance(part, Term | TermAt):
            return False
        if any(line.term == part and line.term.fixed for line in self.setting.lines):
            return part in random
        is_component = part.name in self.setting.declared
        return is_component or part.name in random

    def refuse_conditional(self, relation: Rel) -> None:
        parts = list(outside_means(relation))
        outside = next((part for part in parts if self._varies(part, self.random)), None)
        inside = (part for mean in _means(relation) for part in walk(mean))
        if outside is not None and any(self._varies(part, self.random) for part in inside):
            raise InputError(
                f"ambiguous: {text(outside, self.index)} is random and stands outside the "
                "expectation, which can thus be given the past, or be over everything. Take the "
                "expectation of both sides, with brackets round all that it covers; or write "
                "mean(...) if the relation is meant almost surely"
            )

    def refuse_inner_mean(self, relation: Rel) -> None:
        """The variance 𝔼‖g_t − 𝔼g_t‖² of what a step draws is mostly meant given the past."""
        inner = [own for mean in _means(relation) for own in _means(mean.args[0])]
        for line in self.setting.lines:
            is_draw = isinstance(line.value, Op) and line.value.name in DRAWS
            is_fresh = is_draw or components_in(self.setting, line.value)
            if is_fresh and not line.term.fixed and line.term in walk(*inner):
                raise InputError(
                    f"ambiguous: the inner expectation of {text(line.term, self.index)} can be "
                    "given the past, or be over everything; write its value given the past, such "
                    "as a gradient, or write mean(...)"
                )

    def refuse_own_draw(self, relation: Rel) -> None:
        """In 𝔼⟨∇f_i(x_t), x_{t+1} − x_t⟩ the step's own gradient meets what the step made of it."""
        values = (expand(line.value) for line in self.setting.lines)
        used = {
            Op(part.name, (MapName(part.args[0].name), *part.args[1:]))
            for part in walk(*values)
            if isinstance(part, Op) and part.args and isinstance(part.args[0], Term)
            if components_in(self.setting, part.args[0])
        }
        for product in walk(*_means(relation)):
            if not (isinstance(product, Op) and product.name in ("norm", "dot")):
                continue
            for own in (part for part in outside_means(product) if part in used):
                name = components_in(self.setting, own)[0].name
                beside = list(_outside_calls(product, name))
                for term in later_terms(name, beside, self.setting, frozenset()):
                    shown = f"beside {text(term, self.index)}, {name} can be the draw of step"
                    raise name_it(name, f"ambiguous: {shown} {self.index} or another", self.index)


def _means(node: Expr | Rel) -> list[Op]:
    return [part for part in walk(node) if isinstance(part, Op) and part.name == "mean"]


def _outside_calls(node: Expr | Rel, component: str) -> Iterator[Expr | Rel]:
    if not (isinstance(node, Op) and (node.name == "mean" or MapName(component) in node.args)):
        yield node
        yield from (part for child in children(node) for part in _outside_calls(child, component))
