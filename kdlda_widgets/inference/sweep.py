"""The collapsed Gibbs sweep. This is the only module that samples a token's topic from its conditional.

A topic's weight is (word count + word prior) × scale × (document count + α). The scale combines the topic total,
the Dirichlet tree and the knowledge factors. It is cached per token class, or computed per token if rules couple it.
The dense draw computes every weight. The sparse draw splits the weights into a word bucket, from the word count, and a
prior bucket, from the word prior. The first is zero in most vectors, and the second is seldom selected.

`i` indexes the window, `token` the group, and `slot` the layout; `t` is the first column of a vector.
`count_decrement` is 1, or 0 if the tokens are unassigned and therefore not yet in the counts.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import float32, int64, uint32

from .._jit import inline_function, kernel
from .arrays import MIN_LOG_FACTOR, Array, Counts, TokenWindow, allocate_aligned, signed, unsigned
from .couplings import Couplings, add_gains, update_counters
from .grid import MAX_GROUP_SIZE, count_prerequisites, get_task_block
from .intrinsics import atomic_increment, atomic_load, compare_and_increment, find_lowest_bit, find_nonzero_bytes
from .layout import WINDOW_SIZE, Layout, allocate_window, pack_window_topics, unpack_window
from .random_numbers import draw_uniform, draw_uniform_vector
from .set_terms import MAX_SAFE_LOG, SetTerms, apply_set_terms, update_set_counters
from .sparsity import MASK_BITS, SparseIndex, reset_document_totals, update_sparse_index
from .trees import Trees, compute_class_scales, update_node_counts
from .vectors import (
    LANES,
    compute_thresholds,
    count_below,
    load,
    load_broadcast,
    prefetch,
    store,
    store_segment_sums,
    sum_lanes,
    zeros_like,
)

TOKENS_PER_VECTOR = 4
# Class flags: the word is in the forest; the rules need the general path. Shifted left by each token's index and
# combined, they form two bit masks of a group.
LINKED_FLAG, COUPLED_FLAG = 1, 1 << MAX_GROUP_SIZE
MAX_SPIN_COUNT = 200_000  # polls of `progress` before a waiting thread yields its core
_LINKED_EXPIRY = 4 * WINDOW_SIZE  # plus group_start: marks the scales of a linked class as computed for that group
# Indices into `progress`: the numbers of tasks claimed and started, followed by a completion flag per task.
_N_CLAIMED, _N_STARTED, _FINISHED_FLAGS = range(3)


class SweepParameters(NamedTuple):
    """Priors and lookup tables that are constant during a sweep."""

    row_width: int
    alpha: Array  # (row_width,), or flat with a row for each document
    has_document_alpha: bool
    word_priors: Array  # (n_classes,): β, or ηβ in a closure
    factors: Array  # (n_classes * row_width,): zero in the padding and for locked topics
    log_factors: Array  # (n_classes, n_topics): not clamped
    safe_topic_counts: Array  # (n_classes,): row sums of `find_safe_topics`
    class_flags: Array  # (n_classes,): LINKED_FLAG and COUPLED_FLAG
    scale_lifetime: int  # tokens for which an unlinked class's scales are reused, although the topic totals change
    beta_sum: float  # β × the number of active words
    topic_order: Array  # (row_width + 1,): the columns in cumulative-sum order (lane-major), then 0 for an overshoot


class Scratch(NamedTuple):
    """One thread's working memory."""

    window: TokenWindow
    nodes: Array  # the current block's copy of `Counts.nodes`
    scales: Array  # flat: one row per token class, then one per token of the group
    scale_offsets: Array  # per token of the group: the offset of its row in `scales`
    gains: Array  # for `add_gains`; all zero between tokens
    changed_topics: Array  # for `add_gains`
    expiries: Array  # (n_classes,): the last window index for which the class's scales are valid
    stale_classes: Array  # the classes whose scales must be recomputed for this group
    uniforms: Array  # per token of the group
    cumulative_weights: Array  # per token and topic: the running sum within the topic's lane
    thresholds: Array  # per token and lane
    ranks: Array  # per token of the group: the sampled index into `topic_order`


def allocate_scratch(nodes_size: int, n_classes: int, row_width: int, group_size: int, n_role_topics: int) -> Scratch:
    capacity = group_size + LANES  # vector operations overrun the group
    return Scratch(
        window=allocate_window(),
        nodes=allocate_aligned(nodes_size, np.int32),
        scales=allocate_aligned((n_classes + capacity) * row_width, float32),
        scale_offsets=allocate_aligned(capacity, int64),
        gains=allocate_aligned(row_width, float),
        changed_topics=allocate_aligned(n_role_topics + 1, int64),
        expiries=allocate_aligned(n_classes, int64),
        stale_classes=allocate_aligned(2 * capacity, int64),
        uniforms=allocate_aligned(capacity, float32),
        cumulative_weights=allocate_aligned(capacity * row_width, float32),
        thresholds=allocate_aligned(capacity * LANES, float32),
        ranks=allocate_aligned(capacity, np.int32),
    )


def allocate_progress(n_parts: int) -> Array:
    """Return the atomic counters through which the threads of one sweep coordinate."""
    return np.zeros(_FINISHED_FLAGS + n_parts * n_parts, int64)


def stop_workers(progress: Array) -> None:
    """Make every `run_sweep_worker` return, so that none waits forever for the block of a thread that failed."""
    progress[_N_STARTED] = 2**62


@inline_function
def _read_four(array: Array, start: int) -> tuple[Any, Any, Any, Any]:
    """Return array[start : start + TOKENS_PER_VECTOR] as a tuple of int64."""
    i = unsigned(start)
    first, second = signed(array[i]), signed(array[i + unsigned(1)])
    return first, second, signed(array[i + unsigned(2)]), signed(array[i + unsigned(3)])


@inline_function
def _draw_ranks(group_start: int, group_size: int, counts: Counts, params: SweepParameters, scratch: Scratch) -> None:
    """Fill `scratch.ranks` by inverse transform sampling: count the cumulative weights below each token's threshold.

    Three short loops let the CPU overlap the work of different tokens. Results beyond `group_size` are ignored.
    """
    row_width, window, cumulative = params.row_width, scratch.window, scratch.cumulative_weights
    segments = (0, LANES, 2 * LANES, 3 * LANES)
    for token in range(0, group_size, TOKENS_PER_VECTOR):
        i = group_start + token
        words, documents = _read_four(window.word_offsets, i), _read_four(window.document_offsets, i)
        class_ids, scale_offsets = _read_four(window.class_ids, i), _read_four(scratch.scale_offsets, token)
        beta = load_broadcast(params.word_priors, class_ids, 0)
        totals = zeros_like(beta)
        for step in range(row_width // LANES):
            t = step * LANES
            phi = (load(counts.word_topic, words, t) + beta) * load(scratch.scales, scale_offsets, t)
            alpha = (
                load(params.alpha, documents, t) if params.has_document_alpha else load(params.alpha, (0, 0, 0, 0), t)
            )
            totals = totals + phi * (load(counts.document_topic, documents, t) + alpha)
            store(cumulative, segments, token * row_width + TOKENS_PER_VECTOR * t, totals)
    for token in range(0, group_size, TOKENS_PER_VECTOR):
        totals = load(cumulative, segments, token * row_width + TOKENS_PER_VECTOR * (row_width - LANES))
        uniforms = load_broadcast(scratch.uniforms, (0, 1, 2, 3), token)
        store(scratch.thresholds, segments, token * LANES, compute_thresholds(totals, uniforms))
    for token in range(0, group_size, TOKENS_PER_VECTOR):
        thresholds = load(scratch.thresholds, segments, token * LANES)
        lane_counts = zeros_like(thresholds)
        next_group_words = _read_four(window.word_offsets, group_start + group_size + token)
        for step in range(row_width // LANES):
            t = step * LANES
            prefetch(counts.word_topic, next_group_words, t)
            weights = load(cumulative, segments, token * row_width + TOKENS_PER_VECTOR * t)
            lane_counts = count_below(lane_counts, weights, thresholds)
        store_segment_sums(scratch.ranks, 0, token, lane_counts)
        if params.has_document_alpha:
            next_group_documents = _read_four(window.document_offsets, group_start + group_size + token)
            for step in range(row_width // LANES):
                prefetch(params.alpha, next_group_documents, step * LANES)
                prefetch(counts.document_topic, next_group_documents, step * LANES)


@inline_function
def _load_document_weights(
    i: int, scale_offset: int, starts: Any, counts: Counts, params: SweepParameters, scratch: Scratch
) -> Any:
    """Return scale × (document count + α) for token `i` of the window, at the column or columns `starts`."""
    document_offset = signed(scratch.window.document_offsets[unsigned(i)])
    alpha = load(params.alpha, starts, document_offset * params.has_document_alpha)
    return load(scratch.scales, starts, scale_offset) * (load(counts.document_topic, starts, document_offset) + alpha)


@inline_function
def _get_document_total(
    i: int, scale_offset: int, counts: Counts, params: SweepParameters, scratch: Scratch, index: SparseIndex
) -> float:
    """Return the sum of `_load_document_weights` over all topics. It is cached for the scales of class 0."""
    document, is_cacheable = unsigned(index.documents[unsigned(i)]), scale_offset == 0 and params.scale_lifetime > 0
    if is_cacheable and index.document_totals[document] > 0:
        return float(index.document_totals[document])
    columns, total = index.unfrozen_columns, 0.0
    totals = zeros_like(load(scratch.scales, (0, 0, 0, 0), 0))  # four segments shorten the dependency chain
    for step in range(columns.size // 4):
        totals = totals + _load_document_weights(
            i, scale_offset, _read_four(columns, 4 * step), counts, params, scratch
        )
    for t in columns[columns.size // 4 * 4 :]:
        total += sum_lanes(_load_document_weights(i, scale_offset, t, counts, params, scratch))
    total += sum_lanes(totals)
    if is_cacheable:
        index.document_totals[document] = total
    return total


@inline_function
def _select_rank(token: int, totals: Any, columns: Array, n_entries: int, row_width: int, scratch: Scratch) -> None:
    """Set the rank of `token` from `n_entries` vectors of cumulative weights, which start at `columns`."""
    thresholds = compute_thresholds(totals, load_broadcast(scratch.uniforms, token, 0))
    lane_counts = zeros_like(thresholds)
    for entry in range(n_entries):
        lane_counts = count_below(lane_counts, load(scratch.cumulative_weights, 0, entry * LANES), thresholds)
    store_segment_sums(scratch.ranks, 0, token, lane_counts)
    position = uint32(scratch.ranks[unsigned(token)])
    lane = min(signed(position // uint32(n_entries)), LANES - 1)  # rounding error can overshoot
    t = columns[unsigned(min(signed(position) - lane * n_entries, n_entries - 1))]
    scratch.ranks[unsigned(token)] = (lane * row_width + t) // LANES


@inline_function
def _draw_sparse_ranks(
    group_start: int, group_size: int, key: int, first_slot: int, counts: Counts, params: SweepParameters,
    scratch: Scratch, index: SparseIndex,
) -> None:  # fmt: skip
    """Fill `scratch.ranks` from the same distribution as `_draw_ranks`: select a bucket, and then a topic within it."""
    row_width, window, cumulative = params.row_width, scratch.window, scratch.cumulative_weights
    for token in range(group_size):
        i, scale_offset = group_start + token, scratch.scale_offsets[unsigned(token)]
        next_i = unsigned(i + group_size)
        next_word_offset, next_topic = signed(window.word_offsets[next_i]), signed(window.topics[next_i])
        prefetch(counts.word_topic, next_word_offset, next_topic)
        prefetch(counts.document_topic, signed(window.document_offsets[next_i]), next_topic)
        for t in (0, row_width // 2, row_width):
            prefetch(index.word_masks, next_word_offset // LANES, t // LANES)

        word_prior = params.word_priors[unsigned(window.class_ids[unsigned(i)])]
        prior_total = word_prior * _get_document_total(i, scale_offset, counts, params, scratch, index)
        word_offset, totals = signed(window.word_offsets[unsigned(i)]), zeros_like(load(scratch.scales, 0, 0))
        columns, n_entries = index.columns, 0
        for part in range(index.unfrozen_masks.size):
            mask = find_nonzero_bytes(index.word_masks, word_offset // LANES + part * MASK_BITS)
            mask &= index.unfrozen_masks[part]
            while mask:
                t, mask = (part * MASK_BITS + find_lowest_bit(mask)) * LANES, mask & mask - 1
                weights = _load_document_weights(i, scale_offset, t, counts, params, scratch)
                totals = totals + load(counts.word_topic, word_offset, t) * weights
                store(cumulative, 0, n_entries * LANES, totals)
                columns[unsigned(n_entries)] = t
                n_entries += 1
        word_total = sum_lanes(totals)
        if not draw_uniform(key, first_slot + token) * (word_total + prior_total) < word_total:
            columns, n_entries, totals = index.unfrozen_columns, index.unfrozen_columns.size, zeros_like(totals)
            for entry in range(n_entries):
                totals = totals + _load_document_weights(i, scale_offset, columns[entry], counts, params, scratch)
                store(cumulative, 0, entry * LANES, totals)
        _select_rank(token, totals, columns, n_entries, row_width, scratch)


@inline_function
def _refresh_class_scales(
    group_start: int, group_size: int, count_decrement: int, params: SweepParameters, trees: Trees, scratch: Scratch
) -> int:
    """Remove the group's linked tokens from the node counts, and recompute the stale scales of the group's classes.

    Returns the union of the tokens' class flags, each shifted left by the token's index in the group.
    """
    row_width, window, expiries, flags, n_stale = params.row_width, scratch.window, scratch.expiries, 0, 0
    if expiries.size > 1:
        for token in range(group_size):
            class_id = signed(window.class_ids[unsigned(group_start + token)])
            scratch.scale_offsets[unsigned(token)] = class_id * row_width
            flags |= params.class_flags[unsigned(class_id)] << token
            if expiries[unsigned(class_id)] < group_start:
                expiries[unsigned(class_id)] = group_start + params.scale_lifetime
                scratch.stale_classes[unsigned(n_stale)] = class_id
                n_stale += 1
    elif expiries[0] < group_start:  # with one class, `scale_offsets` and `stale_classes` stay zero
        expiries[0], n_stale = group_start + params.scale_lifetime, 1
    linked_mask = flags & COUPLED_FLAG - 1
    while linked_mask:
        i, linked_mask = unsigned(group_start + find_lowest_bit(linked_mask)), linked_mask & linked_mask - 1
        class_id = signed(window.class_ids[i])
        update_node_counts(trees, scratch.nodes, row_width, class_id, signed(window.topics[i]), -count_decrement)
        scratch.stale_classes[unsigned(n_stale)] = class_id
        n_stale += expiries[unsigned(class_id)] != _LINKED_EXPIRY + group_start
        expiries[unsigned(class_id)] = _LINKED_EXPIRY + group_start
    for entry in range(n_stale):
        class_id = scratch.stale_classes[unsigned(entry)]
        compute_class_scales(trees, scratch.nodes, row_width, class_id, params.factors, params.beta_sum, scratch.scales)
    return flags


@inline_function
def _apply_gains(token: int, class_id: int, n_changed: int, params: SweepParameters, scratch: Scratch) -> None:
    """Set the scales of `token` to its class's times exp(gains) for the `n_changed` gains, then clear them."""
    row_width, gains, scales = params.row_width, scratch.gains, scratch.scales
    class_offset, token_offset = class_id * row_width, (scratch.expiries.size + token) * row_width
    scratch.scale_offsets[unsigned(token)] = token_offset if n_changed else class_offset
    if n_changed == 0:
        return
    for step in range(row_width // LANES):
        store(scales, token_offset, step * LANES, load(scales, class_offset, step * LANES))
    max_gain = 0.0
    for entry in range(n_changed):
        max_gain = max(max_gain, gains[unsigned(scratch.changed_topics[unsigned(entry)])])
    if n_changed < params.safe_topic_counts[unsigned(class_id)] and max_gain < MAX_SAFE_LOG:
        for entry in range(n_changed):
            topic = scratch.changed_topics[unsigned(entry)]
            scales[unsigned(token_offset + topic)] *= _compute_factor(gains[unsigned(topic)])
            gains[unsigned(topic)] = 0
        return
    # Gains can reach millions, so combine them with the log factors and subtract the maximum before exponentiating.
    max_gain = -math.inf
    for topic in range(params.log_factors.shape[1]):
        gains[topic] += params.log_factors[unsigned(class_id), topic]
        max_gain = max(max_gain, gains[topic])
    for topic in range(params.log_factors.shape[1]):
        factor = params.factors[unsigned(class_offset + topic)]
        scales[unsigned(token_offset + topic)] *= _compute_factor(gains[topic] - max_gain) / factor if factor else 0.0
        gains[topic] = 0


@inline_function
def _compute_factor(gain: float) -> float:
    """Return exp(gain), with negligible results flushed to zero."""
    return 1.0 if gain == 0 else math.exp(gain) if gain > MIN_LOG_FACTOR - MAX_SAFE_LOG else 0.0


@inline_function
def _update_counts(i: Any, topic: int, delta: int, counts: Counts, scratch: Scratch, index: SparseIndex | None) -> None:
    """Add `delta` to the word count, the document count and the total of `topic`, for token `i` of the window."""
    window = scratch.window
    word_offset, document_offset = signed(window.word_offsets[i]), signed(window.document_offsets[i])
    counts.word_topic[unsigned(word_offset + topic)] += delta
    counts.document_topic[unsigned(document_offset + topic)] += delta
    scratch.nodes[unsigned(topic)] += delta
    if index is not None:
        update_sparse_index(index, i, topic, delta, window, counts, scratch.scales)


@inline_function
def _sample_window(
    window_start: int, window_size: int, max_group_size: int, count_decrement: int, key: int, token_scopes: Array,
    counts: Counts, params: SweepParameters, trees: Trees, couplings: Couplings, set_terms: SetTerms, scratch: Scratch,
    index: SparseIndex | None,
) -> None:  # fmt: skip
    """For each group of `scratch.window`: remove its tokens from all counts, sample their topics, and add them back."""
    row_width, window, nodes, counters = params.row_width, scratch.window, scratch.nodes, counts.rule_counters
    for class_id in range(scratch.expiries.size):
        scratch.expiries[class_id] = -1
    if index is not None:
        reset_document_totals(index, window, window_size, row_width)
    for start in range(0, window_size, max_group_size):
        size, first_slot = min(max_group_size, window_size - start), window_start + start
        for i in range(unsigned(start), unsigned(start + size)):
            _update_counts(i, signed(window.topics[i]), -count_decrement, counts, scratch, index)
        for token in range(0, size, LANES):
            store(scratch.uniforms, token, 0, draw_uniform_vector(key, first_slot + token))
        flags = _refresh_class_scales(start, size, count_decrement, params, trees, scratch)
        coupled_mask = flags >> MAX_GROUP_SIZE
        if set_terms.roles.size:
            update_set_counters(set_terms, counters, window, token_scopes, window_start, start, size, -count_decrement)
            coupled_mask |= apply_set_terms(
                set_terms, counters, token_scopes, first_slot, size, row_width, scratch.scales, scratch.scale_offsets,
                scratch.expiries.size * row_width,
            )  # fmt: skip
        pending_mask = coupled_mask
        while pending_mask:
            token, pending_mask = find_lowest_bit(pending_mask), pending_mask & pending_mask - 1
            i, slot = unsigned(start + token), first_slot + token
            class_id, topic = signed(window.class_ids[i]), signed(window.topics[i])
            if not set_terms.uses_fast_path[unsigned(class_id)]:
                update_counters(couplings, counters, token_scopes, slot, class_id, topic, -count_decrement)
            gains, changed_topics = scratch.gains, scratch.changed_topics
            n_changed = add_gains(couplings, counters, token_scopes, slot, class_id, gains, changed_topics)
            _apply_gains(token, class_id, n_changed, params, scratch)

        if index is None:
            _draw_ranks(start, size, counts, params, scratch)
        else:
            _draw_sparse_ranks(start, size, key, first_slot, counts, params, scratch, index)

        for token in range(size):
            i = unsigned(start + token)
            topic = signed(params.topic_order[unsigned(uint32(scratch.ranks[unsigned(token)]))])
            # Rounding error selects a zero-weight topic about once in 10⁷ draws; the token then keeps its topic.
            if not scratch.scales[unsigned(scratch.scale_offsets[unsigned(token)] + topic)] > 0:
                topic = signed(window.topics[i])
            window.topics[i] = topic
            _update_counts(i, topic, 1, counts, scratch, index)
        update_set_counters(set_terms, counters, window, token_scopes, window_start, start, size, 1)
        linked_mask = flags & COUPLED_FLAG - 1
        while linked_mask:
            i, linked_mask = unsigned(start + find_lowest_bit(linked_mask)), linked_mask & linked_mask - 1
            update_node_counts(trees, nodes, row_width, signed(window.class_ids[i]), signed(window.topics[i]), 1)
        while coupled_mask:
            token, coupled_mask = find_lowest_bit(coupled_mask), coupled_mask & coupled_mask - 1
            i = unsigned(start + token)
            class_id, topic = signed(window.class_ids[i]), signed(window.topics[i])
            if not set_terms.uses_fast_path[unsigned(class_id)]:
                update_counters(couplings, counters, token_scopes, first_slot + token, class_id, topic, 1)


@kernel
def run_sweep_worker(
    progress: Array, count_decrement: int, key: int, node_deltas: Array, layout: Layout, counts: Counts,
    params: SweepParameters, trees: Trees, couplings: Couplings, set_terms: SetTerms, scratch: Scratch,
    index: SparseIndex | None,
) -> bool:  # fmt: skip
    """Claim and run tasks, one block each. Return True when the sweep is done, False after MAX_SPIN_COUNT polls.

    Concurrent blocks share no word or document, but all change the node counts. Each task therefore works on a copy
    that includes the changes of exactly its prerequisites, which makes the result independent of timing. It leaves
    its changes in `node_deltas`, a ring buffer of n_parts copies. A final task without a block merges the rest.

    An `index` of None selects the dense draw. Numba compiles the two cases separately, each on first use.
    """
    nodes_size, n_parts, n_blocks, spin_count = counts.nodes.size, layout.grid.n_parts, layout.group_sizes.size, 0
    while atomic_load(progress, _N_STARTED) <= n_blocks:
        task = min(atomic_load(progress, _N_STARTED), n_blocks)
        n_merged, n_required = count_prerequisites(task - 1, n_parts), count_prerequisites(task, n_parts)
        is_ready = True
        for prerequisite in range(n_merged, n_required):
            is_ready &= atomic_load(progress, _FINISHED_FLAGS + prerequisite) > 0
        if not (is_ready and compare_and_increment(progress, _N_CLAIMED, task)):
            spin_count += 1
            if spin_count > MAX_SPIN_COUNT:
                return False
            continue
        # Between claiming a task and starting it, this thread has exclusive access to `counts.nodes`.
        for prerequisite in range(n_merged, n_required):
            for i in range(nodes_size):
                counts.nodes[unsigned(i)] += node_deltas[unsigned(prerequisite % n_parts * nodes_size + i)]
        offset, block, spin_count = task % n_parts * nodes_size, get_task_block(task, n_parts), 0
        for i in range(nodes_size):
            scratch.nodes[unsigned(i)] = node_deltas[unsigned(offset + i)] = counts.nodes[unsigned(i)]
        atomic_increment(progress, _N_STARTED)
        if task < n_blocks:
            for window_start in range(layout.block_starts[block], layout.block_starts[block + 1], WINDOW_SIZE):
                window_size = unpack_window(layout, block, window_start, params.row_width, scratch.window)
                _sample_window(
                    window_start, window_size, layout.group_sizes[block], count_decrement, key, layout.token_scopes,
                    counts, params, trees, couplings, set_terms, scratch, index,
                )  # fmt: skip
                pack_window_topics(layout, window_start, window_size, scratch.window)
            for i in range(nodes_size):
                node_deltas[unsigned(offset + i)] = scratch.nodes[unsigned(i)] - node_deltas[unsigned(offset + i)]
            atomic_increment(progress, _FINISHED_FLAGS + task)
    return True
