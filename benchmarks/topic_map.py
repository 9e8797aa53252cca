"""The time and fidelity of the topic map, and how well the tree of topics recovers known groups."""

import networkx as nx
import numpy as np
import pandas as pd
import scipy

import kdlda_widgets as kd
from kdlda_widgets.analysis.similarity import compute_root_distributions

from .data import THREAD_COUNT, time_call

SWEEP_COUNTS = {40: 200, 300: 80, 1000: 40}  # by number of topics
DOCUMENT_COUNT, NEIGHBOR_COUNT, MAX_BASELINE_TOPIC_COUNT = 6000, 5, 300


def compute_neighbor_recall(distances, coordinates):
    """Return the mean share of a topic's nearest topics by words that are also its nearest on the map."""
    map_distances = scipy.spatial.distance.cdist(coordinates, coordinates)
    expected, actual = (np.argsort(each)[:, 1 : NEIGHBOR_COUNT + 1] for each in (distances, map_distances))
    return float((expected[:, :, None] == actual[:, None]).any(axis=2).mean())


def compute_distances(model):
    with model.read_view() as view:
        roots = compute_root_distributions(view.mean_counts)
    return (1 - roots @ roots.T).astype(float)


def compute_kamada_kawai_layout(distances):
    lengths = {index: dict(enumerate(row)) for index, row in enumerate(distances.clip(0.05, 1) ** 2)}
    return np.array(list(nx.kamada_kawai_layout(nx.empty_graph(len(distances)), lengths).values()))


def compute_tree_purity(branches, labels):
    """Return the dendrogram purity: over pairs with one label, its share of the smallest branch with both."""
    counts, total, pair_count = dict(pd.get_dummies(labels, dtype=int).iterrows()), 0, 0
    for branch, left, right in branches[["left", "right"]].itertuples():
        counts[branch], pairs = counts[left] + counts[right], counts[left] * counts[right]
        total, pair_count = total + pairs @ counts[branch] / counts[branch].sum(), pair_count + pairs.sum()
    return float(total / pair_count)


def measure_model(model):
    (map_seconds, coordinates), (tree_seconds, tree) = time_call(model.topic_map), time_call(model.build_hierarchy)
    distances = compute_distances(model)
    row = {"topics": model.n_topics, "map, s": map_seconds, "recall": compute_neighbor_recall(distances, coordinates)}
    if model.n_topics <= MAX_BASELINE_TOPIC_COUNT:
        row["recall, Kamada-Kawai"] = compute_neighbor_recall(distances, compute_kamada_kawai_layout(distances))
    # A topic's label is the top-level group, such as "comp" or "rec", that has most of it.
    labels = model.document_topic.groupby(model.corpus.metadata["label"].str.split(".").str[0]).sum().idxmax()
    shuffled = labels.set_axis(np.random.default_rng(0).permutation(labels.index))
    purities = {"purity": compute_tree_purity(tree, labels), "purity, shuffled": compute_tree_purity(tree, shuffled)}
    return row | {"tree, s": tree_seconds} | purities


def generate_tables(datasets):
    corpus = kd.Corpus.from_texts(datasets.load_frame("news").sample(DOCUMENT_COUNT, random_state=0), text="text")
    models = (kd.TopicModel(corpus, count, threads=THREAD_COUNT).fit(sweeps) for count, sweeps in SWEEP_COUNTS.items())
    yield f"{DOCUMENT_COUNT:,} newsgroup posts", list(map(measure_model, models))
