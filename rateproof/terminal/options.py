"""The options that several commands take, and the option for each Python argument."""

from __future__ import annotations

from typing import Annotated

import typer

_SAME_NAME = """at certificates check claim covariance digits dim engine format grid heat_map method
    out runs scheduler seed sequence step steps study timeout trials unknown width workers"""
FLAGS = {
    **{name: "--" + name.replace("_", "-") for name in _SAME_NAME.split()},
    "claims": "--claim",
    "settings": "--setting",
    "unknowns": "--unknown",
    "values": "--set",
    "vectors": "--vector",
}
"""The option for each argument of the Python functions, for `proofs.errors.argument`."""

StudyArgument = Annotated[
    str, typer.Argument(metavar="[STUDY]", help="A study file, or the name of a bundled study.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Give a parameter an exact value."),
]

Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The most time for each claim.")]
Runs = Annotated[str, typer.Option(metavar="R", help="The number of independent runs.")]
Seed = Annotated[str, typer.Option(metavar="K", help="The same seed gives the same numbers.")]
Dimension = Annotated[
    str | None,
    typer.Option(metavar="D", help="The dimension. Default: that of Σ or of the study, else 10."),
]
Covariance = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[NAME=]FILE",
        help="Σ of a Gaussian vector: a text file with the matrix or its diagonal, or the diagonal "
        "as in 0.9,0.1. Default: a multiple of the identity.",
    ),
]
Vector = Annotated[
    list[str] | None,
    typer.Option(metavar="[NAME=]FILE", help="A constant vector: a text file, or as in m=3,4."),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="The number of cores to use. Default: all.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
