"""Search for the signatures that distinguish each bug's runs from the passing runs.

A signature is a conjunction of conditions "predicate has at least n tokens". The failure model is a noisy-or: a run's
hazard is LEAK_HAZARD plus the rate of each signature that it matches, and it fails with probability 1 - exp(-hazard).
The search maximizes the log-likelihood of the observed outcomes, minus a penalty for each condition.
"""

from collections.abc import Sequence
from itertools import combinations
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..inference.arrays import Array
from .spectra import THRESHOLDS, count_runs_by_threshold

Condition = tuple[int, int]  # a predicate's column index, and its minimum token count
Signature = tuple[Condition, ...]

LEAK_HAZARD = 1e-3  # of a run that matches no signature
_RATE_GRID = np.geomspace(0.01, 6, 12).astype(np.float32)  # the rates at which the beam search scores a signature
_MAX_CONDITION_COUNT, _BEAM_WIDTH, _SPLIT_COUNT = 3, 4, 2
_MAX_CANDIDATE_COUNT, _MAX_FAILING_SAMPLE_SIZE = 1500, 3000
_BUG_PENALTY_PER_RUN, _BUG_PENALTY_RANGE = 0.2, (5, 40)  # nats that each additional bug must gain
_THRESHOLD_PENALTY = 6.0  # additional nats for a condition whose threshold exceeds 1
_MIN_RELAXED_GAIN = 5.0  # nats
_MAX_SELECTED_BUG_COUNT = 12  # limits the search when the number of bugs is not given
_get_score = attrgetter("score")


class Cause(NamedTuple):
    """One input of the noisy-or: a signature, and the constraints from the user's edits of its bug."""

    signature: Signature = ()
    allowed_runs: Array | None = None  # (failing runs,): False if the run is assigned to another bug
    required_conditions: Signature = ()  # from attached predicates


class NoisyOrFit(NamedTuple):
    """Causes with their maximum-likelihood rates."""

    score: float  # the penalized log-likelihood
    causes: list[Cause]
    rates: Array

    def compute_hazards(self, tokens: Any) -> list[Array]:
        """Return, for each cause, its rate in the rows of `tokens` that match its signature, and 0 in the others."""
        masks = (_match_conditions(tokens, cause.signature).all(axis=1) for cause in self.causes)
        return [rate * mask for rate, mask in zip(self.rates, masks, strict=True)]


def find_principal_splits(matrix: Any, component_count: int) -> list[Array]:
    """Return row masks that split a dense or sparse `matrix` by sign on each leading principal component.

    Masks that leave one side empty are omitted.
    """
    if (row_count := matrix.shape[0]) < 2:
        return []
    mean = matrix.mean(axis=0)
    basis = np.cos(np.outer(np.arange(row_count), np.arange(1, component_count + 1))).astype(matrix.dtype)
    for _ in range(12):  # subspace iteration, without forming the centred matrix
        directions = matrix.T @ basis - np.outer(mean, basis.sum(axis=0))
        scores = matrix @ directions - mean @ directions
        basis = np.linalg.qr(scores)[0]
    return [mask for mask in (scores > 1e-3).T if 0 < mask.mean() < 1]


class SignatureSearch:
    """Fits the noisy-or model to a sample of the failing runs and to all passing runs.

    Parameters
    ----------
    failing_tokens, passing_tokens : sparse array of shape (runs, predicates)
        Token counts.
    is_active : bool array of shape (predicates,)
        The predicates from which candidate conditions are selected.
    initial_conditions : sequence of Condition
        Conditions that are candidates regardless of their score.
    """

    def __init__(
        self, failing_tokens: Any, passing_tokens: Any, is_active: Array, initial_conditions: Sequence[Condition] = ()
    ) -> None:
        failing_count, self._passing_count = failing_tokens.shape[0], passing_tokens.shape[0]
        sample_size = min(failing_count, _MAX_FAILING_SAMPLE_SIZE)
        self._sample_rows = np.unique(np.linspace(0, failing_count - 1, sample_size).astype(int))
        self._passing_weight = self._sample_rows.size / failing_count  # preserves the ratio of failing to passing runs
        failing_tokens = failing_tokens[self._sample_rows]
        candidates = _select_candidates(failing_tokens, passing_tokens, is_active)
        conditions = list(dict.fromkeys([*initial_conditions, *candidates]))
        matches, bitsets = _match_conditions(failing_tokens, conditions), _pack_matches(passing_tokens, conditions)
        first_indices: dict[bytes, int] = {}
        for index in range(len(conditions)):  # deduplicate conditions that match the same runs
            first_indices.setdefault(bitsets[index].tobytes() + matches[:, index].tobytes(), index)
        kept = sorted({*first_indices.values(), *range(len(set(initial_conditions)))})
        self._conditions, self._passing_bitsets = [conditions[index] for index in kept], bitsets[kept]
        self._condition_indices = {condition: index for index, condition in enumerate(self._conditions)}
        self._failing_matches = np.ascontiguousarray(matches[:, kept], np.float32)
        thresholds = np.array([threshold for _, threshold in self._conditions])
        self._penalties = np.log(max(len(kept), 1)) + np.where(thresholds > 1, _THRESHOLD_PENALTY, 0.0)

    def select_causes(self, bug_count: int | None) -> NoisyOrFit:
        """Fit `bug_count` causes, or if that is None, the number with the best penalized score.

        Forward selection continues past the target size, and backward elimination then revises the smaller fits.
        """
        bug_penalty = np.clip(_BUG_PENALTY_PER_RUN * self._sample_rows.size, *_BUG_PENALTY_RANGE)
        fits = [self._fit_rates([])]  # indexed by the number of causes

        def select_size() -> int:
            sizes = range(1, len(fits))
            return bug_count or max(sizes, key=lambda size: fits[size].score - bug_penalty * size, default=1)

        while len(fits) <= (bug_count or min(select_size() + 1, _MAX_SELECTED_BUG_COUNT - 1)) + 1:
            fits.append(self._add_cause(fits[-1]))
        for size in range(len(fits) - 2, 0, -1):
            causes = fits[size + 1].causes
            subsets = (causes[:index] + causes[index + 1 :] for index in range(size + 1))
            reduced_fit = max(map(self._fit_rates, subsets), key=_get_score)
            if {cause.signature for cause in reduced_fit.causes} != {cause.signature for cause in fits[size].causes}:
                fits[size] = max(fits[size], self.refine_causes(reduced_fit.causes), key=_get_score)
        return fits[select_size()]

    def refine_causes(self, causes: list[Cause]) -> NoisyOrFit:
        """Optimize each cause's signature given the others (coordinate ascent), for up to four passes."""
        fit = self._fit_rates(causes)
        for _ in range(4):
            previous_signatures = [cause.signature for cause in fit.causes]
            for index in range(len(causes)):
                cause = self._optimize_signature(fit.causes[index], self._sum_hazards(fit, index))
                if cause.signature != previous_signatures[index]:
                    fit = self._fit_rates([*fit.causes[:index], cause, *fit.causes[index + 1 :]])
            if previous_signatures == [cause.signature for cause in fit.causes]:
                break
        return fit

    def relax_causes(self, fit: NoisyOrFit) -> NoisyOrFit:
        """Return each cause without one condition, and its rate among the runs that no cause explains.

        The rate is 0 unless these runs fail clearly more often than by the leak, since otherwise the condition matters.
        """
        is_unexplained, causes, rates = self._sum_hazards(fit) == LEAK_HAZARD, [], []
        for cause in fit.causes:
            options, passing_count = [(_MIN_RELAXED_GAIN, 0.0, cause)], self._count_passing(self._match_cause(cause)[1])
            for signature in combinations(cause.signature, max(len(cause.signature) - 1, 1)):
                mask, bitset = self._match_cause(relaxed := cause._replace(signature=signature))
                failing_count = int((mask & is_unexplained).sum())
                rate = failing_count / (failing_count + self._count_passing(bitset) - passing_count + 1)
                options.append((failing_count * (np.log(rate / LEAK_HAZARD + 1e-9) - 1), float(rate), relaxed))
            _, rate, relaxed = max(options, key=itemgetter(0))
            causes.append(relaxed)
            rates.append(rate)
        return NoisyOrFit(fit.score, causes, np.array(rates))

    def compute_explained_entropy(self, fit: NoisyOrFit) -> float:
        """Return the fraction of the outcomes' entropy that `fit` explains."""
        counts = np.array([self._sample_rows.size, self._passing_count * self._passing_weight])
        if not counts.all():
            return 0.0
        entropy = -(counts * np.log(counts / counts.sum())).sum()
        return float(1 + fit.score / entropy)

    def _add_cause(self, fit: NoisyOrFit) -> NoisyOrFit:
        """Return the better of `fit` with a new cause, and `fit` with one of its causes split in two."""
        extended_causes, split_fits = [*fit.causes, self._optimize_signature(Cause(), self._sum_hazards(fit))], []
        for index, cause in enumerate(fit.causes):
            hazard = self._sum_hazards(fit, index)
            rows = np.flatnonzero(self._match_cause(cause)[0] & (hazard == LEAK_HAZARD))  # no other cause matches these
            for mask in find_principal_splits(self._failing_matches[rows], _SPLIT_COUNT):
                new_causes = []
                for ignored_rows in (rows[mask], rows[~mask]):
                    masked_hazard = hazard.copy()
                    masked_hazard[ignored_rows] = _RATE_GRID[-1]  # treats them as already explained
                    new_causes.append(self._optimize_signature(Cause(), masked_hazard))
                split_fits.append(self._fit_rates([*fit.causes[:index], *new_causes, *fit.causes[index + 1 :]]))
        alternatives = [extended_causes, max(split_fits, key=_get_score).causes] if split_fits else [extended_causes]
        return max(map(self.refine_causes, alternatives), key=_get_score)

    def _match_cause(self, cause: Cause) -> tuple[Array, Array]:
        """Return a mask of the allowed failing runs that match `cause`, and a bitset of the passing runs that do."""
        indices = [self._condition_indices[condition] for condition in cause.signature]
        is_allowed = True if cause.allowed_runs is None else cause.allowed_runs[self._sample_rows]
        mask = self._failing_matches[:, indices].all(axis=1) & is_allowed
        return np.asarray(mask), np.bitwise_and.reduce(self._passing_bitsets[indices], axis=0)

    def _count_passing(self, bitsets: Array) -> Array:
        """Return each bitset's weighted number of passing runs. An empty signature also sets the padding bits."""
        return np.minimum(np.bitwise_count(bitsets).sum(axis=-1), self._passing_count) * self._passing_weight

    def _sum_hazards(self, fit: NoisyOrFit, excluded_index: int | None = None) -> Array:
        """Return each sampled failing run's total hazard, without the cause at `excluded_index`."""
        indices = (index for index in range(len(fit.causes)) if index != excluded_index)
        hazards = [self._match_cause(fit.causes[index])[0] * fit.rates[index] for index in indices]
        return sum(hazards, np.full(self._sample_rows.size, LEAK_HAZARD))

    def _fit_rates(self, causes: list[Cause]) -> NoisyOrFit:
        """Estimate the rates of `causes` by expectation maximization, and score the result."""
        matches = [self._match_cause(cause) for cause in causes]
        masks = np.array([mask for mask, _ in matches], float).reshape(len(causes), self._sample_rows.size)
        passing_counts = np.array([self._count_passing(bitset) for _, bitset in matches], float)
        exposures, rates = np.maximum(masks.sum(axis=1) + passing_counts, 1), np.full(len(causes), 0.3)
        for _ in range(30):
            inverse_probabilities = -1 / np.expm1(-(rates @ masks + LEAK_HAZARD))
            rates = np.minimum(rates * (masks @ inverse_probabilities) / exposures, _RATE_GRID[-1])
        indices = (self._condition_indices[condition] for cause in causes for condition in cause.signature)
        log_likelihood = np.log(-np.expm1(-(rates @ masks + LEAK_HAZARD))).sum() - rates @ passing_counts
        return NoisyOrFit(float(log_likelihood - sum(self._penalties[index] for index in indices)), causes, rates)

    def _optimize_signature(self, cause: Cause, hazard: Array) -> Cause:
        """Return `cause` with the best signature that beam search finds, given the other causes' `hazard`."""
        # (failing runs, rates): the increase in a run's log-likelihood if it matches a signature with that rate
        gains = np.log(np.expm1(-(hazard[:, None] + _RATE_GRID)) / np.expm1(-hazard)[:, None]).astype(np.float32)
        best_signature = cause.required_conditions
        mask, bitset = self._match_cause(cause._replace(signature=best_signature))
        best_score = float((mask @ gains - self._count_passing(bitset) * _RATE_GRID).max())
        beam = [(best_signature, 0.0)]  # signatures with their penalties
        for _ in range(_MAX_CONDITION_COUNT if self._conditions else 0):
            extensions: dict[float, tuple[Signature, float]] = {}  # by score, which removes equivalent signatures
            for signature, penalty in beam:
                mask, bitset = self._match_cause(cause._replace(signature=signature))
                losses = _RATE_GRID[:, None] * self._count_passing(self._passing_bitsets & bitset)
                net_gains = (gains * mask[:, None]).T @ self._failing_matches - losses
                scores = (net_gains.max(axis=0) - self._penalties - penalty).round(2)
                for index in np.argsort(-scores, kind="stable")[:_BEAM_WIDTH]:
                    extension = tuple(sorted({*signature, self._conditions[index]}))
                    extensions.setdefault(float(scores[index]), (extension, penalty + self._penalties[index]))
            top_scores = sorted(extensions, reverse=True)[:_BEAM_WIDTH]
            if top_scores[0] <= best_score:
                break
            beam = [extensions[score] for score in top_scores]
            best_score, best_signature = top_scores[0], beam[0][0]
        return cause._replace(signature=best_signature)


def _match_conditions(tokens: Any, conditions: Sequence[Condition]) -> Array:
    """Return a boolean array of shape (runs, conditions): whether each row of `tokens` meets each condition."""
    columns, thresholds = np.array(conditions, int).reshape(-1, 2).T
    return tokens[:, columns].toarray() >= thresholds


def _pack_matches(tokens: Any, conditions: Sequence[Condition]) -> Array:
    """Return, for each condition, the rows of `tokens` that meet it as a bitset of 64-bit words."""
    tokens = tokens.tocsc()
    bitsets = np.zeros((len(conditions), -(-max(tokens.shape[0], 1) // 64)), np.uint64)
    for index, (column, threshold) in enumerate(conditions):
        entries = slice(*tokens.indptr[column : column + 2])
        mask = np.zeros(bitsets.shape[1] * 64, bool)
        mask[tokens.indices[entries][tokens.data[entries] >= threshold]] = True
        bitsets[index] = np.packbits(mask).view(np.uint64)
    return bitsets


def _select_candidates(failing_tokens: Any, passing_tokens: Any, is_active: Array) -> list[Condition]:
    """Return the conditions most enriched in failing runs, among those met by a failing run but not by every run."""
    failing_counts, passing_counts = count_runs_by_threshold(failing_tokens), count_runs_by_threshold(passing_tokens)
    total_counts, run_count = failing_counts + passing_counts, failing_tokens.shape[0] + passing_tokens.shape[0]
    expected_counts = total_counts * failing_tokens.shape[0] / run_count
    enrichment = (failing_counts - expected_counts) / np.sqrt(expected_counts + 1)
    is_candidate = is_active & (failing_counts > 0) & (total_counts < run_count)
    # A higher threshold must exclude a passing run that the previous threshold includes.
    is_candidate[1:] &= (passing_counts[1:] < passing_counts[:-1]) & (enrichment[1:] > 0)
    threshold_indices, columns = np.nonzero(is_candidate)
    order = np.argsort(-enrichment[is_candidate] * np.where(threshold_indices, 0.5, 1), kind="stable")
    selected = np.sort(order[:_MAX_CANDIDATE_COUNT])
    return list(zip(columns[selected].tolist(), THRESHOLDS[threshold_indices[selected]].tolist(), strict=True))
