"""From one t to the next: what is chosen, what must hold, and why that can go on for ever.

At t, the term X[t + lead] of each sequence X is chosen. The state is the terms from X[t] up to it.
The argument for the tail is an induction: from any state in a box, the choices have values that
meet the hypotheses and lead to a state in the same box.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import TypeAlias

from numerics.refutation.replay.aggregates import aggregates, peeled, replaced, slack, written_out
from numerics.refutation.replay.past import Past
from numerics.refutation.replay.ranges import Range, Unsure, decide, enclose
from numerics.refutation.replay.ties import tied
from numerics.refutation.replay.valuation import Valuation
from proofs.certificate.counterexample import Choice, Zero
from proofs.checker.syntax import require
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Node,
    Num,
    Op,
    Rel,
    Sym,
    T,
    Term,
    at,
    depends_on_index,
    expand,
    free_variables,
    leaves,
    sequence_names,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.study.conjecture import Conjecture, Recurrence

Box: TypeAlias = dict[Expr, Range]


class Transition:
    """`new` are the terms chosen at t, from `first` on, and `constants` the head's."""

    def __init__(
        self, recurrence: Recurrence, new: Iterable[Term], constants: Collection[Expr], first: int
    ) -> None:
        self.recurrence, self.constants, self.first = recurrence, constants, first
        self.leads = {term.name: term.offset for term in new}
        self.state = [Term(name, k) for name, lead in self.leads.items() for k in range(lead)]
        self._rules = (*recurrence.step, *recurrence.always)
        known = [
            rule
            for rule in recurrence.known
            if not aggregates(rule)
            and slack(rule, self.leads) >= 0
            and all(x in constants for x in terms(rule) if x.fixed)
        ]
        self.hypotheses, self.guarantees = self._completed(self._rules), self._completed(known)
        self._facts = [
            shift(rule, steps)
            for rule in (*self._rules, *known)
            if not aggregates(rule)
            for steps in range(slack(rule, self.leads))
        ]
        """What was established about the state before t, and what a derivation guarantees."""

    def _completed(self, rules: Iterable[Rel]) -> list[Rel]:
        """Of each rule, the instance that the choices at t complete."""
        return [completed(rule, self.leads, self.first) for rule in rules if depends_on_index(rule)]

    def before(self, first: int) -> list[Rel]:
        """All the instances of the rules that no t from `first` on completes."""
        start = self.recurrence.start
        ends = (
            first + slack(r, self.leads) if depends_on_index(r) else start + 1 for r in self._rules
        )
        pairs = zip(self._rules, ends, strict=True)
        return [instance(rule, t, start) for rule, end in pairs for t in range(start, end)]

    def recalled(self, choices: Sequence[Choice]) -> list[Term]:
        """The new terms of the sequences that an aggregate reads. Each needs a side of the box."""
        read = sequence_names(*aggregates(*self.hypotheses, *parts(choices)))
        return [Term(name, self.leads[name]) for name in read]

    def _past(self, point: Valuation, box: Box, first: int) -> Past:
        now = {x: box[x] for x in (*self.constants, *self.state)}
        known = _narrowed({**now, T: Range(Fraction(first), inf)}, self._facts)
        return Past(point, self.recurrence.start, first, self.leads, box, known)

    def ranges(
        self, choices: Sequence[Choice], box: Box, first: int, point: Valuation
    ) -> Box | None:
        """The box with the new terms, if intervals show all hypotheses met for every t ≥ first."""
        try:
            past = self._past(point, box, first)
            known = dict(past.known)
            for choice in choices:
                if isinstance(choice.value, Zero):
                    return None
                known[choice.leaf] = replace(past, known=known).enclose(choice.value)
            known |= replace(past, known=known).ranges(*self.hypotheses)
            # Deciding comes first even for a tie: it shows that both sides are defined.
            met = all(decide(r, known) or tied(r, choices) for r in self.hypotheses)
        except Unsure:
            return None
        return known if met else None

    def image(self, ranges: Box, choices: Sequence[Choice]) -> Box:
        """Where the state at t + 1 lies, and the new terms that will be recalled."""
        state: Box = {term: ranges[shift(term, 1)] for term in self.state}
        return state | {term: ranges[term] for term in self.recalled(choices)}

    def induction_step(
        self,
        choices: Sequence[Choice],
        box: Box,
        first: int,
        point: Valuation,
        invariant: Sequence[Rel],
    ) -> Conjecture:
        """The same for the prover: a claim in which the terms and aggregates are parameters.

        The invariant is assumed at t, and is to be shown at t + 1.
        Raises `Unsure` unless the aggregates are shown to be defined.
        """
        meaning: dict[Expr, Expr] = {}
        when: list[Rel] = []
        totals: dict[Expr, Expr] = {}
        recalled = self.recalled(choices)
        kept = [peeled(shift(relation, 1), self.leads, first) for relation in invariant]
        relations = map(expand, (*self.hypotheses, *invariant, *kept))
        if read := aggregates(*relations, *map(expand, parts(choices))):
            past = self._past(point, {x: _filled(values) for x, values in box.items()}, first)
            for total, values in past.ranges(*read).items():
                totals[total] = self._unused(f"aggregate_{len(totals)}_")
                when += _within(totals[total], values)

        def plain(node: Node) -> Node:
            return substitute(replaced(expand(node), totals.__getitem__), meaning)

        for leaf, values in box.items():
            if leaf in recalled:
                continue
            if leaf in self.constants and values.low == values.high:
                meaning[leaf] = Num(Fraction(values.low))
            else:
                meaning[leaf] = self._symbol(leaf)
                when += _within(meaning[leaf], values)
        when += map(plain, (*self._facts, *invariant))
        zeros = [choice for choice in choices if isinstance(choice.value, Zero)]
        goals = list(kept)
        for relation in self.hypotheses:
            ties = tied(relation, zeros)
            goals += map(_defined, (relation.left, relation.right)) if ties else [relation]
        for choice in choices:
            leaf, value = choice.leaf, choice.value
            if isinstance(value, Zero):
                # The goals hold all the way between the ends, and so at the zero.
                (a, b), share = value.ends, self._symbol(leaf)
                when += [Rel("<=", ZERO, share), Rel("<=", share, ONE)]
                a, b = plain(a), plain(b)
                meaning[leaf] = a + share * (b - a)
                goals += [*crossing(leaf, value), *_continuity(leaf, value.formula)]
            else:
                meaning[leaf] = plain(value)
            goals.append(_defined(leaf))
        goals += [r for term in self.state for r in _within(shift(term, 1), box[term])]
        goals += [r for term in recalled for r in _within(term, box[term])]
        statement = tuple(dict.fromkeys(map(plain, goals)))
        return Conjecture("continuation", statement, tuple(when), recurrence=Recurrence(first))

    def _symbol(self, leaf: Expr) -> Expr:
        """A parameter that stands for the leaf, and for nothing else."""
        if not isinstance(leaf, Term):
            return leaf
        kind = "plus" if not leaf.fixed else "at" if leaf.offset >= 0 else "before"
        return self._unused(f"{leaf.name}_{kind}_{abs(leaf.offset)}_")

    def _unused(self, name: str) -> Expr:
        while Sym(name) in self.constants:
            name += "_"
        return Sym(name)


def completed(rule: Rel, leads: Mapping[str, int], first: int) -> Rel:
    """The instance of a rule that the newest terms at t ≥ first complete."""
    return peeled(shift(rule, slack(rule, leads)), leads, first)


def instance(rule: Node, t: int, start: int) -> Node:
    return written_out(at(rule, t), start) if aggregates(rule) else at(rule, t)


def parts(choices: Iterable[Choice]) -> list[Expr]:
    """All the formulas in these choices."""
    values = (choice.value for choice in choices)
    return [x for v in values for x in ((v.formula, *v.ends) if isinstance(v, Zero) else (v,))]


def require_scope(choices: Iterable[Choice], earlier: Iterable[Expr]) -> None:
    """Each choice is of something new, and mentions only what came before it."""
    scope = set(earlier)
    for choice in choices:
        leaf, value = choice.leaf, choice.value
        require(leaf not in scope, f"{text(leaf)} is chosen twice")
        used = leaves(*value.ends) if isinstance(value, Zero) else leaves(value)
        if isinstance(value, Zero):
            used |= leaves(value.formula) - {leaf}
            require(not jumps(value.formula, leaf), f"the equation for {text(leaf)} may jump")
            hidden = leaves(*aggregates(value.formula))
            require(leaf not in hidden, f"the equation for {text(leaf)} has it inside a sum")
        require(not free_variables(*parts([choice])), "a variable stands outside its sum")
        require(used <= scope, f"the choice of {text(leaf)} mentions something not yet chosen")
        scope.add(leaf)


def jumps(formula: Expr, unknown: Expr) -> bool:
    """Whether the unknown is rounded, or decides between branches."""
    for node in walk(formula):
        match node:
            case Op("floor" | "ceil", (inner,)) | If(inner, _, _) if unknown in leaves(inner):
                return True
    return False


def crossing(leaf: Expr, zero: Zero) -> list[Rel]:
    """That the formula changes sign between the ends."""
    below, above = (substitute(zero.formula, {leaf: end}) for end in zero.ends)
    return [Rel("<=", below, ZERO), Rel("<=", ZERO, above)]


def _defined(formula: Expr) -> Rel:
    """A relation holds only where its sides are defined."""
    return Rel("<=", formula, formula)


def _continuity(leaf: Expr, formula: Expr) -> list[Rel]:
    """A formula without `jumps` is continuous where it is defined, except for 0^x at 0."""
    powers = (node.args for node in walk(formula) if isinstance(node, Op) and node.name == "^")
    bases = [base for base, exponent in powers if leaf in leaves(exponent)]
    return [_defined(formula), *(Rel("<", ZERO, base) for base in bases)]


def _narrowed(known: Box, facts: Sequence[Rel]) -> Box:
    for fact in map(Rel.ascending, facts):
        for term, other, side in ((fact.right, fact.left, 1), (fact.left, fact.right, -1)):
            if isinstance(term, Term) and not terms(other):
                own, limit = known[term], enclose(other, known)
                own, limit = (own, limit) if side > 0 else (-own, -limit)
                punctured = own.nonzero or limit.positive or (fact.op == "<" and limit.low >= 0)
                cut = Range(max(own.low, limit.low), own.high, punctured)
                known[term] = cut if side > 0 else -cut
    return known


def _filled(values: Range) -> Range:
    """What `_within` says."""
    return replace(values, punctured=values.punctured and 0 in (values.low, values.high))


def _within(formula: Expr, values: Range) -> list[Rel]:
    """A zero left out of the middle is ignored, which gives a larger box that serves as well."""
    relations = []
    if isinstance(low := values.low, Fraction):
        relations.append(Rel(">" if values.punctured and low == 0 else ">=", formula, Num(low)))
    if isinstance(high := values.high, Fraction):
        relations.append(Rel("<" if values.punctured and high == 0 else "<=", formula, Num(high)))
    return relations
