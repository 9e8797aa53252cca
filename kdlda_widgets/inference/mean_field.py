"""Expected topic counts of new documents under rules that couple tokens within a document."""

import math

import numpy as np

from .._jit import kernel
from .arrays import Array, signed
from .constraints import Constraints
from .couplings import Couplings, add_gains, update_counters_relaxed

# The annealing schedule: the maximum rule weight per iteration. Without it, a document's first token would dominate.
_WEIGHT_LIMITS = 0.25 * 1.4 ** np.arange(24)
_MIN_PROBABILITY = 1e-6  # relative to the most probable topic


def apply_couplings(
    words: Array, document_starts: Array, constraints: Constraints, phi: Array, alpha: Array, counts: Array
) -> None:
    """Update the expected `counts` (n_documents, n_topics) in place, for the documents that have coupled tokens.

    `phi` is (n_words, n_topics) and `alpha` is (n_topics,) or (n_documents, n_topics).
    """
    couplings, class_ids, n_topics = constraints.couplings, constraints.class_ids, counts.shape[1]
    is_coupled = (np.diff(couplings.role_starts) > 0)[class_ids]
    coupled_counts = np.diff(np.append(0, is_coupled.cumsum())[document_starts])
    if coupled_counts.any():
        annealed_roles = np.tile(couplings.roles, (_WEIGHT_LIMITS.size, 1))
        annealed_roles["gain"] = annealed_roles["gain"].clip(-_WEIGHT_LIMITS[:, None], _WEIGHT_LIMITS[:, None])
        _run_mean_field(
            np.flatnonzero(coupled_counts), words, document_starts, class_ids, is_coupled,
            constraints.token_classes.factors, np.ascontiguousarray(phi), np.atleast_2d(alpha).astype(float),
            couplings, annealed_roles, np.zeros(constraints.scopes.n_counters), constraints.scopes.token_scopes, counts,
            np.zeros((coupled_counts.max() + 1, n_topics)), np.zeros((2, n_topics)),
            np.zeros(couplings.topics.size + 1, np.int64),
        )  # fmt: skip


@kernel
def _run_mean_field(
    documents: Array, words: Array, document_starts: Array, class_ids: Array, is_coupled: Array, factors: Array,
    phi: Array, alpha: Array, couplings: Couplings, annealed_roles: Array, counters: Array, token_scopes: Array,
    counts: Array, posteriors: Array, buffer: Array, changed_topics: Array,
) -> None:  # fmt: skip
    """Run annealed sequential mean field on `documents`, with one iteration per row of `annealed_roles`.

    `posteriors` has a row for each coupled token of a document, and a last row that the other tokens share.
    """
    gains, theta, n_topics = buffer[0], buffer[1], counts.shape[1]
    for document in documents:
        for iteration in range(len(annealed_roles)):
            roles = annealed_roles[iteration]
            annealed = Couplings(couplings.role_starts, roles, couplings.memberships, couplings.topics)
            for topic in range(n_topics):
                theta[topic], counts[document, topic] = (
                    counts[document, topic] + alpha[document % len(alpha), topic],
                    0.0,
                )
            coupled_index = 0
            for token in range(document_starts[document], document_starts[document + 1]):
                class_id, posterior = signed(class_ids[token]), posteriors[coupled_index if is_coupled[token] else -1]
                coupled_index += is_coupled[token]
                if iteration:
                    update_counters_relaxed(couplings, counters, token_scopes, token, class_id, posterior, -1)
                gains[:] = 0.0
                add_gains(annealed, counters, token_scopes, token, class_id, gains, changed_topics)
                max_gain, total = -math.inf, 0.0
                for topic in range(n_topics):
                    weight = theta[topic] * phi[words[token], topic] * factors[class_id, topic]
                    gains[topic] += math.log(weight) if weight else -math.inf
                    max_gain = max(max_gain, gains[topic])
                for topic in range(n_topics):
                    probability = math.exp(gains[topic] - max_gain)  # NaN if no topic is allowed, which gives 0 below
                    posterior[topic] = probability if probability >= _MIN_PROBABILITY else 0.0
                    total += posterior[topic]
                for topic in range(n_topics):
                    posterior[topic] /= max(total, 1.0)
                    counts[document, topic] += posterior[topic]
                update_counters_relaxed(couplings, counters, token_scopes, token, class_id, posterior, 1)
