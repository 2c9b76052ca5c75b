"""What a study must satisfy beyond its syntax."""

from __future__ import annotations

import re

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    Op,
    Rel,
    Sym,
    T,
    depends_on_index,
    sequence_names,
    symbols,
    terms,
    walk,
)
from proofs.language.limits import MAX_INDEX
from proofs.language.names import suggestion
from proofs.study.conjecture import Recurrence
from proofs.study.declarations import check_declarations
from proofs.study.indices import existence, floors_of, require_integers
from proofs.study.model import (
    DERIVED_SEQUENCES,
    Place,
    Study,
    claim_key,
    claim_places,
    model_places,
    nodes_of,
    places,
    with_lines,
)
from proofs.study.reader import reading

_PROBLEM_FUNCTIONS = ("norm", "dot", "mean", "sup", "inf")
_FILE_NAME = re.compile(r"\w(?:[\w .,+()'-]{0,58}[\w)'])?")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def require_valid(study: Study) -> None:
    _check_claims(study)
    _check_assumptions(study)
    _check_indices(study)
    if study.problem is None:
        _check_recurrence(study)
        for key, nodes in places(study):
            _check_without_problem(study, key, nodes)
    else:
        _check_horizons(study)
    check_declarations(study)
    _check_stray_terms(study)
    start = study.recurrence.start if study.recurrence else 0
    begins = study.setting.begins if study.setting else {}
    for key, nodes in places(study):
        for term in terms(*nodes):
            if term.fixed and term.offset < begins.get(term.name, term.offset):
                first = f"{term.name}[{begins[term.name]}]"
                message = f"{text(term)} is never assigned; assign it in `initial`, or use {first}"
                raise InputError(message, key=key)
            if term.fixed and term.offset < start and term.name not in begins:
                fix = "shift the indices" if study.problem else f"set start = {term.offset}"
                message = f"{text(term)} comes before the first index, {start}; {fix}"
                raise InputError(f"{message}, or begin with {term.name}[{start}]", key=key)


def _check_claims(study: Study) -> None:
    earlier: list[str] = []
    for claim in study.claims:
        key = claim_key(claim.name)
        if not _FILE_NAME.fullmatch(claim.name) or _DEVICES.fullmatch(claim.name):
            raise InputError(
                "the name becomes a file name: use up to 60 letters, digits, spaces and "
                "_ - . , + ( ), as in lemma_3.1, and put other text in `note`",
                key=f"{key}.name",
            )
        if claim.name.casefold() in map(str.casefold, earlier):
            message = "an earlier claim has this name (case is ignored); rename one of them"
            raise InputError(message, key=f"{key}.name")
        for used in claim.uses:
            if used not in earlier:
                message = f"no earlier claim is called {used}{suggestion(used, earlier)}"
                raise InputError(f"{message}; a claim builds on those above it", key=f"{key}.uses")
        if not claim.statement:
            raise InputError("there is nothing to prove; state a relation", key=f"{key}.statement")
        earlier.append(claim.name)


def _check_assumptions(study: Study) -> None:
    for relation in study.assume:
        shown = text(relation, study.index)
        if depends_on_index(relation):
            fix = f"{'problem' if study.problem else 'recurrence'}.always or a claim's `when`"
            if not (study.problem or study.recurrence):
                fix += f' (for a real {study.index}, put index = "n" at the top)'
            message = f"{shown} depends on {study.index}, so it belongs in {fix}"
        elif sequence_names(relation):
            fix = "the claim's `when`" if study.problem else "recurrence.initial"
            message = f"{shown} is about a term of a sequence, so it belongs in {fix}"
        else:
            continue
        raise InputError(f"{message}; `assume` is for parameters", key="assume")


def _check_indices(study: Study) -> None:
    model: list[Place] = [("assume", study.assume), *model_places(study)]
    scopes = [(model, study.integers)]
    scopes += (([*claim_places(c)], study.integers | c.integers) for c in study.claims)
    for found, integers in scopes:
        for key, nodes in found:
            with reading(key):
                require_integers(nodes, integers, study.index)
                _check_step_rule(study, nodes if key.endswith(".step") else ())


def _check_step_rule(study: Study, nodes: tuple[Expr | Rel, ...]) -> None:
    """Under a step size that is undefined at first, every claim would hold vacuously."""
    start = study.recurrence.start if study.recurrence else 0
    rules = (node for node in nodes if isinstance(node, Expr))
    for need in existence(rules, start, floors_of(study.assume)):
        raise InputError(
            f"this step size exists only where {text(need, study.index)}; state the earlier ones "
            "too, as in a if ... else b"
        )


def _check_horizons(study: Study) -> None:
    for key, nodes in places(study):
        for node in walk(*nodes):
            if isinstance(node, Rel) and {node.left, node.right} == {T, Sym("N")}:
                raise InputError(
                    "in a [problem], N is the mean of ‖∇f(w*; ξ)‖², and no number of steps; call "
                    "that T, or give N another name under [define] if the noise is meant",
                    key=key,
                )


def _check_recurrence(study: Study) -> None:
    recurrence, index = study.recurrence, study.index
    if recurrence is None:
        return
    if abs(recurrence.start) > MAX_INDEX:
        message = f"the first index is past the limit of {MAX_INDEX}; shift the indices"
        raise InputError(message, key="recurrence.start")
    for rel in recurrence.initial:
        if depends_on_index(rel):
            problem = f"depends on {index}; number the term, or move this to recurrence.always"
        elif not sequence_names(rel):
            problem = f"has no term such as x[{recurrence.start}]; add one, or move this to assume"
        elif rel.left == rel.right:
            problem = "says nothing; give the first value a name of its own"
        else:
            continue
        raise InputError(f"{text(rel, index)} {problem}", key="recurrence.initial")
    for rel in recurrence.step:
        if not sequence_names(rel):
            message = f"{text(rel, index)} has no term; a step is like x[{index}+1] <= x[{index}]/2"
            raise InputError(message, key="recurrence.step")


def _check_stray_terms(study: Study) -> None:
    """Read as a free parameter, the `x_1` of `x_t <= x_1/t` would refute a true claim."""
    sequences = (with_lines(study) or Recurrence()).sequences
    model = [node for _, nodes in model_places(study) for node in nodes]
    for claim in study.claims:
        others = (p for p in claim_places(claim) if not p[0].endswith((".statement", ".invariant")))
        own = symbols(*study.assume, *model, *nodes_of(others))
        for name in symbols(*claim.statement):
            horizons = "".join(f"|{re.escape(n)}" for n in study.integers | claim.integers)
            base, place = re.findall(rf"^(.+?)(?:_(\d+{horizons}))?$", name)[0]
            stray = name not in {*own, *study.reals, *study.integers, *claim.integers}
            if stray and base in (DERIVED_SEQUENCES if study.problem else sequences):
                raise InputError(
                    f"{base} is a sequence; write {base}[{place or study.index}], or mention "
                    f"{name} in `assume` if it is a parameter",
                    key=f"{claim_key(claim.name)}.statement",
                )


def _check_without_problem(study: Study, key: str, nodes: tuple[Expr | Rel, ...]) -> None:
    recurrence, declared = (
        with_lines(study) or Recurrence(),
        study.setting and study.setting.declared,
    )
    sequences = sequence_names(*recurrence.step, *recurrence.always)
    for node in walk(*nodes):
        if isinstance(node, Op) and node.name in _PROBLEM_FUNCTIONS:
            if study.setting and node.name not in ("sup", "inf"):
                continue
            table = "a [problem]" if node.name in ("sup", "inf") else "a [problem] or [let]"
            message = f"{node.name}(...) needs {table}; here, give the quantity a name"
            raise InputError(f"{message}, such as r[{study.index}] or D", key=key)
    for name in sequence_names(*nodes):
        if name not in (*sequences, *(declared or ())):
            raise InputError(
                f"unknown sequence {name}{suggestion(name, sequences)}; a sequence "
                "must occur in recurrence.step or recurrence.always",
                key=key,
            )
    first_values = symbols(*study.assume, *recurrence.initial)
    for name in symbols(*nodes):
        if name in sequences and name not in first_values:
            raise InputError(f"{name} is a sequence; write {name}[{study.index}]", key=key)
