"""The z step of MAP inference, with φ and θ fixed: entropic mirror descent on relaxed assignments."""

import math
from typing import NamedTuple

from .._jit import inline_function, kernel
from .arrays import Array, signed, unsigned
from .couplings import Couplings, add_gains, update_counters, update_counters_relaxed
from .random_numbers import draw_uniform

RELAX_PHASE, DESCENT_PHASE, ROUNDING_PHASE = range(3)
_MIN_PROBABILITY = 1e-30  # a multiplicative update cannot increase a probability of zero
_MAX_GAIN_GAP = 100.0  # a topic this far below the best gain is negligible, whatever its current probability


class Scores(NamedTuple):
    """The three summands of a token's log score for each topic."""

    log_phi: Array  # (n_words, n_topics)
    log_theta: Array  # (n_documents, n_topics)
    log_factors: Array  # (n_classes, n_topics)


class TokenBatch(NamedTuple):
    """The tokens that are relaxed together. All other tokens keep their discrete topics meanwhile."""

    positions: Array  # (batch_size,): corpus positions
    documents: Array  # (batch_size,)
    posteriors: Array  # (batch_size, n_topics): the relaxed z
    sampled_gains: Array  # (batch_size, n_topics): the gradient from sampled groundings; empty if there are none


@inline_function
def _score_topic(scores: Scores, word: int, document: int, class_id: int, topic: int) -> float:
    return scores.log_phi[word, topic] + scores.log_theta[document, topic] + scores.log_factors[class_id, topic]


@kernel
def assign_best_topics(
    thread: int, n_threads: int, words: Array, document_starts: Array, class_ids: Array, token_mask: Array,
    scores: Scores, topics: Array,
) -> None:  # fmt: skip
    """Set `topics` (n_tokens,) to the best-scoring column where `token_mask`. This is optimal for uncoupled tokens."""
    for document in range(thread, document_starts.size - 1, n_threads):
        for token in range(document_starts[document], document_starts[document + 1]):
            if token_mask[token]:
                best_score = _score_topic(scores, words[token], document, class_ids[token], topics[token])
                for topic in range(scores.log_factors.shape[1]):
                    score = _score_topic(scores, words[token], document, class_ids[token], topic)
                    if score > best_score:
                        best_score, topics[token] = score, topic


@kernel
def add_rows(table: Array, rows: Array, values: Array, weight: float) -> None:
    """Compute table[rows] += weight * values, accumulating over repeated rows."""
    for i in range(rows.size):
        for column in range(table.shape[1]):
            table[rows[i], column] += weight * values[i, column]


@kernel
def run_mirror_step(
    phase: int, step_size: float, key: int, batch: TokenBatch, words: Array, class_ids: Array, scores: Scores,
    couplings: Couplings, counters: Array, token_scopes: Array, topics: Array, gains: Array, changed_topics: Array,
) -> None:  # fmt: skip
    """Update `batch.posteriors` (z), `counters` and the columns in `topics` (n_tokens,) for each token of `batch`.

    - RELAX_PHASE: set z to the mean of the normalized scores and the current topic; sample `topics` from z.
    - DESCENT_PHASE: z ← z · exp(step_size · gradient), normalized; sample `topics` from z.
    - ROUNDING_PHASE: set `topics` to the argmax of the same update, and count the tokens as discrete again.

    Tokens are updated sequentially: updated simultaneously, tokens that must differ would all leave their topic.
    `gains` and `changed_topics` are buffers for `add_gains`.
    """
    for row in range(batch.positions.size):
        token, posterior = signed(batch.positions[row]), batch.posteriors[row]
        class_id, best_topic = signed(class_ids[token]), 0
        word, document = unsigned(words[token]), unsigned(batch.documents[row])  # hoisted, so the loop is vectorized
        for topic in range(posterior.size):
            gains[topic] = _score_topic(scores, word, document, class_id, topic)
        if phase == RELAX_PHASE:
            update_counters(couplings, counters, token_scopes, token, class_id, signed(topics[token]), -1)
        else:
            update_counters_relaxed(couplings, counters, token_scopes, token, class_id, posterior, -1)
            add_gains(couplings, counters, token_scopes, token, class_id, gains, changed_topics)
            for topic in range(posterior.size):
                sampled_gain = batch.sampled_gains[row, topic] if batch.sampled_gains.size else 0.0
                gains[topic] = step_size * (gains[topic] + sampled_gain)
        max_gain, total, best_weight = gains[0], 0.0, -1.0
        for topic in range(posterior.size):
            max_gain = max(max_gain, gains[topic])
        for topic in range(posterior.size):
            gains[topic] = math.exp(gains[topic] - max_gain) if gains[topic] > max_gain - _MAX_GAIN_GAP else 0.0
        for topic in range(0 if phase == RELAX_PHASE else posterior.size):
            gains[topic] *= max(posterior[topic], _MIN_PROBABILITY)
        for topic in range(posterior.size):
            total += gains[topic]
        if phase == ROUNDING_PHASE:
            for topic in range(posterior.size):
                if gains[topic] > best_weight:
                    best_topic, best_weight = topic, gains[topic]
            topics[token] = best_topic
            update_counters(couplings, counters, token_scopes, token, class_id, best_topic, 1)
            continue
        old_weight = 0.5 if phase == RELAX_PHASE else 0.0
        old_topic, threshold = topics[token], draw_uniform(key, token)
        for topic in range(posterior.size):
            weight = gains[topic] * ((1 - old_weight) / total)
            posterior[topic] = (weight if weight > _MIN_PROBABILITY else 0.0) + old_weight * (topic == old_topic)
        for topic in range(posterior.size):
            if posterior[topic] > 0:
                if threshold <= 0:
                    break
                topics[token] = topic
                threshold -= posterior[topic]
        update_counters_relaxed(couplings, counters, token_scopes, token, class_id, posterior, 1)
