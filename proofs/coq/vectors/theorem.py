"""A theorem about vectors, or its scalar part, with a comment that says what Coq takes as given."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from proofs.certificate.encoding import encode_theorem
from proofs.certificate.vector_proof import Link, VectorProof
from proofs.checker import read_theorem
from proofs.checker.vectors.timeline import Timeline
from proofs.coq.indices import NotExportable
from proofs.coq.names import identifier, label
from proofs.coq.script import braced
from proofs.coq.statement import AT_EVERY_INDEX, CoqStatement, abbreviations
from proofs.coq.vectors.declarations import CoqDeclarations, CoqHypothesis
from proofs.coq.vectors.links import CoqLink, CoqLinks
from proofs.coq.vectors.printer import COMPANIONS, MAPS, SPACE, VectorPrinter
from proofs.coq.vectors.scalar_part import ScalarPart, formulas_of, is_stochastic
from proofs.coq.vectors.scope import for_every
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    MapName,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    sequence_names,
    symbols,
)
from proofs.one_step.quantities import restored
from proofs.study.conjecture import Conjecture
from proofs.study.setting import Setting

LONG = 96
TYPES = {"function": "{E} -> R", "operator": "{E} -> {E}", "convex_set": "{E} -> Prop"}


def vector_theorem(proof: VectorProof, conjecture: Conjecture) -> list[str]:
    """`conjecture` is the proof's theorem, perhaps with abbreviations."""
    proof, meanings = replace(proof, theorem=conjecture), None
    if is_stochastic(proof):
        part = ScalarPart.of(proof)
        proof, meanings = part.proof, part.meanings
    theorem, setting = proof.theorem, proof.theorem.setting or Setting()
    nodes = [*formulas_of(proof), *map(Sym, sorted(theorem.integers))]
    printer = VectorPrinter.naming(nodes, setting, theorem.index)
    checked = read_theorem(encode_theorem(theorem))
    assert checked.declared

    def is_deep(link: Link) -> bool:
        said = (restored(relation, meanings or {}) for relation in link.statement)
        return not (conjecture.setting or Setting()).is_plain(*said)

    declarations = CoqDeclarations(printer, Timeline(checked, checked.declared))
    links = CoqLinks(theorem, declarations, is_deep)
    return list(_VectorTheorem(proof, conjecture, links, meanings).lines())


@dataclass(frozen=True)
class _VectorTheorem:
    proof: VectorProof
    original: Conjecture
    links: CoqLinks
    meanings: Mapping[str, Expr] | None
    """What the names of a stochastic theorem's scalar part stand for."""

    @property
    def printer(self) -> VectorPrinter:
        return self.links.printer

    def lines(self) -> Iterator[str]:
        conclusion, goals = self._conclusion()
        needed = self.links.needed_by(goals)
        given = [link for link, rendered in needed.items() if rendered.script is None]
        renamed = {needed[link].name: label("assumed", n) for n, link in enumerate(given, 1)}
        script = [*_asserted(needed.values()), *goals]
        script = [re.sub(r"[\w']+", lambda w: renamed.get(w[0], w[0]), line) for line in script]
        assumed = {renamed[needed[link].name]: link for link in given}
        hypotheses = list(self._hypotheses())
        spoken = _words([conclusion, *script, *(h.text for h in hypotheses if not h.needs)])
        spoken |= _words([*self._abbreviations(), *(needed[link].claim for link in given)])
        hypotheses = [h for h in hypotheses if h.needs is None or h.needs in spoken]
        statement = list(self._abbreviations())
        for hypothesis in hypotheses:
            statement += [f"(* {hypothesis.note} *)"] * bool(hypothesis.note)
            statement.append(f"{hypothesis.text} ->")
        statement += [f"forall {name} : {needed[link].claim}," for name, link in assumed.items()]
        statement.append(f"{conclusion}.")
        stated = _words(statement)
        # A proof may mention names that the theorem does not. Any value will do for them.
        unstated = [
            f"pose proof {'0' if kind == 'R' else '(fun _ : R => 0)'} as {name}."
            for name, kind in self._variables()
            if name in spoken - stated and kind in ("R", "R -> R")
        ]
        binders = _binders(
            (name, kind)
            for name, kind in self._variables()
            if name in stated or (kind not in ("R", "R -> R") and name in spoken) or kind == "space"
        )
        is_whole = self.meanings is None and self._is_claim_proved
        name = identifier(
            self.original.name + ("" if is_whole else " scalar_part"), with_vectors=True
        )
        for rendered in needed.values():
            yield from [*rendered.lemma, ""] if rendered.lemma else ()
        yield from self._comment(assumed, stated)
        yield f"Theorem {name}{binders} :"
        yield from (f"  {part}" for line in statement for part in _broken(line))
        labels = [*(hypothesis.label for hypothesis in hypotheses), *assumed]
        opening = ["cbv beta zeta.", *[f"intros {' '.join(labels)}."] * bool(labels), *unstated]
        yield from ["Proof.", *(f"  {line}" for line in opening + script), "Qed."]
        yield f"Print Assumptions {name}."

    @property
    def _is_claim_proved(self) -> bool:
        return self.links.of(self.proof.conclusion).script is not None

    def _conclusion(self) -> tuple[str, list[str]]:
        """The claim or, if Coq does not take the last step, what that step rests on."""
        theorem = self.proof.theorem
        if self._is_claim_proved:
            claim = " /\\ ".join(map(self.printer.relation, theorem.statement))
            claim = " -> ".join([*map(self.printer.relation, theorem.when), claim])
            if depends_on_index(*theorem.when, *theorem.statement):
                claim = f"{for_every(self.printer, theorem.recurrence.start)} {claim}"
            return claim, self.links.restating(self.proof.conclusion)
        proved = list(dict.fromkeys(self._proved_below(self.proof.conclusion)))
        goals = [
            self.links.of(link) for link in [x for x in proved if self.links.is_deep(x)] or proved
        ]
        if not goals:
            raise NotExportable("its proof is one step about means, and has no scalar part")
        term = goals[-1].name
        for goal in reversed(goals[:-1]):
            term = f"(conj {goal.name} {term})"
        return " /\\ ".join(f"({goal.claim})" for goal in goals), [f"exact {term}."]

    def _proved_below(self, link: Link) -> Iterator[Link]:
        for support in link.supports:
            is_proved = self.links.of(support).script is not None
            yield from [support] if is_proved else self._proved_below(support)

    def _abbreviations(self) -> Iterator[str]:
        theorem, names = self.proof.theorem, self.printer.names
        said: list[Expr | Rel] = [*self.printer.setting.formulas, *theorem.assume]
        said += [*theorem.recurrence.relations, *theorem.when, *theorem.statement]
        for named in dict.fromkeys(abbreviations(*said)):
            argument = f" ({names[T]} : R)" if depends_on_index(named) else ""
            yield f"let {names[named]}{argument} := {self.printer.formula(named.body)} in"

    def _hypotheses(self) -> Iterator[CoqHypothesis]:
        printer, declarations, theorem = self.printer, self.links.declarations, self.proof.theorem
        known = frozenset(label("known", n) for n in range(len(theorem.recurrence.known)))
        scalar = CoqStatement(theorem, known)
        for parameter, name in scalar.integers.items():
            yield CoqHypothesis(name, f"integer {printer.names[parameter]}")
        yield from declarations.hypotheses()
        every = for_every(printer, theorem.recurrence.start)
        for name, relation in scalar.hypotheses.items():
            said = printer.relation(relation)
            yield CoqHypothesis(
                name, f"({every} {said})" if name.startswith(AT_EVERY_INDEX) else said
            )
        for number, line in enumerate(printer.setting.lines):
            said = declarations.assignment(line.term, line.value)
            if line.first is not None:
                said = f"({for_every(printer, line.first)} {said})"
            yield CoqHypothesis(label("line", number), said)

    def _variables(self) -> Iterator[tuple[str, str]]:
        """Each name that the theorem may bind, with its type."""
        printer, setting = self.printer, self.printer.setting
        space, nodes = printer.names[SPACE], formulas_of(self.proof)
        if self.meanings is None:
            yield space, "space"
        for name in dict.fromkeys([*symbols(*nodes), *sorted(self.proof.theorem.integers)]):
            yield printer.names[Sym(name)], "R"
        for declaration in setting.declarations:
            kind = TYPES.get(declaration.kind, "{E}")
            yield self.links.declarations.identifier(declaration.name), kind.format(E=space)
            for companion, kind in COMPANIONS.items() if declaration.kind in MAPS else ():
                name = printer.names[MapName(f"{companion}({declaration.name})")]
                yield name, kind.format(E=space)
        for name in sorted(sequence_names(*nodes), key=setting.vector_sequences.__contains__):
            kind = space if name in setting.vector_sequences else "R"
            yield printer.names[Term(name)], f"R -> {kind}"

    def _comment(self, assumed: Mapping[str, Link], stated: set[str]) -> Iterator[str]:
        safe = list(map(_as_comment, self._explanation(assumed, stated)))
        if safe:
            yield from [f"(* {safe[0]}", *(f"   {line}" for line in safe[1:]), "*)"]

    def _explanation(self, assumed: Mapping[str, Link], stated: set[str]) -> Iterator[str]:
        index = self.original.index
        if self.meanings is not None:
            yield (
                "This is the scalar part of a stochastic theorem. Coq sees no vector and no mean: "
                "the theorem below is about arbitrary real numbers and sequences."
            )
            for name, formula in self.meanings.items():
                moves = depends_on_index(formula)
                word = self.printer.names.get(Term(name) if moves else Sym(name))
                if word in stated:
                    term = f"{word} {self.printer.names[T]}" if moves else word
                    yield f"  {term} stands for {text(formula, index)}"
        if assumed:
            yield "Coq assumes these. For rateproof's checker they follow from the study:"
        for name, link in assumed.items():
            note = " (so that a formula is defined)" * (link in self.links.sides.unproved)
            yield f"  {name}: {self._said(link.when, link.statement)}{note}"
        if not self._is_claim_proved:
            claim = self._said(self.proof.theorem.when, self.proof.theorem.statement)
            yield f"The study's claim is {claim}."
            yield (
                "Coq does NOT check the last step to it. It proves only what that step rests on, "
                "which may be no more than the signs of its weights."
            )

    def _said(self, when: Sequence[Rel], statement: Sequence[Rel]) -> str:
        def listed(relations: Sequence[Rel]) -> str:
            return " and ".join(
                f"{text(r.left, index)} {r.op.replace('<>', '!=')} {text(r.right, index)}"
                for r in (restored(relation, self.meanings or {}) for relation in relations)
            )

        index = self.original.index
        return listed(statement) + (f", when {listed(when)}" if when else "")


def _as_comment(line: str) -> str:
    """A comment ends at `*)`, nests at `(*`, and must close its quotes."""
    plain = " ".join(line.encode("ascii", "backslashreplace").decode().splitlines())
    return plain.replace("(*", "( *").replace("*)", "* )").replace('"', "''")


def _broken(line: str) -> list[str]:
    """A long line breaks after its last condition."""
    head, arrow, tail = line.rpartition(" -> ")
    return [f"{head} ->", f"  {tail}"] if arrow and len(line) > LONG else [line]


def _asserted(links: Iterable[CoqLink]) -> Iterator[str]:
    for link in links:
        if link.script is not None:
            yield from (f"assert ({link.name} : {link.claim}).", *braced(link.script))


def _words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"[\w']+", " ".join(lines)))


def _binders(variables: Iterable[tuple[str, str]]) -> str:
    groups: list[tuple[list[str], str]] = []
    for name, kind in variables:
        if groups and groups[-1][1] == kind:
            groups[-1][0].append(name)
        else:
            groups.append(([name], kind))
    return "".join(f" ({' '.join(names)} : {kind})" for names, kind in groups)
