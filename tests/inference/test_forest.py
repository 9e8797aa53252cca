"""Must-links and cannot-links: the Dirichlet forest prior and the clique sampler."""

from collections import Counter
from math import inf, log

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.inference.cliques import allocate_clique_state, build_greedy_cliques, sample_cliques
from kdlda_widgets.inference.random_numbers import derive_key
from kdlda_widgets.knowledge.link_graph import LinkGraph

from ..enumeration import (
    assert_samples_match,
    compute_tree_marginal,
    enumerate_posterior,
    enumerate_trees,
    generate_samples,
)
from ..planted import find_dominant_topic, generate_corpus, get_word_assignments


def build_linked_model(documents, n_topics, alpha, beta, must=(), cannot=(), eta=1.0, seed=0):
    model = kd.TopicModel(kd.Corpus.from_tokens(map(list, documents)), n_topics, alpha, beta, seed)
    return model.add([kd.MustLink(*pair, eta=eta) for pair in must], [kd.CannotLink(*pair, eta=eta) for pair in cannot])


# Documents, links, the word sets that may share a topic, and the posterior probability of that partition by η.
KNOWN_POSTERIORS = [
    (["ABAB", "CDCD", "EEEE"] * 2, {"must": ["BC"]}, ["ABCD"], {1: 0.319, 10: 0.799, 50: 0.913}),
    (["ABC"] * 4, {"cannot": ["AB", "BC"]}, ["AC"], {1: 0.314, 500: 0.834, 1000: 0.959}),
    (["ABCCABCC", "ABDDABDD"] * 2, {"cannot": ["AB"]}, ["AC", "AD"], {1: 0.135, 500: 0.547, 1000: 0.884}),
]


@pytest.mark.parametrize(
    ("documents", "links", "word_sets", "eta", "expected"),
    [
        (documents, links, word_sets, *case)
        for documents, links, word_sets, cases in KNOWN_POSTERIORS
        for case in cases.items()
    ],
)
@pytest.mark.slow
def test_partition_frequency_matches_known_posterior(documents, links, word_sets, eta, expected):
    model = build_linked_model(documents, 2, 0.5, 0.01, eta=eta, **links).fit(1)
    sampler, alpha, vocabulary = model._chain.sampler, model.alpha.to_numpy(), model.corpus.vocabulary
    # These chains change mode once in hundreds of sweeps, so call the sampler directly to avoid the model's overhead.
    counts = []
    for sweep in range(100_000):
        sampler.run_sweep(alpha, derive_key(sweep))
        if sweep % 10 == 0:
            counts.append(sampler.get_word_counts(slice(None)))
    dominant_topic_signs = np.sign(np.array(counts) @ [1, -1])
    expected_signs = [np.where([word in word_set for word in vocabulary], 1, -1) for word_set in word_sets]
    frequency = np.mean(sum(np.abs(dominant_topic_signs @ signs) == len(vocabulary) for signs in expected_signs))
    assert frequency == pytest.approx(expected, abs=0.07)


def test_example_graph_has_expected_closures_and_cliques():
    graph = LinkGraph(
        [kd.MustLink("A", "B"), kd.CannotLink("A", "D"), kd.CannotLink("C", "D"), kd.CannotLink("E", "F")]
    )
    assert graph.closures == [("A", "B")]
    model = build_linked_model(["ABCDEFG"], 2, 1.0, 1.0, ["AB"], ["AD", "CD", "EF"], eta=2)
    observed_cliques = set()
    for _ in generate_samples(model, 200):
        observed_cliques.add("".join(np.array(list("ABCDEF"))[model._chain.sampler.get_cliques()[:, 0]]))
    assert observed_cliques == {"ABCE", "ABCF", "DE", "DF"}


@pytest.mark.parametrize(
    "links",
    [
        {"must": ["ab"]},
        {"cannot": ["ab", "bc"]},
        {"must": ["ab"], "cannot": ["ad", "cd"]},
        {"cannot": ["ab", "bc", "cd", "de"]},
    ],
    ids=str,
)
@pytest.mark.slow
def test_links_with_sets_match_enumeration(links):
    documents = ["abc", "bde", "ad"]
    model = build_linked_model(documents, 2, 0.7, 0.4, eta=8, **links)
    model.add(kd.TopicInSet([0], positions=[0]), kd.TopicInSet([1], words=["d"], strength=0.5))

    def compute_log_factor(z):
        return -inf if z[0] else log(0.5) * ((z[4] == 0) + (z[7] == 0))

    assert_samples_match(model, enumerate_posterior(documents, 2, 0.7, 0.4, compute_log_factor, eta=8, **links))


@pytest.mark.slow
def test_links_with_eta_one_match_plain_lda():
    documents = ["abc", "bde", "ad"]
    assert_samples_match(
        build_linked_model(documents, 2, 0.7, 0.4, ["ab"], ["ad", "cd"], eta=1),
        enumerate_posterior(documents, 2, 0.7, 0.4),
    )


def test_closure_and_component_use_maximum_eta():
    links = [
        kd.MustLink("a", "b", eta=5),
        kd.MustLink("b", "c", eta=9),
        kd.CannotLink("a", "d", eta=7),
        kd.CannotLink("d", "e", eta=3),
    ]
    forest = LinkGraph(links).build_forest(kd.Corpus.from_tokens([list("abcde")]), 0.1)
    assert (list(forest.closure_etas), list(forest.component_etas)) == ([9], [7])


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from("abcdefg"), min_size=2, max_size=2, unique=True), min_size=1, max_size=9),
    st.randoms(),
)
@pytest.mark.slow
def test_sampled_cliques_match_posterior_on_random_graphs(edges, random):
    vocabulary = sorted(nx.Graph(edges))
    counts = {word: random.randrange(4) for word in vocabulary}
    forest = LinkGraph([kd.CannotLink(*edge, eta=3) for edge in edges]).build_forest(
        kd.Corpus.from_tokens([vocabulary]), 0.5
    )
    expected_weights = {}
    for prior, tree in enumerate_trees(vocabulary, 0.5, cannot=edges, eta=3):
        clique = frozenset(word for _, component in tree for _, word in component[0][1])
        expected_weights[clique] = np.exp(prior + compute_tree_marginal(tree, counts)[0])

    vertex_counts = np.bincount(forest.word_vertices, [counts[word] for word in vocabulary]).astype(np.int64)
    table = np.repeat(vertex_counts[:, None], 4000, axis=1)
    in_clique, state = build_greedy_cliques(forest, table).astype(np.int32), allocate_clique_state(vertex_counts.size)
    for iteration in range(25):
        sample_cliques(forest, table, in_clique, 0.5, derive_key(iteration), state)
    clique_counts = Counter(frozenset(np.array(vocabulary)[column > 0]) for column in in_clique[forest.word_vertices].T)
    assert set(clique_counts) <= set(expected_weights)
    assert (
        max(
            abs(clique_counts[clique] / 4000 - weight / sum(expected_weights.values()))
            for clique, weight in expected_weights.items()
        )
        < 0.03
    )


@pytest.mark.slow
def test_links_hold_in_component_with_exponentially_many_cliques():
    corpus = generate_corpus(themes="abcdefghijklm", n_documents=1000, shared=0.2)
    model = kd.TopicModel(corpus, 13).fit(60)
    model.isolate([f"z{number:02}" for number in range(30)])
    for theme, start in [(theme, start) for theme in "abcdefghijklm" for start in (0, 4)][:25]:
        words = [f"{theme}{start + offset:02}" for offset in range(4)]
        model.split(find_dominant_topic(model, words[0]), words[:2], words[2:], sweeps=5)
    assert model._chain.constraints.forest.component_sizes.size == 1
    assert (model.fit(30).satisfaction()["satisfied"] > 0.9).all()


def test_default_links_are_satisfied_when_added_after_fit(model):
    model.add(kd.MustLink("a01", "b01"), kd.CannotLink("c00", "c01")).fit(200)
    assert find_dominant_topic(model, "a01") == find_dominant_topic(model, "b01")
    assert (get_word_assignments(model, "c01") == find_dominant_topic(model, "c00")).mean() < 0.05
    assert (model.satisfaction()["satisfied"] > 0.9).all()


def test_topic_word_reflects_counts_under_strong_must_link(model):
    probabilities = model.add(kd.MustLink("a00", "a29")).topic_word.loc[find_dominant_topic(model, "a00")]
    assert probabilities["a00"] > 5 * probabilities["a29"]


def test_default_cannot_link_is_satisfied_when_added_before_fit(corpus):
    model = kd.TopicModel(corpus, 7).add(kd.CannotLink("c00", "c01")).fit(100)
    assert model.satisfaction()["satisfied"][0] > 0.95
