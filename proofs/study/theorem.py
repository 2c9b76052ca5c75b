"""A study with `[let]`, once its lines are known: the sorts and draws of all its other formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from proofs.errors import InputError
from proofs.formula.tree import Expr, MapName, Rel
from proofs.study.components import at_a_step, in_line, outside_means, tied_to_the_run
from proofs.study.conjecture import Recurrence
from proofs.study.lines import points_in
from proofs.study.model import Claim, Hint, Study, claim_key
from proofs.study.reader import reading
from proofs.study.setting import Setting
from proofs.study.sorts import Sorts

MAX_CLAIMED_POINTS = 24


def with_sorts(study: Study, setting: Setting) -> Study:
    sorts = Sorts(setting, setting.vector_sequences, study.index)
    hypotheses = [*(study.recurrence or Recurrence()).relations]
    hypotheses += (relation for own in study.claims for relation in own.always)
    placed = partial(
        at_a_step, setting=setting, tied=tied_to_the_run(hypotheses, setting), index=study.index
    )

    def each(
        relations: Iterable[Rel], key: str, drawn: Callable[[Rel], Rel] = placed
    ) -> tuple[Rel, ...]:
        with reading(key):
            return tuple(drawn(sorts.relation(relation)) for relation in relations)

    def first(relation: Rel) -> Rel:
        for part in (p for p in outside_means(relation) if isinstance(p, MapName)):
            in_line(Rel("==", part, part), setting, fixed=True)
        return relation

    def formula(body: Expr, key: str, sort: Callable[[Expr], Expr]) -> Expr:
        with reading(key):
            return sort(body)

    def claim(own: Claim) -> Claim:
        key, step = claim_key(own.name), own.step
        if len(points_in(*own.statement, *own.when, *own.always)) > MAX_CLAIMED_POINTS:
            raise InputError(
                f"the claim is past the limit of {MAX_CLAIMED_POINTS} distinct points at which a "
                "function, an operator or a set is used; split it, or use sum(...)",
                key=f"{key}.statement",
            )
        hinted = f"{key}.invariant"
        return replace(
            own,
            statement=each(own.statement, f"{key}.statement"),
            when=each(own.when, f"{key}.when"),
            always=each(own.always, f"{key}.always"),
            step=formula(step, f"{key}.step", sorts.number) if isinstance(step, Expr) else step,
            invariants=tuple(
                Hint(each(hint.statement, hinted), each(hint.when, hinted))
                for hint in own.invariants
            ),
        )

    defines = {n: formula(body, f"define.{n}", sorts.either) for n, body in study.defines.items()}
    if recurrence := study.recurrence:
        recurrence = replace(
            recurrence,
            initial=each(recurrence.initial, "recurrence.initial", first),
            step=each(
                recurrence.step, "recurrence.step", lambda r: in_line(r, setting, fixed=False)
            ),
            always=each(recurrence.always, "recurrence.always"),
        )
    return replace(
        study,
        defines=defines,
        assume=each(study.assume, "assume", lambda relation: relation),
        recurrence=recurrence,
        always=each(study.always, "recurrence.always"),
        claims=tuple(map(claim, study.claims)),
        reals=study.reals - setting.declared.keys(),
    )
