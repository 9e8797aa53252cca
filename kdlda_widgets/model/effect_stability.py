"""Checks whether covariate effects hold in chains from other seeds."""

from typing import Any

import numpy as np
import pandas as pd
lazy from joblib import Parallel, delayed

from .._validation import validate_integer
from ..analysis.similarity import compute_root_distributions
from ..inference.matching import match_topics
from ..knowledge import RemovedDocuments, RemovedWords
from .topic_model import TopicModel

_SIGNIFICANCE_LEVEL, _MIN_SIMILARITY = 0.05, 0.5


def check_effects(
    model: TopicModel,
    formula: str,
    cluster: Any = "auto",
    weights: Any = None,
    seeds: int = 4,
    sweeps: int | None = None,
) -> pd.DataFrame:
    """`estimate_effects`, with the same regression on the matching topic of chains from other seeds.

    The added columns are seeds_matched (chains that have the topic), seeds_agreeing (those in which the effect has the
    same sign and a p-value below 0.05), smallest and largest (their estimates), and holds: whether the adjusted p-value
    is below 0.05 and most chains agree. The chains repeat removals and the edits made before the first fit.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    formula : str
        As in `estimate_effects`.
    cluster : "auto", None, column name or Series
        The independent units. "auto" takes the coarsest column within which a covariate is constant; None takes rows.
    weights : column name or Series, optional
        Survey weights.
    seeds : int
        The number of chains.
    sweeps : int, optional
        The length of each chain; by default that of a first fit.
    """
    seeds = validate_integer(seeds, "seeds", 1, 1000)
    with model.read_view() as view:
        table, roots = model.estimate_effects(formula, cluster, weights), compute_root_distributions(view.mean_counts)
        chains = [_create_chain(model, model.settings["seed"] + 1 + index) for index in range(seeds)]

    def estimate_matched(chain: TopicModel) -> pd.DataFrame:
        with chain.fit(sweeps, progress=False).read_view() as other:
            similarities = roots @ compute_root_distributions(other.mean_counts).T
            pairs = zip(*match_topics(similarities), strict=True)
            topics = {other.topics[b]: view.topics[a] for a, b in pairs if similarities[a, b] >= _MIN_SIMILARITY}
        effects = chain.estimate_effects(formula, cluster, weights)
        effects["topic"] = effects["topic"].map(topics)
        return table[["topic", "term"]].merge(effects.dropna(subset="topic"), how="left", on=["topic", "term"])

    results = Parallel(-1, require="sharedmem")(map(delayed(estimate_matched), chains))
    estimates, p_values = (pd.concat([result[name] for result in results], axis=1) for name in ("estimate", "p_value"))
    agrees = np.sign(estimates.to_numpy()) == np.sign(table[["estimate"]].to_numpy())
    agreeing_counts = (agrees & (p_values.to_numpy() < _SIGNIFICANCE_LEVEL)).sum(axis=1)
    table = table.assign(
        seeds_matched=estimates.count(axis=1), seeds_agreeing=agreeing_counts, smallest=estimates.min(axis=1),
        largest=estimates.max(axis=1), holds=(table["p_adjusted"] < _SIGNIFICANCE_LEVEL) & (agreeing_counts > seeds / 2),
    )  # fmt: skip
    table.attrs["seeds"] = seeds
    return table


def _create_chain(model: TopicModel, seed: int) -> TopicModel:
    """Later edits name topics by their ids, which mean other topics under another seed."""
    settings = model.settings
    steps = [] if settings["start"] else [step for step in model.steps if not step.sweep]
    alpha = settings["alpha"] if steps or settings["alpha"] is None else float(np.mean(settings["alpha"]))
    chain = TopicModel(model.corpus, settings["n_topics"] if steps else model.n_topics, alpha, model.beta, seed, 1)
    *_, chain = chain, *chain.replay_steps(steps, 0)
    for words in RemovedWords.select(model.knowledge):
        chain.remove_words(words.words)
    for documents in RemovedDocuments.select(model.knowledge):
        chain.remove_documents(documents.documents)
    return chain
