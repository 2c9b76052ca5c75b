"""The results of earlier searches. One that does not pass verification counts as absent."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from proofs.certificate.encoding import encode_relations, encode_theorem
from proofs.certificate.verdict import Verdict
from proofs.checker import Rejected
from proofs.decision import verdict_on
from proofs.prover import Open
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from rateproof.api.export.stored.digests import code_digest, digest
from rateproof.api.export.stored.evidence import evidence_of, verified

FORMAT, VERSION = "rateproof-searches", 1
_EXHIBITS = ("certificate", "counterexample")
_DAMAGE = (Rejected, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class SearchInput:
    """All that a search is given."""

    conjecture: Conjecture
    seconds: float
    hints: tuple[Hint, ...] = ()
    earlier: tuple[Conjecture, ...] = ()
    """The claims before it, on which its proof may build."""

    @property
    def key(self) -> str:
        """A new hint asks for a new proof."""
        hints = [list(map(encode_relations, (hint.statement, hint.when))) for hint in self.hints]
        return digest(encode_theorem(self.conjecture), hints)

    def digest_of(self, name: str | None = None) -> str:
        """That of the earlier claim of this name, or of them all."""
        return digest([encode_theorem(c) for c in self.earlier if name in (None, c.name)])


class Archive:
    """The file `name` among the `stored` ones. With `frozen`, no search is ever asked for."""

    def __init__(self, name: str, stored: Mapping[str, str], *, frozen: bool) -> None:
        self.name, self.frozen = name, frozen
        self.missing: list[str] = []
        """The claims for which a frozen archive had nothing."""
        self._stored = stored
        self._records: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        self._verdicts: dict[str, Verdict] = {}
        with suppress(*_DAMAGE):
            data = json.loads(stored[name])
            if (data["format"], data["version"]) == (FORMAT, VERSION):
                self._records = {record["key"]: record for record in data["searches"]}

    def recall(self, asked: SearchInput) -> Verdict | None:
        if (key := asked.key) not in self._verdicts:
            with suppress(*_DAMAGE):
                record = dict(self._records[key])
                for kind in (k for k in _EXHIBITS if isinstance(record.get(k), str)):
                    record[kind] = json.loads(self._stored[record[kind]])
                if self._is_current(record, asked):
                    cited = {int(number): str(name) for number, name, _ in record["cites"]}
                    self._verdicts[key] = verified(asked.conjecture, record, cited)
                    self._used[key] = record
        return self._verdicts.get(key)

    def _is_current(self, record: Mapping[str, Any], asked: SearchInput) -> bool:
        if "reason" not in record:
            return all(own == asked.digest_of(name) for _, name, own in record["cites"])
        may_do_better = record["seconds"] < asked.seconds or record["code"] != code_digest()
        return record["earlier"] == asked.digest_of() and (self.frozen or not may_do_better)

    def keep(self, asked: SearchInput, verdict: Verdict) -> Verdict:
        """The verdict as a later run will read it back, so that both write the same text."""
        cites = [[n, name, asked.digest_of(name)] for n, name in sorted(verdict.citations.items())]
        record = {"name": verdict.name, "key": asked.key, "cites": cites} | evidence_of(verdict)
        if "reason" in record:
            seconds = float(asked.seconds)
            record |= {"seconds": seconds, "code": code_digest(), "earlier": asked.digest_of()}
        self._records[asked.key] = json.loads(json.dumps(record))
        found = self.recall(asked)
        return verdict if found is None else found

    def absent(self, conjecture: Conjecture) -> Verdict:
        self.missing.append(conjecture.name)
        return verdict_on(conjecture, attempt=Open("Nothing is stored for this claim."))

    def verdict(self, asked: SearchInput, search: Callable[[], Verdict]) -> Verdict:
        if (found := self.recall(asked)) is not None:
            return found
        return self.absent(asked.conjecture) if self.frozen else self.keep(asked, search())

    def files(self, apart: Mapping[str, object] = {}) -> dict[str, str]:
        """What has been used. Certificates and counterexamples in `apart` get those files."""
        files, lines = {}, []
        for record in sorted(self._used.values(), key=lambda own: (own["name"], own["key"])):
            shown = dict(record)
            for kind in record.keys() & _EXHIBITS:
                for name in (name for name, data in apart.items() if data == record[kind]):
                    files[name], shown[kind] = json.dumps(record[kind]) + "\n", name
            lines.append(json.dumps(shown))
        head = f'{{"format": "{FORMAT}", "version": {VERSION}, "searches": [\n'
        return files | {self.name: head + ",\n".join(lines) + "\n]}\n"}
