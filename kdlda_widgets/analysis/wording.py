"""The words by which groups of documents differ within one topic."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._validation import validate_integer
from ..inference.arrays import REMOVED, Array
from .clusters import choose_clusters
from .columns import read_column
from .grouping import bin_values
from .proportions import estimate_theta, iterate_batches
from .view import ModelView

_MAX_GROUP_COUNT = 100
_PRIOR_WEIGHT = 0.25  # the prior's pseudo-tokens for each token of the smaller side
_MIN_GROUP_TOKEN_COUNT, _MIN_WORD_TOKEN_COUNT = 1, 5  # expected in the topic; rarer ones are not compared


def compare_wording(view: ModelView, topic: int | str, by: Any, n: int = 10, *, cluster: Any = "auto") -> pd.DataFrame:
    """For each group, the words that it uses more than the other groups do, among the tokens of one topic.

    The columns are group, word, z, log_odds, p_value, p_adjusted (over all words and groups), count (expected tokens),
    rate and other_rate (shares of the group's and the others' tokens in the topic). `attrs` names the clusters.

    Parameters
    ----------
    topic : int or str
        The topic's id or name.
    by : column name or Series
        From 2 to 100 groups. Dates, and numbers with many values, are binned. Rows without a value are left out.
    n : int
        The greatest number of words for each group, by descending z.
    cluster : "auto", column name, Series or None
        The independent units, as in `prevalence`. A word that only one of them repeats has a z of about 1 at most.
    """
    corpus, topic, n = view.corpus, view.find_topic(topic), validate_integer(n, "n", 1)
    values = read_column(corpus, by)
    counts, word_ids = compute_expected_counts(view, topic)
    groups = bin_values(values)
    codes, names = pd.factorize(groups, sort=True)
    is_used = (codes >= 0) & (view.main_topics >= 0)
    sizes = np.bincount(codes[is_used], counts.sum(axis=1)[is_used], len(names))
    compared_codes = np.flatnonzero(sizes >= _MIN_GROUP_TOKEN_COUNT)
    if not 2 <= compared_codes.size <= _MAX_GROUP_COUNT:
        raise ValueError(
            f"by must have 2 to {_MAX_GROUP_COUNT} groups with tokens in {view.get_name(topic)}; "
            f"{values.name if values.name is not None else 'it'} has {compared_codes.size:,}."
        )
    is_used &= np.isin(codes, compared_codes)
    clusters = choose_clusters(corpus, groups.to_frame(), cluster, is_used=is_used)
    counts = counts[is_used]
    is_frequent = counts.sum(axis=0) >= _MIN_WORD_TOKEN_COUNT
    counts, words = counts[:, is_frequent], [corpus.vocabulary[word] for word in word_ids[is_frequent]]
    if len(words) < 2:
        raise ValueError(
            f"{view.get_name(topic)} has fewer than 2 words with {_MIN_WORD_TOKEN_COUNT} tokens in these groups."
        )
    cluster_codes = clusters.codes[is_used]
    tables = [_compare_group(counts, codes[is_used] == code, cluster_codes) for code in compared_codes]
    table = pd.concat(tables, ignore_index=True)
    table.insert(0, "word", words * len(tables))
    table.insert(0, "group", names[compared_codes].repeat(len(words)))
    table["p_adjusted"] = scipy.stats.false_discovery_control(table["p_value"])
    # With very few clusters many words reach the same upper bound of z.
    order = np.lexsort((-table.pop("unclustered_z"), -table["z"].round(6), compared_codes.repeat(len(words))))
    table = table.iloc[order].query("z > 0").groupby("group", observed=True).head(n).reset_index(drop=True)
    table = table[["group", "word", "z", "log_odds", "p_value", "p_adjusted", "count", "rate", "other_rate"]]
    table.attrs = {"cluster": clusters.name, "cluster_count": clusters.count}
    return table


def compute_expected_counts(view: ModelView, topic: int) -> tuple[Any, Array]:
    """Expected tokens in `topic`, as a sparse array of shape (documents, its words), and those words' ids."""
    corpus, column = view.corpus, view.topics.index(topic)
    is_topic_word = view.mean_counts[column] > 0
    positions = np.flatnonzero(is_topic_word[corpus.words] & (view.assignments != REMOVED))
    documents, words = corpus.find_documents(positions), (np.cumsum(is_topic_word) - 1)[corpus.words[positions]]
    theta = estimate_theta(view).astype(np.float32)
    phi = np.ascontiguousarray(view.compute_phi()[:, is_topic_word].T, np.float32)
    factors, class_ids = view.constraints.token_classes.factors, view.constraints.class_ids
    # The tokens of locked topics stay there, and no other token can enter one.
    factors = factors * ~view.constraints.locked
    columns, probabilities = view.constraints.columns[view.assignments[positions]], np.empty(positions.size)
    for batch in iterate_batches(positions.size):
        weights = theta[documents[batch]] * phi[words[batch]] * factors[class_ids[positions[batch]]]
        probabilities[batch] = weights[:, column] / np.maximum(weights.sum(axis=1), np.finfo(np.float32).tiny)
    probabilities = np.where(view.constraints.locked[columns], columns == column, probabilities)
    counts = scipy.sparse.csr_array((probabilities, (documents, words)), (len(corpus), len(phi)))
    return counts, np.flatnonzero(is_topic_word)


def _compare_group(counts: Any, is_member: Array, cluster_codes: Array) -> pd.DataFrame:
    """Log-odds of one group against the others, with the pooled rates as a prior (Monroe, Colaresi and Quinn)."""
    group_counts, other_counts = is_member.astype(float) @ counts, (~is_member).astype(float) @ counts
    sizes = [max(side.sum(), 1e-9) for side in (group_counts, other_counts)]
    prior = _PRIOR_WEIGHT * min(sizes) * (group_counts + other_counts) / sum(sizes)
    first, second = group_counts + prior, other_counts + prior
    log_odds = scipy.special.logit(first / first.sum()) - scipy.special.logit(second / second.sum())
    unclustered_z = log_odds / np.sqrt(1 / first + 1 / second)
    z = np.sign(log_odds) * np.minimum(abs(unclustered_z), abs(_compute_score_z(counts, is_member, cluster_codes)))
    return pd.DataFrame({
        "z": z,
        "unclustered_z": unclustered_z,
        "log_odds": log_odds,
        "p_value": 2 * scipy.special.ndtr(-abs(z)),
        "count": group_counts,
        "rate": group_counts / sizes[0],
        "other_rate": other_counts / sizes[1],
    })  # fmt: skip


def _compute_score_z(counts: Any, is_member: Array, cluster_codes: Array) -> Array:
    """The cluster-robust score test of equal rates. Its z is at most the square root of the number of clusters."""
    lengths = counts.sum(axis=1)
    rates, contrast = counts.sum(axis=0) / lengths.sum(), is_member - lengths[is_member].sum() / lengths.sum()
    sum_by_cluster = scipy.sparse.csr_array((contrast, (cluster_codes, np.arange(lengths.size))))
    observed, exposures = sum_by_cluster @ counts, sum_by_cluster @ lengths
    # The sum over clusters of (observed - rate × exposure)², expanded so that it stays sparse.
    variances = observed.power(2).sum(axis=0) - 2 * rates * (exposures @ observed) + rates**2 * (exposures @ exposures)
    return observed.sum(axis=0) / np.sqrt(np.maximum(variances, 1e-12))
