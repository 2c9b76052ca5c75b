"""What makes a result print as its command does, and show in Jupyter."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from proofs.views import Printable, viewed

if TYPE_CHECKING:
    from rich.console import Console

_COLUMNS = 100


def printed(show: Callable[[Console], None]) -> str:
    """What goes to a console, as plain text."""
    from rich.console import Console

    page = io.StringIO()
    show(
        Console(
            file=page,
            width=_COLUMNS,
            color_system=None,
            force_jupyter=False,
            markup=False,
            emoji=False,
        )
    )
    return "\n".join(map(str.rstrip, page.getvalue().splitlines())).strip("\n")


class Shown(Printable):
    """For a dataclass that is declared with `repr=False`."""

    _view: ClassVar[str]
    """The `module:name` of the function that gives its view for the terminal."""

    def _gist(self) -> str:
        """A few words, for its `repr`."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._gist()}>"

    def __str__(self) -> str:
        view = viewed(self._view, self)
        return view if isinstance(view, str) else printed(lambda console: console.print(view))


class Tabled(Shown):
    """In Jupyter it is the same view in HTML, above its chart if it has one."""

    _chart: ClassVar[str] = ""
    """The function that gives that chart, or None, for a page and the result."""

    def _repr_html_(self) -> str:
        from rateproof.report.html import html

        return html(viewed(self._view, self), self._picture())

    def _picture(self) -> bytes | None:
        if not self._chart:
            return None
        from rateproof.report.matplotlib import MathTextPage, figure, image

        chart = viewed(self._chart, MathTextPage(), self)
        return image(figure(chart), "png", dpi=96) if chart else None
