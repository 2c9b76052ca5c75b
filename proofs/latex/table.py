"""Tables in the style of booktabs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

_ROWS_PER_BLOCK = 24


def table(
    columns: str, header: Sequence[str], rows: Iterable[Sequence[str]], *, spaced: bool = False
) -> str:
    """Cells are LaTeX. A long table comes in blocks, between which a page may break."""
    body = [_row(row) for row in rows]
    between = "  \\addlinespace\n" if spaced else ""
    blocks = (body[k : k + _ROWS_PER_BLOCK] for k in range(0, len(body), _ROWS_PER_BLOCK))
    return "\n".join(
        f"\\begin{{center}}\n\\begin{{tabular}}{{@{{}}{columns}@{{}}}}\n  \\toprule\n"
        f"{_row(header)}  \\midrule\n{between.join(block)}  \\bottomrule\n"
        "\\end{tabular}\n\\end{center}\n"
        for block in blocks
    )


def _row(cells: Sequence[str]) -> str:
    return f"  {' & '.join(cells)} \\\\\n"
