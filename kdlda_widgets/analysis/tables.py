"""Tables of topics and their words."""

import numpy as np
import pandas as pd

from .._validation import validate_integer, validate_number
from ..inference.arrays import Array
from .coherence import compute_coherence
from .view import ModelView

_DISTINCTIVENESS_PSEUDOCOUNT = 10  # keeps words with a handful of tokens from ranking as the most distinctive


def get_alpha(view: ModelView) -> pd.Series:
    """The prior on documents' topic proportions, by topic."""
    return pd.Series(view.prior.mean_alpha.copy(), view.topic_index, name="alpha")


def get_assignments(view: ModelView) -> Array:
    """The topic id of each token in corpus order, or -1 if it is removed."""
    return view.assignments.astype(np.int32)


def get_log_likelihood(view: ModelView) -> float:
    """log p(w, z) per token under plain LDA, so that it can be compared across edits."""
    return view.log_likelihood


def get_trace(view: ModelView) -> pd.Series:
    """The log-likelihood at every twentieth of the last 4,000 sweeps, and now."""
    return pd.Series(dict([*view.trace, (view.sweeps, view.log_likelihood)]), name="log_likelihood").rename_axis(
        "sweep"
    )


def compute_shares(view: ModelView) -> pd.Series:
    """Each topic's share of the tokens."""
    sizes = view.mean_counts.sum(axis=1, dtype=float)
    return pd.Series(sizes / max(sizes.sum(), 1), view.topic_index, name="share")


def compute_topic_word(view: ModelView) -> pd.DataFrame:
    """p(word | topic) of shape (topics, words), from counts averaged over recent sweeps."""
    return pd.DataFrame(view.compute_phi(), view.topic_index, pd.Index(view.corpus.vocabulary, name="word"))


def compute_word_topics(view: ModelView, word: str) -> pd.Series:
    """The share of a word's tokens in each topic.

    Parameters
    ----------
    word : str
        A word of the vocabulary.
    """
    counts = view.mean_counts[:, view.corpus.find_word_id(word)].astype(float)
    return pd.Series(counts / max(counts.sum(), 1e-9), view.topic_index, name=word)


def summarize_topics(view: ModelView, n: int = 10) -> pd.DataFrame:
    """One row for each topic: name, share and words.

    Parameters
    ----------
    n : int
        The number of top words.
    """
    words = [" ".join(top) for top in view.get_top_words(validate_integer(n, "n", 1)).values()]
    names = [view.names.get(topic, "") for topic in view.topics]
    return pd.DataFrame({"name": names, "share": compute_shares(view), "words": words}, view.topic_index)


def list_top_words(view: ModelView, n: int = 10) -> pd.DataFrame:
    """Each topic's most probable words, in the columns topic, word and probability.

    Parameters
    ----------
    n : int
        The number of words for each topic.
    """
    active_words = np.flatnonzero(view.constraints.active_words)
    rankings, n = view.rank_words(validate_integer(n, "n", 1)), min(n, active_words.size)
    # A topic with few words is padded with words that it has only by its prior.
    padded = (
        top if top.size == n else np.append(top, np.setdiff1d(active_words[: 2 * n], top))[:n] for top in rankings
    )
    words, totals = np.array(list(padded)), view.mean_counts.sum(axis=1, dtype=float) + view.beta * active_words.size
    probabilities = (
        (np.take_along_axis(view.mean_counts, words, 1).astype(float) + view.beta) / totals[:, None]
    ).ravel()
    names = [view.corpus.vocabulary[word] for word in words.ravel()]
    return pd.DataFrame({"topic": np.repeat(view.topics, n), "word": names, "probability": probabilities})


def create_word_table(view: ModelView, topic: int | str, n: int = 20, distinctiveness: float = 0.0) -> pd.DataFrame:
    """A topic's words, with their mean count in it and their count in the corpus.

    Parameters
    ----------
    topic : int or str
        The topic's id or name.
    n : int
        The number of words.
    distinctiveness : float
        Ranks from the most frequent words (0) to the most distinctive (1), by Sievert and Shirley's relevance.
    """
    n, weight = validate_integer(n, "n", 1), validate_number(distinctiveness, "distinctiveness", 0, 1)
    means = view.mean_counts[view.topics.index(view.find_topic(topic))]
    words = np.flatnonzero(means >= min(1, max(means.max(), 0.01)))
    in_topic, in_corpus = means[words].astype(float), view.mean_counts[:, words].sum(axis=0, dtype=float).round()
    order = np.argsort(weight * np.log(in_corpus + _DISTINCTIVENESS_PSEUDOCOUNT) - np.log(in_topic), kind="stable")[:n]
    names = [view.corpus.vocabulary[word] for word in words[order]]
    return pd.DataFrame(
        {"word": names, "in_topic": in_topic[order], "in_corpus": np.maximum(in_corpus, in_topic)[order]}
    )


def compute_exclusivity(view: ModelView, n: int = 10) -> pd.Series:
    """The mean share that each topic has of its top words' probability over all topics.

    Parameters
    ----------
    n : int
        The number of top words.
    """
    phi, rankings = view.compute_phi(), enumerate(view.rank_words(validate_integer(n, "n", 1)))
    values = [(phi[column, top] / phi[:, top].sum(axis=0)).mean() if top.size else 0.0 for column, top in rankings]
    return pd.Series(values, view.topic_index, name="exclusivity")


def compute_diagnostics(view: ModelView) -> pd.DataFrame:
    """`summary()` with each topic's coherence and exclusivity."""
    return summarize_topics(view).assign(coherence=compute_coherence(view), exclusivity=compute_exclusivity(view))
