"""Draws of a topic over three words, from each kind of prior."""

import numpy as np

from .._validation import validate_integer, validate_number
from ..corpus import Corpus
from ..inference.arrays import Array, Forest
from ..inference.cliques import allocate_clique_state, build_greedy_cliques, sample_cliques
from ..inference.random_numbers import derive_key
from ..knowledge import CannotLink, Link, MustLink
from ..knowledge.link_graph import LinkGraph
from ..widgets.commands import command
from .lesson import Lesson
from .trees import Tree, build_tree

WORDS = ["school", "college", "lottery"]


def sample_topics(forest: Forest, beta: float, counts: Array, draw_count: int = 300) -> Array:
    """Posterior draws of shape (draws, words): a clique from the models' sampler, then a Dirichlet at each node."""
    has_vertex, rng, vertex_count = forest.word_vertices >= 0, np.random.default_rng(0), forest.vertex_sizes.size
    vertex_counts = np.bincount(forest.word_vertices[has_vertex], counts[forest.words[has_vertex]], vertex_count)
    table = np.repeat(vertex_counts.astype(np.int64)[:, None], draw_count, axis=1)
    cliques = np.ascontiguousarray(build_greedy_cliques(forest, table), np.int32)
    for iteration in range(20):
        sample_cliques(forest, table, cliques, beta, derive_key(iteration), allocate_clique_state(vertex_count))

    def distribute_mass(node: Tree, mass: float, topic: Array) -> None:
        if not node.children:
            topic[node.words[0]] = mass
            return
        shares = rng.dirichlet([child.weight + counts[child.words].sum() for child in node.children])
        for child, share in zip(node.children, shares, strict=True):
            distribute_mass(child, mass * share, topic)

    topics = np.zeros((draw_count, counts.size))
    for topic, clique in zip(topics, cliques.T, strict=True):
        root = build_tree(forest, clique[forest.word_vertices] > 0 if clique.size else has_vertex, beta)
        unlinked = [Tree("word", beta, [word], []) for word in range(counts.size) if word not in root.words]
        distribute_mass(root._replace(children=root.children + unlinked), 1.0, topic)
    return topics


class Simplex(Lesson):
    """Topics over three words, drawn from a Dirichlet, a must-link tree and a cannot-link forest.

    Parameters
    ----------
    beta : float
        The prior on topics' words.
    eta : float
        The strength of the links.
    """

    def __init__(self, beta: float = 1.0, eta: float = 50.0) -> None:
        self._set_parameters(beta, eta, [0, 0, 0])
        super().__init__()

    @command("set")
    def _set_parameters(self, beta: float, eta: float, counts: list[int]) -> None:
        beta, eta = validate_number(beta, "beta", 0.01, 1000), validate_number(eta, "eta", 1, 1e6)
        observed = np.array([validate_integer(count, "Each of counts", 0, 10**6) for count in counts])
        priors: list[list[Link]] = [[], [MustLink(*WORDS[:2], eta=eta)], [CannotLink(*WORDS[:2], eta=eta)]]
        forests = [LinkGraph(links).build_forest(Corpus.from_counts([[1, 1, 1]], WORDS), beta) for links in priors]
        draws = [sample_topics(forest, beta, observed).round(3).tolist() for forest in forests]
        self._snapshot = {"words": WORDS, "beta": beta, "eta": eta, "counts": counts, "draws": draws}
