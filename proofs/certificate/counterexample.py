"""A counterexample as exact data, and its JSON (docs/counterexamples.md).

Nothing here says that one is right. `numerics.refutation.replay` does.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, get_args

from proofs.certificate.encoding import (
    Certificate,
    decode,
    decode_relation,
    decode_theorem,
    encode,
    encode_relations,
    encode_theorem,
)
from proofs.certificate.exhibits import Exhibit
from proofs.certificate.instance import VectorInstance
from proofs.checker import Rejected, read_theorem
from proofs.checker.syntax import read_formula, read_integer, read_list, read_relations, require
from proofs.checker.versions import version_needed
from proofs.formula.tree import Expr, Num, Rel, depends_on_index, expand
from proofs.study.conjecture import Conjecture
from proofs.views import Printable, viewed

FORMAT, VERSION = "rateproof-counterexample", 3

Reach = Literal["terms", "horizon", "box"]
"""How the terms at the failing index are known: from the stretches, by a leap, or by bounds."""


@dataclass(frozen=True)
class Zero:
    """A zero of `formula`, which is at most 0 at the first end and at least 0 at the second."""

    formula: Expr
    ends: tuple[Expr, Expr]


@dataclass(frozen=True)
class Choice:
    """A parameter or a term, and its value in terms of those chosen before it."""

    leaf: Expr
    value: Expr | Zero


@dataclass(frozen=True)
class Stretch:
    """The same choices, such as eta[t] and then y[t+1], at `length` consecutive values of t."""

    length: int
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class Extent:
    """The reals from `low` to `high`, without zero if `nonzero`. None is an infinite end."""

    low: Fraction | None
    high: Fraction | None
    nonzero: bool = False


@dataclass(frozen=True)
class Tail:
    """The choices at every t after the stretches, and a box that the terms then never leave."""

    choices: tuple[Choice, ...]
    box: Mapping[Expr, Extent]
    certificate: Certificate | None = field(default=None, repr=False)
    """The proof of that, where interval arithmetic does not show it."""
    invariant: tuple[Rel, ...] = ()
    """What else the certificate shows to stay true."""


@dataclass(frozen=True)
class Account:
    """What a reader is told. It is derived from the replay, and neither stored nor trusted."""

    parameters: Mapping[str, Fraction]
    left: str
    right: str
    checked: str
    choices: Mapping[str, str]
    continuation: str
    exhibits: tuple[Exhibit, ...] = ()
    """Of an instance: its members, points, laws and rules. `choices` has them as text."""
    iterates: tuple[Exhibit, ...] = ()
    """Of an instance: its first terms."""


@dataclass(frozen=True, repr=False)
class Counterexample(Printable):
    """Parameters and infinite sequences that meet a conjecture's hypotheses and break its claim."""

    conjecture: Conjecture = field(repr=False)
    head: tuple[Choice, ...] = field(repr=False)
    """The parameters and the first terms."""
    first: int = field(repr=False)
    """The t at which the first stretch begins."""
    stretches: tuple[Stretch, ...] = field(repr=False)
    tail: Tail = field(repr=False)
    index: int
    failing: int = field(repr=False)
    """The position in the statement of the relation that is false, or undefined, at the index."""
    reach: Reach = field(repr=False)
    bits: int = field(repr=False)
    """A precision at which Arb settles everything."""
    account: Account | None = field(default=None, compare=False)
    instance: VectorInstance | None = field(default=None, repr=False)
    """For a theorem about vectors, this takes the place of the head, the stretches and the tail."""

    @staticmethod
    def of_instance(
        conjecture: Conjecture, instance: VectorInstance, index: int, failing: int
    ) -> Counterexample:
        start, tail = conjecture.recurrence.start, Tail((), {})
        return Counterexample(
            conjecture, (), start, (), tail, index, failing, "terms", 0, instance=instance
        )

    @property
    def t(self) -> int | None:
        """None when the claim does not involve the index."""
        claim = (*self.conjecture.when, *self.conjecture.statement)
        return self.index if depends_on_index(*claim) else None

    @property
    def relation(self) -> Rel:
        return self.conjecture.statement[self.failing]

    @property
    def parameters(self) -> Mapping[str, Fraction]:
        """The rational ones. The others are among the `choices`."""
        return self._told.parameters

    @property
    def left(self) -> str:
        """Exact (`743/800`), or confirmed digits, or bounds, or `undefined`. So is `right`."""
        return self._told.left

    @property
    def right(self) -> str:
        return self._told.right

    @property
    def checked(self) -> str:
        """How the sides were compared: `exact` or `arb`."""
        return self._told.checked

    @property
    def choices(self) -> Mapping[str, str]:
        """What the parameters leave open: first terms, free sequences, slack in a step."""
        return self._told.choices

    @property
    def continuation(self) -> str:
        """Why the sequences go on for ever under the hypotheses."""
        return self._told.continuation

    @property
    def exhibits(self) -> tuple[Exhibit, ...]:
        """For a theorem about vectors, the `choices` as formulas."""
        return self._told.exhibits

    @property
    def iterates(self) -> tuple[Exhibit, ...]:
        return self._told.iterates

    @property
    def _told(self) -> Account:
        if self.account is None:
            raise AttributeError("only a counterexample that the search returned has an account")
        return self.account

    def to_json(self) -> dict[str, Any]:
        """The file that `verify` replays, in the first version that can hold it."""
        if self.instance:
            return {
                "format": FORMAT,
                "version": VERSION,
                "refutes": encode_theorem(self.conjecture),
                "instance": self.instance.to_json(),
                "failure": {"index": str(self.index), "relation": self.failing},
            }
        data: dict[str, Any] = {
            "format": FORMAT,
            "version": 2,
            "refutes": encode_theorem(self.conjecture),
            "head": _encode_choices(self.head),
            "first": self.first,
            "stretches": [
                {"length": stretch.length, "choices": _encode_choices(stretch.choices)}
                for stretch in self.stretches
            ],
            "tail": {
                "choices": _encode_choices(self.tail.choices),
                "box": [_encode_extent(leaf, extent) for leaf, extent in self.tail.box.items()],
                "certificate": self.tail.certificate,
            },
            "failure": {"index": str(self.index), "relation": self.failing, "reach": self.reach},
            "bits": self.bits,
        }
        if self.tail.invariant:
            data["tail"]["invariant"] = encode_relations(self.tail.invariant)
            return data
        return data | {"version": version_needed(data)}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Counterexample:
        """Raises `Rejected` unless the data has the form of a counterexample."""
        require(data.get("format") == FORMAT, "this is not a rateproof counterexample")
        version = read_integer(data.get("version"))
        known = 1 <= version <= VERSION
        require(known, f"format version {version} is unknown; this reads 1 to {VERSION}")
        if version == VERSION:
            return _with_instance(data)
        require(version_needed(dict(data)) <= version, "this needs a later format version")
        _, _, theorem, head, first, stretches, tail, failure, bits = _fields(
            data, "format version refutes head first stretches tail failure bits"
        )
        read_theorem(theorem)
        require("let" not in theorem, "a theorem about vectors needs format version 3")
        index, failing, reach = _fields(failure, "index relation reach")
        require(reach in get_args(Reach), f"`reach` is one of {', '.join(get_args(Reach))}")
        require(_number(index).denominator == 1, "the index is not an integer")
        return Counterexample(
            decode_theorem(theorem),
            _choices(head),
            read_integer(first),
            tuple(map(_stretch, read_list(stretches))),
            _tail(tail, version),
            int(_number(index)),
            read_integer(failing),
            reach,
            read_integer(bits),
        )

    def __repr__(self) -> str:
        place = "" if self.t is None else f" at {self.conjecture.index} = {self.t}"
        return f"<Counterexample to {self.conjecture.name}{place}>"

    def __str__(self) -> str:
        view = "proofs.certificate.failure:failure_text"
        return str(viewed(view, self)) if self.account else repr(self)

    def _repr_markdown_(self) -> Any:
        return viewed("proofs.latex.cells:counterexample_cell", self)


def _with_instance(data: Mapping[str, Any]) -> Counterexample:
    _, _, theorem, instance, failure = _fields(data, "format version refutes instance failure")
    read_theorem(theorem)
    require("let" in theorem, "format version 3 is for theorems about vectors")
    index, failing = _fields(failure, "index relation")
    require(_number(index).denominator == 1, "the index is not an integer")
    found = VectorInstance.from_json(instance), int(_number(index)), read_integer(failing)
    return Counterexample.of_instance(decode_theorem(theorem), *found)


def _encode_choices(choices: tuple[Choice, ...]) -> list[Any]:
    def value(given: Expr | Zero) -> Any:
        if isinstance(given, Zero):
            return {"zero": value(given.formula), "ends": [value(end) for end in given.ends]}
        return encode(expand(given))

    return [[encode(choice.leaf), value(choice.value)] for choice in choices]


def _encode_extent(leaf: Expr, extent: Extent) -> dict[str, Any]:
    low, high = (None if end is None else str(end) for end in (extent.low, extent.high))
    return {"of": encode(leaf), "low": low, "high": high, "nonzero": extent.nonzero}


def _fields(data: object, keys: str) -> list[Any]:
    if not isinstance(data, dict) or set(data) != set(keys.split()):
        raise Rejected(f"expected an object with exactly the keys {', '.join(keys.split())}")
    return [data[key] for key in keys.split()]


def _pair(data: object) -> list[Any]:
    require(len(read_list(data)) == 2, f"expected a list of two, found {data!r:.60}")
    return read_list(data)


def _formula(data: object) -> Expr:
    read_formula(data)
    return decode(data)


def _number(data: object) -> Fraction:
    if not isinstance(data, str) or not isinstance(number := _formula(data), Num):
        raise Rejected(f"expected a number in quotes, of at most 4,000 digits, found {data!r:.60}")
    return number.value


def _choices(data: object) -> tuple[Choice, ...]:
    def value(given: object) -> Expr | Zero:
        if not isinstance(given, dict):
            return _formula(given)
        formula, ends = _fields(given, "zero ends")
        below, above = map(_formula, _pair(ends))
        return Zero(_formula(formula), (below, above))

    pairs = map(_pair, read_list(data))
    return tuple(Choice(_formula(leaf), value(given)) for leaf, given in pairs)


def _stretch(data: object) -> Stretch:
    length, choices = _fields(data, "length choices")
    return Stretch(read_integer(length), _choices(choices))


def _tail(data: object, version: int) -> Tail:
    more = " invariant" * (version > 1 and isinstance(data, dict) and "invariant" in data)
    choices, extents, certificate, *rest = _fields(data, "choices box certificate" + more)
    invariant = read_list(rest[0]) if rest else []
    read_relations(invariant)
    box = {}
    for extent in read_list(extents):
        leaf, *ends, nonzero = _fields(extent, "of low high nonzero")
        require(isinstance(nonzero, bool), "`nonzero` is true or false")
        low, high = (None if end is None else _number(end) for end in ends)
        box[_formula(leaf)] = Extent(low, high, nonzero)
    require(len(box) == len(extents), "the box names something twice")
    return Tail(_choices(choices), box, certificate, tuple(map(decode_relation, invariant)))
