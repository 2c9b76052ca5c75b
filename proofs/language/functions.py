"""A name before a bracket: the product `\\mu(t+1)`, or a function `f(x)` that nothing declares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from proofs.formula.tree import Index, Sym, Term, TermAt
from proofs.language.maps import is_map
from proofs.language.tokens import Gap, Lexeme, ambiguous, error_at
from proofs.language.vocabulary import Vocabulary

_ORDERS = ("O", "o", "Theta", "Omega")
USUAL_FUNCTIONS = ("f", "g", "h", "F", "phi", "psi", "Phi", "Psi", "ell")
OCCASIONAL_FUNCTIONS = ("V", "Gamma")
"""These are as often numbers, so they count as functions only with several arguments."""
NO_ORDERS = (
    "a claim needs its constant, so O(...) and its kin cannot be checked; state the bound, as in "
    "C/t, or let `rateproof find` look for the rate and its constant"
)


def is_order(name: str) -> bool:
    """Whether this is O, Θ, Ω or o, in any font and with any accent."""
    return name.partition("_")[0] in _ORDERS


def bracket_after(lexemes: Sequence[Lexeme], place: int) -> int | None:
    """Where a bracket opens right after this name."""
    following = lexemes[place + 1] if place + 1 < len(lexemes) else None
    return place + 1 if following and following.kind == "OPEN" else None


def past_bracket(lexemes: Sequence[Lexeme], opening: int) -> int:
    depth = 0
    for place in range(opening, len(lexemes)):
        depth += (lexemes[place].kind == "OPEN") - (lexemes[place].kind == "CLOSE")
        if depth == 0:
            return place + 1
    return len(lexemes)


def refuse_functions(source: str, lexemes: list[Lexeme], index: str, known: Vocabulary) -> None:
    for place, lexeme in enumerate(lexemes):
        if lexeme.kind != "NAME" or isinstance(lexeme.meaning, Index):
            continue
        if is_map(lexeme.meaning, known):
            continue
        if message := _lost_prefix(lexemes, place, known):
            raise error_at(source, message, lexeme.position)
        opening = bracket_after(lexemes, place)
        kinds = [other.kind for other in lexemes[place + 1 : place + 3]]
        if kinds == ["_POWER", "OPEN"]:  # σ²(x)
            opening = bracket_after(lexemes, past_bracket(lexemes, place + 2) - 1)
        if opening and (message := _objection(lexeme, lexemes, opening, index, known)):
            raise error_at(source, message, lexeme.position)


def is_raised_t(lexemes: Sequence[Lexeme], place: int) -> bool:
    """Whether this is a T that is a whole superscript."""
    kinds = [lexeme.kind for lexeme in lexemes[max(place - 2, 0) : place + 2]]
    alone = kinds == ["_POWER", "OPEN", "NAME", "CLOSE"] or kinds[1:2] == ["_POWER"]
    return alone and getattr(lexemes[place].meaning, "name", "") in ("T", "T_rm", "T_sf")


def refuse_transposes(source: str, lexemes: list[Lexeme], known: Vocabulary) -> None:
    """With a horizon T, `q^T r_0` is a power. Without one, or between two terms, it may not be."""
    if known.has_let:
        return  # There, the sort of the base decides.
    for place in (place for place in range(len(lexemes)) if is_raised_t(lexemes, place)):
        braced = lexemes[place - 1].kind == "OPEN"
        base, after = lexemes[place - 2 - braced], lexemes[place + 1 + braced : place + 2 + braced]
        if not after or after[0].kind not in ("NAME", "SEQUENCE", "OPEN", "TIMES", "FUNCTION"):
            continue
        of_terms = all(isinstance(side.meaning, Term | TermAt) for side in (base, after[0]))
        if known.transposes or of_terms or (base.meaning and base.meaning == after[0].meaning):
            raise error_at(
                source,
                "ambiguous: ^T can be a transpose or a power. Write dot(x, y) for an inner "
                "product; for a power write (x)^T, and introduce T in `assume`",
                lexemes[place].position,
            )


def with_differences(lexemes: list[Lexeme], known: Vocabulary) -> list[Lexeme]:
    """Where Δ is a parameter too, `Δx_t` has a second reading as one quantity."""
    result: list[Lexeme] = []
    for lexeme in lexemes:
        term, follows = lexeme.meaning, bool(result) and result[-1].meaning == Sym("Delta")
        name = term.name if isinstance(term, Term | TermAt) else lexeme.value
        is_term = isinstance(term, Term | TermAt) or lexeme.kind == "SEQUENCE"
        if (
            follows
            and is_term
            and lexeme.space <= Gap.THIN
            and "Delta" not in known.prefixes
            and known.readings.takes_second(
                f"difference of {name}",
                f"Δ before a term of {name} can be a factor, or make one quantity with it; write "
                "\\cdot or * for a product, or name the quantity under [notation]",
                firm=True,
            )
        ):
            own = replace(term, name=f"Delta_{name}") if isinstance(term, Term | TermAt) else None
            result[-1] = result[-1]._replace(kind=lexeme.kind, value=f"Delta_{name}", meaning=own)
        else:
            result.append(lexeme)
    return result


def _lost_prefix(lexemes: list[Lexeme], place: int, known: Vocabulary) -> str | None:
    """As a product, `\\Delta f^2` would square only f, and `\\Delta x_t` be no difference."""
    kinds = [lexeme.kind for lexeme in lexemes[place + 1 : place + 3]]
    if kinds[:1] != ["NAME"] or getattr(lexemes[place].meaning, "name", "") not in known.prefixes:
        return None
    first, second = lexemes[place : place + 2]
    difference = first.meaning == Sym("Delta")
    one_name = difference or first.value + second.value == "lr"
    if not (
        (one_name and "_POWER" in kinds)
        or (difference and isinstance(second.meaning, Term | TermAt))
    ):
        return None
    both = f"{first.value} and {second.value} as one quantity, which needs a name of its own,"
    return ambiguous(both, "a product, with \\cdot")


def _objection(
    head: Lexeme, lexemes: list[Lexeme], opening: int, index: str, known: Vocabulary
) -> str | None:
    name = head.meaning.name if isinstance(head.meaning, Sym | Term | TermAt) else head.value
    end = past_bracket(lexemes, opening)
    inside = lexemes[opening + 1 : end - 1]
    outermost = _outermost(inside)
    if is_order(name) and (name in known.functions or name not in known.names):
        return NO_ORDERS
    if [lexeme.meaning for lexeme in inside] == [Index()]:
        return ambiguous(f"{name}[{index}]", f"{name}*({index})")
    if name == "E" and lexemes[opening].value == "[":
        return ambiguous("a function such as \\mathbb{E}[...]", "a product, E \\cdot (...)")
    as_function = (
        f"{name}(...) is a function that the study cannot declare; name its value instead, as "
        f"a parameter or a sequence such as r[{index}]"
    )
    if known.has_let:
        as_function = f"{name}(...) is no function that [let] declares; declare it there"
    if "_COMMA" in outermost:
        return as_function
    if name in known.functions:
        return (
            f"{as_function}. If {name} is a factor, write {name} \\cdot (...), with "
            f"real({name}) or a bound in `assume`"
        )
    # A product needs its bracket only round a sum, or under a power.
    needed = "SIGN" in outermost or "_POWER" in (lexeme.kind for lexeme in lexemes[end : end + 1])
    letter = name.removeprefix("grad_").partition("_")[0]
    lone = len(inside) == 1 or (outermost == ["SEQUENCE", "OPEN"])
    usual = letter in USUAL_FUNCTIONS
    if letter == "f" or (lone and not needed) or (usual and (lone or not needed)):
        return (
            f"ambiguous: {name}(...) can be a function or a product. Write {name} \\cdot (...) "
            f"for a product; name a function's value instead, as in r[{index}]"
        )
    return None


def _outermost(lexemes: Sequence[Lexeme]) -> list[str]:
    """The kinds of the tokens that no bracket holds; a bracket counts as its opening."""
    kinds, depth = [], 0
    for lexeme in lexemes:
        if depth == 0:
            kinds.append(lexeme.kind)
        depth += (lexeme.kind in ("OPEN", "_CASES")) - (lexeme.kind in ("CLOSE", "_END_CASES"))
    return kinds
