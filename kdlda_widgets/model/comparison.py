"""Compares a model with independent chains, which run through joblib: on threads, or on any backend that is set."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
lazy from joblib import Parallel, delayed

from .._validation import validate_integer, validate_number
from ..analysis.similarity import compute_matched_similarities
from ..corpus import Corpus
from ..inference.arrays import Array
from ..knowledge import RemovedDocuments, RemovedWords
from .topic_model import TopicModel


def stability(model: TopicModel, seeds: int = 4, sweeps: int = 500) -> pd.Series:
    """For each topic, its mean similarity, from 0 to 1, to the matching topic of unguided chains from other seeds.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    seeds : int
        The number of chains.
    sweeps : int
        The length of each chain.
    """
    with model.read_view() as view:
        mean_counts, index, first_seed = view.mean_counts.copy(), view.topic_index, model.settings["seed"] + 1
    chains = _fit_unguided(model, range(first_seed, first_seed + validate_integer(seeds, "seeds", 1, 1000)), sweeps)
    similarities = [compute_matched_similarities(mean_counts, other) for other, _ in chains]
    return pd.Series(np.mean(similarities, axis=0), index, name="stability")


def compare_unguided(model: TopicModel, held_out: Any = None, sweeps: int | None = None) -> pd.DataFrame:
    """The model's scores beside those of one with the same seed and removals, but no other knowledge.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    held_out : texts or token lists, optional
        Documents on which to compare perplexity too.
    sweeps : int, optional
        The length of the unguided chain; by default the model's, and at least 100.
    """
    held_out = None if held_out is None else model.corpus.prepare(held_out)
    scores, sweeps = _score_model(model, held_out), max(model.sweeps, 100) if sweeps is None else sweeps
    table = pd.DataFrame(
        {"guided": scores, "unguided": _fit_unguided(model, [model.settings["seed"]], sweeps, held_out)[0][1]}
    )
    return table.assign(difference=table["guided"] - table["unguided"])


def compare_topic_counts(
    corpus: Corpus, counts: Iterable[int] = (5, 10, 20, 40), seeds: int = 2, sweeps: int = 300, held_out: float = 0.1
) -> pd.DataFrame:
    """Coherence, exclusivity, held-out perplexity and stability across seeds, for each number of topics.

    Each is a mean over the seeds; columns such as `coherence_low` and `coherence_high` give the range. `frontier` is
    True for the numbers that no other beats on both mean coherence and mean exclusivity.

    Parameters
    ----------
    corpus : Corpus
        The documents.
    counts : list of int
        The numbers of topics to try.
    seeds : int
        The number of chains for each, at least 2.
    sweeps : int
        The length of each chain.
    held_out : float
        The share of the documents that is kept out of the fits, to measure perplexity on.
    """
    counts = sorted({validate_integer(count, "A number of topics", 1) for count in counts})
    if not counts:
        raise ValueError("counts is empty; expected at least one number of topics.")
    seeds, rows = validate_integer(seeds, "seeds", 2, 1000), np.random.default_rng(0).permutation(len(corpus))
    training, testing = np.split(
        rows, [len(rows) - max(round(validate_number(held_out, "held_out", 0, 0.9) * len(rows)), 1)]
    )
    settings = [{"n_topics": count, "seed": seed} for count in counts for seed in range(seeds)]
    chains, table = (
        _fit_chains(corpus.select_rows(np.sort(training)), settings, [], sweeps, corpus.select_rows(testing)),
        {},
    )
    for index, count in enumerate(counts):
        mean_counts, scores = zip(*chains[index * seeds : (index + 1) * seeds], strict=True)
        similarities = [compute_matched_similarities(mean_counts[0], other) for other in mean_counts[1:]]
        values = pd.DataFrame(scores).drop(columns="log_likelihood").to_dict("series")
        values["stability"] = pd.Series(np.mean(similarities, axis=1))
        table[count] = {name: column.mean() for name, column in values.items()}
        for name, column in values.items():
            table[count] |= {f"{name}_low": column.min(), f"{name}_high": column.max()}
    comparison = pd.DataFrame(table).T.rename_axis("n_topics")
    return comparison.assign(frontier=find_frontier(comparison[["coherence", "exclusivity"]].to_numpy()))


def find_frontier(scores: Array) -> Array:
    """Whether each row is Pareto-optimal: no other is at least as high in every column and higher in one."""
    differences = scores[:, None] - scores
    is_dominated = ((differences <= 0).all(axis=2) & (differences < 0).any(axis=2)).any(axis=1)
    return ~is_dominated & ~np.isnan(scores).any(axis=1)


def _score_model(model: TopicModel, held_out: Any) -> dict[str, float]:
    scores = {"log_likelihood": model.log_likelihood(), "coherence": model.coherence().mean()}
    scores["exclusivity"] = model.exclusivity().mean()
    return scores if held_out is None else scores | {"perplexity": model.perplexity(held_out)}


def _fit_chain(corpus: Corpus, settings: Any, edits: list[Any], sweeps: int, held_out: Any) -> tuple[Array, Any]:
    model = TopicModel(corpus, **settings, threads=1)
    for edit in edits:
        model.apply_edit(*edit)
    with model.fit(sweeps, progress=False).read_view() as view:
        return view.mean_counts, _score_model(model, held_out)


def _fit_chains(corpus: Corpus, settings: list[Any], edits: list[Any], sweeps: int, held_out: Any = None) -> list[Any]:
    corpus, sweeps = corpus.select_rows(), validate_integer(sweeps, "sweeps", 1)
    return list(
        Parallel(-1, prefer="threads")(delayed(_fit_chain)(corpus, each, edits, sweeps, held_out) for each in settings)
    )


def _fit_unguided(model: TopicModel, seeds: Iterable[int], sweeps: int, held_out: Any = None) -> list[Any]:
    alpha = None if model.settings["alpha"] is None else model.alpha.tolist()
    settings = [{"n_topics": model.n_topics, "alpha": alpha, "beta": model.beta, "seed": seed} for seed in seeds]
    edits: list[Any] = [("remove_words", item.words) for item in RemovedWords.select(model.knowledge)]
    edits += [("remove_documents", item.documents) for item in RemovedDocuments.select(model.knowledge)]
    return _fit_chains(model.corpus, settings, edits, sweeps, held_out)
