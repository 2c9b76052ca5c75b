"""A sum of inequalities: which, with which weights, why noise vanishes, and what is dropped."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, groupby

from proofs.certificate.vector_proof import ByCombination, Citation, Link, ListedFact, WeightedFact
from proofs.formula.constants import folded, joined, summands
from proofs.formula.ratio import is_arithmetic
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    MapName,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Term,
    VectorName,
    call,
    children,
    depends_on_index,
    expand,
    free_variables,
    lift,
    sequence_names,
    symbols,
    terms,
    walk,
)
from proofs.latex.indexed import on_sides
from proofs.latex.page import chains, listed
from proofs.latex.proof.abbreviations import moved
from proofs.latex.proof.dependencies import gap
from proofs.latex.proof.displays import turned
from proofs.latex.vectors.checker_view import NO_STEPS, CheckerView
from proofs.latex.vectors.inequalities import SIGNS, SILENT, name_of
from proofs.latex.vectors.letters import free_letters
from proofs.latex.vectors.manuscript import CLAIM, Manuscript, Provenance, sentence
from proofs.latex.vectors.short_forms import ShortForms, scaled_by
from proofs.latex.width import width
from proofs.one_step.scalar_links import cited, tidy
from proofs.study.setting import ORIGIN

_TIMES = {2: " (twice)", 3: " (three times)", 4: " (four times)"}
_LAST = {1: "the last term", 2: "the last two terms", 3: "the last three terms"}
_MOST_LINES_RESTATED = 1.7


@dataclass(frozen=True)
class SignGrounds:
    """What the signs of a link's weights rest on, but for plain positivity."""

    given: Sequence[Rel]
    inductive: Sequence[Rel]


@dataclass(frozen=True)
class _Summand:
    weight: Expr
    relation: Rel
    source: Provenance


class Combination:
    """One relation of a link, with its part of the rule."""

    def __init__(self, script: Manuscript, link: Link, number: int) -> None:
        assert isinstance(link.rule, ByCombination)
        self._script, self._page, self._link = script, script.page, link
        self.relation, self._terms = link.statement[number], link.rule.parts[number]
        self._depth = link.rule.depth
        self._view = CheckerView(script.theorem, link.when, self._depth)

    @cached_property
    def _relations(self) -> dict[WeightedFact, Rel]:
        theorem, when, lowest = self._script.theorem, self._link.when, self._view.lowest
        return {
            term: self._view.instance(term.fact)
            if isinstance(term.fact, ListedFact)
            else cited(theorem, term.fact, when, lowest)[0]
            for term in self._terms
        }

    @cached_property
    def _forms(self) -> ShortForms:
        said = [self.relation, *self._relations.values()]
        steady = not depends_on_index(*said)
        return ShortForms(self._page, self._view, self._script.letters, said, steady=steady)

    def _role(self, term: WeightedFact) -> str:
        relation, fact = self._relations[term], term.fact
        name = fact.name if isinstance(fact, ListedFact) else ""
        if name in SILENT or is_about_domains(relation) or folded(term.weight) == ZERO:
            return "silent"
        if relation.op == "==":
            return "silent" if name == "mean_over" else "equation"
        return "dropped" if name in SIGNS or self._view.setting.is_plain(relation) else "added"

    def _with_role(self, role: str) -> list[WeightedFact]:
        return [term for term in self._terms if self._role(term) == role]

    @property
    def inequalities(self) -> list[Citation | ListedFact]:
        return list(dict.fromkeys(term.fact for term in self._with_role("added")))

    @property
    def equations(self) -> list[Citation | ListedFact]:
        return [term.fact for term in self._with_role("equation")]

    def name(self, fact: ListedFact) -> str:
        return name_of(self._page, self._view, fact)

    @property
    def is_evident(self) -> bool:
        """Whether it only restates its inequalities: no step is put in, and no new square made."""
        if self._has_only_squares_to_spare:
            return True
        said = [self.relation, *(self._relations[term] for term in self._with_role("added"))]
        norms = [p.args[0] for p in walk(*said) if isinstance(p, Op) and p.name == "norm"]
        closed = [vector for vector in norms if not free_variables(vector)]
        for term in self._merged(self._with_role("dropped")):
            if isinstance(term.fact, ListedFact) and term.fact.name == "norm_square":
                (vector,) = term.fact.args
                if not any(self._view.are_equal(s * vector, v) for v in closed for s in (1, -1)):
                    return False
        return not self._needs_lines

    @cached_property
    def _needs_lines(self) -> bool:
        """Whether the terms add up only once a step of the method is put in."""
        products = [(term.weight * gap(self._relations[term]), term.mean) for term in self._terms]
        total = joined("+", [call("mean", p) if is_mean else p for p, is_mean in products])
        plain = CheckerView(self._script.theorem, self._link.when, NO_STEPS)
        return not plain.are_equal(gap(self.relation), total)

    @property
    def _has_steps(self) -> bool:
        """At fixed indices the checker always puts the lines in, whether or not they are needed."""
        setting = self._view.setting
        firsts = {line.term for line in setting.lines}
        own = (
            term for term in terms(self.relation) if term.fixed and term.name in setting.assigned
        )
        return self._needs_lines or any(term not in firsts for term in own)

    @property
    def _has_only_squares_to_spare(self) -> bool:
        """Whether the right side is the left plus some of its own terms, which are squares."""
        squares = [x for s, x in summands(self.relation.right) if s == "+" and is_evident_square(x)]
        is_bare = bool(squares) and not self._with_role("added")
        plain = CheckerView(self._script.theorem, self._link.when, NO_STEPS)
        return is_bare and plain.are_equal(gap(self.relation), joined("+", squares))

    def text(
        self, source: Callable[[Citation], Provenance], goal: str, signs: SignGrounds
    ) -> tuple[str, str]:
        """The argument, and the words that refer to its result: `goal`, if that is given."""
        page, added, dropped = self._page, self._summands(source), self._dropped()
        shown = [summand for summand in added if not summand.source.is_shown]
        actions = [*self._adding(added, shown), *self._using(source)]
        supposed = list(map(self._script.letters.restored, self._supposed))
        text = f"Suppose that{page.phrase(chains(supposed), '.')}" if supposed else ""
        text += self._stated(shown) + self._on_noise()
        unclear = [part for summand in added for part in _unclear(summand.weight)]
        grounds = self._grounds(signs, [*unclear, *_unclear(dropped)])
        subject = "All weights are" if unclear else "What was dropped is"
        reason = grounds and f"{subject} non-negative {grounds}. "
        count = len(summands(dropped)) * (dropped != ZERO)
        left = self._script.letters.restored(self.relation.left)
        restated = Rel("<=" if added else "==", left, self._less(dropped))
        fits = width(page.line(restated)) < _MOST_LINES_RESTATED * page.room
        if count in _LAST and goal == CLAIM and fits and self.relation.op == "<=":
            text += sentence(actions) + page.display([restated], ".")
            if grounds and not unclear:
                return (
                    f"{text}{grounds[0].upper()}{grounds[1:]}, we may drop {_LAST[count]}. ",
                    goal,
                )
            return f"{text}{reason}Dropping {_LAST[count]} gives the claim. ", goal
        if count:
            noun = "the remainder" if self.relation.op == "<" else f"the term{'s' * (count > 1)}"
            actions.append(f"dropping {noun}{page.phrase([dropped])}".rstrip(" "))
        if goal:
            return f"{text}{sentence(actions) if actions else 'This is'} {goal}. {reason}", goal
        result = on_sides(self.relation, self._in_letters)
        when = [relation for relation in self._link.when if relation not in self._supposed]
        display, words = self._script.numbered([oriented(result)], when)
        return text + sentence(actions) + display + reason, words

    @cached_property
    def _supposed(self) -> list[Rel]:
        """Its own conditions on the iterates, such as an induction hypothesis."""
        known = tidy((*self._script.theorem.when, *self._script.case))
        own = (relation for relation in self._link.when if tidy([relation])[0] not in known)
        return [relation for relation in own if not self._view.setting.is_plain(relation)]

    def _in_letters(self, side: Expr) -> Expr:
        """With V at t + 1 for a run of terms that has its value, however they are written."""
        script = self._script
        parts = [part if sign == "+" else -part for sign, part in summands(side)]
        plain = CheckerView(script.theorem, self._link.when, NO_STEPS)
        for named in reversed(script.letters.given):
            later = moved(named, 1, fixed=False, index=script.theorem.index)
            for first, last in combinations(range(len(parts) + 1), 2):
                if last > first + 1 and plain.are_equal(joined("+", parts[first:last]), later):
                    parts[first:last] = [later]
                    break
        return script.letters.restored(joined("+", parts), with_letters=True)

    def _grounds(self, signs: SignGrounds, unclear: Sequence[Expr]) -> str:
        """Of all that the signs rest on, what speaks of the brackets with a minus in them."""
        page, whole = self._page, self._script.theorem.integers
        names = {*symbols(*unclear), *sequence_names(*unclear)} - whole

        def bearing(relations: Sequence[Rel]) -> str:
            about = {r: {*symbols(r), *sequence_names(r)} for r in relations}
            most = max((len(own & names) for own in about.values()), default=0)
            own = (
                r for r, x in about.items() if x & names and (x <= names or len(x & names) == most)
            )
            return listed([page.math(chain) for chain in chains(own)])

        given, inductive = bearing(signs.given), bearing(signs.inductive)
        named = listed([page.math(part) for part in dict.fromkeys(_outermost_names(unclear))])
        clauses = [
            "in this case" * (bool(self._script.case) and not (named or inductive)),
            named and f"by the definition of {named}",
            given and f"since {given}",
            inductive and f"since {inductive} by induction",
        ]
        return (
            " and ".join(filter(None, clauses)).replace("case and since", "case, since")
            if unclear
            else ""
        )

    def _less(self, dropped: Expr) -> Expr:
        right = self._script.letters.restored(self.relation.right)
        parts = [-part if sign == "+" else part for sign, part in summands(dropped)]
        return joined("+", [right] * (right != ZERO) + parts)

    def _summands(self, source: Callable[[Citation], Provenance]) -> list[_Summand]:
        """Those that are displayed come first, with the same reasons side by side."""
        found: dict[tuple[Rel, Provenance], Expr] = {}
        for term in self._with_role("added"):
            fact = term.fact
            origin = Provenance(self.name(fact)) if isinstance(fact, ListedFact) else source(fact)
            if self._relations[term] in tidy(self._supposed):
                origin = Provenance("the supposed bound", is_shown=True)
            key = self._forms.relation(self._relations[term]), origin
            found[key] = found[key] + term.weight if key in found else term.weight
        order = [origin for _, origin in found]
        keys = sorted(found, key=lambda key: (key[1].is_shown, order.index(key[1])))
        return [_Summand(self._forms.scalar(found[key]), *key) for key in keys]

    def _stated(self, shown: Sequence[_Summand]) -> str:
        if not shown:
            return ""
        runs = [(words, len(list(run))) for words, run in groupby(s.source.words for s in shown)]
        named = [words + _TIMES.get(n, f" ({n} times)") * (n > 1) for words, n in runs]
        reasons = runs[0][0] if len(runs) == 1 else listed(named)
        relations = [oriented(summand.relation) for summand in shown]
        notes = list(self._subgradients(relations))
        display = self._page.display([chains([r])[0] for r in relations], "," if notes else ".")
        text = f"By {reasons},{display}" if all(words for words, _ in runs) else f"We have{display}"
        return text + (f"where {listed(notes)}. " if notes else "")

    def _subgradients(self, relations: Sequence[Rel]) -> Iterator[str]:
        math = self._page.math
        for part in dict.fromkeys(walk(*relations)):
            if isinstance(part, Op) and part.name in ("slope", "share"):
                function, point = part.args
                if part.name == "share" and self._script.is_new(part):
                    role = f"that certifies optimality of {math(point)}"
                    yield f"{math(part)} is the subgradient of {math(function)} {role}"
                elif part.name == "slope" and self._script.is_new((part.name, function)):
                    yield f"{math(part)} denotes a subgradient of {math(function)} at {math(point)}"

    def _adding(self, every: Sequence[_Summand], shown: Sequence[_Summand]) -> Iterator[str]:
        page, weights = self._page, [summand.weight for summand in every]
        names = [summand.source.words for summand in every if summand.source.is_shown]
        names = ["these" if len(shown) > 1 else "this"] * bool(shown) + names
        if len(every) == 1 and weights != [ONE]:
            yield f"multiplying {names[0]} by{page.phrase(weights)}".rstrip(" ")
        elif len(every) == 1:
            yield from [f"using {names[0]}"] * (not shown)
        elif set(weights) == {ONE}:
            yield f"adding {listed(names)}"
        elif len(set(weights)) == 1:
            yield f"adding {listed(names)}"
            yield f"multiplying by{page.phrase(weights[:1])}".rstrip(" ")
        elif every:
            yield f"adding {listed(names)} with the weights{page.phrase(weights)}".rstrip(" ")
        if self._view.has_draws and any(t.mean for t in self._with_role("added")):
            yield "taking expectations"

    def _using(self, source: Callable[[Citation], Provenance]) -> Iterator[str]:
        if self._has_steps:
            yield "substituting the update"
        equations = []
        for term in self._with_role("equation"):
            fact, relation = term.fact, self._relations[term]
            if isinstance(fact, ListedFact):
                equations.append(self.name(fact))
            elif (origin := source(fact)).is_shown or not self._view.setting.is_plain(relation):
                equations.append(origin.words)
            elif sequence_names(relation) or not isinstance(fact.source, Link):
                equations.append(self._page.phrase([self._forms.equation(relation)]).strip(" "))
        equations = list(filter(None, equations))
        if equations:
            yield f"using {listed(list(dict.fromkeys(equations)))}"
        elif not (self._has_steps or self._with_role("added")):
            yield "expanding"

    def _on_noise(self) -> str:
        """Why cross terms vanish, for the draws that have not been explained."""
        script, page = self._script, self._page
        said = [self.relation, *self._relations.values()]
        has_means = any(isinstance(part, Op) and part.name == "mean" for part in walk(*said))
        if not (has_means or any(term.mean for term in self._terms)) or not self._has_steps:
            return ""
        drawn = CheckerView(script.theorem, self._link.when, self._depth).draws_in(*said)
        letter = VectorName(next(free_letters(page, script.theorem, "vuzw", script.letters.given)))
        new = [draw for draw in drawn if isinstance(draw, Term) and script.is_new(draw)]
        text, crosses = "", dict[Expr, Expr]()
        for draw in new:
            match self._view.line(draw):
                case Op("unbiased", (centre, _)):
                    expected = self._forms.vector(centre)
                    noise = draw if expected == ORIGIN else folded(draw - expected)
                    crosses[draw] = call("mean", call("dot", noise, letter))
                case Op("bernoulli", (chance,)):
                    sides = [self._forms.scalar(side) for side in (chance, 1 - chance)]
                    text += f"The two outcomes of {page.math(draw)} are averaged with the weights"
                    text += page.phrase(sides, ".")
                case _:
                    copy = MapName(draw.name)
                    mean = MapName(self._view.setting.declared[draw.name].of[0])
                    means = [
                        Rel("==", call("mean", call(op, copy, letter)), call(op, mean, letter))
                        for op in ("apply", "grad")
                    ]
                    text += f"Since {page.math(draw)} is drawn afresh, it may be replaced by "
                    text += f"{page.math(copy)} under an expectation, and{page.phrase(means)}"
                    text += f"for each fixed {page.math(letter)}. "
        if crosses:
            names, s = listed([page.math(draw) for draw in crosses]), "s" * (len(crosses) > 1)
            text += f"Since {names} {'are' if s else 'is'} unbiased, the cross term{s}"
            text += (
                f"{page.phrase(list(crosses.values()))}{'vanish' if s else 'vanishes'} whenever "
            )
            text += f"{page.math(letter)} is known before the draw. "
        return text

    def _merged(self, dropped: list[WeightedFact]) -> list[WeightedFact]:
        """A mean and a variance with the same weight are one second moment."""
        equal = self._view.are_equal
        for first, second in combinations(dropped, 2):
            match first.fact, second.fact:
                case ListedFact("norm_square", (u,)), ListedFact("norm_square", (v,)):
                    if not (first.mean or second.mean) or not equal(
                        call("mean", call("dot", u, v)), ZERO
                    ):
                        continue
                    for vector in (u + v, u - v):
                        whole = replace(first, fact=ListedFact("norm_square", (vector,)), mean=True)
                        parts = [self._forms.square(ONE, x) for x in (vector, u, v)]
                        joint, *apart = (width(self._page.printer(part)) for part in parts)
                        if equal(first.weight, second.weight) and joint < max(apart):
                            return self._merged(
                                [whole, *(t for t in dropped if t not in (first, second))]
                            )
        return dropped

    def _dropped(self) -> Expr:
        """What the relation has to spare, with one expectation round all that is random."""
        sure: list[Expr] = []
        for term in self._merged(self._with_role("dropped")):
            fact = term.fact
            if isinstance(fact, ListedFact) and fact.name == "norm_square":
                part = self._forms.square(term.weight, fact.args[0])
            else:
                slack = self._forms.formula(gap(self._relations[term]))
                if self._view.setting.is_plain(term.weight, slack) and not _is_square(slack):
                    part = self._forms.scalar(term.weight * slack)
                    part = part if len(summands(part)) == 1 else Op("*", (part,))
                else:
                    part = scaled_by(self._forms.scalar(term.weight), slack)
            part = self._forms.averaged(part) if term.mean else part
            sure += [part] * (part != ZERO)
        return joined("+", sure)


def is_about_domains(relation: Rel) -> bool:
    """Whether it says only that a formula is defined, or that a point lies in a set."""
    outside = any(isinstance(part, Op) and part.name == "outside" for part in walk(relation))
    return outside or (relation.op == "==" and expand(relation.left) == expand(relation.right))


def oriented(relation: Rel) -> Rel:
    """What is estimated stands on the left, and a bare number on the right."""

    def rank(side: Expr) -> tuple[bool, bool]:
        measures = ("apply", "norm", "dot", "mean")
        is_measured = any(isinstance(p, Op) and p.name in measures for p in walk(side))
        return isinstance(side, Num), not (is_measured or terms(side))

    left, right = relation.left, relation.right
    if rank(left) != rank(right):
        return turned(relation) if rank(left) > rank(right) else relation
    is_bound_from_below = len(summands(right)) == 1 < len(summands(left))
    return turned(relation) if is_bound_from_below and _is_value(right) else relation


def is_evident_square(formula: Expr) -> bool:
    """Whether it is made of norms and parameters, with no minus outside a norm."""
    match formula:
        case Op("norm"):
            return True
        case Op("neg" | "apply" | "dot"):
            return False
        case Num(value):
            return value >= 0
        case Over(_, body):
            return is_evident_square(body)
    return all(is_evident_square(part) for part in children(formula) if isinstance(part, Expr))


def _is_value(formula: Expr) -> bool:
    return isinstance(formula, Op) and formula.name == "apply"


def _is_square(formula: Expr) -> bool:
    return isinstance(formula, Op) and formula.name == "^"


def _unclear(formula: Expr) -> list[Expr]:
    """The brackets with a minus in them, among the coefficients of a sum of products."""
    if not isinstance(formula, Op) or not is_arithmetic(formula):
        return []
    if formula.name == "^" and formula.args[1] == lift(2):
        return []
    if any(sign == "-" for sign, _ in summands(formula)):
        return [formula]
    return [bracket for argument in formula.args for bracket in _unclear(argument)]


def _outermost_names(formulas: Iterable[Expr | Rel]) -> Iterator[Named]:
    for formula in formulas:
        yield from [formula] if isinstance(formula, Named) else _outermost_names(children(formula))
