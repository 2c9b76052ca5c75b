"""SymPy expressions in a study's keys. They become text, and are read like any other formula."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import sympy
from sympy.core.function import AppliedUndef

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Expr, Over, Rel, children, symbols
from proofs.language import canonical_name
from proofs.language.tokens import FUNCTIONS
from proofs.study.indices import follows
from proofs.study.model import Study, claim_places, model_places, places
from proofs.study.reader import reading
from proofs.study.schema import key_name, listed
from proofs.symbolic import Scalar, from_sympy

_SIGNS = {
    "zero": "{} == 0",
    "positive": "{} > 0",
    "negative": "{} < 0",
    "nonnegative": "{} >= 0",
    "nonpositive": "{} <= 0",
    "nonzero": "abs({}) > 0",
}
_UNSUPPORTED = ("even", "odd", "prime", "composite", "noninteger", "irrational", "imaginary")

_RANGES = (sympy.Sum, sympy.Product)

Place = tuple[int | str, ...]


def without_sympy(data: Mapping[str, object]) -> dict[str, object]:
    """The same keys as text. What the symbols assume, such as `positive`, joins `assume`."""
    met: set[Scalar] = set()

    def convert(value: object, place: Place) -> object:
        if isinstance(value, Mapping):
            return {str(key): convert(item, (*place, str(key))) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [convert(item, (*place, number)) for number, item in enumerate(value)]
        if not isinstance(value, sympy.Basic):
            return value
        with reading(key_name(place, data)):
            met.update((value.atoms(sympy.Symbol) & value.free_symbols) - _labels(value))
            return _written(value, laws="random" in place)

    converted = {key: convert(value, (key,)) for key, value in data.items()}
    problem = converted.get("problem")
    random = problem.get("random") if isinstance(problem, dict) else None
    declared = [table for table in (converted.get("define"), random) if isinstance(table, dict)]
    others = {str(converted.get("index", "t")), *(name for table in declared for name in table)}
    parameters = [s for s in met if canonical_name(s.name) not in map(canonical_name, others)]
    assumed = sorted({condition for symbol in parameters for condition in _assumptions(symbol)})
    return {**converted, "assume": [*listed(converted.get("assume", [])), *assumed]}


def refuse_hidden_pi(data: Mapping[str, object], study: Study) -> None:
    """`sympy.pi` is written π, which a study with a name `pi` of its own reads as that name."""
    if _has_pi(data) and (
        "pi" in study.defines or any("pi" in symbols(*nodes) for _, nodes in places(study))
    ):
        raise InputError("the study has both sympy.pi and a name pi; rename the latter")


def refuse_reversed_ranges(data: Mapping[str, object], study: Study) -> None:
    """Over limits that cross by more than one, our sum is 0 and SymPy's is not."""
    variables = {canonical_name(limits[0].name) for limits in _limits(data)}
    start = study.recurrence.start if study.recurrence else 0
    model: list[tuple[str, tuple[Expr | Rel, ...]]] = [
        ("assume", study.assume),
        *model_places(study),
    ]
    scopes = [(model, study.assume)]
    scopes += (([*claim_places(claim)], study.assume + claim.when) for claim in study.claims)
    for found, conditions in scopes if variables else ():
        for key, nodes in found:
            for over, known in (pair for node in nodes for pair in _ranges(node, conditions)):
                need = Rel(">=", over.high + 1, over.low)
                # A variable that was renamed against capture has gained a number.
                own = variables & {over.variable.name, over.variable.name.rstrip("0123456789")}
                if own and over.name in ("sum", "prod") and not follows(need, known, start):
                    raise InputError(
                        f"SymPy reverses a range whose limits cross, where a study's is empty. "
                        f"Assume {text(need, study.index)}, or write this {over.name} as a string",
                        key=key,
                    )


def _ranges(node: Expr | Rel, known: tuple[Rel, ...]) -> Iterator[tuple[Over, tuple[Rel, ...]]]:
    """Each range, with what is known where it stands."""
    if isinstance(node, Over):
        yield node, known
        known += (Rel("<=", node.low, node.variable), Rel("<=", node.variable, node.high))
    for part in children(node):
        yield from _ranges(part, known)


def _limits(value: object) -> Iterator[Scalar]:
    if isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _limits(part)
    elif isinstance(value, sympy.Basic):
        yield from (limits for total in value.atoms(*_RANGES) for limits in total.limits)


def _has_pi(value: object) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return any(map(_has_pi, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, sympy.Basic) and bool(value.has(sympy.pi))


def _labels(value: Scalar) -> set[Scalar]:
    return {base.label for base in value.atoms(sympy.IndexedBase)}


def _written(value: Scalar, *, laws: bool) -> str:
    if isinstance(value, sympy.And):
        return " and ".join(_written(part, laws=laws) for part in value.args)
    if isinstance(value, sympy.Rel):
        return f"{_written(value.lhs, laws=laws)} {value.rel_op} {_written(value.rhs, laws=laws)}"
    if value in (sympy.true, sympy.false):
        raise InputError(
            f"SymPy has already reduced this relation to {value}; write it as a string, "
            "or use symbols without assumptions"
        )
    if not isinstance(value, sympy.Expr) or value.is_Matrix or value.has(sympy.Dummy):
        raise InputError(f"`{value}` is not a scalar formula or relation; write it as a string")
    if floats := value.atoms(sympy.Float):
        raise InputError(
            f"the float {float(min(floats))} is not exact; use sympy.Rational, or write the "
            "formula as a string, where decimals are exact"
        )
    leaves = value.atoms(sympy.Symbol, sympy.Indexed, AppliedUndef, *_RANGES)
    spelled = {leaf: sympy.Symbol(_leaf(leaf, laws=laws)) for leaf in leaves}
    try:
        return text(from_sympy(value.xreplace(spelled)))
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("the formula has too many digits or levels; see the limits") from None


def _leaf(leaf: Scalar, *, laws: bool) -> str:
    if isinstance(leaf, _RANGES):
        written = _written(leaf.function, laws=laws)
        for limits in leaf.limits:
            if len(limits) != 3 or any(limit.is_infinite for limit in limits):
                raise InputError("a range needs two finite limits; claim the bound for every T")
            inside = ", ".join(_written(limit, laws=laws) for limit in limits)
            written = f"{'sum' if isinstance(leaf, sympy.Sum) else 'prod'}({written}, {inside})"
        return written
    if leaf.is_Symbol and not isinstance(leaf, sympy.Indexed):
        return canonical_name(leaf.name)
    indexed = isinstance(leaf, sympy.Indexed)
    name = canonical_name(leaf.base.name if indexed else leaf.name)
    inside = ", ".join(_written(e, laws=laws) for e in (leaf.indices if indexed else leaf.args))
    if not indexed and (laws or name in FUNCTIONS):
        return f"{name}({inside})"
    if _assumptions(leaf):
        raise InputError(
            f"the sequence {name} carries SymPy assumptions; declare it without them, and state "
            "them in recurrence.always"
        )
    return f"{name}[{inside}]"


def _assumptions(symbol: Scalar) -> list[str]:
    name = canonical_name(symbol.name) if isinstance(symbol, sympy.Symbol) else "x"
    unsupported = [fact for fact in _UNSUPPORTED if getattr(symbol, f"is_{fact}")]
    if symbol.is_rational and not symbol.is_integer:
        unsupported.append("rational")
    if symbol.is_real is False:
        unsupported.append("not real")
    if unsupported and not symbol.is_zero:
        raise InputError(
            f"{symbol} is declared {unsupported[0]}, which a study cannot assume; "
            "declare only its sign, or that it is an integer"
        )
    signs = [form.format(name) for fact, form in _SIGNS.items() if getattr(symbol, f"is_{fact}")]
    stated = signs[:1] + [f"integer({name})"] * bool(symbol.is_integer)
    # A symbol is never a constant, whatever it is called.
    return stated or [f"real({name})"] * (name in ("e", "pi"))
