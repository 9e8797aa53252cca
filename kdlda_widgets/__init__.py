"""Steer a topic model from a Jupyter notebook.

Every name is imported on first use, so the pytest plugin loads neither Numba nor pandas. PYTEST_DONT_REWRITE
"""

from ._version import __version__
lazy from . import charts, export, knowledge, teaching
lazy from .codebook import Codebook
lazy from .corpus import Corpus, demo_corpus, read_corpus
lazy from .debugging import DeltaLDA, Runs, read_runs
lazy from .estimator import TopicTransformer
lazy from .interop import from_gensim, from_mallet, from_sklearn, from_tomotopy
lazy from .knowledge import CannotLink, Conflict, MustLink, Rule, RuleError, TopicInSet
lazy from .loading import load
lazy from .model import TopicModel, check_effects, compare_topic_counts, compare_unguided, stability
lazy from .widgets import Debugger, Explorer, TopicTable, WordChart

__all__ = [
    "CannotLink", "Codebook", "Conflict", "Corpus", "Debugger", "DeltaLDA", "Explorer", "MustLink", "Rule", "RuleError", "Runs",
    "TopicInSet", "TopicModel", "TopicTable", "TopicTransformer", "WordChart",
    "__version__", "charts", "check_effects", "compare_topic_counts",
    "compare_unguided", "demo_corpus", "export", "from_gensim", "from_mallet", "from_sklearn", "from_tomotopy",
    "knowledge", "load", "read_corpus", "read_runs", "stability", "teaching",
]  # fmt: skip
