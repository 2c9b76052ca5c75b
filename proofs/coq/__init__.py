"""Certificates as self-contained Coq theorems (docs/coq.md)."""

from proofs.coq.indices import NotExportable
from proofs.coq.source import coq_source

__all__ = ["NotExportable", "coq_source"]
