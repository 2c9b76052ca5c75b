"""The notation that `[let]` brings: `f(x)`, `∇f(x)`, `prox_{ηh}(v)`, `Π_C(v)` and draws."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from proofs.errors import InputError
from proofs.formula.tree import ONE, Expr, Op, Sym, Term, TermAt, call, walk
from proofs.language.minimizers import minimizer
from proofs.language.tokens import Lexeme
from proofs.language.vocabulary import Vocabulary

USAGES = {
    "grad": "f, x",
    "prox": "h, eta, v",
    "project": "C, v",
    "resolvent": "A, eta, v",
    "subgradient": "f, x",
    "linear_minimizer": "C, v",
    "unbiased": "v, variance",
    "near": "v, error",
    "bernoulli": "p",
}
"""The functions of a study with `[let]`. In any other study these are ordinary names."""
DRAWS = ("unbiased", "near", "bernoulli")
CHOICES = ("subgradient", "linear_minimizer")
SPELLINGS = {
    **{name: name for name in USAGES},
    **dict.fromkeys(("Bernoulli", "Bern", "Ber"), "bernoulli"),
    **dict.fromkeys(("lmo", "LMO"), "linear_minimizer"),
    **dict.fromkeys(("proj", "Proj"), "project"),
    "Prox": "prox",
}
SUBSCRIPTED = {
    **dict.fromkeys(("prox", "Prox"), "prox"),
    **dict.fromkeys(("Pi", "P", "P_cal", "proj", "Proj", "project"), "project"),
    **dict.fromkeys(("lmo", "LMO"), "linear_minimizer"),
    "J": "resolvent",
}
"""What takes its map as a subscript."""
PREFIXES = {"∇": "grad", "∂": "subgradient"}
EXPECTATIONS = ("E", "E_bf", "E_sf")
TRANSPOSE = Sym("⊤")
"""An exponent. The reader of the study makes `a^⊤ b` an inner product."""
NO_CONDITIONAL_MEAN = (
    "a conditional expectation cannot be stated, since mean(...) and \\mathbb{E}[...] are over "
    "everything random; take that mean of both sides, or state a property of the noise as a "
    "draw, as in g[t] ~ unbiased(grad(f, x[t]), sigma^2)"
)
NO_MEMBERSHIP = (
    'a point of a set C is declared under [let], as in x0 = "point(C)"; to state it of another '
    "vector, write project(C, x) == x"
)
NO_PROBABILITY = (
    'a random choice needs a coin: "b[t] ~ bernoulli(p)" in a line of its own, and then '
    '"w[t+1] = x[t] if b[t] == 1 else w[t]"'
)
PROBABILITY = re.compile(r"with\s+prob|w\.\s*p\.")
NO_DRAW = "a draw must follow ~: unbiased(v, variance), near(v, error) or bernoulli(p)"


def no_bracket(function: str) -> str:
    return f"{function} needs brackets round its vector, as in {function}({USAGES[function]})"


def is_map(meaning: Expr | None, known: Vocabulary) -> bool:
    return isinstance(meaning, Sym | Term | TermAt) and meaning.name in known.maps


def map_start(lexemes: Sequence[Lexeme], known: Vocabulary) -> int | None:
    """Where the `f`, `f_i[t]` or `(f + h)` begins with which these tokens end."""
    if not (known.maps and lexemes):
        return None
    if lexemes[-1].kind != "CLOSE":
        return len(lexemes) - 1 if is_map(lexemes[-1].meaning, known) else None
    opening = next(n for n in reversed(range(len(lexemes))) if lexemes[n].kind == "OPEN")
    before, inside = lexemes[max(opening - 1, 0)], lexemes[opening + 1 : -1]
    if any(lexeme.kind == "CLOSE" for lexeme in inside):
        return None
    if before.kind == "SEQUENCE":
        return opening - 1 if before.value in known.maps else None
    summed = all(is_map(lexeme.meaning, known) or lexeme.value == "+" for lexeme in inside)
    grouped = lexemes[opening].value == "(" and before.kind != "FUNCTION"
    return opening if inside and summed and grouped else None


def call_of(name: str, arguments: Sequence[Expr], known: Vocabulary) -> Expr:
    """One of `USAGES`, or `apply`. The value or gradient of a sum is written out."""
    if name == "apply" and len(arguments) != 2:
        raise InputError(
            "a declared function or operator takes one vector, as in f(x); a random function is "
            'declared as f_i = "component(f, ...)"'
        )
    if name != "apply" and len(arguments) != len(USAGES[name].split(",")):
        raise InputError(f"wrong number of arguments; write {name}({USAGES[name]})")
    if name in DRAWS:
        return Op(name, tuple(arguments))
    parts = [Op(name, (part, *arguments[1:])) for part in _summands(arguments[0], known)]
    if len(parts) > 1 and name not in ("apply", "grad"):
        raise InputError(f"{name} takes one declared name, not a sum; declare the sum itself")
    return parts[0] if len(parts) == 1 else Op("+", tuple(parts))


def scripted_call(name: str, script: Expr, arguments: Sequence[Expr], known: Vocabulary) -> Expr:
    """The call whose map stands before the bracket, as does the ηh of `prox_{ηh}(v)`."""
    if name in ("log", "argmin") and len(arguments) != 1:
        raise InputError(f"{name} takes one formula")
    if name == "log":
        return call("log", *arguments) / call("log", script)
    if name == "argmin":
        return minimizer(script, *arguments)
    if name not in ("prox", "resolvent"):
        return call_of(name, [script, *arguments], known)
    if (found := _scaled(script, known)) is None:
        raise InputError(f"the subscript is a step times a name; write {name}({USAGES[name]})")
    return call_of(name, [*found, *arguments], known)


def _summands(maps: Expr, known: Vocabulary) -> Iterator[Expr]:
    match maps:
        case Op("+", parts):
            yield from (summand for part in parts for summand in _summands(part, known))
        case Sym(name) if name in known.maps:
            yield from map(Sym, known.maps[name])
        case _:
            yield maps


def _scaled(script: Expr, known: Vocabulary) -> tuple[Expr, Expr] | None:
    """h and η, from `η h`, `h/L` or `h`."""

    def has_map(*parts: Expr) -> bool:
        return any(isinstance(part, Expr) and is_map(part, known) for part in walk(*parts))

    match script:
        case _ if is_map(script, known):
            return script, ONE
        case Op("*", (*factors, last)) if is_map(last, known):
            return last, factors[0] if len(factors) == 1 else Op("*", tuple(factors))
        case Op("/", (top, bottom)) if not has_map(bottom) and (found := _scaled(top, known)):
            return found[0], found[1] / bottom
    return None
