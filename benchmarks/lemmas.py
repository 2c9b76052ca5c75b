"""Verdicts and times on the bundled lemmas: `python -m benchmarks.lemmas [--find] [FILE ...]`.

Each claim is checked on its own with its hints removed; one that stays undecided is checked again
with them. Exits with 1 on a wrong verdict. `--find` adds the targets of `rateproof find`.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import rateproof.studies
from proofs.study.model import Claim, Study
from rateproof.api.check.function import check

LEMMAS = Path(rateproof.studies.__file__).parent / "lemmas"


@dataclass(frozen=True)
class Result:
    expected: str | None
    verdict: str
    seconds: float

    @property
    def is_wrong(self) -> bool:
        return self.expected is not None and self.verdict not in (self.expected, "undecided")


def timed(study: Study, claim: Claim) -> Result:
    began = time.perf_counter()
    (verdict,) = check(replace(study, claims=(claim,)), evidence=False)
    return Result(claim.expect, verdict.verdict, time.perf_counter() - began)


def tally(label: str, results: list[Result]) -> str:
    counts = [
        f"{sum(r.verdict == r.expected == kind for r in results)} of "
        f"{sum(r.expected == kind for r in results)} {kind}"
        for kind in ("proved", "refuted")
    ]
    seconds = [result.seconds for result in results]
    return (
        f"{label}: {', '.join(counts)}, {sum(r.is_wrong for r in results)} wrong; "
        f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(LEMMAS.glob("*.toml")))
    parser.add_argument("--find", action="store_true")
    options = parser.parse_args()
    plain, hinted = [], []
    print(f"{'claim':48}{'expected':10}{'without hints':18}with hints")
    for path in options.files:
        study = rateproof.studies.load(path)
        for claim in study.claims:
            first = timed(study, replace(claim, invariants=(), uses=()))
            again = first.verdict == "undecided" and claim.invariants
            second = timed(study, replace(claim, uses=())) if again else first
            plain.append(first)
            hinted.append(second)
            cells = [f"{r.verdict:10}{r.seconds:4.1f} s  " for r in (first, second)]
            name = f"{path.stem}:{claim.name}"
            print(f"{name:48}{claim.expect or '':10}{cells[0]}{cells[1] if again else ''}")
    print(f"\n{tally('without hints', plain)}\n{tally('with hints', hinted)}")
    if options.find:
        from benchmarks import finding

        finding.main([path.stem for path in options.files])
    return int(any(result.is_wrong for result in plain + hinted))


if __name__ == "__main__":
    sys.exit(main())
