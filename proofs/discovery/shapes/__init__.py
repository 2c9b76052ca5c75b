"""The usual shapes of a bound, fitted to an expansion. A new shape is one line of `SHAPES`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from proofs.discovery.asymptotics.region import Split, Unsupported
from proofs.discovery.shapes.contractions import logistic, oscillations, repeated_powers, secants
from proofs.discovery.shapes.parts import floors, two_parts
from proofs.discovery.shapes.powers import (
    shifted_powers,
    through_the_start,
    with_room_for_a_logarithm,
)
from proofs.discovery.shapes.sketch import Guess, Sketch
from proofs.errors import InputError
from proofs.formula.tree import Op, terms, walk

__all__ = ["SLACKS", "Guess", "Sketch", "guesses"]

SHAPES: tuple[Callable[[Sketch, int], Iterator[Guess]], ...] = (
    through_the_start,
    shifted_powers,
    two_parts,
    with_room_for_a_logarithm,
    repeated_powers,
    logistic,
    secants,
    oscillations,
    floors,
)
SLACKS = (1, 2, 4, 16)
"""By how much the asymptotic constant is weakened, in turn."""


def guesses(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """Those that hold from the start come first, and those that mention a first term last."""
    later: list[Guess] = []
    for shape in SHAPES:
        found: dict[Guess, None] = {}
        with suppress(Unsupported, Split, InputError):
            for guess in shape(sketch, slack):
                found[guess] = None
        for guess in sorted(found, key=_has_branches):
            if guess.first > sketch.run.start or terms(guess.statement.right):
                later.append(guess)
            else:
                yield guess
    yield from sorted(later, key=lambda guess: (bool(terms(guess.statement.right)), guess.first))


def _has_branches(guess: Guess) -> bool:
    return any(isinstance(e, Op) and e.name in ("min", "max") for e in walk(guess.statement))
