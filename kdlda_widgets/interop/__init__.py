"""Imports models that other libraries fitted, with their topic numbers and priors."""

from .libraries import from_gensim, from_sklearn, from_tomotopy
from .mallet import from_mallet

__all__ = ["from_gensim", "from_mallet", "from_sklearn", "from_tomotopy"]
