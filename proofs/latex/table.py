"""Tables in the style of booktabs."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence

_LINES_PER_BLOCK = 40
_UNSEEN = re.compile(r"\\[A-Za-z]+|rateproof:[\w:]+|[{}$_^]")


def table(
    columns: str,
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    spaced: bool = False,
    letters: float = math.inf,
) -> str:
    """Cells are LaTeX, and wrap after about this many `letters`. A long table comes in blocks,
    between which a page may break."""
    between = "  \\addlinespace\n" if spaced else ""
    return "\n".join(
        f"\\begin{{center}}\n\\begin{{tabular}}{{@{{}}{columns}@{{}}}}\n  \\toprule\n"
        f"{_row(header)}  \\midrule\n{between.join(block)}  \\bottomrule\n"
        "\\end{tabular}\n\\end{center}\n"
        for block in _blocks(rows, letters)
    )


def _blocks(rows: Iterable[Sequence[str]], letters: float) -> Iterator[list[str]]:
    block, lines = list[str](), 0.0
    for row in rows:
        height = 1 + max(len(_UNSEEN.sub("", cell)) for cell in row) // letters
        if block and lines + height > _LINES_PER_BLOCK:
            yield block
            block, lines = [], 0.0
        block.append(_row(row))
        lines += height
    yield from [block] if block else []


def _row(cells: Sequence[str]) -> str:
    return f"  {' & '.join(cells)} \\\\\n"
