"""One claim. What stands round its statement, such as `for t ≥ 1`, is a condition on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Named,
    Node,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    guarded,
    lift,
    rewrite,
    sequence_names,
    substitute,
    symbols,
    walk,
    whole_number,
)
from proofs.language.conditions import WHOLE_INDEX, Conditions
from proofs.language.sentences import Qualifier, Sentence
from proofs.study.hypotheses import (
    MARKS_BELONG,
    Hypotheses,
    Ranged,
    first_index,
    from_start,
    is_range,
)
from proofs.study.model import Claim, Hint, StepRule, claim_key, everywhere
from proofs.study.reader import Reader
from proofs.study.schema import ClaimTable, Source
from proofs.study.setting import Setting


@dataclass(frozen=True)
class ClaimReader:
    reader: Reader
    start: int
    taken: Set[str]
    """The parameters and sequences that the study's hypotheses speak of."""
    counts: bool
    """Whether the index surely counts steps: the study has a sequence, or names its index."""
    assume: tuple[Rel, ...]
    setting: Setting | None = None

    def claim(self, table: ClaimTable) -> tuple[Claim, frozenset[str]]:
        """The claim, and the parameters that it introduces as real."""
        key, index = claim_key(table.name), self.reader.index
        sources = [*table.statement, *table.when, *table.always]
        sources += (source for hint in table.invariant for source in hint.statement)
        sources += [] if table.step is None else [table.step]
        reader = self.reader.with_definitions([(key, source) for source in sources], self.taken)
        reader = replace(reader, asides=[])
        local = reader.defines.keys() - self.reader.defines.keys()

        def inline(node: Node) -> Node:
            return rewrite(
                node, lambda e: e.body if isinstance(e, Named) and e.name in local else e
            )

        def inlined(relations: Iterable[Rel]) -> tuple[Rel, ...]:
            return tuple(map(inline, relations))

        own, beside = replace(self, reader=reader), Hypotheses(reader)
        sentences = reader.sentences(table.statement, f"{key}.statement")
        statement, when, settings = own.statement(sentences, f"{key}.statement")
        when += own.with_natural(beside.when(table.when, f"{key}.when"), f"{key}.when")
        step = None if table.step is None else reader.step_rule(table.step, f"{key}.step")
        always = beside.ranged(table.always, f"{key}.always") + beside.beside_formulas()
        for setting in settings:
            if reader.derived_sequences:
                step = _only_step(step, setting.right, key)
            else:
                always.append(Ranged((setting,), None, key))
        hints = [
            own.hint(hint.statement, hint.when, f"{key}.invariant") for hint in table.invariant
        ]
        when += beside.parameters + Conditions(tuple(beside.initial))
        always += beside.always
        claim = Claim(
            name=table.name,
            statement=inlined(statement),
            when=inlined(when.relations),
            integers=when.integers,
            step=inline(step) if isinstance(step, Expr) else step,
            uses=tuple(table.uses),
            invariants=tuple(Hint(inlined(hint.statement), inlined(hint.when)) for hint in hints),
            title=table.title,
            note=table.note,
            expect=table.expect,
            always=inlined(from_start(always, self.start, index, self.assume, self.setting)),
            pointwise="always" in table.model_fields_set,
            constants=own.constants(sentences, when),
        )
        if not when.whole_index and self.takes_index_for_real(claim, key):
            real = Sym(f"{index}_real")
            claim = everywhere(claim, lambda node: substitute(node, {T: real}))
        return claim, when.reals

    def takes_index_for_real(self, claim: Claim, key: str) -> bool:
        """With no sequence in sight, `t > 0` is how one introduces a real variable."""
        parts = list(walk(*claim.statement))
        if self.counts or any(
            isinstance(p, Over) and depends_on_index(p.low, p.high) for p in parts
        ):
            return False
        if any(isinstance(p, Named) and depends_on_index(p) for p in parts):
            return False
        powers = (part.args[1] for part in parts if isinstance(part, Op) and part.name == "^")
        in_exponent = depends_on_index(*powers)
        # An entry with a range of its own carries that range as a choice.
        ranges = [rel.left.condition for rel in claim.statement if isinstance(rel.left, If)]
        bounds = [*claim.when, *ranges]
        if not any(_suits_a_real(r.ascending(), in_exponent=in_exponent) for r in bounds):
            return False
        readings, index = self.reader.vocabulary.readings, self.reader.index
        readings.key = key
        return readings.takes_second(
            "real index",
            f"{index} can be the index, a whole number, or any real number; add integer({index}) "
            f'to `when`, or for a real {index} put index = "n" at the top',
        )

    def constants(self, sentences: Sequence[Sentence], when: Conditions) -> frozenset[str]:
        """What only `where C > 0` or `with ρ ∈ (0, 1)` introduces, in a bound on terms."""
        offered = [
            relation
            for sentence in sentences
            if sequence_names(*sentence.main.relations)
            for qualifier in sentence.qualifiers
            if qualifier.role == "where"
            for relation in qualifier.conditions.relations
            if relation.op in ("<", ">") and {relation.left, relation.right} & {ZERO, ONE}
        ]
        others = symbols(*(rel for rel in when.relations if rel not in offered))
        return frozenset(symbols(*offered)) - {*self.taken, *others}

    def hint(self, sources: Sequence[Source], when: Sequence[Source], key: str) -> Hint:
        statement, conditions, settings = self.statement(self.reader.sentences(sources, key), key)
        for sentence in self.reader.sentences(when, key):
            conditions += self.with_natural(sentence.conjunction, key)
        if conditions.integers:
            raise InputError(MARKS_BELONG, key=key)
        return Hint(statement, (*conditions.relations, *settings))

    def statement(
        self, sentences: Sequence[Sentence], key: str
    ) -> tuple[tuple[Rel, ...], Conditions, tuple[Rel, ...]]:
        """The relations, the conditions that all of them share, and any `with η_t = …`."""
        entries = [self.entry(sentence, key) for sentence in sentences]
        if not entries:
            return (), Conditions(), ()
        _, first, settings = entries[0]
        if any((c.integers, s) != (first.integers, settings) for _, c, s in entries):
            message = "an integer or a step rule is for the whole claim; move it to `when` or "
            raise InputError(message + "`step`, or make this entry a claim of its own", key=key)
        shared = [r for r in first.relations if all(r in c.relations for _, c, _ in entries)]
        relations = tuple(
            guarded(relation, [r for r in conditions.relations if r not in shared])
            for own, conditions, _ in entries
            for relation in own
        )
        reals = frozenset(name for _, conditions, _ in entries for name in conditions.reals)
        whole = any(conditions.whole_index for _, conditions, _ in entries)
        common = Conditions(tuple(shared), first.integers, reals, whole_index=whole)
        return relations, common, settings

    def entry(
        self, sentence: Sentence, key: str
    ) -> tuple[tuple[Rel, ...], Conditions, tuple[Rel, ...]]:
        if sentence.main.integers or sentence.main.reals or sentence.main.natural:
            raise InputError(MARKS_BELONG, key=key)
        relations, conditions, settings = sentence.main.relations, Conditions(), list[Rel]()
        for qualifier in sentence.qualifiers:
            self.refuse_idle_names(qualifier, sentence, key)
            if qualifier.role == "beside" and self.is_stated(qualifier.conditions, key):
                relations += qualifier.conditions.relations
                continue
            found = self.with_natural(qualifier.conditions, key)
            settings += (rel for rel in found.relations if self.is_setting(rel, qualifier))
            kept = tuple(rel for rel in found.relations if rel not in settings)
            conditions += replace(found, relations=kept)
        for relation in conditions.relations:
            if _is_for_a_real(relation) and not sequence_names(*relations):
                raise InputError(f"{self.reader.index} {WHOLE_INDEX}", key=key)
            if (first := first_index(relation)) is not None and first < self.start:
                raise InputError(
                    f"this is claimed from {self.reader.index} = {first}, but the first index is "
                    f"{self.start}; make the range and recurrence.start agree",
                    key=key,
                )
        return relations, conditions, tuple(settings)

    def is_stated(self, conditions: Conditions, key: str) -> bool:
        """Whether what follows a comma or a gap is claimed too, rather than assumed."""
        relations, readings = conditions.relations, self.reader.vocabulary.readings
        if conditions != Conditions(relations) or all(map(is_range, relations)):
            return False
        # Nobody claims x > 0 of an x that may be any number.
        sides = [side for rel in relations for side in (rel.left, rel.right) if symbols(side)]
        if sides and all(isinstance(side, Sym) and side.name not in self.taken for side in sides):
            return False
        shown = " and ".join(text(relation, self.reader.index) for relation in relations)
        readings.key = key
        return not readings.takes_second(
            f"{key} beside",
            f"{shown} can be a condition or a further statement; put a condition under `when` or "
            "after `for`, and a statement in a list entry of its own",
        )

    def is_setting(self, relation: Rel, qualifier: Qualifier) -> bool:
        """`with η_t = 1/t` is about all steps, not only that of the statement."""
        subject = relation.left
        if relation.op != "==" or not isinstance(subject, Sym | Term):
            return False
        term = subject == Term(subject.name)
        if self.reader.derived_sequences:
            return subject.name == "eta" and (term or isinstance(subject, Sym))
        return term and (qualifier.role == "where" or subject.name == "eta")

    def with_natural(self, conditions: Conditions, key: str) -> Conditions:
        if not conditions.natural or self.start == 1:
            return conditions
        readings, index = self.reader.vocabulary.readings, self.reader.index
        readings.key = key
        from_one = self.start > 1 or readings.takes_second(
            "natural numbers", f"ℕ can begin at 0 or at 1; write {index} >= 0 or {index} >= 1"
        )
        if not from_one and self.start == 0:
            return conditions
        return conditions + Conditions((Rel(">=", T, lift(int(from_one))),))

    def refuse_idle_names(self, qualifier: Qualifier, sentence: Sentence, key: str) -> None:
        others = [q.conditions.relations for q in sentence.qualifiers if q is not qualifier]
        nodes = [*sentence.main.relations, *(rel for relations in others for rel in relations)]
        idle = qualifier.bound - {*symbols(*nodes), *self.taken}
        if idle and (sequence_names(*nodes) or qualifier.bound == idle):
            raise InputError(
                f"the statement is for all {min(idle)}, but has no {min(idle)}; the index is "
                f'{self.reader.index}, unless you put index = "{min(idle)}" at the top',
                key=key,
            )


def _is_for_a_real(relation: Rel) -> bool:
    """Nobody writes `t ∈ [0, 1]` of a whole number."""
    rel = relation.ascending()
    return rel.op != "==" and rel.left == T and isinstance(rel.right, Num) and rel.right.value <= 1


def _suits_a_real(rel: Rel, *, in_exponent: bool) -> bool:
    """A bound that says little of a whole number, or that nobody would write of one."""
    bound, constant = (rel.left, rel.right)[rel.left == T], not symbols(rel)
    if T not in (rel.left, rel.right) or rel.op == "==" or sequence_names(rel):
        return False
    if (constant and whole_number(bound) is None) or _is_for_a_real(rel):
        return True
    return rel.right == T and (rel.op == "<" or (bound == ZERO and not in_exponent))


def _only_step(step: StepRule | None, stated: Expr, key: str) -> Expr:
    if step is not None and step != stated:
        raise InputError("the statement sets the step, and so does `step`; keep one", key=key)
    return stated
