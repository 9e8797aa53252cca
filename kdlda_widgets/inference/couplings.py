"""Rules that couple tokens through counters, for both Gibbs sampling and mirror descent.

A rule compiles to terms. A term selects a first and a second set of (token, topic) pairs, and has two adjacent
counters per scope (and optionally per topic) that count the matches of each set. Per scope, it adds to the log
probability:

- product term: gain × first × second;
- absence term: gain × first × P(no token matches the second set). Its second counter is the sum of -log(1 - p) over
  the tokens' match probabilities p, which is valid for both discrete and relaxed assignments.

The functions take `token_scopes` (n_scope_types, n_tokens), and `token` is an index into its second axis.
"""

import math
from typing import NamedTuple

import numpy as np

from .._jit import inline_function, kernel
from .arrays import Array, signed, unsigned

HARD_WEIGHT = 1e9  # replaces an infinite weight in a coupling, so that fewer violations always score higher
SATURATED_COUNT = 64.0  # replaces -log(1 - p) at p = 1

# A role is the participation of one token class in one term. Its counters for a scope and a topic start at
# counter_offset + scope * scope_stride + topic * topic_stride; topic_stride is 0 if all topics share them.
_INDEX_FIELDS = "counter_offset", "scope_type", "scope_stride", "topic_stride", "is_absence", "topic_start", "topic_end"
ROLE_DTYPE = np.dtype([*((name, np.int64) for name in _INDEX_FIELDS), ("gain", float)])


class Couplings(NamedTuple):
    """The roles of every token class."""

    role_starts: Array  # (n_classes + 1,): CSR offsets into `roles`
    roles: Array  # (n_roles,) ROLE_DTYPE
    memberships: Array  # (n_roles, n_topics) bit flags: with that topic, the token is in the first set (1), second (2)
    topics: Array  # [role.topic_start : role.topic_end] lists the topics with a nonzero membership


class Scopes(NamedTuple):
    """The scope, such as the sentence or the document, in which each token is counted."""

    token_scopes: Array  # (n_scope_types, n_tokens): scope index, or -1 if no term counts the token
    is_serial: Array  # (n_tokens,): coupled across documents, so sampled sequentially; empty without couplings
    is_local: Array  # (n_scope_types,): whether each scope lies within one document
    n_counters: int


@inline_function
def update_counters(
    couplings: Couplings, counters: Array, token_scopes: Array, token: int, class_id: int, topic: int, delta: int
) -> None:
    """Add (`delta` = 1) or remove (-1) a token that is assigned to `topic`."""
    role_starts = couplings.role_starts
    for index in range(unsigned(role_starts[unsigned(class_id)]), unsigned(role_starts[unsigned(class_id + 1)])):
        membership = couplings.memberships[index, unsigned(topic)]
        if membership:
            role = couplings.roles[index]
            scope = token_scopes[unsigned(role.scope_type), unsigned(token)]
            offset = role.counter_offset + scope * role.scope_stride + topic * role.topic_stride
            counters[unsigned(offset)] += delta * (membership & 1)
            counters[unsigned(offset + 1)] += delta * (membership >> 1) * (SATURATED_COUNT if role.is_absence else 1.0)


@inline_function
def update_counters_relaxed(
    couplings: Couplings, counters: Array, token_scopes: Array, token: int, class_id: int, posterior: Array, delta: int
) -> None:
    """Add (`delta` = 1) or remove (-1) a token that has the topic distribution `posterior` (n_topics,)."""
    for index in range(couplings.role_starts[class_id], couplings.role_starts[class_id + 1]):
        role, p_first, p_second = couplings.roles[index], 0.0, 0.0
        offset = role.counter_offset + token_scopes[role.scope_type, token] * role.scope_stride
        for topic in couplings.topics[role.topic_start : role.topic_end]:
            membership = couplings.memberships[index, topic]
            if role.is_absence:
                p_first += (membership & 1) * posterior[topic]
                p_second += (membership >> 1) * posterior[topic]
            else:
                counters[offset + topic * role.topic_stride] += delta * (membership & 1) * posterior[topic]
                counters[offset + topic * role.topic_stride + 1] += delta * (membership >> 1) * posterior[topic]
        if role.is_absence:
            p_absent = max(1 - p_second, math.exp(-SATURATED_COUNT))
            counters[offset] += delta * min(p_first / p_absent, 1.0)
            counters[offset + 1] -= delta * math.log(p_absent)


@inline_function
def add_gains(
    couplings: Couplings, counters: Array, token_scopes: Array, token: int, class_id: int, gains: Array, changed: Array
) -> int:
    """Add to `gains` (n_topics,) the change in log probability from assigning `token` to each topic.

    `counters` must exclude the token. Writes the topic of each nonzero addition to `changed`, possibly more than
    once, and returns the number written.
    """
    role_starts, n_changed = couplings.role_starts, 0
    for index in range(unsigned(role_starts[unsigned(class_id)]), unsigned(role_starts[unsigned(class_id + 1)])):
        role = couplings.roles[index]
        start = role.counter_offset + token_scopes[unsigned(role.scope_type), unsigned(token)] * role.scope_stride
        if not role.topic_stride:
            first, second = counters[unsigned(start)], counters[unsigned(start + 1)]
            if second >= SATURATED_COUNT if role.is_absence else first + second == 0:
                continue
        for entry in range(unsigned(role.topic_start), unsigned(role.topic_end)):
            topic = couplings.topics[entry]
            membership = couplings.memberships[index, unsigned(topic)]
            offset = unsigned(start + topic * role.topic_stride)
            first, second = counters[offset], counters[offset + unsigned(1)]
            if role.is_absence:
                p_absent = math.exp(-second) if second else 1.0
                gain = role.gain * ((membership & 1) - first * (membership >> 1)) * p_absent
            else:
                gain = role.gain * ((membership & 1) * second + (membership >> 1) * first)
            if gain:
                gains[unsigned(topic)] += gain
                changed[unsigned(n_changed)] = topic
                n_changed += 1
    return n_changed


@kernel
def serialize_coupled_blocks(scopes: Array, block_starts: Array, group_sizes: Array) -> None:
    """Set a block's group size to 1 if two tokens in one of its groups share a scope. `scopes` is in layout order."""
    for block in range(group_sizes.size):
        group_size, block_end = group_sizes[block], block_starts[block + 1]
        for group_start in range(block_starts[block], block_end, group_size):
            previous_scope = -1  # a group's tokens are in corpus order, so those of one scope are consecutive
            for scope in scopes[group_start : min(group_start + group_size, block_end)]:
                if scope >= 0:
                    group_sizes[block] = 1 if scope == previous_scope else group_sizes[block]
                    previous_scope = scope


@kernel
def fill_counters(couplings: Couplings, counters: Array, token_scopes: Array, class_ids: Array, topics: Array) -> None:
    """Add every assigned token to `counters`. `topics` (n_tokens,) holds columns, or -1."""
    for token in range(topics.size):
        if topics[token] >= 0:
            class_id, topic = signed(class_ids[token]), signed(topics[token])
            update_counters(couplings, counters, token_scopes, token, class_id, topic, 1)
