"""Interactive versions of the figures in the talk "Adding Domain Knowledge to Latent Topic Models"."""

from .forest_viewer import ForestViewer
from .generative_story import GenerativeStory
from .gibbs_stepper import GibbsStepper
from .pixel_topics import PixelTopics
from .rule_viewer import RuleViewer
from .simplex import Simplex

__all__ = ["ForestViewer", "GenerativeStory", "GibbsStepper", "PixelTopics", "RuleViewer", "Simplex"]
