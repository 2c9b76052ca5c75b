"""A claim together with all of its hypotheses: what the prover and the numerics work on.

Without a `Setting`, every formula here is scalar. The parameters are the `Sym`s; `Named` nodes
may still occur.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from proofs.formula.tree import Rel, sequence_names, symbols
from proofs.study.setting import Setting


@dataclass(frozen=True)
class Recurrence:
    """Conditions on infinite real sequences that begin at the index `start`.

    `step` and `always` hold at every t ≥ start. A sequence that no step advances is free.
    """

    start: int = 0
    initial: tuple[Rel, ...] = ()
    step: tuple[Rel, ...] = ()
    always: tuple[Rel, ...] = ()
    known: tuple[Rel, ...] = ()
    """What a derivation guarantees at every t, such as Y[t] ≥ 0. It restricts nothing."""

    @property
    def relations(self) -> tuple[Rel, ...]:
        return (*self.initial, *self.step, *self.always, *self.known)

    @property
    def sequences(self) -> tuple[str, ...]:
        return sequence_names(*self.relations)


@dataclass(frozen=True)
class Conjecture:
    """For all parameters in `assume`, all sequences that obey `recurrence` and every t ≥ start
    at which `when` holds, each relation of `statement` is defined and true.

    A claim about parameters alone has an empty recurrence.
    """

    name: str
    statement: tuple[Rel, ...]
    when: tuple[Rel, ...] = ()
    assume: tuple[Rel, ...] = ()
    integers: frozenset[str] = frozenset()
    recurrence: Recurrence = Recurrence()
    index: str = "t"
    setting: Setting | None = field(default=None, repr=False)
    """With one, the relations may speak of its vectors, and hold almost surely."""

    @property
    def parameters(self) -> tuple[str, ...]:
        hypotheses = (*self.assume, *(self.setting.formulas if self.setting else ()))
        return symbols(*hypotheses, *self.recurrence.relations, *self.when, *self.statement)
