"""Write out why one relation holds: estimates, then an identity or cases, and side conditions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from proofs.certificate.proof import ABSURD, ByAttainment, ByTerms, Fact
from proofs.formula.tree import ZERO, Expr, Rel, Sym, terms
from proofs.latex.proof.abbreviations import from_the_top
from proofs.latex.proof.dependencies import (
    gap,
    is_derived,
    is_reduction,
    kind,
    lemma_name,
    premises,
)
from proofs.latex.proof.displays import Displays, Remainder, by, reasons_listed
from proofs.latex.proof.forms import size
from proofs.latex.proof.plan import Aim, Passage, Plan, cited, special
from proofs.latex.proof.products import Product
from proofs.latex.proof.reasons import reason
from proofs.latex.proof.signs import Signs

_LONGEST_IDENTITY, _LONGEST_STATED_LAW, _LONGEST_ROUTINE_WEIGHT = 1500, 70, 40
_MOST_SIGNS = 4


def argue(passage: Passage, goal: Aim, case: str = "") -> str:
    """`case` numbers the case in which the goal stands, as in `2.1.`."""
    passage.told.add(goal.fact)
    return _Argument(passage, goal, case).text()


class _Argument:
    def __init__(self, passage: Passage, goal: Aim, case: str) -> None:
        self._passage, self._goal, self._case = passage, goal, case
        self._plan, self._show = Plan(passage, goal), Displays(passage.page)
        self._dependencies = passage.dependencies
        self._reason = partial(reason, dependencies=passage.dependencies, page=passage.page)
        self._restored = passage.restorer.relation
        self._put_off: list[Aim] = []
        self._just_used: list[Rel] = []
        """The signs with which the text so far ends."""

    def text(self) -> str:
        plan = self._plan
        if self._goal.fact.claim == ABSURD:
            return self._absurdity() + self._side_conditions()
        if not (rest := self._goal.inductive and plan.carried_on()):
            return self._estimates(complete=True) + self._side_conditions()
        text = self._estimates(complete=False) if plan.links else ""
        self._factors([rest.factor] if rest.factor else [])
        text += self._side_conditions()
        if text:
            text += f"\n\nIt remains to show that{self._show.phrase([plan.left], '.')}"
        self._passage.told.add(rest.fact)
        return text + (self._reduction(rest) if is_reduction(rest.fact) else self._cases(rest))

    def _estimates(self, *, complete: bool) -> str:
        """The chain and, if the argument ends here, the identity that closes it."""
        plan, relation = self._plan, self._goal.relation
        put_in = [link.fact for link in plan.links if link.fact]
        equations = [
            f
            for f in plan.signs.equations
            if complete
            and f in self._dependencies.supports[self._goal.fact]
            and (self._goal.inductive or kind(f) != "meaning")
        ]
        weights = [link.weight.sign for link in plan.links if link.weight]
        used = list(dict.fromkeys([*put_in, *equations]))
        stated = [fact for fact in used if self._needs_stating(fact, put_in)]
        unseen = [fact for fact in equations if fact not in (*put_in, *self._passage.told)]
        text = self._solved(unseen) + self._lemmas(
            [*stated, *cited([*weights, *(plan.products if complete else ())])]
        )
        self._note_premises(used)
        rest = self._identity() if complete else None
        # An earlier sign, such as Y[t] > 0, is not in the chain, but its source has to be named.
        earlier = [
            f for f in self._dependencies.cone(self._goal.fact) if complete and kind(f) == "recall"
        ]
        given = self._dependencies.is_induction_hypothesis
        earlier = [f for f in earlier if self._goal.inductive or not given(f)]
        quiet = [
            f
            for f in earlier
            if rest and self._reason(f) not in rest.reasons and plan.signs.is_standing(f)
        ]
        means = self._means([f for f in (*used, *quiet) if f not in stated], follows=bool(text))
        signs = self._weights()
        self._just_used = [] if rest and not rest.plain_sign else signs
        return text + self._show.proof(relation, plan.links, means, signs, rest)

    def _needs_stating(self, fact: Fact, put_in: Sequence[Fact]) -> bool:
        """The chain itself shows which entry of a maximum is taken, and laws are known to all."""
        if lemma_name(fact) in ("pow_power", "pow_product"):
            return False
        if lemma_name(fact).startswith(
            ("log_product", "log_power", "exp_sum", "pow_sum", "pow_multiple")
        ):
            return size(
                gap(self._restored(fact.claim))
            ) < _LONGEST_STATED_LAW and "log" not in lemma_name(fact)
        shown = fact in put_in and lemma_name(fact).startswith(("max_", "min_", "if_", "abs_"))
        return kind(fact) == "lemma" and not shown

    def _lemmas(self, facts: Sequence[Fact]) -> str:
        """State the properties of functions that are about to be used."""
        by_reason: dict[str, list[Rel]] = {}
        for fact in facts:
            if kind(fact) == "lemma" and fact not in self._passage.told:
                by_reason.setdefault(self._reason(fact), []).append(self._restored(fact.claim))
        self._note_premises(facts)
        return "".join(self._show.by(words, found) for words, found in by_reason.items() if words)

    def _solved(self, equations: Sequence[Fact]) -> str:
        """What several steps give together, where the chain does not show it."""
        steps = [fact.claim for fact in equations if kind(fact) == "step"]
        nested = [
            step
            for step in steps
            if len(steps) > 2 or any(s.left in terms(step.right) for s in steps)
        ]
        nested.sort(key=lambda step: max((term.offset for term in terms(step)), default=0))
        forms, value = self._plan.forms, self._plan.signs.value
        solved = [replace(step, right=forms.factored(value(step.right))) for step in nested]
        return self._show.by("the recurrence", solved)

    def _means(self, facts: Sequence[Fact], *, follows: bool) -> str:
        """The opening of the sentence that has the chain."""
        means = list(filter(None, map(self._reason, facts)))
        for link in self._plan.links:
            if link.variable and link.weight and self._passage.page.is_short(link.variable):
                variable = self._show.math(self._passage.restorer.formula(link.variable))
                if link.fact is None:
                    means.append(f"completing the square in {variable}")
                elif not link.weight.is_coefficient:
                    means.append(f"monotonicity in {variable}")
        if not means:
            return "Hence" if follows else "We have"
        return by(reasons_listed(means), "So, by" if follows else "By")

    def _weights(self) -> list[Rel]:
        """The signs that the estimates need, unless they are plain to see."""
        signs = []
        for weight in (link.weight for link in self._plan.links if link.weight):
            sign = Rel("<=", ZERO, weight.formula)
            if goal := self._plan.goal_for(sign, weight.sign):
                self._put_off += [] if self._plan.signs.is_obvious(goal.fact) else [goal]
                signs.append(sign)
            elif factors := self._factors([weight.sign]):
                short = weight.is_coefficient and size(weight.formula) <= _LONGEST_ROUTINE_WEIGHT
                signs += [sign] if short else factors if special([weight.sign]) else []
        return signs

    def _identity(self) -> Remainder:
        plan = self._plan
        formula, letters = plan.writer.sum(plan.groups, self._passage.letters)
        strict = self._goal.fact.claim == ABSURD or self._goal.relation.op == "<"
        reasons, signs = (
            [self._reason(fact) for fact in cited(plan.products)],
            self._factors(plan.products),
        )
        proved_later = [goal.relation for goal in self._put_off]
        if (
            len(signs) == 1
            and signs[0] not in proved_later
            and plan.signs.is_numerical(self._goal.fact)
        ):
            reasons, signs = ["numerical evaluation"], []
        elif [sign.right for sign in signs] == [formula] and signs[0] not in proved_later:
            reasons, signs = ["the assumptions"], []
        elif len(signs) > _MOST_SIGNS:
            reasons.append("the assumptions")
            signs = [sign for sign in signs if sign in proved_later or terms(sign)]
        short: dict[Expr, Expr] = {named.body: Sym(named.name) for named in letters}
        signs = [replace(sign, right=from_the_top(sign.right, short.get)) for sign in signs]
        return Remainder(
            formula if size(formula) < _LONGEST_IDENTITY else None,
            letters,
            reasons,
            signs,
            strict and not any(link.strict for link in plan.links),
        )

    def _factors(self, products: Iterable[Product]) -> list[Rel]:
        """The signs that are neither evident nor cited. Those that need a proof are put off."""
        plan, signs = self._plan, []
        shown = (q for p in products for q, power in p.powers.items() if power > 0 or not q.routine)
        for quantity in dict.fromkeys(part for q in shown for part in q.essentials):
            if not (quantity.root or quantity.is_cited):
                signs.append(
                    Rel("<" if quantity.strict else "<=", ZERO, plan.writer.factor(quantity))
                )
                self._put_off += filter(
                    None, [plan.goal_for(signs[-1], plan.signs.alone(quantity))]
                )
        return signs

    def _note_premises(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if fact not in self._passage.told:
                self._passage.told.add(fact)
                self._put_off += self._open_premises(fact, premises(fact))

    def _open_premises(self, fact: Fact, needed: Sequence[Fact]) -> list[Aim]:
        derived = [p for p in needed if p.claim.op != "==" and is_derived(p)]
        # The conclusion may be an equation, which must not help to judge its own premises.
        inner = derived[0] if derived and isinstance(fact.rule, ByTerms) else fact
        signs = (
            Signs(self._passage.ring, self._dependencies, inner) if derived else self._plan.signs
        )
        cruxes = (
            self._crux(signs, premise) for premise in derived if not signs.is_obvious(premise)
        )
        return [Aim(self._restored(crux.claim), crux) for crux in cruxes]

    def _crux(self, signs: Signs, premise: Fact) -> Fact:
        """Of a0/a[t] > 0, what needs a proof is a[t] > 0."""
        known = signs.split(signs.value(gap(premise.claim)))
        match special([known] if known else []):
            case [quantity] if quantity.fact and not quantity.is_cited:
                return min(premise, quantity.fact, key=lambda f: size(gap(self._restored(f.claim))))
        return premise

    def _side_conditions(self) -> str:
        goals, self._put_off, text = self._put_off, [], ""
        strict = {goal.relation.ascending() for goal in goals if goal.relation.op == "<"}
        for goal in goals:
            implied = goal.relation.op == "<=" and replace(goal.relation, op="<") in strict
            if not implied and goal.fact not in self._passage.told:
                why = argue(self._passage, goal, self._case)
                if not text and self._just_used == [goal.relation] and why.startswith("We have"):
                    text += f"Indeed,{why.removeprefix('We have')}"
                else:
                    relation = self._show.phrase([goal.relation], ".")
                    text += f"\n\nWe still have to check that{relation}{why}"
        return text

    def _reduction(self, goal: Aim) -> str:
        *others, main = premises(goal.fact)
        result, premise = self._restored(goal.fact.claim), self._restored(main.claim)
        value, text = self._plan.signs.value, ""
        if value(gap(result)) != value(gap(goal.relation)):
            text = f"This follows from{self._show.phrase([result], '.')}"
        text += f"{self._reason(goal.fact)}, it suffices to show{self._show.phrase([premise], '.')}"
        self._put_off = self._open_premises(goal.fact, others)
        text += argue(self._passage, Aim(premise, main, equations=goal.equations), self._case)
        return text + self._side_conditions()

    def _cases(self, goal: Aim) -> str:
        if isinstance(rule := goal.fact.rule, ByAttainment):
            ((_, result),) = self._dependencies.cases[goal.fact]
            text = self._show.choice(rule.variable, rule.over)
            return text + argue(self._passage, replace(goal, fact=result), self._case)
        text = "We distinguish two cases."
        for number, (condition, result) in enumerate(self._dependencies.cases[goal.fact], 1):
            label = f"{self._case}{number}"
            text += self._show.case(label, self._restored(condition))
            text += argue(self._passage, replace(goal, fact=result), f"{label}.")
        return text

    def _absurdity(self) -> str:
        if kind(self._goal.fact) == "cases":
            return self._cases(self._goal)
        if not special(self._plan.products):
            return "The assumptions rule this out. "
        text = self._lemmas([*self._plan.signs.equations, *cited(self._plan.products)])
        return text + self._show.impossible(self._identity())
