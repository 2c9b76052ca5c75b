"""A recurrence as an explicit update: first values, and the next state from the current one.

Inequalities are taken at equality, which gives one sequence of many: it need not be an extreme
one, nor even an allowed one. A first term or a free sequence that the user supplies becomes a
parameter, named `h[0]` or `c[t]`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from proofs.errors import InputError, argument
from proofs.formula.equations import solve
from proofs.formula.text import text, with_range
from proofs.formula.tree import ZERO, Expr, Rel, Sym, Term, at, expand, rewrite, shift, terms, walk
from proofs.study.conjecture import Recurrence
from proofs.study.steps import explicit_steps

MAX_OFFSET = 100
"""How far past the state a formula may look, as in Y[t+100] or Y[100]."""


@dataclass(frozen=True)
class Rule:
    """`name[t + order]` is `formula`. A sequence of order 0, like eta[t], needs no first value."""

    order: int
    formula: Expr


@dataclass(frozen=True)
class Iteration:
    start: int
    rules: Mapping[str, Rule]
    first_terms: Mapping[Term, Expr]
    initial: tuple[Rel, ...] = ()
    """Conditions on the first terms that remain to be checked."""
    always: tuple[Rel, ...] = ()
    """Conditions at every t that remain to be checked."""
    notes: tuple[str, ...] = ()
    """What the user should know about the sequence chosen."""
    # Stored sweeps are recognised by the repr of the fields above, from which these two follow.
    chosen: frozenset[Term] = field(default=frozenset(), repr=False)
    """The terms that the study lets range. With none, this is the only sequence."""
    hypotheses: tuple[tuple[Rel, ...], tuple[Rel, ...]] = field(default=((), ()), repr=False)
    """All that is required at first, and at every t, with the values that the user supplied."""

    def is_settled(self, term: Term) -> bool:
        """Whether the term has the same value in every sequence that the study allows."""
        if not self.chosen:
            return True
        first = self.first_terms.get(term)
        return bool(first and term not in self.chosen and all(map(self.is_settled, terms(first))))

    @property
    def formulas(self) -> tuple[Expr | Rel, ...]:
        """All that is evaluated to follow the sequence and to check it."""
        rules = (rule.formula for rule in self.rules.values())
        return (*self.first_terms.values(), *rules, *self.initial, *self.always)

    @property
    def state(self) -> tuple[Term, ...]:
        """Y[t], and Y[t+1] as well when the step gives Y[t+2]."""
        return tuple(Term(name, k) for name, rule in self.rules.items() for k in range(rule.order))

    @property
    def first(self) -> tuple[Expr, ...]:
        """The state at the first index, in the parameters."""
        return tuple(self.explicit(at(term, self.start)) for term in self.state)

    @property
    def update(self) -> tuple[Expr, ...]:
        """The state at t + 1, in the parameters, t and the state at t."""
        return tuple(self.explicit(shift(term, 1)) for term in self.state)

    def explicit(self, formula: Expr) -> Expr:
        """The formula in the parameters, t and the state alone, with abbreviations written out."""

        def rule(expr: Expr) -> Expr:
            meaning = self.meaning(expr) if isinstance(expr, Term) else None
            return expr if meaning is None else self.explicit(meaning)

        return rewrite(expand(formula), rule)

    def meaning(self, term: Term) -> Expr | None:
        """A term's formula in earlier terms, or None if it is part of the state."""
        if term in self.first_terms:
            return self.first_terms[term]
        rule = self.rules[term.name]
        steps = term.offset - rule.order
        if term.fixed:
            return at(rule.formula, steps)
        return shift(rule.formula, steps) if steps >= 0 else None


def iteration_of(
    recurrence: Recurrence,
    given: Collection[str] = (),
    index: str = "t",
    uses: Iterable[Rel] = (),
    *,
    ranging: bool = False,
) -> Iteration:
    """Solve the recurrence for its newest terms.

    `given` names the parameters that the user set, and `uses` the relations to be evaluated.
    A caller that is `ranging` over all sequences needs no value for the terms that are left open.
    """
    uses = tuple(uses)
    notes: list[str] = []
    chosen: set[Term] = set()
    rules, unused = _rules(recurrence.step, index, notes, chosen, ranging)
    supplied = []
    relations = (*recurrence.initial, *recurrence.step, *recurrence.always, *uses)
    for name in dict.fromkeys(term.name for term in terms(*relations)):
        if name not in rules:
            try:
                rules[name] = _free_sequence(name, recurrence, given, index)
            except InputError:
                if not ranging:
                    raise
                rules[name] = Rule(0, ZERO)
                chosen.add(Term(name))
            if (label := text(Term(name), index)) in given:
                supplied.append(Rel("==", Term(name), Sym(label)))
    first_terms, initial = _first_terms(recurrence, rules, given, index, notes, chosen, ranging)
    starts = (Rel("==", x, first) for x, first in first_terms.items() if text(x, index) in given)
    hypotheses = (*starts, *recurrence.initial), (*supplied, *recurrence.step, *recurrence.always)
    iteration = Iteration(recurrence.start, rules, first_terms, initial)
    _check_reach(iteration, terms(*relations), index)
    return replace(
        iteration,
        always=(*unused, *recurrence.always),
        notes=tuple(notes),
        chosen=frozenset(chosen),
        hypotheses=hypotheses,
    )


def _rules(
    steps: Iterable[Rel], index: str, notes: list[str], chosen: set[Term], ranging: bool
) -> tuple[dict[str, Rule], list[Rel]]:
    rules: dict[str, Rule] = {}
    explicit, unused = explicit_steps(steps)
    for step, target, formula in ((x.relation, x.term, x.formula) for x in explicit):
        if formula is None and (where := with_range(step, index)[1]):
            raise InputError(
                f"a step that holds only{where} leaves the other terms free, so it cannot be "
                "iterated. State it for every index, or use `rateproof check`",
                key="recurrence.step",
            )
        if formula is None:
            raise InputError(
                f"`{text(step, index)}` is implicit in {text(target, index)}, "
                "so it cannot be iterated. Put that term alone on one side, or use "
                "`rateproof check`, which handles implicit steps",
                key="recurrence.step",
            )
        if step.op in ("<", ">") and not ranging:
            raise InputError(
                f"`{text(step, index)}` is strict, so no sequence takes it at equality. "
                f"Write {step.op}= instead",
                key="recurrence.step",
            )
        rules[target.name] = Rule(target.offset, formula)
        if step.op != "==":
            chosen.add(target)
            notes.append(f"The step for {text(target, index)} is iterated at equality.")
    return rules, unused


def _free_sequence(name: str, recurrence: Recurrence, given: Collection[str], index: str) -> Rule:
    term = Term(name)
    label = text(term, index)
    if label in given:
        return Rule(0, Sym(label))
    for relation in recurrence.always:
        if relation.op == "==" and relation.left == term and term not in walk(relation.right):
            return Rule(0, relation.right)
    raise InputError(
        f"no step determines the sequence {label}. Give it a constant value with "
        f"{_setting(label)}, or use `rateproof check`, which covers every choice",
        key="recurrence.step",
    )


def _first_terms(
    recurrence: Recurrence,
    rules: Mapping[str, Rule],
    given: Collection[str],
    index: str,
    notes: list[str],
    chosen: set[Term],
    ranging: bool,
) -> tuple[dict[Term, Expr], tuple[Rel, ...]]:
    first: dict[Term, Expr] = {}
    unused = sorted(recurrence.initial, key=lambda rel: rel.op != "==")
    for name, rule in rules.items():
        for term in (Term(name, recurrence.start + k, fixed=True) for k in range(rule.order)):
            label = text(term, index)
            if label in given:
                first[term] = Sym(label)
                continue
            try:
                relation, first[term] = _first_term(term, unused, first, label)
            except InputError:
                if not ranging:
                    raise
                first[term] = ZERO
                chosen.add(term)
                continue
            unused.remove(relation)
            if relation.op != "==":
                chosen.add(term)
                notes.append(
                    f"{label} is {text(first[term], index)}, from {text(relation, index)} at "
                    f"equality; {_setting(label)} starts elsewhere."
                )
    return first, tuple(unused)


def _first_term(
    term: Term, initial: Iterable[Rel], earlier: Collection[Term], label: str
) -> tuple[Rel, Expr]:
    def rank(rel: Rel) -> tuple[bool, bool]:
        return rel.op != "==", term not in walk(rel.ascending().left)

    for relation in sorted(initial, key=rank):
        own = relation.left == term or set(terms(relation)) <= {term, *earlier}
        if own and relation.op not in ("<", ">") and (formula := solve(relation, term)):
            return relation, formula
    raise InputError(
        f"the first term {label} is left open. Choose it with {_setting(label)}",
        key="recurrence.initial",
    )


def _setting(label: str) -> str:
    return argument("values", f"{label}=VALUE")


def _check_reach(iteration: Iteration, used: Iterable[Term], index: str) -> None:
    """Refuse terms that lead back to themselves, or lie outside what can be unrolled."""
    finished: set[Term] = set()

    def visit(term: Term, path: tuple[Term, ...]) -> None:
        label = text(term, index)
        offset = term.offset - iteration.start * term.fixed
        if offset < 0:
            raise InputError(f"{label} lies before the first index, {iteration.start}")
        if term in path or len(path) > 5 * MAX_OFFSET:
            raise InputError(
                f"{label} is defined through itself, so the steps are implicit and cannot be "
                "iterated. `rateproof check` handles implicit steps",
                key="recurrence.step",
            )
        if offset > MAX_OFFSET and iteration.rules[term.name].order and not path:
            raise InputError(f"{label} is too far ahead: the limit is {MAX_OFFSET} steps")
        if term not in finished and (meaning := iteration.meaning(term)) is not None:
            for inner in terms(meaning):
                visit(inner, (*path, term))
        finished.add(term)

    for term in (*iteration.first_terms, *used):
        visit(term, ())
