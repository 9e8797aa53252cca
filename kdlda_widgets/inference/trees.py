"""Each topic's current Dirichlet tree: the counts of its internal nodes, and their factor in the Gibbs conditional.

`nodes` is `Counts.nodes`. A component has two rows: the tokens outside the topic's clique, then those inside.
"""

from typing import NamedTuple

import numpy as np

from .._jit import inline_function, kernel
from .arrays import Array, Forest, TokenClasses, allocate_aligned, unsigned
from .vectors import LANES, load, store

DUMMY_ROW = 1  # counts the tokens without a closure or a component, so that updates need no branch
FIRST_CLOSURE_ROW = 2


class Trees(NamedTuple):
    """Each token class's path through the trees, and each topic's cliques. All arrays are flat."""

    # (n_classes * 4,): row offsets of the closure and the component in `nodes`, then in `in_clique`, `clique_priors`
    offsets: Array
    priors: Array  # (n_classes * 4,): β|closure|, ηβ|closure|, β|component|, and the component's η - 1
    in_clique: Array  # ((n_vertices + 1) * row_width,): 1 if the vertex is in the topic's clique; the last row is 0
    clique_priors: Array  # (n_components * row_width,): β|clique|


def get_first_component_row(forest: Forest) -> int:
    return FIRST_CLOSURE_ROW + forest.closure_sizes.size


def build_trees(forest: Forest, token_classes: TokenClasses, beta: float, row_width: int) -> Trees:
    """Return the trees with `in_clique` and `clique_priors` all zero."""
    n_classes, n_vertices = token_classes.closures.size, forest.vertex_sizes.size
    rows = np.tile(np.array([DUMMY_ROW, DUMMY_ROW, n_vertices, 0], np.int64), (n_classes, 1))
    priors = np.zeros((n_classes, 4), np.float32)

    has_closure = token_classes.closures >= 0
    closures = token_classes.closures[has_closure]
    rows[has_closure, 0] = FIRST_CLOSURE_ROW + closures
    priors[has_closure, 0] = beta * forest.closure_sizes[closures]
    priors[has_closure, 1] = beta * forest.closure_sizes[closures] * forest.closure_etas[closures]

    has_vertex = token_classes.vertices >= 0
    vertices = token_classes.vertices[has_vertex]
    components = forest.vertex_components[vertices]
    rows[has_vertex, 1:] = np.column_stack([get_first_component_row(forest) + 2 * components, vertices, components])
    priors[has_vertex, 2] = beta * forest.component_sizes[components]
    priors[has_vertex, 3] = forest.component_etas[components] - 1

    in_clique = allocate_aligned((n_vertices + 1) * row_width, np.int32)
    clique_priors = allocate_aligned(forest.component_sizes.size * row_width, np.float32)
    return Trees((rows * row_width).ravel(), priors.ravel(), in_clique, clique_priors)


@inline_function
def update_node_counts(trees: Trees, nodes: Array, row_width: int, class_id: int, topic: int, delta: int) -> None:
    """Add `delta` to the closure and component counts on the path of `class_id` in the tree of `topic`."""
    nodes[unsigned(trees.offsets[unsigned(4 * class_id)] + topic)] += delta
    in_clique = trees.in_clique[unsigned(trees.offsets[unsigned(4 * class_id + 2)] + topic)]
    nodes[unsigned(trees.offsets[unsigned(4 * class_id + 1)] + in_clique * row_width + topic)] += delta


@inline_function
def compute_class_scales(
    trees: Trees, nodes: Array, row_width: int, class_id: int, factors: Array, beta_sum: float, scales: Array
) -> None:
    """Set row `class_id` of `scales` to its `factors` times the probability of its path in each topic's tree.

    The leaf's numerator, word count + word prior, is omitted. `factors` and `scales` are flat tables.
    """
    entry, offset = unsigned(4 * class_id), class_id * row_width
    for step in range(row_width // LANES):
        t = step * LANES
        store(scales, offset, t, load(factors, offset, t) / (load(nodes, 0, t) + beta_sum))
    closure_offset, component_offset = trees.offsets[entry], trees.offsets[entry + unsigned(1)]
    if closure_offset != DUMMY_ROW * row_width:
        edge_prior, leaf_prior_sum = trees.priors[entry], trees.priors[entry + unsigned(1)]
        for step in range(row_width // LANES):
            t = step * LANES
            count = load(nodes, closure_offset, t)
            store(scales, offset, t, load(scales, offset, t) * ((count + edge_prior) / (count + leaf_prior_sum)))
    if component_offset != DUMMY_ROW * row_width:
        vertex_offset, clique_offset = trees.offsets[entry + unsigned(2)], trees.offsets[entry + unsigned(3)]
        edge_prior, eta_minus_one = trees.priors[entry + unsigned(2)], trees.priors[entry + unsigned(3)]
        for step in range(row_width // LANES):
            t = step * LANES
            clique_count = load(nodes, component_offset + row_width, t)
            clique_prior = load(trees.clique_priors, clique_offset, t)
            component_weight = load(nodes, component_offset, t) + clique_count + edge_prior
            extra_prior, clique_weight = clique_prior * eta_minus_one, clique_count + clique_prior
            numerator = component_weight * (clique_weight + extra_prior * load(trees.in_clique, vertex_offset, t))
            denominator = (component_weight + extra_prior) * clique_weight
            store(scales, offset, t, load(scales, offset, t) * (numerator / denominator))


@kernel
def compute_scales(trees: Trees, nodes: Array, row_width: int, factors: Array, beta_sum: float, scales: Array) -> None:
    """Apply `compute_class_scales` to every token class."""
    for class_id in range(factors.size // row_width):
        compute_class_scales(trees, nodes, row_width, class_id, factors, beta_sum, scales)


@kernel
def count_forest(
    forest: Forest, word_rows: Array, word_topic: Array, in_clique: Array, beta: float, vertex_counts: Array,
    nodes: Array, clique_priors: Array,
) -> None:  # fmt: skip
    """Accumulate into `vertex_counts` (n_vertices, n_topics), `nodes` and `clique_priors`. All tables are 2-D here."""
    n_topics = vertex_counts.shape[1]
    for i in range(forest.words.size):
        row, closure, vertex = word_rows[forest.words[i]], forest.word_closures[i], forest.word_vertices[i]
        for topic in range(n_topics):
            if closure >= 0:
                nodes[FIRST_CLOSURE_ROW + closure, topic] += word_topic[row, topic]
            if vertex >= 0:
                vertex_counts[vertex, topic] += word_topic[row, topic]
    for vertex in range(forest.vertex_sizes.size):
        component = forest.vertex_components[vertex]
        component_row = FIRST_CLOSURE_ROW + forest.closure_sizes.size + 2 * component
        for topic in range(n_topics):
            nodes[component_row + in_clique[vertex, topic], topic] += vertex_counts[vertex, topic]
            clique_priors[component, topic] += in_clique[vertex, topic] * beta * forest.vertex_sizes[vertex]
