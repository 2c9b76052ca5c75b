"""Write out why one relation holds: estimates, then an identity or cases, and side conditions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from proofs.certificate.proof import ABSURD, ByAttainment, ByTerms, Fact
from proofs.formula.ratio import is_arithmetic
from proofs.formula.tree import (
    ONE,
    ZERO,
    Comparison,
    Expr,
    Op,
    Rel,
    Sym,
    TermAt,
    depends_on_index,
    sequence_names,
    terms,
    walk,
)
from proofs.latex.page import listed
from proofs.latex.proof.abbreviations import from_the_top
from proofs.latex.proof.chain import ChainLink, Weight
from proofs.latex.proof.dependencies import (
    gap,
    is_derived,
    is_reduction,
    kind,
    lemma_name,
    premises,
)
from proofs.latex.proof.displays import Displays, Explained, Remainder, balanced, by, reasons_listed
from proofs.latex.proof.forms import size
from proofs.latex.proof.identity import total_of
from proofs.latex.proof.plan import Aim, Passage, Plan, cited, special
from proofs.latex.proof.products import Product
from proofs.latex.proof.reasons import reason
from proofs.latex.proof.signs import Signs

_LONGEST_ROUTINE_WEIGHT, _LONGEST_DIFFERENCE, _LONGEST_CRUX = 40, 70, 45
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

    def text(self) -> str:
        plan, goal = self._plan, self._goal
        if goal.fact.claim == ABSURD:
            return self._with_side_conditions(self._absurdity())
        if goal.is_stated and plan.signs.is_elementary(goal.fact):
            return self._show.following([self._explained(goal.relation, goal.fact)], "This follows")
        if not (rest := goal.inductive and plan.carried_on()):
            return self._with_side_conditions(self._estimates(complete=True))
        text = self._estimates(complete=False) if plan.links else ""
        self._factors([rest.factor] if rest.factor else [])
        text = self._with_side_conditions(text)
        self._passage.told.add(rest.fact)
        if is_reduction(rest.fact):
            return text + self._reduction(rest)
        if text:
            text += f"It remains to show that{self._show.phrase([plan.left], '.')}"
        return text + self._cases(rest)

    def _estimates(self, *, complete: bool) -> str:
        """The chain and, if the argument ends here, what closes it."""
        plan, goal = self._plan, self._goal
        put_in = [link.fact for link in plan.links if link.fact]
        equations = [
            f
            for f in plan.signs.equations
            if complete
            and f in self._dependencies.supports[goal.fact]
            and (goal.inductive or kind(f) != "meaning")
        ]
        weights = [link.weight.sign for link in plan.links if link.weight]
        added = cited(plan.products if complete else ())
        used = list(dict.fromkeys([*put_in, *equations]))
        stated = [fact for fact in used if self._needs_stating(fact, put_in)]
        unseen = [fact for fact in equations if fact not in (*put_in, *self._passage.told)]
        text = self._solved(unseen) + self._lemmas([*stated, *cited(weights), *added])
        self._note_premises(used)
        signs = self._weights()
        rest = self._remainder() if complete else None
        # An earlier sign, such as Y[t] > 0, is not in the chain, but its source has to be named.
        given = self._dependencies.is_induction_hypothesis
        quiet = [
            f
            for f in self._dependencies.cone(goal.fact)
            if rest and kind(f) == "recall" and (goal.inductive or not given(f))
            if self._reason(f) not in rest.reasons and plan.signs.is_standing(f)
        ]
        facts = [f for f in (*used, *quiet) if f not in stated]
        links, reasons = list(plan.links), self._means(facts)
        if rest and rest.formula is None:
            links += (seen := list(self._up_to_the_hypothesis(added)))
            hidden = [fact for fact in added if kind(fact) != "lemma"]
            if hidden:
                reasons = self._means(facts, definitions=False)
                reasons += map(self._reason, hidden) if seen else self._multiples(hidden)
                dropped = (
                    self._plan.forms.flat(p.value.top) for p in plan.products if not special([p])
                )
                if not links and not rest.signs and sequence_names(*dropped):
                    reasons.append("the signs of the other terms")
            if goal.is_stated and not links:
                return text + self._at_once(reasons, rest, follows=bool(text))
        means = "Hence" if text else "We have"
        if reasons:
            means = by(reasons_listed(reasons), "So, by" if text else "By")
        return text + self._show.proof(goal.relation, links, means, signs, rest)

    def _multiples(self, facts: Sequence[Fact]) -> list[str]:
        """The facts that are added up without showing in a chain, with their weights."""
        weights, by_reason = self._plan.multiples(), dict[str, list[Expr]]()
        for fact in sorted(facts, key=lambda fact: getattr(fact.rule, "number", 0)):
            by_reason.setdefault(self._reason(fact), []).append(weights.get(fact, ONE))
        texts = []
        for words, own in by_reason.items():
            scaled = f" (multiplied by {listed([self._show.math(weight) for weight in own])})"
            plural = "s" * (len(own) > 1 and words == "the recurrence")
            texts.append(
                words
                and words + plural + scaled * (set(own) != {ONE} and words != "the assumptions")
            )
        return texts

    def _up_to_the_hypothesis(self, added: Sequence[Fact]) -> Iterator[ChainLink]:
        """The estimate (1 − γμ)(d + γG/θ), in which the reader sees the hypothesis about a sum."""
        plan = self._plan
        if len(added) != 1 or not plan.links or kind(added[0]) != "recall":
            return
        (group,) = (group for group in plan.groups if cited(group))
        shown, value = self._restored(added[0].claim), plan.signs.value
        weight = total_of(plan.signs, group) / value(gap(shown))
        rest = value(plan.left.right) - weight * value(shown.right)
        if terms(shown.left) and len(plan.groups) > 1 and rest.is_zero:
            factor = plan.forms.shortest(weight)
            estimate = replace(plan.left, left=factor * shown.left)
            yield ChainLink(estimate, weight=Weight(factor, group[0], is_coefficient=True))

    def _at_once(self, means: Sequence[str], rest: Remainder, *, follows: bool) -> str:
        """For a relation that the reader has just seen, and that needs no chain."""
        reasons = reasons_listed(means)
        text = f"This {'now ' * follows}follows{f' from {reasons}' * bool(reasons)}"
        text = text if reasons or follows else "This holds" if rest.signs else "This is clear"
        if rest.signs:
            text += f"{',' * bool(reasons)} since{self._show.clauses(rest.signs, 'since')}"
        text += "" if rest.signs else ". "
        return text + "To see it, factor the difference. " * rest.is_factored

    def _needs_stating(self, fact: Fact, put_in: Sequence[Fact]) -> bool:
        """The chain itself shows which entry of a maximum is taken."""
        shown = fact in put_in and lemma_name(fact).startswith(("max_", "min_", "if_", "abs_"))
        return kind(fact) == "lemma" and not (shown or _is_at_equal_indices(fact))

    def _lemmas(self, facts: Sequence[Fact]) -> str:
        """State the properties of functions that are about to be used."""
        by_reason: dict[str, list[Rel]] = {}
        for fact in facts:
            if kind(fact) == "lemma" and fact not in self._passage.told:
                by_reason.setdefault(self._reason(fact), []).append(self._tidy(fact.claim))
        self._note_premises(facts)
        return "".join(self._show.by(words, found) for words, found in by_reason.items() if words)

    def _tidy(self, claim: Rel) -> Rel:
        """ln(t + 3) ≤ ln(t + 2) + 1/(t + 2), where the instance has (t + 3 − (t + 2))/(t + 2)."""
        shown, ring = self._restored(claim), self._passage.ring
        if not ring.covers(gap(shown)):
            return shown
        return Rel(shown.op, *map(self._plan.forms.simplified, (shown.left, shown.right)))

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

    def _means(self, facts: Sequence[Fact], *, definitions: bool = True) -> list[str]:
        """What the chain uses. Where there is more to say, definitions need no mention."""
        telling = [
            fact
            for fact in facts
            if self._reason(fact)
            and not (fact.claim.op == "==" and kind(fact) in ("meaning", "assume", "when"))
            and not _is_at_equal_indices(fact)
        ]
        defining = [fact for fact in facts if definitions and kind(fact) == "meaning"]
        means = list(filter(None, map(self._reason, telling or defining)))
        for link in self._plan.links:
            if link.variable and link.weight and self._passage.page.is_short(link.variable):
                variable = self._show.math(self._passage.restorer.formula(link.variable))
                is_atom = not (isinstance(link.variable, Op) and is_arithmetic(link.variable))
                if link.fact is None:
                    means.append(f"completing the square in {variable}")
                elif is_atom and not link.weight.is_coefficient:
                    means.append(f"monotonicity in {variable}")
        return means

    def _weights(self) -> list[Explained]:
        """The signs that the estimates need, unless they are plain to see or put off."""
        signs = []
        for weight in (link.weight for link in self._plan.links if link.weight):
            sign = Rel("<=", ZERO, weight.formula)
            short = weight.is_coefficient and size(weight.formula) <= _LONGEST_ROUTINE_WEIGHT
            if goal := self._plan.goal_for(sign, weight.sign):
                obvious = self._plan.signs.is_obvious(goal.fact)
                self._put_off += [] if obvious else [goal]
                signs += [Explained(sign)] if obvious else []
                continue
            factors = self._factors([weight.sign], as_factors=False)
            if any(factor.hypotheses or factor.reasons for factor in factors):
                signs += factors
            elif factors:
                signs += [Explained(sign)] if short else factors if special([weight.sign]) else []
        return signs

    def _remainder(self) -> Remainder:
        """The identity is shown only if it is short, or if no reader would find it."""
        plan = self._plan
        is_strict = self._goal.fact.claim == ABSURD or self._goal.relation.op == "<"
        sign: Comparison = "<" if is_strict and not any(x.strict for x in plan.links) else "<="
        if not plan.products or self._goal.relation.op == "==":
            return Remainder("==", signs=self._factors(plan.products, as_factors=False))
        if plan.signs.is_numerical(self._goal.fact) and not cited(plan.products):
            return Remainder(sign)
        formula, letters = plan.writer.sum(plan.groups, self._passage.letters)
        if self._goal.fact.claim != ABSURD and (brief := self._without_identity(sign, formula)):
            return brief
        reasons = [self._reason(fact) for fact in cited(plan.products)]
        signs = self._factors(plan.products)
        if [each.relation.right for each in signs] == [formula] or len(signs) > _MOST_SIGNS:
            reasons.append("the assumptions")
            signs = [s for s in signs if terms(s.relation) or s.hypotheses or s.reasons]
        short: dict[Expr, Expr] = {named.body: Sym(named.name) for named in letters}
        signs = [
            replace(
                s, relation=replace(s.relation, right=from_the_top(s.relation.right, short.get))
            )
            for s in signs
        ]
        return Remainder(sign, reasons, signs, formula, letters)

    def _without_identity(self, sign: Comparison, formula: Expr) -> Remainder | None:
        plan = self._plan
        first, *others = plan.products
        is_computation = not (others or special([first]) or any(q.root for q in first.powers))
        if is_computation and len(first.value.bottom) > 1:
            crux = plan.forms.crux(replace(plan.left, op=sign))
            if crux and size(gap(crux)) <= _LONGEST_CRUX and not terms(crux):
                signs = self._factors([first], as_factors=False)
                return Remainder(sign, signs=[Explained(crux), *signs])
        is_factored = plan.weights(plan.groups) is None
        if is_factored and (not is_computation or size(formula) <= _LONGEST_DIFFERENCE):
            return None
        signs = self._factors(plan.products, as_factors=False)
        if not others and [q.value for q in first.powers] == [first.value] and plan.links:
            signs = [s for s in signs if s.hypotheses or s.reasons]  # It is the last link itself.
        return Remainder(sign, signs=signs, is_factored=is_factored)

    def _factors(self, products: Iterable[Product], *, as_factors: bool = True) -> list[Explained]:
        """The signs that are neither evident nor cited. Those that need a proof are put off."""
        plan, signs = self._plan, []
        shown = (q for p in products for q, power in p.powers.items() if power > 0 or not q.routine)
        for quantity in dict.fromkeys(part for q in shown for part in q.essentials):
            fact = quantity.fact
            if quantity.root or quantity.is_cited or (fact and kind(fact) == "index"):
                continue
            sign = Rel("<" if quantity.strict else "<=", ZERO, plan.writer.factor(quantity))
            relation = sign if as_factors else balanced(sign)
            if fact and not as_factors and kind(fact) in ("assume", "always", "when"):
                relation = self._restored(fact.claim)
            elif fact and not as_factors and is_reduction(fact):
                relation = plan.forms.crux(self._restored(fact.claim)) or relation
            if goal := plan.goal_for(sign, plan.signs.alone(quantity)):
                self._put_off.append(replace(goal, shown=relation))
            elif not (fact and plan.signs.needs_grounds(quantity)):
                signs.append(Explained(relation))
            elif self._is_new(sign, fact):
                signs.append(self._explained(relation, fact))
        return signs

    def _explained(self, relation: Rel, fact: Fact) -> Explained:
        grounds = self._plan.signs.grounds(fact)
        hypotheses = [self._restored(f.claim) for f in grounds if kind(f) not in ("lemma", "case")]
        reasons = [self._reason(f) for f in grounds if kind(f) in ("lemma", "case")]
        return Explained(relation, hypotheses, reasons)

    def _is_new(self, relation: Rel, fact: Fact) -> bool:
        """Whether the proof has yet to explain it, under the same conditions. Now it will have."""
        supports = self._dependencies.supports[fact]
        conditions = frozenset(f.claim for f in supports if kind(f) == "when") | fact.assumptions
        place = self._dependencies if depends_on_index(relation) or terms(relation) else None
        formula = self._plan.forms.flat(self._passage.ring.value(gap(relation)).top)
        said = self._passage.said
        keys = [(op, formula, conditions, place) for op in (relation.op, "<")]
        is_new = said.isdisjoint(keys)
        said.add(keys[0])
        return is_new

    def _note_premises(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if fact not in self._passage.told and not _is_at_equal_indices(fact):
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

    def _with_side_conditions(self, text: str) -> str:
        """Each is stated here alone. The strict ones come first, and may cover others."""
        goals, self._put_off = self._put_off, []
        for goal in sorted(goals, key=lambda goal: goal.relation.op != "<"):
            if goal.fact not in self._passage.told and self._is_new(goal.relation, goal.fact):
                stated = self._show.phrase([goal.shown or goal.relation], ".")
                why = argue(self._passage, replace(goal, is_stated=True), self._case)
                opening = "We also" if "used that" in text else "Here we"
                text += f"{opening} used that{stated}{_indeed(why)}"
        return text

    def _reduction(self, goal: Aim) -> str:
        *others, main = premises(goal.fact)
        premise = self._restored(main.claim)
        self._put_off = self._open_premises(goal.fact, others)
        aim = Aim(premise, main, equations=goal.equations, is_stated=True)
        why = argue(self._passage, aim, self._case)
        text = f"{self._reason(goal.fact)}, it suffices to show{self._show.phrase([premise], '.')}"
        if lemma_name(goal.fact).startswith("log_") and is_one_chain(why) and not self._plan.links:
            text = "To see this, take logarithms. "
        return self._with_side_conditions(text + why)

    def _cases(self, goal: Aim) -> str:
        if isinstance(rule := goal.fact.rule, ByAttainment):
            ((_, result),) = self._dependencies.cases[goal.fact]
            text = self._show.choice(rule.variable, rule.over)
            return text + argue(self._passage, replace(goal, fact=result), self._case)
        # A case that assumes the claim, or that the assumptions rule out, is not worth a word.
        cases = [case for case in self._dependencies.cases[goal.fact] if kind(case[1]) != "case"]
        cases = [
            (condition, result)
            for condition, result in cases
            if result.claim != ABSURD or special(Plan(self._passage, Aim(ABSURD, result)).products)
        ]
        if len(cases) == 1:
            ((condition, result),) = cases
            text = self._show.supposing(self._restored(condition), is_absurd=result.claim == ABSURD)
            return text + argue(self._passage, replace(goal, fact=result), self._case)
        text = "" if self._case else "We distinguish two cases."
        for number, (condition, result) in enumerate(cases, 1):
            label = f"{self._case}{number}"
            text += self._show.case(label, self._restored(condition))
            text += argue(self._passage, replace(goal, fact=result), f"{label}.")
        return text + "\n\n" if cases else "This follows from the assumptions. "

    def _absurdity(self) -> str:
        if kind(self._goal.fact) == "cases":
            return self._cases(self._goal)
        if not special(self._plan.products):
            return "The assumptions rule this out. "
        text = self._lemmas([*self._plan.signs.equations, *cited(self._plan.products)])
        return text + self._show.impossible(self._remainder())


def _is_at_equal_indices(fact: Fact) -> bool:
    """The certificate gets S[j] = S[k] for j = k from two inequalities."""
    sides = (fact.claim.left, fact.claim.right)
    return lemma_name(fact) == "antisymmetry" and any(isinstance(x, TermAt) for x in walk(*sides))


def is_one_chain(text: str) -> bool:
    """Whether an argument displays the very relation that it proves."""
    detour = re.search("last expression|these estimates|suffices|remains|This |Case |We may", text)
    return text.startswith(("By ", "We have")) and not detour


def _indeed(why: str) -> str:
    if why.startswith("We have"):
        return f"Indeed,{why.removeprefix('We have')}"
    return f"Indeed, b{why[1:]}" if why.startswith("By ") else why
