"""A vectorized fast path for terms over sets of topics that involve most tokens, such as sentence exclusion.

Such a term multiplies the weights of its first and second topic sets by one factor each. The factors depend only on
the term's two counters and are tabulated, so no branch or exponential is needed. Token classes with other roles, or
with factors that could overflow, use the general path, `couplings.add_gains`.
"""

from typing import NamedTuple

import numpy as np

from .._jit import inline_function
from .arrays import Array, TokenWindow, pad_table, signed, unsigned
from .couplings import SATURATED_COUNT, Couplings
from .vectors import LANES, load, prefetch, store

MAX_SAFE_LOG = 20.0  # log factors and gains of smaller magnitude can be exponentiated without normalization
_POWER_TABLE_SIZE = 128
_MAX_TERMS = 4


class SetTerms(NamedTuple):
    """The terms that use the fast path."""

    roles: Array  # (n_terms,) ROLE_DTYPE
    uses_fast_path: Array  # (n_classes,): the class has exactly these roles, and safe log factors
    uses_general_path: Array  # (n_classes,)
    memberships: Array  # (n_terms, n_topics), as in `Couplings`
    masks: Array  # flat, four rows per term: the first topic set, its complement, the second set, its complement
    powers: Array  # (n_terms, 2, _POWER_TABLE_SIZE): each set's factor by the other set's count; inf if out of range


def find_safe_topics(log_factors: Array) -> Array:
    """Return an (n_classes, n_topics) mask of allowed topics; a row is all False if a finite log factor is unsafe."""
    is_safe = log_factors > -MAX_SAFE_LOG
    return is_safe & (is_safe | np.isinf(log_factors)).all(axis=1, keepdims=True)


def build_set_terms(couplings: Couplings, log_factors: Array, class_ids: Array) -> SetTerms:
    """Select the roles of the most frequent token class, or none if they are too many or have per-topic counters."""
    starts, n_topics = couplings.role_starts, log_factors.shape[1]
    modal_class = int(np.bincount(class_ids[::97], minlength=1).argmax()) if couplings.roles.size else 0
    selection = slice(starts[modal_class], starts[modal_class + 1])
    roles, memberships = couplings.roles[selection].copy(), couplings.memberships[selection].copy()
    if roles["topic_stride"].any() or roles.size > _MAX_TERMS:
        roles, memberships = roles[:0], memberships[:0]
    # A safe topic outside every set keeps the total weight positive, however small the factors are.
    is_safe = find_safe_topics(log_factors)[:, ~memberships.any(axis=0)].any(axis=1)
    uses_fast_path = is_safe & (np.diff(starts) == roles.size) & (roles.size > 0)
    for class_id in np.flatnonzero(uses_fast_path):
        selection = slice(starts[class_id], starts[class_id + 1])
        has_same_terms = (couplings.roles[selection]["counter_offset"] == roles["counter_offset"]).all()
        uses_fast_path[class_id] = has_same_terms and (couplings.memberships[selection] == memberships).all()
    uses_general_path = ~uses_fast_path & ((np.diff(starts) > 0) | (roles.size > 0))

    masks = np.stack([memberships & 1, ~memberships & 1, memberships >> 1, ~memberships >> 1 & 1], axis=1)
    masks = pad_table(masks.reshape(-1, n_topics), np.float32)
    signs = np.column_stack([np.ones(roles.size), 1 - 2 * roles["is_absence"]])
    gains = (roles["gain"][:, None] * signs)[:, :, None] * np.arange(_POWER_TABLE_SIZE)
    powers = np.exp(np.clip(gains, None, MAX_SAFE_LOG)) * (gains > -3 * MAX_SAFE_LOG)
    powers[gains > MAX_SAFE_LOG / _MAX_TERMS * 2] = powers[:, :, -1] = np.inf
    return SetTerms(roles, uses_fast_path, uses_general_path, memberships, masks, powers.astype(np.float32))


@inline_function
def update_set_counters(
    set_terms: SetTerms, counters: Array, window: TokenWindow, token_scopes: Array, window_start: int, group_start: int,
    group_size: int, delta: int,
) -> None:  # fmt: skip
    """Add (`delta` = 1) or remove (-1) the fast-path tokens of a group. `group_start` is relative to the window."""
    for term in range(set_terms.roles.size):
        role, memberships = set_terms.roles[term], set_terms.memberships[term]
        counter_offset, scopes = role.counter_offset, token_scopes[role.scope_type]
        second_increment = SATURATED_COUNT if role.is_absence else 1.0
        for i in range(unsigned(group_start), unsigned(group_start + group_size)):
            flags = memberships[unsigned(window.topics[i])] * set_terms.uses_fast_path[unsigned(window.class_ids[i])]
            offset = unsigned(counter_offset + 2 * max(scopes[unsigned(window_start) + i], 0))
            if flags:
                counters[offset] += delta * (flags & 1)
                counters[offset + unsigned(1)] += delta * (flags >> 1) * second_increment


@inline_function
def apply_set_terms(
    set_terms: SetTerms, counters: Array, token_scopes: Array, first_slot: int, group_size: int, row_width: int,
    scales: Array, scale_offsets: Array, token_rows_offset: int,
) -> int:  # fmt: skip
    """Multiply the scales of each token in the group at layout slot `first_slot` by the terms' factors.

    The results go to the per-token rows of `scales` that start at `token_rows_offset`, and `scale_offsets` is
    redirected to them. Returns a bit mask of the tokens whose factors overflowed, which need the general path.
    """
    overflow_mask, masks = 0, set_terms.masks
    for term in range(set_terms.roles.size):
        role, powers = set_terms.roles[term], set_terms.powers[term]
        counter_offset, is_absence, scopes = role.counter_offset, role.is_absence, token_scopes[role.scope_type]
        for token in range(group_size):
            prefetch_slot = unsigned(min(first_slot + token + 2 * group_size, scopes.size - 1))
            prefetch(counters, counter_offset, 2 * max(scopes[prefetch_slot], 0))
            offset = unsigned(counter_offset + 2 * max(scopes[unsigned(first_slot + token)], 0))
            first_count, second_count = signed(counters[offset]), signed(counters[offset + unsigned(1)])
            if is_absence:
                second_count = signed(second_count == 0)
                first_count *= second_count
            first_factor = powers[0, unsigned(min(second_count, _POWER_TABLE_SIZE - 1))]
            second_factor = powers[1, unsigned(min(first_count, _POWER_TABLE_SIZE - 1))]
            overflow_mask |= signed(first_factor + second_factor == np.inf) << token
            source, target = scale_offsets[unsigned(token)], token_rows_offset + token * row_width
            for step in range(row_width // LANES):
                t = 4 * term * row_width + step * LANES
                factor = load(masks, 0, t) * first_factor + load(masks, row_width, t)
                factor = factor * (load(masks, 2 * row_width, t) * second_factor + load(masks, 3 * row_width, t))
                store(scales, target, step * LANES, load(scales, source, step * LANES) * factor)
            scale_offsets[unsigned(token)] = target
    return overflow_mask
