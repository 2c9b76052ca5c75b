"""The lemmas of a proof as a Coq script, with one `assert` for each fact."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import cast

from proofs.certificate.encoding import fact_ids
from proofs.certificate.proof import (
    ABSURD,
    ByAlgebra,
    ByAssumption,
    ByAttainment,
    ByCases,
    ByCondition,
    ByCongruence,
    ByDefinedTerms,
    ByDefinition,
    ByExpSeries,
    ByHypothesis,
    ByIndexRange,
    ByListedLemma,
    ByPiSeries,
    ByRecall,
    ByTerms,
    ComputedPosition,
    Fact,
    FactBlock,
    Lemma,
    Position,
)
from proofs.checker.lemmas import LEMMAS
from proofs.checker.series import exp_terms_needed, pairs_needed
from proofs.coq.assertions import Assertions
from proofs.coq.congruence import congruence
from proofs.coq.formulas import ATOM, CoqPrinter, as_checked, digits
from proofs.coq.indices import INTEGERS, REALS
from proofs.coq.library import letters, patterns
from proofs.coq.names import about, label
from proofs.coq.termwise import termwise
from proofs.formula.tree import (
    PI,
    Expr,
    Num,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    children,
    substitute,
    walk,
    whole_number,
)


def restated(proof: str) -> str:
    return f"ltac:(restate {proof})"


def conjunct(proof: str, number: int, count: int) -> str:
    """Part `number` of a proof of `count` relations joined by /\\."""
    for _ in range(number):
        proof = f"(proj2 {proof})"
    return proof if number == count - 1 else f"(proj1 {proof})"


def conclude(proofs: Sequence[str]) -> str:
    """The tactic that proves a conjunction from proofs of its parts."""
    tactics = [f"restate {proof}" for proof in reversed(proofs)]
    return reduce(lambda rest, first: f"split; [{first} | {rest}]", tactics) + "."


def braced(lines: Iterable[str]) -> list[str]:
    first, *rest = lines
    block = [f"{{ {first}", *(f"  {line}" for line in rest)]
    return [*block[:-1], f"{block[-1]} }}"]


def range_hypotheses(printer: CoqPrinter) -> list[str]:
    """Their names, for the index t."""
    return [about("whole", printer.names[T])] * (printer.indexing == REALS) + ["in_range"]


def in_range(position: Position | ComputedPosition, known: Assertions, bounds: int = 1) -> str:
    """An index, and proofs that it is one. The induction hypothesis has two `bounds`."""
    printer = known.printer
    if isinstance(position, ComputedPosition):
        index = as_checked(position.index)
        proofs = [restated(known.name(bound)) for bound in position.bounds]
    elif printer.indexing == REALS:
        index = position.of(T)
        proofs = ["ltac:(first [clear - in_range | clear]; lra)"] * bounds
    else:
        return f"{printer.place(position.offset, fixed=position.fixed)} ltac:(lia)"
    return " ".join([printer.formula(index, ATOM), known.integer(index), *proofs])


def prove_lemma(lemmas: Sequence[Lemma], start: int, known: Assertions) -> list[str]:
    """State and prove the last of the lemmas."""
    lemma, printer, t = lemmas[-1], known.printer, known.printer.names[T]
    indexing = printer.indexing
    when, statement = (
        [printer.relation(as_checked(relation)) for relation in part]
        for part in (lemma.when, lemma.statement)
    )
    variables = [f"forall {n} : R, integer {n}" for n in map(printer.formula, lemma.variables)]
    claim = " -> ".join([indexing.at_least(start, t), *variables, *when, " /\\ ".join(statement)])
    head = f"assert ({label('lemma', len(lemmas) - 1)} : forall {t} : {indexing.type}, {claim})."
    every = [t, *range_hypotheses(printer)]
    if not lemma.bases and indexing != REALS:
        return [head, *braced(_Script(lemmas, start, Position(0)).prove(lemma.step, known, every))]
    number = (INTEGERS if indexing == REALS else indexing).literal
    # The checker lets a base case mention t, of which it knows only that it is an integer.
    any_index = f"pose proof {indexing.literal(0)} as {t}."
    if indexing == REALS:
        any_index = f"destruct some_integer as [{t} {about('whole', t)}]."
    lines = [f"refine ({indexing.type}_induction {number(start)} _ _)."]
    for index, block in enumerate(lemma.bases, start):
        lines.append(f"refine ({indexing.type}_base {number(index)} _ _ _).")
        base = _Script(lemmas, start, Position(index, fixed=True)).prove(block, known, ["earlier"])
        lines += braced([any_index, *base])
    if lemma.bases:
        lines.append(f"refine ({indexing.type}_step {number(index)} _ _).")
    step = _Script(lemmas, start, Position(1 if lemma.bases else 0))
    return [head, *braced(lines + step.prove(lemma.step, known, [*every, "earlier"]))]


@dataclass(frozen=True)
class _Script:
    """Proves the last of `lemmas` at the index `target`."""

    lemmas: Sequence[Lemma]
    start: int
    target: Position

    def prove(self, block: FactBlock, outer: Assertions, introduced: list[str]) -> list[str]:
        lemma, known = self.lemmas[-1], replace(outer.branch(), numbers=fact_ids(block))
        conditions = [label("when", number) for number in range(len(lemma.when))]
        names = map(known.printer.formula, lemma.variables)
        variables = [word for name in names for word in (name, about("whole", name))]
        intros = f"intros {' '.join(introduced + variables + conditions)}."
        return [intros, *self._block(block, known, self._at_target(lemma.statement), {})]

    def _at_target(self, relations: Iterable[Rel]) -> list[Rel]:
        return [as_checked(self.target.of(relation)) for relation in relations]

    def _block(
        self, block: FactBlock, known: Assertions, goals: list[Rel], assumed: Mapping[Rel, str]
    ) -> list[str]:
        lines = []
        for fact in block:
            claim = as_checked(fact.claim)
            lines.append(f"assert ({known.name(fact)} : {known.printer.relation(claim)}).")
            match fact.rule:
                case ByCases() as rule:
                    lines += braced(self._cases(rule, fact, known))
                case ByTerms() | ByAttainment() as rule:
                    lines += braced(self._over_a_range(rule, fact.claim, known))
                case _:
                    lines += braced([f"{self._tactic(fact, claim, known, assumed)}."])
            known.claims[fact] = claim
        if absurd := known.find(ABSURD):
            return [*lines, f"destruct (Rlt_irrefl 0 {absurd})."]
        return [*lines, conclude([str(known.find(goal)) for goal in goals])]

    def _cases(self, rule: ByCases, fact: Fact, known: Assertions) -> Iterator[str]:
        on, case = as_checked(rule.on), label("case", known.numbers[fact])
        sides = " ".join(known.printer.formula(side, ATOM) for side in (on.left, on.right))
        yield f"destruct (Rle_or_lt {sides}) as [{case} | {case}]."
        for block, condition in zip(rule.cases, rule.conditions, strict=True):
            assumed = {as_checked(condition): case}
            yield from braced(self._block(block, known.branch(), [as_checked(fact.claim)], assumed))

    def _over_a_range(
        self, rule: ByTerms | ByAttainment, claim: Rel, known: Assertions
    ) -> list[str]:
        over, k = cast("Over", as_checked(rule.over)), known.printer.formula(rule.variable)
        low, high, reached = (about(kind, k) for kind in ("low", "high", "reached"))
        assumed = {
            Rel("<=", over.low, rule.variable): low,
            Rel("<=", rule.variable, over.high): high,
        }
        limits = [known.integer(over.low), known.integer(over.high)]
        arguments = " ".join(limits + [known.name(premise) for premise in rule.premises])
        introduced = [k, about("whole", k), low, high]
        if isinstance(rule, ByTerms):
            lemma, goals = termwise(claim, rule, known.printer)
            opening = f"refine ({lemma} {arguments} _); intros {' '.join(introduced)}."
        else:
            term = substitute(rule.over.body, {rule.over.variable: rule.variable})
            assumed[as_checked(Rel("==", rule.over, term))], goals = reached, [claim]
            lemma = f"{over.name}_attained {known.printer.function(over.variable, over.body)}"
            opening = f"destruct ({lemma} {arguments}) as ({' & '.join([*introduced, reached])})."
        return [
            opening,
            *self._block(rule.block, known.branch(), list(map(as_checked, goals)), assumed),
        ]

    def _tactic(self, fact: Fact, claim: Rel, known: Assertions, assumed: Mapping[Rel, str]) -> str:
        match fact.rule:
            case ByHypothesis() as rule:
                return f"restate {self._hypothesis(rule, known)}"
            case ByRecall() as rule:
                return f"restate {self._recall(rule, known)}"
            case ByCondition():
                return (
                    f"restate {label('when', self._at_target(self.lemmas[-1].when).index(claim))}"
                )
            case ByIndexRange() if known.printer.indexing == REALS:
                return "restate in_range"
            case ByIndexRange():
                return f"restate ({known.printer.indexing.type}_range in_range)"
            case ByAssumption():
                return f"restate {assumed[claim]}"
            case ByDefinition(name, index):
                definition = about("definition", known.printer.names[Term(name)])
                return f"restate ({definition} {known.printer.formula(as_checked(index), ATOM)})"
            case ByCongruence(premises):
                return f"restate {congruence(claim, premises, known)}"
            case ByDefinedTerms():
                return "reflexivity"
            case ByExpSeries():
                return _bound_on_exp(claim)
            case ByPiSeries():
                return _bound_on_pi(claim)
            case ByAlgebra() as rule:
                return known.algebra(claim, rule)
            case ByListedLemma() as rule:
                return f"restate {_instance(rule, claim, known)}"
        raise TypeError(f"the rule `{fact.rule.keyword}` has no tactic")

    def _hypothesis(self, rule: ByHypothesis, known: Assertions) -> str:
        hypothesis = label(rule.source, rule.number)
        if rule.at is None:
            return hypothesis
        if isinstance(rule.at, Position) and known.printer.indexing.covers_all_from(self.start):
            return f"({hypothesis} {known.printer.place(rule.at.offset, fixed=rule.at.fixed)})"
        return f"({hypothesis} {in_range(rule.at, known)})"

    def _recall(self, rule: ByRecall, known: Assertions) -> str:
        is_earlier = rule.lemma == len(self.lemmas) - 1
        arguments = ["earlier" if is_earlier else label("lemma", rule.lemma)]
        arguments.append(in_range(rule.at, known, bounds=1 + is_earlier))
        for value in map(as_checked, rule.values):
            arguments += [known.printer.formula(value, ATOM), known.integer(value)]
        arguments += [restated(known.name(premise)) for premise in rule.premises]
        count = len(self.lemmas[rule.lemma].statement)
        return conjunct(f"({' '.join(arguments)})", rule.number, count)


def _instance(rule: ByListedLemma, claim: Rel, known: Assertions) -> str:
    """A listed lemma with every argument spelt out, so that Coq has nothing to find."""
    relations = [*(known.claims[premise] for premise in rule.premises), claim]
    values = dict(_letters_in(patterns(rule.name), relations))
    over = values.get("f(k)")
    arguments = [
        *([known.printer.function(over.variable, over.body)] if isinstance(over, Over) else []),
        *(known.printer.formula(values[letter], ATOM) for letter in letters(rule.name)),
        *(known.integer(values[letter]) for letter in LEMMAS[rule.name].integers),
        *(f"(numeral_literal {whole_number(values[n])})" for n in LEMMAS[rule.name].numerals),
        *(restated(known.name(premise)) for premise in rule.premises),
    ]
    return f"({rule.name} {' '.join(arguments)})"


def _letters_in(
    general: Sequence[Expr | Rel], instances: Sequence[Expr | Rel]
) -> Iterator[tuple[str, Expr]]:
    """What stands for each letter. The checker has seen that these are instances."""
    for pattern, instance in zip(general, instances, strict=True):
        if isinstance(pattern, Sym) and isinstance(instance, Expr):
            yield pattern.name, instance
        elif not isinstance(pattern, TermAt):
            if (
                isinstance(pattern, Over)
                and isinstance(instance, Over)
                and pattern.body == TermAt("f", pattern.variable)
            ):
                yield "f(k)", instance
            yield from _letters_in(children(pattern), children(instance))


def _bound_on_pi(claim: Rel) -> str:
    """Coq sums the very terms that the checker did, so it confirms each bound that was accepted."""
    (bound,) = (side.value for side in (claim.left, claim.right) if isinstance(side, Num))
    is_lower = claim.right == PI
    pairs = pairs_needed(bound, is_lower=is_lower) or 0
    fraction = f"({digits(bound.numerator)}) {digits(bound.denominator)}"
    return f"bound_pi (Pi.{'above' if is_lower else 'below'} {pairs - 1} {fraction})"


def _bound_on_exp(claim: Rel) -> str:
    is_lower = isinstance(claim.left, Num)
    sides = (claim.left, claim.right) if is_lower else (claim.right, claim.left)
    bound, x = (part.value for part in walk(*sides) if isinstance(part, Num))
    terms = exp_terms_needed(x, bound, is_lower=is_lower)
    fractions = " ".join(f"({digits(r.numerator)}) {digits(r.denominator)}" for r in (x, bound))
    return f"bound_exp (Exp.{'above' if is_lower else 'below'} {terms} {fractions})"
