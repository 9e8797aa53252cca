"""Sampling of each topic's can-clique in each cannot-link component, without enumerating the cliques.

A can-clique is a maximal set of vertices with no cannot-link among them. A Metropolis-Hastings proposal clears a
region of the graph and refills it vertex by vertex with fair coin flips, so the forward and reverse proposal
probabilities are both known. The regions are each vertex with its neighbours, and the whole component, which makes
every clique reachable.
"""

import math
from typing import NamedTuple

import numpy as np

from .._jit import inline_function, kernel
from .arrays import Array, Forest, signed
from .random_numbers import draw_uniform

# Indices into `CliqueState.totals`: the clique's words and tokens, and the vertices that could still be added to it.
_N_WORDS, _N_TOKENS, _N_ADDABLE = range(3)


class CliqueState(NamedTuple):
    """Working memory for one topic's clique. All arrays but `totals` and `region` are indexed by vertex."""

    in_clique: Array  # 0 or 1
    conflicts: Array  # the number of neighbours in the clique
    token_counts: Array  # in this topic
    totals: Array
    region: Array  # the vertices that the proposal resamples
    is_pending: Array  # 1 for a vertex of the region that has yet to be refilled
    was_in_clique: Array  # `in_clique` before the proposal


def allocate_clique_state(n_vertices: int) -> CliqueState:
    return CliqueState(*(np.zeros(n_vertices + 3, np.int64) for _ in CliqueState._fields))


@kernel
def _set_membership(forest: Forest, state: CliqueState, vertex: int, in_clique: int) -> None:
    """Add `vertex` to the clique (`in_clique` = 1) or remove it (0), and update the conflicts and totals."""
    delta = in_clique - state.in_clique[vertex]
    if delta == 0:
        return
    state.in_clique[vertex] = in_clique
    state.totals[_N_WORDS] += delta * forest.vertex_sizes[vertex]
    state.totals[_N_TOKENS] += delta * state.token_counts[vertex]
    state.totals[_N_ADDABLE] -= delta
    for edge in range(forest.neighbour_starts[vertex], forest.neighbour_starts[vertex + 1]):
        neighbour = forest.neighbours[edge]
        state.totals[_N_ADDABLE] -= state.conflicts[neighbour] == 0
        state.conflicts[neighbour] += delta
        state.totals[_N_ADDABLE] += state.conflicts[neighbour] == 0


@kernel
def _refill_region(forest: Forest, state: CliqueState, region_size: int, key: int, counter: int, restore: int) -> int:
    """Clear the region and refill it at random, or as `was_in_clique` if `restore`. Return the number of coin flips."""
    for vertex in state.region[:region_size]:
        # `is_pending` is 0 here. A literal 0 would make Numba compile a second specialization.
        _set_membership(forest, state, vertex, state.is_pending[vertex])
        state.is_pending[vertex] = 1
    n_flips = 0
    for vertex in state.region[:region_size]:
        state.is_pending[vertex] = 0
        if state.conflicts[vertex]:
            continue
        in_clique = 1
        # The clique must be maximal, so a vertex can be omitted only if a pending neighbour can still be added.
        for edge in range(forest.neighbour_starts[vertex], forest.neighbour_starts[vertex + 1]):
            neighbour = forest.neighbours[edge]
            if state.is_pending[neighbour] and not state.conflicts[neighbour]:
                n_flips += 1
                in_clique = state.was_in_clique[vertex] if restore else int(draw_uniform(key, counter + n_flips) < 0.5)
                break
        _set_membership(forest, state, vertex, in_clique)
    return n_flips


@inline_function
def _score_clique(state: CliqueState, component_size: int, component_tokens: int, eta: float, beta: float) -> float:
    """Return the log posterior of the current clique, up to a constant: its prior and two nodes' marginals."""
    n_words, n_tokens = state.totals[_N_WORDS], state.totals[_N_TOKENS]
    clique_prior, outside_prior = eta * beta * n_words, beta * (component_size - n_words)
    score = math.log(n_words) + _compute_log_rising(clique_prior, n_tokens)
    score -= _compute_log_rising(clique_prior + outside_prior, component_tokens)
    return score - _compute_log_rising(beta * n_words, n_tokens)


@inline_function
def _compute_log_rising(prior: float, count: int) -> float:
    """Return log Γ(prior + count) - log Γ(prior). For a large `prior`, Stirling's series avoids cancellation."""
    if prior < 1e6:
        return math.lgamma(prior + count) - math.lgamma(prior)
    return (prior - 0.5) * math.log1p(count / prior) + count * (math.log(prior + count) - 1)


@kernel
def sample_cliques(
    forest: Forest, vertex_counts: Array, in_clique: Array, beta: float, key: int, state: CliqueState
) -> None:
    """Update `in_clique` in place with one proposal per region. It and `vertex_counts` are (n_vertices, n_topics)."""
    counter = 0
    for topic in range(vertex_counts.shape[1]):
        for component in range(forest.component_sizes.size):
            start, end = forest.component_starts[component], forest.component_starts[component + 1]
            n_words, eta, n_tokens = forest.component_sizes[component], forest.component_etas[component], 0
            state.totals[_N_WORDS], state.totals[_N_TOKENS], state.totals[_N_ADDABLE] = 0, 0, end - start
            for vertex in range(start, end):
                state.in_clique[vertex] = state.conflicts[vertex] = 0
                state.token_counts[vertex] = vertex_counts[vertex, topic]
                n_tokens += vertex_counts[vertex, topic]
            for vertex in range(start, end):
                _set_membership(forest, state, vertex, signed(in_clique[vertex, topic]))
            score = _score_clique(state, n_words, n_tokens, eta, beta)

            # In a component of two vertices every region is the whole component, so one proposal suffices.
            for centre in range(end if end - start == 2 else start, end + 1):
                region_size = _select_region(forest, state, centre, start, end)
                counter += region_size + 1
                forward_flips = _refill_region(forest, state, region_size, key, counter, signed(0))
                counter += region_size + 1
                has_changed = False
                for vertex in state.region[:region_size]:
                    has_changed |= state.in_clique[vertex] != state.was_in_clique[vertex]
                if not has_changed:
                    continue
                is_maximal = state.totals[_N_ADDABLE] == 0
                new_score = _score_clique(state, n_words, n_tokens, eta, beta) if is_maximal else -math.inf
                reverse_flips = _refill_region(forest, state, region_size, key, counter, signed(1))
                log_acceptance = new_score - score + (forward_flips - reverse_flips) * math.log(2)
                if math.log(draw_uniform(key, counter)) < log_acceptance:
                    # Reusing the proposal's counter reproduces the proposal.
                    _refill_region(forest, state, region_size, key, counter - region_size - 1, signed(0))
                    score = new_score
            for vertex in range(start, end):
                in_clique[vertex, topic] = state.in_clique[vertex]


@inline_function
def _select_region(forest: Forest, state: CliqueState, centre: int, start: int, end: int) -> int:
    """Set the region to `centre` and its neighbours, or to range(start, end) if `centre` == `end`. Return its size."""
    if centre == end:
        region_size = end - start
        for i in range(region_size):
            state.region[i] = start + i
    else:
        first_edge = forest.neighbour_starts[centre]
        region_size = 1 + forest.neighbour_starts[centre + 1] - first_edge
        for i in range(region_size):
            state.region[i] = forest.neighbours[first_edge + i - 1] if i else centre
    for vertex in state.region[:region_size]:
        state.was_in_clique[vertex] = state.in_clique[vertex]
    return region_size


def build_greedy_cliques(forest: Forest, priorities: Array) -> Array:
    """Build each topic's cliques by adding vertices in descending priority, skipping those with a conflict.

    `priorities` and the boolean result are (n_vertices, n_topics).
    """
    in_clique, has_conflict = np.zeros(priorities.shape, bool), np.zeros(priorities.shape, bool)
    n_vertices, topics = len(priorities), np.arange(priorities.shape[1])
    adjacency = np.zeros((n_vertices, n_vertices), bool)
    adjacency[np.repeat(np.arange(n_vertices), np.diff(forest.neighbour_starts)), forest.neighbours] = True
    for vertices in np.argsort(-priorities, axis=0, kind="stable"):
        in_clique[vertices, topics] = is_added = ~has_conflict[vertices, topics]
        has_conflict |= adjacency[:, vertices] & is_added
    return in_clique
