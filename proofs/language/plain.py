"""Tokens of a plain formula, as typed or as copied from a PDF."""

from __future__ import annotations

import re

from proofs.errors import InputError
from proofs.formula.tree import Expr, Num, Sym, T, Term
from proofs.language.functions import NO_ORDERS, is_order
from proofs.language.limits import NUMBER, read_number
from proofs.language.names import COMBINING, LETTERS, suggestion
from proofs.language.tokens import (
    EULER,
    FENCES,
    FUNCTIONS,
    INFINITY,
    KEYWORDS,
    Gap,
    Lexeme,
    Scanner,
    ambiguous,
    width,
)
from proofs.language.vocabulary import Vocabulary
from proofs.language.words import NO_OR, phrase_at

_LETTER = f"[{''.join(LETTERS)}]"
_NO_FACTOR = r"\s*(?:[-+*/^<>=≤≥,;)\]}|‖∈]|_\{|\.?$)"
_ALONE = r"(?![\w.(]|\s*[*/^])"
_LOST_POWER = re.compile(rf"(?<![\w.^/])10-(\d+){_ALONE}")
_LOST_SHIFT = re.compile(r"[+-][1-9](?![\w.])")
_LOST_BAR = re.compile(rf"([iknstKNT]) ?[+-] ?\d+{_ALONE}")  # Counters only: √κ − 1 is usual.
_LOST_ROOT = re.compile(r"(-?1)/\d+(?![\w.])")
_INFINITIES = ("inf", "infty", "infinity", "oo")
TOKEN = re.compile(
    r"(?P<dots>\.\.\.|\. \. \.|\* ?\* ?\*)"
    rf"|(?P<number>{NUMBER})"
    rf"|(?P<word>(?:(?:{_LETTER}|[A-Za-z](?=[{''.join(COMBINING)}]))[{''.join(COMBINING)}]?[0-9]*"
    rf"|[A-Za-z][A-Za-z0-9]*)(?:_+(?:[A-Za-z0-9]+|{_LETTER}))*'*)"
    rf"(?P<star>[_^](?:[*∗](?!\*)|\{{[*∗]\}})|\s?∗(?={_NO_FACTOR})"
    r"|\*(?=\s*(?:[/^<>=≤≥,;)\]}∈]|$)))?"
    r"(?:_\{(?P<subscript>[^{}]*)\})?"
    r"|(?P<set>[ℕℤℝ])(?:[_^](?:\{(?P<braced>[^{}]*)\}|(?P<bare>[0+*]))|(?P<sign>\+\+?|[≥>]0|0))?"
    r"|\*\*|[<>=!:]=|=>|\S"
)


class PlainScanner(Scanner):
    def __init__(self, text: str, index: str, vocabulary: Vocabulary) -> None:
        # In σ²∗ the star belongs to the letter.
        super().__init__(re.sub(rf"([_^]\{{[^{{}}]*\}})∗(?={_NO_FACTOR})", r"∗\1", text))
        self.index, self.vocabulary = index, vocabulary
        self.after_letter = False
        self.reach = -1
        """Where a root or an exponent ends that is read as having lost its brackets."""

    def read(self) -> list[Lexeme]:
        end = 0
        while found := TOKEN.search(self.text, end):
            token, position = found[0], found.start()
            self.space = width(self.text[end:position], latex=False)
            end = found.end()
            if token in KEYWORDS or token == "If":
                self.emit(KEYWORDS[token.lower()], token.lower(), position)
            elif found["word"] and (phrase := self.phrase_at(position)):
                self.phrase(phrase)
                end = phrase.end()
            elif found["dots"]:
                self.symbol("…", position)
            elif found["number"]:
                self.refuse_flattened_number(token, position)
                self.require_operator(token, position)
                self.emit("NUMBER", token, position, Num(read_number(token)))
            elif found["word"]:
                self.require_operator(token, position)
                end = self.shifted_term(found) or self.word(found)
            elif found["set"]:
                restriction = found["braced"] or found["bare"] or found["sign"] or ""
                self.emit("SET", found["set"] + restriction.replace("*", "star"), position)
            else:
                self.sign(token, position)
            if end == self.reach:
                self.emit("CLOSE", ")", position)
            self.after_letter = token[0] in LETTERS or token[1:2] in COMBINING
        return self.finish()

    def phrase_at(self, position: int) -> re.Match[str] | None:
        """A lone `all` or `any` is a name, unless a factor follows it."""
        found = phrase_at(self.text, position, len(self.text))
        if found and found["all"] in ("all", "any", "each", "every"):
            return found if re.match(r"\s+\w", self.text[found.end() :]) else None
        return found

    def refuse_flattened_number(self, token: str, position: int) -> None:
        """A PDF gives 10⁻³ as 10−3, and sets the mark of a footnote after the full stop."""
        if found := _LOST_POWER.match(self.text, position):
            raise self.error(ambiguous(f"10^(-{found[1]})", f"10 - {found[1]}"), position)
        if token.endswith(".") and self.text.startswith("^{", position + len(token)):
            raise self.error(ambiguous("a power", "a footnote, which should go"), position)

    def shifted_term(self, found: re.Match[str]) -> int | None:
        """Read `x_t+1` as a subscript that has lost its braces, if so meant; say where it ends."""
        name = self.vocabulary.spell(found[0])
        base, _, subscript = name.rpartition("_")
        step = _LOST_SHIFT.match(self.text, found.end())
        if not (base and step and subscript == self.index) or re.search(r"_\{|\[", self.text):
            return None
        if not isinstance(self.vocabulary.subscripted(base, subscript, self.index), Term):
            return None
        if not self.vocabulary.readings.takes_second(
            f"subscript {step[0]}",
            f"{found[0]}{step[0]} can be {base}[{subscript}] {step[0][0]} {step[0][1:]} or "
            f"{base}[{subscript}{step[0]}]; write the one you mean",
            firm=self.text.count(found[0]) > 1,
        ):
            return None
        term = self.vocabulary.subscripted(base, subscript + step[0], self.index)
        self.emit("NAME", found["word"], found.start(), term)
        return step.end()

    def reaches_over(self, pattern: re.Pattern[str], sign: str, position: int) -> bool:
        """Whether this √ or ^ is taken to cover more than the first thing after it."""
        found = pattern.match(self.text, position + len(sign))
        if found is None or not self.vocabulary.readings.takes_second(
            f"reach of {sign}",
            f"in {sign}{found[0]}, the {sign} can cover {found[0]} or only {found[1]}; write "
            f"{sign}({found[0]}) or {sign}({found[1]})",
        ):
            return False
        self.reach = found.end()
        return True

    def sign(self, token: str, position: int) -> None:
        if token == "√" and self.reaches_over(_LOST_BAR, token, position):
            self.emit("FUNCTION", "sqrt", position)
            self.emit("OPEN", "(", position)
        elif token == "√":
            bracketed = self.text[position + 1 :].lstrip().startswith("(")
            self.emit("FUNCTION" if bracketed else "OPERATOR", "sqrt", position)
        elif token in ("^", "**") and self.reaches_over(_LOST_ROOT, token, position):
            self.symbol(token, position)
            self.emit("OPEN", "(", position)
        elif token in ("\\", "$"):
            message = "LaTeX needs a $ at each end of the whole formula, as in '$\\mu > 0$'"
            raise self.error(message, position)
        elif token == "Õ":
            raise self.error(NO_ORDERS, position)
        elif token == "ℯ":
            self.emit("NAME", "e", position, EULER)
        else:
            if token == "(":
                self.require_operator(token, position)
            elif token in "*∗":
                self.refuse_star(token, position)
            self.symbol(token, position)

    def refuse_star(self, token: str, position: int) -> None:
        """A star that touches a name may belong to it."""
        last = self.lexemes[-1] if self.lexemes else None
        if token == "∗" and re.match(r"\s*[-+]", self.text[position + 1 :]):
            raise self.error(ambiguous("a star, which goes on a name", "a product, *"), position)
        if last is None or last.kind != "NAME" or self.space:
            return
        name = self.vocabulary.spell(last.value)
        after = self.text[position + 1 : position + 4]
        apart = re.match(r"\s+[-+]" if token == "*" else r"\s", after)
        if apart or (token == "∗" and f"{name}_star" in self.vocabulary.names):
            raise self.error(ambiguous(f"{name}_star", f"a product, {name}*…"), position)

    def require_operator(self, token: str, position: int) -> None:
        """Only a Greek letter, which is a whole name, may stand beside a factor without `*`."""
        if not self.after_operand:
            return
        last = self.lexemes[-1]
        touching = self.text[position - 1].isalpha() and token[0].isalpha()
        if touching and self.after_letter != (token[0] in LETTERS):
            # A PDF drops subscripts to the line, so ηt may well have been η_t.
            left, right = self.vocabulary.spell(last.value), self.vocabulary.spell(token)
            joined = f"{left}[{right}]" if right == self.index else f"{left}_{right}"
            raise self.error(ambiguous(f"{left}*{right}", joined), position)
        if token == "or":
            raise self.error(NO_OR, position)
        self.wordlike = token.isascii() and token.isalpha() and len(token) > 1
        if self.after_letter or token[0] in LETTERS or last.value == "}":
            # Nothing but a gap can stand between a name and a later number.
            self.loose = self.space == Gap.WIDE and token[0].isdigit()
        elif self.space:
            self.loose = True
        else:
            raise self.error(f"an operator is missing before {token}; a product needs *", position)

    def word(self, found: re.Match[str]) -> int:
        """Read a name, and say where it ends."""
        word, position = found["word"], found.start()
        name = self.vocabulary.spell(word.replace("'", "_prime"))
        name = name if word.isascii() else self.vocabulary.unstyled(name)
        name = name.replace("_", "") if name in ("log_2", "log_10") else name
        if star := found["star"]:
            name = self.starred(name, star, position)
        rest = self.text[found.end() :]
        following = rest.lstrip()[:1]
        aside = re.match(r"\s+\((?![^()]*\belse\b)[^()]*[<>=≤≥∈∀]", rest)
        if found["subscript"] is not None:
            subscript = self.vocabulary.spell("".join(found["subscript"].split()))
            meaning = self.vocabulary.subscripted(name, subscript, self.index)
            self.emit("NAME", word, position, meaning)
        elif word == "𝔼":
            self.emit("FUNCTION", "mean", position)
        elif following == "[" or (following == "{" and name in ("min", "max")):
            if name in FUNCTIONS and name != "real":
                self.emit("FUNCTION", name, position)
            else:
                self.emit("SEQUENCE", self.vocabulary.sequence(name), position)
        elif following == "(" and word.isascii() and not aside:
            if name not in FUNCTIONS and not self.vocabulary.laws:
                raise self.unknown_function(name, position)
            self.emit("FUNCTION", name, position)
        elif _lacks_brackets(name, following):
            raise self.error(f"{name} needs brackets, as in {name}({self.index})", position)
        else:
            self.emit("NAME", word, position, self.meaning(word, name))
        return found.end()

    def starred(self, name: str, star: str, position: int) -> str:
        raised = self.vocabulary.raised_star(name)
        if star[0] in "_^":
            return raised if star[0] == "^" else f"{name}_star"
        if raised != f"{name}_star":
            raise self.error(ambiguous(f"{name}_*", f"{name}^*"), position)
        return raised

    def meaning(self, word: str, name: str) -> Expr:
        base, _, subscript = name.rpartition("_")
        if name == self.index:
            return T
        if name in self.vocabulary.spelled_terms:
            return self.vocabulary.spelled_terms[name]
        if name in _INFINITIES and not self.vocabulary.laws:
            return INFINITY
        if subscript == self.index:
            return self.vocabulary.subscripted(base, subscript, self.index)
        if constant := self.vocabulary.constant(name, spelled=word.isascii()):
            return constant
        if word == name and name not in self.vocabulary.aliases:
            return Sym(name)
        return self.vocabulary.symbol(name)

    def unknown_function(self, name: str, position: int) -> InputError:
        if is_order(name):
            return self.error(NO_ORDERS, position)
        return self.error(
            f"unknown function {name}{suggestion(name, FUNCTIONS)}. A product is {name}*(...) "
            f"and a term of a sequence is {name}[...]",
            position,
        )


def _lacks_brackets(name: str, following: str) -> bool:
    """`sqrt{t}`, `log|x|` and `log²(t)` are no products with a parameter of that name."""
    if name in ("log", "ln", "log2", "log10", "exp", "sqrt"):
        return following.isalnum() or following in {*"^{√", *FENCES}
    return name in FUNCTIONS and following == "{"
