"""Put a Coq file together: the definitions, the lemmas that it needs, the theorem, its proof."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator

from proofs import checker
from proofs.certificate.encoding import Certificate, decode_theorem, encode_theorem, from_json
from proofs.certificate.vector_proof import VectorProof
from proofs.coq.indices import NotExportable
from proofs.coq.library import needed_by
from proofs.coq.names import identifier
from proofs.coq.theorem import scalar_theorem
from proofs.study.conjecture import Conjecture

WIDTH = 100
LARGEST_CERTIFICATE = 500_000
HEADER = """\
(* Written by rateproof. To trust this file, compile it with coqc and read the Theorem, with any
   definitions that stand before the line of dashes. Coq checks everything else. *)"""
DASHES = f"(* {'-' * (WIDTH - 6)} *)"


def coq_source(certificate: Certificate, conjecture: Conjecture | None = None) -> str:
    """A Coq file that proves the certificate's theorem. Raises `NotExportable`.

    A certificate has its abbreviations written out. Give the `conjecture` that it proves, and the
    theorem keeps them.
    """
    if (size := len(json.dumps(certificate))) > LARGEST_CERTIFICATE:
        raise NotExportable(
            f"its certificate has {size:,} characters; above {LARGEST_CERTIFICATE:,}, "
            "Coq needs many minutes"
        )
    try:
        checker.check(certificate)
    except checker.Rejected as reason:
        raise NotExportable(f"the checker rejects its certificate: {reason}") from None
    proved = decode_theorem(certificate["theorem"])
    if conjecture and encode_theorem(conjecture) != encode_theorem(proved):
        raise NotExportable("its certificate proves another theorem")
    theorem = "\n".join(map(_wrapped, _theorem(certificate, conjecture or proved)))
    needed = needed_by(theorem, with_vectors=proved.setting is not None)
    definitions = [paragraph.text for paragraph in needed if paragraph.is_definition]
    tools = [paragraph.text for paragraph in needed if not paragraph.is_definition]
    return "\n\n".join([HEADER, *definitions, DASHES, *tools, theorem]) + "\n"


def _theorem(certificate: Certificate, conjecture: Conjecture) -> Iterator[str]:
    if conjecture.setting:
        # Imported here, since it brings in the searches.
        from proofs.coq.vectors.theorem import vector_theorem

        yield from vector_theorem(VectorProof.from_json(certificate), conjecture)
    else:
        name = identifier(conjecture.name)
        yield from scalar_theorem(from_json(certificate), conjecture, f"Theorem {name}")
        yield f"Print Assumptions {name}."


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    wrapped = textwrap.fill(
        line, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapped.replace(f"\n{indent}}}", " }")
