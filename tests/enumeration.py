"""Exact posteriors of tiny models, computed by enumeration, independently of the sampler's code."""

from collections import Counter
from itertools import combinations, product
from math import lgamma, log

import networkx as nx
import numpy as np
from scipy.special import logsumexp


def compute_log_marginal(weights, counts):
    """Return the log marginal of one Dirichlet-multinomial node with prior `weights`."""
    log_numerator = sum(lgamma(weight + count) - lgamma(weight) for weight, count in zip(weights, counts, strict=True))
    return log_numerator + lgamma(sum(weights)) - lgamma(sum(weights) + sum(counts))


def compute_tree_marginal(node, counts):
    """Return the log marginal and the token count of `node`, which is a word or a list of (edge weight, child)."""
    if isinstance(node, str):
        return 0.0, counts[node]
    child_marginals, totals = zip(*(compute_tree_marginal(child, counts) for _, child in node), strict=True)
    return sum(child_marginals) + compute_log_marginal([weight for weight, _ in node], totals), sum(totals)


def count_words(units):
    return sum(map(len, units))


def enumerate_trees(vocabulary, beta, must=(), cannot=(), eta=1.0):
    """Return (log prior, tree) for every tree of the Dirichlet forest; `must` and `cannot` are word pairs."""
    closures = nx.Graph(list(must))
    closures.add_nodes_from(vocabulary)
    units = [tuple(sorted(words)) for words in nx.connected_components(closures)]
    word_units = {word: unit for unit in units for word in unit}
    cannot_graph = nx.Graph([(word_units[first], word_units[second]) for first, second in cannot])

    def build_edge(unit):
        return beta * len(unit), unit[0] if len(unit) == 1 else [(eta * beta, word) for word in unit]

    def build_branch(component, clique):
        clique_edge = eta * beta * count_words(clique), [build_edge(unit) for unit in clique]
        return beta * count_words(component), [clique_edge, *(build_edge(unit) for unit in component - set(clique))]

    choices = []
    for component in nx.connected_components(cannot_graph):
        cliques = list(nx.find_cliques(nx.complement(cannot_graph.subgraph(component))))
        total_size = sum(map(count_words, cliques))
        choices.append([(log(count_words(clique) / total_size), build_branch(component, clique)) for clique in cliques])
    unlinked_edges = [build_edge(unit) for unit in units if unit not in cannot_graph]
    return [
        (sum(prior for prior, _ in combination), unlinked_edges + [branch for _, branch in combination])
        for combination in product(*choices)
    ]


def enumerate_posterior(documents, n_topics, alpha, beta, log_factor=lambda topics: 0.0, **links):
    """Return the probability of every tuple of token topics. `log_factor(topics)` is added to the log joint."""
    words = [word for document in documents for word in document]
    rows = [row for row, document in enumerate(documents) for _ in document]
    trees, scores = enumerate_trees(sorted(set(words)), beta, **links), {}
    for topics in product(range(n_topics), repeat=len(words)):
        score, document_counts = log_factor(topics), Counter(zip(rows, topics, strict=True))
        for row in range(len(documents)):
            score += compute_log_marginal(
                np.broadcast_to(alpha, (len(documents), n_topics))[row],
                [document_counts[row, topic] for topic in range(n_topics)],
            )
        for topic in range(n_topics):
            counts = Counter(word for word, assigned in zip(words, topics, strict=True) if assigned == topic)
            score += np.logaddexp.reduce([prior + compute_tree_marginal(tree, counts)[0] for prior, tree in trees])
        scores[topics] = score
    total = logsumexp(list(scores.values()))
    return {topics: float(np.exp(score - total)) for topics, score in scores.items()}


def generate_samples(model, n_samples):
    """Yield the assignments after each of `n_samples` sweeps that follow a burn-in."""
    model.fit(100)
    for _ in range(n_samples):
        model.step()
        yield tuple(model.assignments.tolist())


def compute_marginals(distribution, n_topics):
    """Return each token's topic marginals, and each token pair's probability of having the same topic."""
    states, weights = np.array(list(distribution)), np.array(list(distribution.values()), float)
    columns = [states[:, token] == topic for token in range(states.shape[1]) for topic in range(n_topics)]
    columns += [states[:, first] == states[:, second] for first, second in combinations(range(states.shape[1]), 2)]
    return np.array(columns) @ weights / weights.sum()


def assert_samples_match(model, expected, n_samples=12_000, tolerance=0.03):
    sample_counts = Counter(generate_samples(model, n_samples))
    assert all(expected[state] > 0 for state in sample_counts)
    errors = compute_marginals(sample_counts, model.n_topics) - compute_marginals(expected, model.n_topics)
    assert np.abs(errors).max() < tolerance
