import itertools

import numpy as np
import pandas as pd
import pytest
import scipy

import kdlda_widgets as kd
from kdlda_widgets.analysis.layout import compute_layout
from kdlda_widgets.charts.hierarchy_rows import create_hierarchy_rows
from kdlda_widgets.charts.rows import create_map_rows
from kdlda_widgets.model.comparison import find_frontier

from ..planted import assert_counts_agree, find_dominant_topic


def generate_family_corpus():
    """Nine topics in three families. A fifth of a document's tokens are its family's shared words."""
    generator, documents = np.random.default_rng(0), []
    for family, member in list(itertools.product("abc", "xyz")) * 60:
        prefixes = generator.choice([family, family + member], 50, p=[0.2, 0.8])
        documents.append([f"{prefix}{generator.integers(15)}" for prefix in prefixes])
    return kd.Corpus.from_tokens(documents)


def test_tree_recovers_planted_families():
    model = kd.TopicModel(generate_family_corpus(), 9, seed=1).fit(100)
    families = model.summary()["words"].str[0]
    clusters = scipy.cluster.hierarchy.fcluster(model.build_hierarchy().to_linkage(), 3, "maxclust")
    assert len(set(zip(families, clusters, strict=True))) == families.nunique() == len(set(clusters)) == 3


def test_branches_agree_with_linkage_after_deleting_topics(model):
    tree = model.delete(0).delete(3).build_hierarchy(3)
    assert list(tree.index) == [6, 7, 8]
    assert scipy.cluster.hierarchy.is_valid_linkage(tree.to_linkage())
    assert scipy.cluster.hierarchy.is_monotonic(tree.to_linkage())
    nodes = scipy.cluster.hierarchy.to_tree(tree.to_linkage(), rd=True)[1][4:]
    for node, topics, share, words in zip(nodes, tree["topics"], tree["share"], tree["words"], strict=True):
        assert [model.topics[leaf] for leaf in node.pre_order()] == topics
        assert share == pytest.approx(model.shares[topics].sum())
        assert len(words.split()) == 3
    leaves, branches = create_hierarchy_rows(model)
    assert sorted(leaves[row["start"] : row["end"]] for row in branches) == sorted(tree["topics"])
    assert [row["y"] for row in branches] == [0.5, 1.5, 2.5]


@pytest.mark.parametrize("topic_count", [1, 2, 3, 60])
def test_tree_and_map_draw_with_few_or_empty_topics(topic_count):
    model = kd.TopicModel(kd.Corpus.from_tokens([["a", "b"], ["c", "d"]] * 5), topic_count).fit(5).rename(0, "<first>")
    assert model.build_hierarchy().to_linkage().shape == (topic_count - 1, 4)
    assert (model.topic_map().abs() <= 1.0001).all(axis=None)
    assert "0 &lt;first&gt;" in kd.charts.hierarchy_chart(model)._repr_mimebundle_()["image/svg+xml"]


def test_merging_several_topics_is_one_replayable_step(model):
    before, sizes = model.rename(4, "named").assignments.copy(), np.bincount(model.assignments)
    model.merge(1, "named", 2, 5, sweeps=0)
    assert (model.topics, model.names) == ([0, 1, 3], {1: "named"})
    assert (model.assignments == 1).sum() >= sizes[[1, 2, 4, 5]].sum()
    assert_counts_agree(model)
    assert "merge(1, 4, 2, 5" in model.to_python()
    assert (model.undo().assignments == before).all()


def test_merging_several_topics_retracts_cannot_link_between_two(model):
    link = kd.CannotLink("a00", "b00")
    model.add(link).merge(*(find_dominant_topic(model, f"{theme}00") for theme in "cab"))
    assert link not in model.knowledge


@pytest.mark.parametrize(("topics", "message"), [((0, 1, 0), "itself"), ((0, 1, 9), "no topic 9"), ((0, 1, 2), "lock")])
def test_refused_merge_changes_nothing(model, topics, message):
    before = model.lock(2).assignments.copy()
    with pytest.raises(ValueError, match=message):
        model.merge(*topics)
    assert (model.assignments == before).all()
    assert len(model.steps) == 1


def test_layout_is_deterministic_and_keeps_clusters_without_overlap():
    generator, clusters = np.random.default_rng(0), np.arange(300) % 15
    vectors = generator.normal(size=(15, 50))[clusters] + generator.normal(size=(300, 50))
    coordinates = compute_layout(similarities := np.corrcoef(vectors))
    assert (coordinates == compute_layout(similarities)).all()
    distances, neighbors = scipy.spatial.KDTree(coordinates).query(coordinates, 2)
    assert (clusters[neighbors[:, 1]] == clusters).mean() > 0.95
    assert distances[:, 1].min() > 0.02


def test_frontier_excludes_only_dominated_rows():
    scores = np.array([[1, 3], [2, 2], [2, 2], [1, 2], [0, 0], [np.nan, 9]])
    assert list(find_frontier(scores)) == [True, True, True, False, False, False]


def test_map_of_many_topics_labels_only_those_that_do_not_overlap(corpus):
    rows = pd.DataFrame(create_map_rows(kd.TopicModel(corpus, 100).fit(5)))
    labeled = rows[rows["has_label"]]
    assert 10 < len(labeled) < len(rows)
    assert labeled["share"].max() == rows["share"].max()
    assert scipy.spatial.distance.pdist(labeled[["x", "y"]]).min() > 0.08
