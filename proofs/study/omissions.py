"""Second readings that come from what a study leaves out, rather than from its notation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Index,
    Named,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    children,
    depends_on_index,
    sequence_names,
    substitute,
    symbols,
    terms,
    walk,
)
from proofs.language.names import STEP_NAMES, USUAL_STEP_NAMES
from proofs.study.conjecture import Recurrence
from proofs.study.declarations import scalar_names, stem, step_names
from proofs.study.hypotheses import Ranged, from_start
from proofs.study.let_names import OPTIMAL_MARKS
from proofs.study.model import (
    Algorithm,
    Claim,
    Doubt,
    StepRule,
    Study,
    claim_places,
    everywhere,
    model_places,
    nodes_of,
    places,
)
from proofs.study.schema import StudyTable
from proofs.study.steps import advanced


def with_omissions(study: Study, table: StudyTable) -> Study:
    """The study with a doubt for each key or link that was left out, and may have been meant."""
    plain, found = replace(study, doubts=()), list[Doubt]()
    if recurrence := study.recurrence:
        is_stated = not table.recurrence or "start" in table.recurrence.model_fields_set
        if not (is_stated or (study.setting and study.setting.lines)):
            found += _later_start(plain, recurrence)
        found += (*_first_terms(plain, recurrence), *_constants_like_terms(plain))
    found += _least_values(plain)
    if study.algorithm and not (table.algorithm and "step" in table.algorithm.model_fields_set):
        found += (*_bounded_steps(plain, study.algorithm), *_named_steps(plain, study.algorithm))
    return replace(study, doubts=(*study.doubts, *found))


def _least_values(study: Study) -> Iterator[Doubt]:
    """Beside a minimizer of f, the f* of `bounded_below(f_star)` may be meant as attained."""
    declarations = study.setting.declarations if study.setting else ()
    points = {own.of: own for own in declarations if own.kind == "minimizer"}
    for function in (own for own in declarations if (own.name,) in points):
        point = points[function.name,]
        for name in (function.name + mark for mark in OPTIMAL_MARKS):
            link = Rel("==", Sym(name), Op("apply", (function.symbol, point.symbol)))
            if Op("bounded_below", (Sym(name),)) in function.properties:
                yield Doubt(
                    f"let.{function.name}",
                    f"{name} can be any lower bound of {function.name}, or its least value; leave "
                    f"out bounded_below({name}) for the least value, or rename the bound",
                    replace(study, assume=(*study.assume, link)),
                )


def _numbered(study: Study, recurrence: Recurrence) -> dict[str, Term]:
    """The parameters such as `r0`, each with the term that it is named after."""
    found = {}
    for name in symbols(*nodes_of(places(study))):
        for sequence in (own for own in recurrence.sequences if not _is_assigned(own, study)):
            if match := re.fullmatch(rf"{re.escape(sequence)}_?(\d{{1,4}})", name):
                found[name] = Term(sequence, int(match[1]), fixed=True)
    return found


def _is_assigned(sequence: str, study: Study) -> bool:
    return study.setting is not None and sequence in study.setting.assigned


def _later_start(study: Study, recurrence: Recurrence) -> Iterator[Doubt]:
    nodes = nodes_of(places(study))
    numbered = [*(t for t in terms(*nodes) if t.fixed), *_numbered(study, recurrence).values()]
    first = min((term.offset for term in numbered), default=None)
    given = {term.offset for term in terms(*recurrence.initial)}
    unguarded = (r for c in study.claims if not depends_on_index(*c.when) for r in c.statement)
    ranges = (node for node in walk(*nodes) if isinstance(node, Over))
    opening = terms(*(substitute(over.body, {over.variable: over.low}) for over in ranges))
    if any(term.fixed and term.offset < 1 for term in (*numbered, *opening)):
        return
    if first is not None and (first == 1 or first in given):
        start, sign = first, f"the first term that the study names has the index {first}"
    elif any(map(_is_undefined_at_0, (*recurrence.step, *recurrence.always, *unguarded))):
        start, sign = 1, f"a formula is undefined at {study.index} = 0"
    else:
        return

    def later(relations: tuple[Rel, ...]) -> tuple[Rel, ...]:
        """What looks back begins later too, or it would ask for a term that is no longer there."""
        ranged = (Ranged((relation,), None, "") for relation in relations)
        return from_start(ranged, start, study.index, study.assume)

    try:
        step, always = later(recurrence.step), later(recurrence.always)
    except InputError:
        return
    yield Doubt(
        "recurrence.start",
        f"the sequences can start at {study.index} = 0 or at {study.index} = {start}, since "
        f"`start` is left out and {sign}; write start = {start} or start = 0 under [recurrence]",
        replace(study, recurrence=replace(recurrence, start=start, step=step, always=always)),
    )


def _is_undefined_at_0(node: Expr | Rel) -> bool:
    match node:
        case If():
            return False
        case Op("/", (_, value)) | Op("log", (value,)) if _vanishes_at_0(value):
            return True
        case Op("^", (base, Op("neg", _))) if _vanishes_at_0(base):
            return True
    return any(map(_is_undefined_at_0, children(node)))


def _vanishes_at_0(formula: Expr) -> bool:
    match formula:
        case Named(_, inner) | Op("neg" | "sqrt" | "abs" | "/" | "^", (inner, *_)):
            return _vanishes_at_0(inner)
        case Op("*", factors):
            return any(map(_vanishes_at_0, factors))
        case Op("+", summands):
            return all(map(_vanishes_at_0, summands))
        case Op("log", (Op("+", summands),)):
            return [s for s in summands if not _vanishes_at_0(s)] == [ONE]
    return isinstance(formula, Index) or formula == ZERO


def _like_first_values(study: Study, recurrence: Recurrence) -> dict[str, Term]:
    """`R0`, `r_init` or `D_0`, where nothing says how the sequence `r` begins."""
    begun = {term.name for term in terms(*recurrence.initial)}
    loose = sorted(
        own for own in advanced(*recurrence.step) - begun if not _is_assigned(own, study)
    )
    found = {}
    for name in symbols(*nodes_of(places(study))):
        first = re.fullmatch(rf"(\D+?)_?(?:0|{recurrence.start}|init|initial|start|zero)", name)
        if first is None or name in symbols(*recurrence.relations):
            continue
        alike = [sequence for sequence in loose if sequence.lower() == first[1].lower()]
        if len(meant := alike or loose) == 1:
            found[name] = Term(meant[0], recurrence.start, fixed=True)
    return found


def _first_terms(study: Study, recurrence: Recurrence) -> Iterator[Doubt]:
    named = _like_first_values(study, recurrence) | _numbered(study, recurrence)
    for name, term in named.items():
        if term.offset < recurrence.start or _is_placed(name, term.name, study, recurrence):
            continue
        written, link = f"{term.name}[{term.offset}]", Rel("==", term, Sym(name))
        yield Doubt(
            "recurrence.initial",
            f"{name} can be the term {written} or a parameter that has nothing to do with it; add "
            f'"{written} == {name}" to `initial`, or real({name}) to `assume` if the two differ',
            replace(study, recurrence=replace(recurrence, initial=(*recurrence.initial, link))),
        )


def _is_placed(name: str, sequence: str, study: Study, recurrence: Recurrence) -> bool:
    """Whether the study says how the parameter stands to the sequence."""

    def ties(relations: tuple[Rel, ...]) -> bool:
        return any(name in symbols(r) and sequence in sequence_names(r) for r in relations)

    stepped = sequence in advanced(*recurrence.step)
    rules = () if stepped else recurrence.step
    if name in study.reals or ties((*recurrence.initial, *recurrence.always, *rules)):
        return True
    users = [c for c in study.claims if name in symbols(*nodes_of(claim_places(c)))]
    return name not in symbols(*recurrence.relations) and all(
        ties((*c.when, *c.always)) or (not stepped and c.step is not None) for c in users
    )


def _constants_like_terms(study: Study) -> Iterator[Doubt]:
    for name in symbols(*study.assume):
        base, index = stem(name, study), study.index
        recurrence = study.recurrence or Recurrence()
        namesake = name in recurrence.sequences and not _is_placed(name, name, study, recurrence)
        if not (namesake or base != name) or name in study.reals:
            continue
        other = _with_sequence(study, name, base)
        recurrence = other.recurrence or Recurrence()
        moved = tuple(filter(depends_on_index, other.assume))
        yield Doubt(
            "assume",
            f"{name} can be one constant or a sequence; for a sequence write {base}[{index}], with "
            f"its conditions under recurrence.always, and give a constant a name of its own",
            replace(
                other,
                assume=tuple(relation for relation in other.assume if relation not in moved),
                recurrence=replace(recurrence, always=(*recurrence.always, *moved)),
            ),
        )


def _with_sequence(study: Study, name: str, sequence: str) -> Study:
    return everywhere(study, lambda node: substitute(node, {Sym(name): Term(sequence)}))


def _bounded_steps(study: Study, algorithm: Algorithm) -> Iterator[Doubt]:
    """Who bounds the step size may well take it to be free."""

    def bounds(*relations: Rel) -> bool:
        return "eta" in sequence_names(*relations)

    if bounds(*study.always):
        other = replace(study, algorithm=replace(algorithm, step="any"))
    else:
        claims = (_under("any", c) if bounds(*c.when, *c.always) else c for c in study.claims)
        other = replace(study, claims=tuple(claims))
    if other != study:
        yield Doubt(
            "algorithm.step",
            f"the bound on eta[{study.index}] can be about any steps that keep to it, or about the "
            'optimal ones, since `step` is left out; write step = "any" or step = "optimal" under '
            "[algorithm]",
            other,
        )


def _under(rule: StepRule, claim: Claim) -> Claim:
    return claim if claim.step is not None else replace(claim, step=rule)


def _named_steps(study: Study, algorithm: Algorithm) -> Iterator[Doubt]:
    used, in_model = step_names(study), scalar_names(nodes_of(model_places(study)))
    own_steps = scalar_names(claim.step for claim in study.claims if isinstance(claim.step, Expr))
    anywhere = scalar_names(nodes_of(p for p in places(study) if not p[0].startswith("define.")))
    anywhere |= scalar_names(study.defines.values())
    candidates: dict[str, Expr] = {name: Sym(name) for name in symbols(*study.assume)}
    candidates |= {name: Named(name, body) for name, body in study.defines.items()}
    for name, size in candidates.items():
        usual = stem(name, study) in USUAL_STEP_NAMES or re.fullmatch(r"eta_?\d", name)
        idle_schedule = name not in anywhere and (
            depends_on_index(size) or re.search("step|rate|^lr|^eta", name)
        )
        if stem(name, study) in STEP_NAMES and name in own_steps - in_model:
            other = replace(study, claims=tuple(_under(size, claim) for claim in study.claims))
        elif (usual or idle_schedule) and name not in used and not sequence_names(size):
            other = replace(study, algorithm=replace(algorithm, step=size))
        else:
            continue
        yield Doubt(
            "algorithm.step",
            f"the step can be {name} or the optimal one, since `step` is left out; write "
            f'step = "{name}" or step = "optimal" under [algorithm]',
            other,
        )
