"""Documents as arrays of word ids, with everything needed to get back to the text."""

from .corpus import Corpus
from .demo import demo_corpus
from .reading import read_corpus

__all__ = ["Corpus", "demo_corpus", "read_corpus"]
