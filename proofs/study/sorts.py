"""Which formulas are numbers and which are vectors, and that each stands where it may."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, replace

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    MapName,
    Named,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    call,
    walk,
)
from proofs.language.maps import TRANSPOSE, USAGES
from proofs.language.names import suggestion
from proofs.study.let_names import NOUNS
from proofs.study.properties import has_one_of
from proofs.study.setting import CHOICES, DRAWS, ORIGIN, VECTOR_VALUED, Setting

_TRANSPOSES = (TRANSPOSE, Sym("T"), Sym("T_rm"), Sym("T_sf"), MapName("T"))
_FUNCTIONS = ("function", "component")
_SIGNATURES: dict[str, tuple[str | tuple[str, ...], ...]] = {
    "apply": ((*_FUNCTIONS, "operator"), "vector"),
    "grad": (_FUNCTIONS, "vector"),
    "subgradient": (_FUNCTIONS, "vector"),
    "prox": (_FUNCTIONS, "number", "vector"),
    "resolvent": (("operator",), "number", "vector"),
    "project": (("convex_set",), "vector"),
    "linear_minimizer": (("convex_set",), "vector"),
    "unbiased": ("vector", "number"),
    "near": ("vector", "number"),
    "bernoulli": ("number",),
    "norm": ("vector",),
    "dot": ("vector", "vector"),
}
"""For each argument its sort, or the kinds of map that it may name."""
_CONVEX = (("convex", "strongly_convex", "closed_convex"), "be convex", "convex")
_NEEDS = {
    "grad": (("smooth",), "have a gradient", "smooth(L), or take a subgradient in a line"),
    "subgradient": _CONVEX,
    "prox": _CONVEX,
    "resolvent": (("monotone", "strongly_monotone", "cocoercive"), "be monotone", "monotone"),
}


@dataclass(frozen=True)
class Sorts:
    """Each method returns its formula with `0` as the zero vector and `a^⊤ b` as `dot(a, b)`."""

    setting: Setting
    sequences: Set[str]
    """Those of vectors."""
    index: str

    def is_vector(self, formula: Expr) -> bool:
        match formula:
            case Term(name) | TermAt(name):
                return name in self.sequences
            case Named(_, inner) | Over(_, inner):
                return self.is_vector(inner)
            case If(_, then, otherwise):
                return self.is_vector(then) or self.is_vector(otherwise)
            case Op("apply", (MapName(name), _)):
                return self.setting.declared[name].kind == "operator"
            case Op("*", factors):
                return sum(map(self.is_vector, factors)) > sum(map(self._is_row, factors))
            case Op("+" | "/" | "neg" | "mean", parts):
                return any(map(self.is_vector, parts))
            case Op(name):
                return name in VECTOR_VALUED
        return isinstance(formula, VectorName)

    def relation(self, relation: Rel) -> Rel:
        left, right = relation.left, relation.right
        if not (self.is_vector(left) or self.is_vector(right)):
            return Rel(relation.op, self.number(left), self.number(right))
        if relation.op != "==":
            vector = self._shown(self.vector(left if self.is_vector(left) else right))
            raise InputError(
                f"{vector} is a vector, and only numbers compare with {relation.op}; write "
                f"norm({vector}) or an inner product, or give the number a name of its own"
            )
        sides = self.vector(left), self.vector(right)
        gap = sides[0] if sides[1] == ORIGIN else sides[0] - sides[1]
        return Rel("==", call("norm", gap) ** 2, ZERO)

    def value(self, term: Term, formula: Expr) -> Expr:
        """The right side of a line, which alone may be a draw or a choice."""
        of_vectors = term.name in self.sequences
        is_whole = isinstance(formula, Op) and formula.name in (*DRAWS, *CHOICES)
        if isinstance(formula, Op) and is_whole and self.is_vector(formula) == of_vectors:
            return self._call(formula)
        return self.vector(formula) if of_vectors else self.number(formula)

    def either(self, formula: Expr) -> Expr:
        return self.vector(formula) if self.is_vector(formula) else self.number(formula)

    def vector(self, formula: Expr) -> Expr:
        match formula:
            case _ if formula in (ZERO, ORIGIN):
                return ORIGIN
            case Named(name, body) if self.is_vector(body):
                return Named(name, self.vector(body))
            case If(condition, then, otherwise):
                return If(self.relation(condition), self.vector(then), self.vector(otherwise))
            case Op("+" | "neg" | "mean" as name, parts):
                return Op(name, tuple(map(self.vector, parts)))
            case _ if not self.is_vector(formula):
                raise self._no_vector(formula)
            case Op("/", (top, bottom)):
                divisor = self.number(bottom)
                return self.vector(top) / divisor
            case Op("*", factors):
                return self._product(factors)
            case Over("sum", body, variable, low, high):
                return Over("sum", self.vector(body), variable, *map(self.number, (low, high)))
            case Over(name):
                raise InputError(f"{name} takes numbers, not vectors; put norm(...) inside it")
            case Op():
                return self._inner_call(formula)
        return self._leaf(formula)

    def number(self, formula: Expr) -> Expr:
        match formula:
            case _ if self.is_vector(formula):
                shown = self._shown(self.vector(formula))
                raise InputError(
                    f"{shown} is a vector, and a number is needed here; write norm({shown}), or "
                    "dot(u, v) for an inner product"
                )
            case Named(name, body):
                return Named(name, self.number(body))
            case If(condition, then, otherwise):
                return If(self.relation(condition), self.number(then), self.number(otherwise))
            case Over(name, body, variable, low, high):
                return Over(name, self.number(body), variable, *map(self.number, (low, high)))
            case Op("*", factors):
                return self._product(factors)
            case Op("abs", (Op("abs", (inner,)),)) if self.is_vector(inner):
                return call("norm", self.vector(inner))  # ||x||
            case Op(name) if name in _SIGNATURES:
                return self._inner_call(formula)
            case Op(name, parts):
                return Op(name, tuple(map(self.number, parts)))
        return self._leaf(formula)

    def _leaf(self, leaf: Expr) -> Expr:
        if leaf == TRANSPOSE:
            raise InputError("a transpose stands between two vectors, as in a^\\top b")
        name = leaf.name if isinstance(leaf, MapName | Term | TermAt) else ""
        declared = self.setting.declared.get(name)
        if declared and (isinstance(leaf, MapName) or declared.kind == "component"):
            use = f"project({name}, v)" if declared.kind == "convex_set" else f"{name}(x)"
            raise InputError(
                f"[let] declares {name} as {NOUNS[declared.kind]}, so it is no number or vector; "
                f"write {use}, or rename the parameter {name}"
            )
        if declared:
            raise InputError(
                f"[let] declares {name}, so it is no sequence. A sequence is not declared: its "
                f'lines assign it, as in "x[0] = x0" and "x[{self.index}+1] = ..."'
            )
        return replace(leaf, index=self.number(leaf.index)) if isinstance(leaf, TermAt) else leaf

    def _is_row(self, factor: Expr) -> bool:
        match factor:
            case Op("^", (base, exponent)):
                return exponent in _TRANSPOSES and self.is_vector(base)
        return False

    def _applied(self, factors: tuple[Expr, ...]) -> list[Expr]:
        """An operator needs no bracket before a vector, as in `T x`."""
        found: list[Expr] = []
        for factor in reversed(factors):
            declared = self.setting.declared[factor.name] if isinstance(factor, MapName) else None
            if declared and declared.kind == "operator" and found and self.is_vector(found[0]):
                found[0] = call("apply", factor, found[0])
            else:
                found.insert(0, factor)
        return found

    def _product(self, factors: tuple[Expr, ...]) -> Expr:
        found: list[Expr] = []
        row = None
        for factor in self._applied(factors):
            if row is None and isinstance(factor, Op) and self._is_row(factor):
                row = self.vector(factor.args[0])
            elif row is not None and self.is_vector(factor):
                found.append(call("dot", row, self.vector(factor)))
                row = None
            else:
                found.append(self.either(factor))
        if row is not None:
            raise InputError("a transpose stands between two vectors, as in a^\\top b")
        if len(vectors := [self._shown(part) for part in found if self.is_vector(part)]) > 1:
            raise InputError(
                f"{vectors[0]} and {vectors[1]} are vectors, and cannot be multiplied; write "
                f"dot({vectors[0]}, {vectors[1]}) for their inner product"
            )
        return found[0] if len(found) == 1 else Op("*", tuple(found))

    def _inner_call(self, node: Op) -> Expr:
        if node.name in (*DRAWS, *CHOICES):
            sign = "~" if node.name in DRAWS else "="
            raise InputError(
                f"{node.name}(...) is the whole right side of a line; give it one in "
                f'recurrence.step, as in "g[{self.index}] {sign} {self._shown(node)}", and use '
                f"g[{self.index}] here"
            )
        return self._call(node)

    def _call(self, node: Op) -> Expr:
        arguments = []
        for wanted, argument in zip(_SIGNATURES[node.name], node.args, strict=True):
            if isinstance(wanted, tuple):
                arguments.append(self._map(node.name, argument, wanted))
            else:
                arguments.append((self.vector if wanted == "vector" else self.number)(argument))
        return Op(node.name, tuple(arguments))

    def _map(self, use: str, argument: Expr, kinds: tuple[str, ...]) -> Expr:
        name, declared = getattr(argument, "name", ""), self.setting.declared
        wanted = f"{use}({USAGES[use]}) needs {NOUNS[kinds[0]]}" if use in USAGES else ""
        if name not in declared:
            raise InputError(
                f"{self._shown(argument)} is not declared{suggestion(name, declared)}, and "
                f"{wanted or 'a function is needed'} that [let] declares"
            )
        if declared[name].kind not in kinds:
            raise InputError(f"{wanted or 'a function is needed here'}, and {name} is none")
        if not isinstance(argument, MapName) and declared[name].kind != "component":
            raise InputError(
                f"{name} is the same at every step, so write it without an index; an average of "
                f'functions is mean({name}_i(x)), with {name}_i = "component({name}, ...)"'
            )
        if use in _NEEDS and not has_one_of(self.setting, name, _NEEDS[use][0]):
            _, lack, fix = _NEEDS[use]
            raise InputError(f"{use}: {name} need not {lack}; declare it with {fix}")
        return argument

    def _no_vector(self, formula: Expr) -> InputError:
        shown, declared = self._shown(self.number(formula)), self.setting.declared
        factors = formula.args if isinstance(formula, Op) and formula.name == "*" else (formula,)
        match factors[-1]:
            case Sym(name) if name in self.sequences:
                fix = f"{name} is a sequence, so write {name}[{self.index}]"
            case Sym(name) if (stem := name.rstrip("0123456789").rstrip("_")) in self.sequences:
                term = f"{stem}[{name.removeprefix(stem).lstrip('_')}]"
                fix = f'write {term} for the term, or put {name} = "vector" in [let]'
            case Sym(name):
                fix = (
                    f'if {name} is one{suggestion(name, declared)}, put {name} = "vector" in [let]'
                )
            case Term(name) | TermAt(name) if name not in self.sequences:
                fix = f"no line assigns a vector to {name}{suggestion(name, self.sequences)}"
                for first in (own for own in (f"{name}0", f"{name}_0") if own in declared):
                    fix += f'; under [recurrence], write initial = "{name}[0] = {first}" and a step'
            case _ if any(isinstance(part, VectorName | MapName) for part in walk(formula)):
                fix = "a number and a vector can only be multiplied"
            case _:
                fix = "the only number that is also a vector is 0"
        return InputError(f"{shown} is a number, and a vector is needed here; {fix}")

    def _shown(self, formula: Expr) -> str:
        shown = text(formula, self.index)
        return shown if len(shown) <= 80 else f"{shown[:77]}..."
