"""What `export` says on the terminal."""

from __future__ import annotations

from collections import Counter

from rich.console import Group
from rich.table import Table

from proofs.errors import argument
from proofs.study.step_rules import in_words
from rateproof.api.export.result import Exported


def summary(result: Exported) -> str:
    changes = result.changes
    lines = [f"warning: {warning}" for warning in result.warnings]
    if result.stale:
        lines += [
            f"{result.out} is stale; export without {argument('check')} to bring it up to date."
        ]
        if result.unverified and result.lacks_searches:
            lines += ["  It stores no certificates, as folders of earlier versions do not."]
        else:
            lines += [
                f"  claim {name}: nothing that is stored settles it as it stands now"
                for name in result.unverified
            ]
        lines += [f"  differs or is missing: {name}" for name in changes.stale]
        return "\n".join([*lines, *(f"  no longer needed: {name}" for name in changes.obsolete)])
    lines += [f"wrote {result.out / name}" for name in changes.stale]
    lines += [
        f"removed {result.out / name}: the study no longer gives it" for name in changes.obsolete
    ]
    lines += [
        f"kept {result.out / name}: the study no longer gives it, but it has been edited"
        for name in changes.abandoned
    ]
    lines += [f"not exported: {what}: {why}" for what, why in result.omitted.items()]
    rules = dict.fromkeys(filter(None, result.steps.values()))
    lines += [f"steps: {'; '.join(map(in_words, rules))}"] if rules else []
    counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(result.verdicts.values()).items())
    files = f"{len(result.files)} file{'s' * (len(result.files) != 1)}"
    return "\n".join(
        [*lines, f"{result.out} is up to date: {files}." + f" Claims: {counts}." * bool(counts)]
    )


def with_verdicts(result: Exported) -> Group:
    table = Table("claim", "verdict")
    for row in result.verdicts.items():
        table.add_row(*row)
    return Group(table, summary(result))
