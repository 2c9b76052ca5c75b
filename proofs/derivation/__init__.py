"""From a study's definitions to F, N, W, the exact recurrence and the optimal step."""

from proofs.derivation.exposition import Step
from proofs.derivation.model import Model, model_of
from proofs.derivation.summary import Derivation, derive

__all__ = ["Derivation", "Model", "Step", "derive", "model_of"]
