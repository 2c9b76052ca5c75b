"""What a study says about its names, which settles how `a_0`, `L_t` and `e` are read.

Where nothing settles it, `Readings` picks one reading and records the question.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from proofs.errors import InputError
from proofs.formula.tree import PI, Expr, Named, Rel, Sym, T, Term, sequence_names, term_at, walk
from proofs.language.limits import MAX_INDEX, MAX_OFFSET
from proofs.language.names import GREEK, LETTERS, SHAPES, spell
from proofs.language.tokens import EULER

_SHORT_FORMS = {"lambda": "lam", "epsilon": "eps"}


class Question(NamedTuple):
    key: str
    text: str
    """Both readings, and the edit that settles it."""
    firm: bool
    """Whether the second reading is plausible even if it cannot be checked."""


@dataclass
class Readings:
    second: Set[str] = frozenset()
    """The topics that are read the second way."""
    questions: dict[str, Question] | None = None
    """The first question met on each topic; None when nobody will try a second reading."""
    key: str = ""
    """The key that is being read."""

    def takes_second(self, topic: str, question: str, *, firm: bool = False) -> bool:
        if self.questions is not None:
            self.questions.setdefault(topic, Question(self.key, question, firm))
        return topic in self.second


@dataclass(frozen=True)
class Vocabulary:
    names: Set[str] = frozenset()
    """Parameters and abbreviations."""
    sequences: Set[str] = frozenset()
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Readings that are settled: the canonical spelling of a symbol, and the name it means."""
    first_terms: bool = False
    """Whether `a_0` is a term even beside a parameter `a0`, as in an initial condition."""
    first_values: Set[str] = frozenset()
    """Parameters like `a0` that are stated to equal a[0], so that both readings agree."""
    spelled_terms: Mapping[str, Term] = field(default_factory=dict)
    """Plain names that can only be terms, as is the `x_0` of `initial = "x_0 = 1"`."""
    laws: bool = False
    """Whether `uniform(0, L)` is a law, rather than an unknown function."""
    constants: Set[str] = frozenset()
    """Which of `e` and `pi` are the constants in plain text too."""
    functions: Set[str] = frozenset()
    """Names that only ever stand before a bracket."""
    raised: Mapping[str, bool] = field(default_factory=dict)
    """Names that only occur with a superscript like an index, and whether one of those has t."""
    words: Set[str] = frozenset()
    """What only ever stands or looks like a word of a sentence."""
    letters: Set[str] | None = None
    """The letters that somewhere stand alone; None outside a study."""
    italics: Set[str] = frozenset()
    """The letters that LaTeX formulas somewhere set in italics."""
    prefixes: Set[str] = frozenset()
    """Names that only ever stand right before another, as does the Δ of Δf."""
    plain_fonts: Set[str] = frozenset()
    """Names like `x_bf` whose font tells them from nothing, since the study has no other x."""
    start: int | None = None
    """The first index, if the study states it."""
    transposes: bool = False
    """Whether T is never more than a superscript, and so no horizon."""
    has_let: bool = False
    maps: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The functions, operators and sets of `[let]` and their named sums, each with its summands."""
    vectors: Set[str] = frozenset()
    """The vectors that `[let]` declares."""
    random: Set[str] = frozenset()
    """The components of `[let]`, and the abbreviations that hold one or a term."""
    introduced: Set[str] = frozenset()
    """In a study with `[let]`, the names that `assume` or `[define]` has."""
    indexed: Mapping[str, bool] = field(default_factory=dict)
    """Sequences whose superscript is an index, and whether even a 2 is, as with `x^{k+1} = …`."""
    readings: Readings = field(default_factory=Readings, compare=False)

    @classmethod
    def of(cls, *nodes: Expr | Rel) -> Vocabulary:
        """The names and sequences that occur in these formulas."""
        found = list(walk(*nodes))
        return cls(
            frozenset(node.name for node in found if isinstance(node, Sym | Named)),
            frozenset(sequence_names(*nodes)),
        )

    @cached_property
    def shapes(self) -> dict[str, str]:
        """The names of the shapes that this study tells apart, such as `epsilon_var`."""
        known = {"_".join(name.split("_")[:2]) for name in (*self.names, *self.sequences)}
        shapes: dict[str, str] = {}
        for letter, (_, glyph) in SHAPES.items():
            if f"{letter}_var" in known:
                shapes |= dict.fromkeys((glyph, f"var{letter}"), f"{letter}_var")
        for glyph, name in LETTERS.items():
            if f"script {name}" in self.readings.second:
                shapes[glyph] = name.replace("_cal", "_scr")
        return shapes

    def is_declared(self, name: str) -> bool:
        return name in self.maps or name in self.vectors

    def first_vector(self, name: str) -> str | None:
        """The declared `x0` that `x_0` is, where it equals the term too."""
        return None if self.is_declared(name) else _match(name, self.vectors & self.first_values)

    def spell(self, word: str) -> str:
        return spell(word, self.shapes)

    def unstyled(self, name: str) -> str:
        letter, _, rest = name.partition("_")
        font, underscore, rest = rest.partition("_")
        return letter + underscore + rest if f"{letter}_{font}" in self.plain_fonts else name

    def raised_star(self, base: str) -> str:
        """`L^*` is `L_star`, unless the study has `L_*` too."""
        letter = base.partition("_")[0]
        apart = any(re.match(rf"{letter}_(.*_)?ast$", n) for n in (*self.names, *self.sequences))
        return f"{base}_ast" if apart else f"{base}_star"

    def constant(self, name: str, *, spelled: bool = False) -> Expr | None:
        """π or Euler's number, unless the study has made the letter a parameter."""
        meant = name in self.constants if spelled else name not in self.names
        return {"pi": PI, "e": EULER}.get(name) if meant and name not in self.aliases else None

    def symbol(self, name: str) -> Sym:
        return Sym(self.aliases.get(name) or _match(name, self.names) or name)

    def sequence(self, name: str) -> str:
        return _match(self.aliases.get(name, name), self.sequences) or name

    def is_computed(self, base: str, subscript: str, index: str, bound: Set[str]) -> bool:
        """Whether a subscript is a formula such as T or 2k + 1, and neither a label nor t + n."""
        name = f"{base}_{subscript}"
        simple = rf"{index}([+-]\d{{1,9}})?|\d{{1,9}}\+{index}|-?\d{{1,9}}"
        if re.fullmatch(simple, subscript) or name in self.aliases or _match(name, self.names):
            return False
        counter = "|".join(map(re.escape, (index, *bound)))
        if not re.fullmatch(r"\w+", subscript) or re.fullmatch(rf"\d+({counter})", subscript):
            return True
        multiple = rf"\w|\d+[A-Z]|[A-Z]({counter})|({counter})[A-Z]|{index}_\w"
        indexlike = re.fullmatch(multiple, subscript) or _match(subscript, self.names)
        return bool(indexlike) and self.sequence(base) in self.sequences

    def subscripted(self, base: str, subscript: str, index: str) -> Expr:
        """`base_{subscript}`: a term of a sequence, or a name with a label."""
        name, sequence = f"{base}_{subscript}", self.sequence(base)
        is_sequence = sequence in self.sequences
        if name in self.aliases:
            return Sym(self.aliases[name])
        known = _match(name, self.names)
        if subscript == index:
            constant = known == name or (known and not is_sequence)
            return self.symbol(name) if constant else Term(sequence)
        if moved := re.fullmatch(rf"{index}([+-]\d{{1,9}})|(\d{{1,9}})\+{index}", subscript):
            return moving_term(sequence, int(moved[1] or moved[2]), index)
        if is_sequence and re.fullmatch(r"-?\d{1,9}", subscript):
            if known and not self.first_terms:
                if known in self.first_values:
                    return Sym(known)
                raise InputError(
                    f"{name} is ambiguous: it can be the term {sequence}[{subscript}] or the "
                    f"parameter {known}. Write this formula in plain text, or state "
                    f'"{sequence}[{subscript}] == {known}" in recurrence.initial'
                )
            return fixed_term(sequence, int(subscript))
        if not known and subscript.endswith(f"_{index}"):
            raise unsupported_index(sequence, subscript, index)
        label = re.fullmatch(r"\w+", subscript) and not re.fullmatch(rf"\d+{index}", subscript)
        if known or (label and not (is_sequence and len(subscript) == 1)):
            return self.symbol(name)
        raise unsupported_index(sequence, subscript, index)


def moving_term(name: str, offset: int, index: str) -> Expr:
    if abs(offset) > MAX_OFFSET:
        limit = f"{index}{'+' if offset > 0 else '-'}{MAX_OFFSET}"
        raise InputError(f"{name}[{index}{offset:+}] is past the limit of {limit}")
    return term_at(name, T + offset)


def fixed_term(name: str, place: int) -> Term:
    if abs(place) > MAX_INDEX:
        raise InputError(
            f"a numbered term of {name} is past the limit of {name}[{MAX_INDEX}]; "
            "write a general term, and fix the index in the claim's `when`"
        )
    return Term(name, place, fixed=True)


def unsupported_index(name: str, place: str, index: str) -> InputError:
    return InputError(
        f"the subscript of {name}_{{{place}}} is not supported; an index is an integer formula, "
        f"as in {name}[{index}+1], and a subsequence needs a name and a recurrence of its own"
    )


def _match(name: str, known: Set[str]) -> str | None:
    """The study's own spelling of a symbol: `L_0` may be its `L0`, and `lambda` its `lam`."""
    if name in known:
        return name
    head, _, tail = name.partition("_")
    for spelling in (name, _SHORT_FORMS.get(head, head) + tail):
        joined = spelling.replace("_", "")
        same = [other for other in known if other.replace("_", "") == joined]
        if same and joined not in GREEK.values():  # x_i is not ξ
            return min(same)
    return None
