"""Priors over documents' topic proportions."""

from .base import DocumentPrior
from .embedding import EmbeddingPrior
from .shared import SharedPrior

__all__ = ["DocumentPrior", "EmbeddingPrior", "SharedPrior"]
