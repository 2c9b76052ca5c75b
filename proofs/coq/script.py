"""The lemmas of a certificate as a Coq script, with one `assert` for each fact."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from proofs.certificate.encoding import encode
from proofs.checker.formulas import PI, Formula, Place, Relation, move, read_relation
from proofs.checker.lemmas import LEMMAS, matches
from proofs.checker.pi import pairs_needed
from proofs.coq.formulas import ATOM, digits, from_checker, relation_from_checker, whole_number
from proofs.coq.library import SIDE_CONDITIONS, letters
from proofs.coq.scope import Scope, label
from proofs.formula.tree import ZERO, Rel, T

ABSURD = Rel("<", ZERO, ZERO)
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


def prove_lemma(lemmas: Sequence[Any], start: int, scope: Scope) -> list[str]:
    """State and prove the last of the lemmas."""
    lemma, printer, t = lemmas[-1], scope.printer, scope.printer.names[T]
    indexing = printer.indexing
    when, statement = (
        [printer.relation(_read(relation)) for relation in lemma[part]]
        for part in ("when", "statement")
    )
    claim = " -> ".join([indexing.at_least(start, t), *when, " /\\ ".join(statement)])
    head = f"assert ({label('lemma', len(lemmas) - 1)} : forall {t} : {indexing.type}, {claim})."
    if not lemma["bases"]:
        direct = Obligation(lemmas, start, ("shift", 0))
        return [head, *braced(direct.prove(lemma["step"], scope, [t, "in_range"]))]
    lines = [f"refine ({indexing.type}_induction _ _ _)."]
    for index, block in enumerate(lemma["bases"], start):
        lines.append(f"refine ({indexing.type}_base {indexing.literal(index)} _ _ _).")
        # The checker lets a base case mention t, of which it knows only that it is an integer.
        base = Obligation(lemmas, start, ("fixed", index)).prove(block, scope, ["earlier"])
        lines += braced([f"pose proof {indexing.literal(0)} as {t}.", *base])
    lines.append(f"refine ({indexing.type}_step {indexing.literal(index)} _ _).")
    step = Obligation(lemmas, start, ("shift", 1))
    return [head, *braced(lines + step.prove(lemma["step"], scope, [t, "in_range", "earlier"]))]


@dataclass(frozen=True)
class Obligation:
    """To prove the last of `lemmas` at the index `target`."""

    lemmas: Sequence[Any]
    start: int
    target: Place

    def prove(self, block: Any, outer: Scope, introduced: list[str]) -> list[str]:
        conditions = [label("when", n) for n in range(len(self.lemmas[-1]["when"]))]
        intros = f"intros {' '.join(introduced + conditions)}."
        return [intros, *self._block(block, outer.branch(), self._at_target("statement"), "")]

    def _at_target(self, part: str) -> list[Rel]:
        moved = (move(read_relation(data), self.target) for data in self.lemmas[-1][part])
        return list(map(relation_from_checker, moved))

    def _block(self, block: Any, scope: Scope, goals: list[Rel], case: str) -> list[str]:
        lines = []
        for fact in block:
            claim = _read(fact["claim"])
            lines.append(f"assert ({label('fact', fact['id'])} : {scope.printer.relation(claim)}).")
            if fact["rule"] == "cases":
                lines += braced(self._cases(fact, claim, scope))
            else:
                lines += braced([f"{self._tactic(fact, claim, scope, case)}."])
            scope.facts[fact["id"]] = claim
        if absurd := scope.find(ABSURD):
            return [*lines, f"destruct (Rlt_irrefl 0 {absurd})."]
        return [*lines, conclude([str(scope.find(goal)) for goal in goals])]

    def _cases(self, fact: Any, claim: Rel, scope: Scope) -> Iterator[str]:
        on, case = _read(fact["on"]), label("case", len(scope.facts))
        sides = " ".join(scope.printer.formula(side, ATOM) for side in (on.left, on.right))
        yield f"destruct (Rle_or_lt {sides}) as [{case} | {case}]."
        for block in fact["cases"]:
            yield from braced(self._block(block, scope.branch(), [claim], case))

    def _tactic(self, fact: Any, claim: Rel, scope: Scope, case: str) -> str:
        indexing = scope.printer.indexing
        match fact["rule"]:
            case "given":
                hypothesis = label(fact["source"], fact["number"])
                if fact["at"] is None:
                    return f"restate {hypothesis}"
                in_range = "" if indexing.covers_all_from(self.start) else f" {IN_RANGE}"
                return f"restate ({hypothesis} {_index(fact['at'], scope)}{in_range})"
            case "recall":
                return f"restate {self._recall(fact, scope)}"
            case "when":
                return f"restate {label('when', self._at_target('when').index(claim))}"
            case "index":
                return f"restate ({indexing.type}_range in_range)"
            case "case":
                return f"exact {case}"
            case "pi":
                return _bound_on_pi(read_relation(fact["claim"]))
            case "algebra":
                return scope.algebra(claim, fact["multiplier"], fact["term"])
        return _instance(fact, scope)

    def _recall(self, fact: Any, scope: Scope) -> str:
        number = fact["lemma"]
        lemma = "earlier" if number == len(self.lemmas) - 1 else label("lemma", number)
        premises = [restated(label("fact", premise)) for premise in fact["premises"]]
        applied = " ".join([lemma, _index(fact["at"], scope), IN_RANGE, *premises])
        return conjunct(f"({applied})", fact["number"], len(self.lemmas[number]["statement"]))


def _instance(fact: Any, scope: Scope) -> str:
    """Apply a listed lemma with every argument spelt out, so that Coq has nothing to find."""
    name, lines = fact["name"], LEMMAS[fact["name"]]
    patterns = [line for line in lines if line[0] not in SIDE_CONDITIONS]
    relations = [*(encode(scope.facts[number]) for number in fact["premises"]), fact["claim"]]
    found: dict[str, Formula] = {}
    for pattern, relation in zip(patterns, relations, strict=True):
        matches(pattern, read_relation(relation), found)
    values = {letter: from_checker(found[letter]) for letter in letters(name)}
    arguments = [scope.printer.formula(value, ATOM) for value in values.values()]
    premises = iter(fact["premises"])
    for kind, letter, *_ in lines[:-1]:
        if kind == "integer":
            arguments.append(scope.integer(values[letter]))
        elif kind == "numeral":
            arguments.append(f"(numeral_literal {whole_number(values[letter])})")
        else:
            arguments.append(restated(label("fact", next(premises))))
    return f"restate ({name} {' '.join(arguments)})"


def _bound_on_pi(claim: Relation) -> str:
    """Coq sums the very terms that the checker did, so it confirms each bound that was accepted."""
    _, left, right = claim
    side, bound = ("above", left) if right == PI else ("below", right)
    fraction = f"({digits(bound.numerator)}) {digits(bound.denominator)}"
    return f"bound_pi (Pi.{side} {pairs_needed(claim) - 1} {fraction})"


def _index(place: Any, scope: Scope) -> str:
    return scope.printer.place(place[1], fixed=place[0] == "fixed")


def _read(relation: Any) -> Rel:
    return relation_from_checker(read_relation(relation))
