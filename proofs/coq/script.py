"""The lemmas of a proof as a Coq script, with one `assert` for each fact."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from proofs.certificate.encoding import fact_ids
from proofs.certificate.proof import (
    ABSURD,
    ByAlgebra,
    ByAssumption,
    ByCases,
    ByCondition,
    ByHypothesis,
    ByIndexRange,
    ByListedLemma,
    ByPiSeries,
    ByRecall,
    Fact,
    FactBlock,
    Lemma,
    Position,
)
from proofs.checker.lemmas import LEMMAS
from proofs.checker.series import pairs_needed
from proofs.coq.assertions import Assertions
from proofs.coq.formulas import ATOM, as_checked, digits
from proofs.coq.library import letters, patterns
from proofs.coq.names import label
from proofs.formula.tree import PI, Expr, Num, Rel, Sym, T, children, whole_number

IN_RANGE = "ltac:(lia)"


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


def prove_lemma(lemmas: Sequence[Lemma], start: int, known: Assertions) -> list[str]:
    """State and prove the last of the lemmas."""
    lemma, printer, t = lemmas[-1], known.printer, known.printer.names[T]
    indexing = printer.indexing
    when, statement = (
        [printer.relation(as_checked(relation)) for relation in part]
        for part in (lemma.when, lemma.statement)
    )
    claim = " -> ".join([indexing.at_least(start, t), *when, " /\\ ".join(statement)])
    head = f"assert ({label('lemma', len(lemmas) - 1)} : forall {t} : {indexing.type}, {claim})."
    if not lemma.bases:
        direct = _Script(lemmas, start, Position(0))
        return [head, *braced(direct.prove(lemma.step, known, [t, "in_range"]))]
    lines = [f"refine ({indexing.type}_induction _ _ _)."]
    for index, block in enumerate(lemma.bases, start):
        lines.append(f"refine ({indexing.type}_base {indexing.literal(index)} _ _ _).")
        # The checker lets a base case mention t, of which it knows only that it is an integer.
        base = _Script(lemmas, start, Position(index, fixed=True)).prove(block, known, ["earlier"])
        lines += braced([f"pose proof {indexing.literal(0)} as {t}.", *base])
    lines.append(f"refine ({indexing.type}_step {indexing.literal(index)} _ _).")
    step = _Script(lemmas, start, Position(1))
    return [head, *braced(lines + step.prove(lemma.step, known, [t, "in_range", "earlier"]))]


@dataclass(frozen=True)
class _Script:
    """Proves the last of `lemmas` at the index `target`."""

    lemmas: Sequence[Lemma]
    start: int
    target: Position

    def prove(self, block: FactBlock, outer: Assertions, introduced: list[str]) -> list[str]:
        lemma, known = self.lemmas[-1], replace(outer.branch(), numbers=fact_ids(block))
        conditions = [label("when", number) for number in range(len(lemma.when))]
        intros = f"intros {' '.join(introduced + conditions)}."
        return [intros, *self._block(block, known, self._at_target(lemma.statement), "")]

    def _at_target(self, relations: Iterable[Rel]) -> list[Rel]:
        return [self.target.of(as_checked(relation)) for relation in relations]

    def _block(self, block: FactBlock, known: Assertions, goals: list[Rel], case: str) -> list[str]:
        lines = []
        for fact in block:
            claim = as_checked(fact.claim)
            lines.append(f"assert ({known.name(fact)} : {known.printer.relation(claim)}).")
            if isinstance(fact.rule, ByCases):
                lines += braced(self._cases(fact.rule, claim, known))
            else:
                lines += braced([f"{self._tactic(fact, claim, known, case)}."])
            known.claims[fact] = claim
        if absurd := known.find(ABSURD):
            return [*lines, f"destruct (Rlt_irrefl 0 {absurd})."]
        return [*lines, conclude([str(known.find(goal)) for goal in goals])]

    def _cases(self, rule: ByCases, claim: Rel, known: Assertions) -> Iterator[str]:
        on, case = as_checked(rule.on), label("case", len(known.claims))
        sides = " ".join(known.printer.formula(side, ATOM) for side in (on.left, on.right))
        yield f"destruct (Rle_or_lt {sides}) as [{case} | {case}]."
        for block in rule.cases:
            yield from braced(self._block(block, known.branch(), [claim], case))

    def _tactic(self, fact: Fact, claim: Rel, known: Assertions, case: str) -> str:
        match fact.rule:
            case ByHypothesis() as rule:
                return f"restate {self._hypothesis(rule, known)}"
            case ByRecall() as rule:
                return f"restate {self._recall(rule, known)}"
            case ByCondition():
                return (
                    f"restate {label('when', self._at_target(self.lemmas[-1].when).index(claim))}"
                )
            case ByIndexRange():
                return f"restate ({known.printer.indexing.type}_range in_range)"
            case ByAssumption():
                return f"exact {case}"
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
        in_range = "" if known.printer.indexing.covers_all_from(self.start) else f" {IN_RANGE}"
        return f"({hypothesis} {_index(rule.at, known)}{in_range})"

    def _recall(self, rule: ByRecall, known: Assertions) -> str:
        lemma = "earlier" if rule.lemma == len(self.lemmas) - 1 else label("lemma", rule.lemma)
        premises = [restated(known.name(premise)) for premise in rule.premises]
        applied = " ".join([lemma, _index(rule.at, known), IN_RANGE, *premises])
        return conjunct(f"({applied})", rule.number, len(self.lemmas[rule.lemma].statement))


def _instance(rule: ByListedLemma, claim: Rel, known: Assertions) -> str:
    """A listed lemma with every argument spelt out, so that Coq has nothing to find."""
    relations = [*(known.claims[premise] for premise in rule.premises), claim]
    values = dict(_letters_in(patterns(rule.name), relations))
    arguments = [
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
        else:
            yield from _letters_in(children(pattern), children(instance))


def _bound_on_pi(claim: Rel) -> str:
    """Coq sums the very terms that the checker did, so it confirms each bound that was accepted."""
    (bound,) = (side.value for side in (claim.left, claim.right) if isinstance(side, Num))
    is_lower = claim.right == PI
    pairs = pairs_needed(bound, is_lower=is_lower) or 0
    fraction = f"({digits(bound.numerator)}) {digits(bound.denominator)}"
    return f"bound_pi (Pi.{'above' if is_lower else 'below'} {pairs - 1} {fraction})"


def _index(position: Position, known: Assertions) -> str:
    return known.printer.place(position.offset, fixed=position.fixed)
