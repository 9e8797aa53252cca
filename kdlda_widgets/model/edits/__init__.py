"""The edits of a topic model. Each records knowledge in a transaction, and moves tokens so that it takes effect."""

from . import audits, codebooks, documents, keywords, knowledge, topics, words
from .registry import TOPIC_EDITS

__all__ = ["TOPIC_EDITS", "audits", "codebooks", "documents", "keywords", "knowledge", "topics", "words"]
