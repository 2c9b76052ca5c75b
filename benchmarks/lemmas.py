"""Verdicts and times on sets of lemmas: `python -m benchmarks.lemmas [--find] [SET or FILE ...]`.

Each claim is checked on its own with its hints removed; one that stays undecided is checked again
with them. Exits with 1 on a wrong verdict or a missed target.
`--find` adds the targets of `rateproof find`.
"""

from __future__ import annotations

import argparse
import operator
import statistics
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import rateproof.studies
from proofs.errors import InputError
from proofs.study.model import Claim, Study
from rateproof.api.check.function import check

FOLDERS = (Path(rateproof.studies.__file__).parent, Path(__file__).parent / "cases")
KINDS = ("proved", "refuted")
TARGETS = {
    "lemmas": (26, 31),
    "sums": (18, 21),
    "outside": (20, 3),
    "reports": (4, 2),
    "fresh": (14, 16),
}
"""How many claims of each set are to be proved, and refuted, without hints."""


@dataclass(frozen=True)
class Result:
    expected: str | None
    verdict: str
    seconds: float

    @property
    def is_wrong(self) -> bool:
        return self.expected in KINDS and self.verdict in KINDS and self.verdict != self.expected


def timed(study: Study, claim: Claim, *, hints: bool) -> Result:
    alone = study if hints else replace(study, claims=(replace(claim, invariants=(), uses=()),))
    began = time.perf_counter()
    try:
        verdict = check(alone, claim.name, evidence=False)[claim.name].verdict
    except InputError:
        verdict = "refused"
    return Result(claim.expect, verdict, time.perf_counter() - began)


def reached(results: list[Result]) -> list[int]:
    return [sum(r.verdict == r.expected == kind for r in results) for kind in KINDS]


def tally(label: str, results: list[Result]) -> str:
    counts = [
        f"{count} of {sum(r.expected == kind for r in results)} {kind}"
        for count, kind in zip(reached(results), KINDS, strict=True)
    ]
    seconds = [result.seconds for result in results]
    return (
        f"{label}: {', '.join(counts)}, {sum(r.is_wrong for r in results)} wrong; "
        f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    )


def files_of(name: str) -> list[Path]:
    if name not in TARGETS:
        return [Path(name)]
    return sorted(
        (p for folder in FOLDERS for p in (folder / name).glob("*.toml")), key=lambda p: p.name
    )


def run(paths: list[Path]) -> tuple[list[Result], list[Result]]:
    """The results without hints, and with them."""
    plain, hinted = [], []
    for path in paths:
        study = rateproof.studies.load(path)
        for claim in study.claims:
            first = timed(study, claim, hints=False)
            again = first.verdict == "undecided" and (claim.invariants or claim.uses)
            second = timed(study, claim, hints=True) if again else first
            plain.append(first)
            hinted.append(second)
            cells = [f"{r.verdict:10}{r.seconds:4.1f} s  " for r in (first, second)]
            name = f"{path.stem}:{claim.name}"
            print(f"{name:56}{claim.expect or '':10}{cells[0]}{cells[1] if again else ''}")
    return plain, hinted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(TARGETS))
    parser.add_argument("--find", action="store_true")
    options = parser.parse_args()
    print(f"{'claim':56}{'expected':10}{'without hints':18}with hints")
    failed = False
    for name, (plain, hinted) in {name: run(files_of(name)) for name in options.sets}.items():
        print(f"\n{name}\n{tally('  without hints', plain)}\n{tally('  with hints', hinted)}")
        missed = any(map(operator.lt, reached(plain), TARGETS.get(name, ())))
        if missed:
            print(f"  missed the targets, {TARGETS[name]}")
        failed |= missed or any(result.is_wrong for result in plain + hinted)
    if options.find:
        from benchmarks import finding

        finding.main([path.stem for path in files_of("lemmas")])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
