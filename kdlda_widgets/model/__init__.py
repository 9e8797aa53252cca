"""The topic model: its Markov chain, its edits and its read-only view."""

from .comparison import compare_topic_counts, compare_unguided, stability
from .effect_stability import check_effects
from .topic_model import TopicModel

__all__ = ["TopicModel", "check_effects", "compare_topic_counts", "compare_unguided", "stability"]
