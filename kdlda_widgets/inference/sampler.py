"""The Gibbs sampler of one Markov chain: its working arrays, and the calls into the kernels."""

import time
from functools import partial
from typing import Any

import numpy as np

from . import sweep
from .arrays import UNASSIGNED, Array, Counts, allocate_aligned, get_row_width, pad_table
from .cliques import allocate_clique_state, build_greedy_cliques, sample_cliques
from .constraints import Constraints
from .count_tables import allocate_count_tables, update_count_tables
from .couplings import fill_counters
from .grid import Grid
from .layout import WINDOW_SIZE, Layout, build_layout, read_assignments, select_tokens
from .random_numbers import derive_key
from .set_terms import build_set_terms, find_safe_topics
from .sparsity import SparseIndex, build_sparse_indices, build_word_masks, should_draw_sparsely
from .threads import run_parallel
from .trees import build_trees, compute_scales, count_forest, get_first_component_row
from .vectors import LANES


class Sampler:
    """A collapsed Gibbs sampler. Its state depends only on the arguments, so it can be rebuilt between any two sweeps.

    Each token's topic is stored once: in a packed layout while the token is being sampled, otherwise in corpus order.

    Parameters
    ----------
    assignments : (n_tokens,) int16
        Topic ids, REMOVED or UNASSIGNED. The sampler takes ownership of the array.
    cliques : (n_linked_words, n_topics) bool, or None
        Whether each word of the forest is in each topic's clique. None chooses the cliques from the counts.
    previous : Sampler, optional
        A sampler for which `can_reuse_tables` is true. Its count tables are taken over and updated incrementally.
    """

    def __init__(
        self,
        grid: Grid,
        constraints: Constraints,
        assignments: Array,
        cliques: Array | None,
        beta: float,
        n_threads: int,
        previous: Sampler | None = None,
    ) -> None:
        self._grid, self._constraints, self._beta = grid, constraints, beta
        self._unpacked_assignments = assignments  # of the tokens that are in no layout, in corpus order
        self._layouts: list[Layout] = []
        self._word_masks: Array | None = None  # only the sparse draw keeps them up to date
        self._document_alpha: tuple[Any, Any] = None, None  # the last table given, and its padded copy
        self._n_threads = n_threads = min(n_threads, grid.n_parts)
        self._n_topics = n_topics = constraints.topics.size
        self._row_width = row_width = get_row_width(n_topics)
        forest, classes, couplings = constraints.forest, constraints.token_classes, constraints.couplings

        if previous:
            tables, counted = (previous.word_topic.ravel(), previous.document_topic.ravel()), previous.get_assignments()
        else:
            tables, counted = allocate_count_tables(grid, row_width), assignments[:0]
        nodes_size = (get_first_component_row(forest) + 2 * forest.component_sizes.size + 1) * row_width
        self._counts = Counts(*tables, allocate_aligned(nodes_size, np.int32), np.zeros(constraints.scopes.n_counters))
        update_count_tables(grid, counted, assignments, constraints.columns, row_width, self._counts, n_threads)
        self.topic_totals[:] = self.word_topic.sum(axis=0)
        if constraints.scopes.n_counters:
            token_scopes, columns = constraints.scopes.token_scopes, constraints.columns
            fill_counters(couplings, self.rule_counters, token_scopes, constraints.class_ids, columns[assignments])

        self._trees = build_trees(forest, classes, beta, row_width)
        self._clique_state = allocate_clique_state(forest.vertex_sizes.size)
        self._vertex_counts = np.zeros((forest.vertex_sizes.size, n_topics), np.int64)
        self._in_clique = self._trees.in_clique.reshape(-1, row_width)
        self._recount_forest()
        # Break ties in a checkerboard pattern, so that with zero counts both sides of a cannot-link get topics.
        priorities = self._vertex_counts + np.indices(self._vertex_counts.shape).sum(axis=0) % 2 / 2
        if cliques is not None:
            has_vertex = forest.word_vertices >= 0
            priorities[forest.word_vertices[has_vertex]] = cliques[has_vertex]
        self._in_clique[:-1, :n_topics] = build_greedy_cliques(forest, priorities)
        self._recount_forest()

        self._configure_sweeps(constraints.locked)
        self._node_deltas = allocate_aligned(grid.n_parts * nodes_size, np.int32)
        sizes = nodes_size, len(classes.log_factors), row_width, grid.group_size, couplings.topics.size
        self._scratches = [sweep.allocate_scratch(*sizes) for _ in range(n_threads)]

    def freeze_topics(self, is_frozen: Array) -> None:
        """Let later sweeps treat these topics as locked, which makes a sweep cost only the other topics' tokens."""
        if ((is_frozen := is_frozen | self._constraints.locked) != self._is_frozen).any():
            self.release_layout(self.get_assignments())
            self._configure_sweeps(is_frozen)

    def _configure_sweeps(self, is_frozen: Array) -> None:
        constraints, grid, beta, row_width = self._constraints, self._grid, self._beta, self._row_width
        forest, classes, couplings, self._is_frozen = (
            constraints.forest,
            constraints.token_classes,
            constraints.couplings,
            is_frozen,
        )
        self._factors = classes.factors * ~is_frozen
        log_factors = np.where(is_frozen, -np.inf, classes.log_factors)
        self._set_terms = build_set_terms(couplings, log_factors, constraints.class_ids)
        is_linked = (classes.closures >= 0) | (classes.vertices >= 0)
        self._params = sweep.SweepParameters(
            row_width=row_width,
            alpha=allocate_aligned(row_width, np.float32),
            has_document_alpha=False,
            word_priors=(beta * np.append(forest.closure_etas, 1.0)[classes.closures]).astype(np.float32),
            factors=pad_table(self._factors, np.float32),
            log_factors=log_factors,
            safe_topic_counts=find_safe_topics(log_factors).sum(axis=1),
            class_flags=sweep.LINKED_FLAG * is_linked + sweep.COUPLED_FLAG * self._set_terms.uses_general_path,
            scale_lifetime=WINDOW_SIZE if grid.n_parts > 1 else 0,  # totals from concurrent blocks are staler still
            beta_sum=beta * max(int(constraints.active_words.sum()), 1),
            topic_order=np.append(np.arange(row_width).reshape(-1, LANES).T, 0).astype(np.int16),
        )

    @property
    def word_topic(self) -> Array:
        """A view of the counts, (n_words, row_width), with rows ordered by `Grid.word_rows`."""
        return self._counts.word_topic.reshape(-1, self._row_width)

    @property
    def document_topic(self) -> Array:
        """A view of the counts, (n_documents, row_width)."""
        return self._counts.document_topic.reshape(-1, self._row_width)

    @property
    def topic_totals(self) -> Array:
        """A view of the token count per topic, (row_width,)."""
        return self._counts.nodes[: self._row_width]

    @property
    def rule_counters(self) -> Array:
        """The counters of the coupling terms, (n_counters,); not a copy."""
        return self._counts.rule_counters

    def get_assignments(self, topic_ids: Array | None = None) -> Array:
        """Return the topic ids (n_tokens,) in corpus order. The caller must not modify them.

        `topic_ids` overrides the mapping from columns to ids, for the tokens that are in a layout.
        """
        if not self._layouts:
            return self._unpacked_assignments
        assignments = np.empty(self._grid.words.size, np.int16)
        if self._unpacked_assignments.size == assignments.size:
            assignments[:] = self._unpacked_assignments
        elif self._unpacked_assignments.size:
            assignments[self._find_unpacked_tokens(self._layouts)] = self._unpacked_assignments
        topic_ids = self._constraints.topics if topic_ids is None else topic_ids
        for layout in self._layouts:
            read_assignments(layout, topic_ids, assignments, self._n_threads)
        return assignments

    def release_layout(self, assignments: Array) -> None:
        """Free the layouts until the next sweep. `assignments` must be the current result of `get_assignments`."""
        self._unpacked_assignments, self._layouts = assignments, []

    def can_reuse_tables(self, topic_ids: Array) -> bool:
        """Return whether a sampler for `topic_ids` can take this one as its `previous`."""
        has_same_columns = np.array_equal(topic_ids[: self._n_topics], self._constraints.topics)
        return get_row_width(topic_ids.size) == self._row_width and has_same_columns and not self._layouts

    def get_word_counts(self, word_ids: Any) -> Array:
        """Return the counts (n_selected_words, n_topics) of `word_ids`, which is any NumPy index."""
        return self.word_topic[self._grid.word_rows[word_ids], : self._n_topics]

    def compute_class_log_factors(self) -> Array:
        """Return (n_classes, n_topics): the log factors plus the log ratio of the tree's probability to plain LDA's."""
        params, row_width, scales = self._params, self._row_width, self._scratches[0].scales
        unit_factors = np.ones_like(params.factors)
        compute_scales(self._trees, self._counts.nodes, row_width, unit_factors, params.beta_sum, scales)
        tree_scales = scales.reshape(-1, row_width)[: len(params.log_factors), : self._n_topics].astype(float)
        return params.log_factors + np.log(np.maximum(tree_scales / tree_scales[0], np.finfo(float).tiny))

    def get_cliques(self) -> Array:
        """Return (n_linked_words, n_topics): whether each word of the forest is in each topic's clique."""
        return self._in_clique[self._constraints.forest.word_vertices, : self._n_topics].astype(bool)

    def sample_unassigned(self, alpha: Array, key: int, smoothing: float = 0.0) -> None:
        """Sample a topic for each UNASSIGNED token, given the assigned ones. The parameters are as in `run_sweep`."""
        if not (token_mask := np.packbits(self._unpacked_assignments == UNASSIGNED)).any():
            return
        if self._unpacked_assignments.max() < 0:  # later sweeps sample the same tokens, so keep the layouts
            self._retain_layouts(self._build_layouts(token_mask))
        layouts = self._layouts or self._build_layouts(token_mask)
        self._sample_layouts(layouts, alpha, key, smoothing, force_dense=True, count_decrement=0)
        for layout in [] if self._layouts else layouts:
            read_assignments(layout, self._constraints.topics, self._unpacked_assignments, self._n_threads)

    def run_sweep(self, alpha: Array, key: int, smoothing: float = 0.0, force_dense: bool = False) -> None:
        """Resample each assigned token that is not in a locked or frozen topic, then the cliques.

        `alpha` is (n_topics,), or (n_documents, n_topics) and never modified. `key` is from `derive_key`, and
        `smoothing` is added to β when sampling tokens. `force_dense` disables the sparse draw, which has the same
        distribution but maps the random numbers to other topics.
        """
        if not self._layouts:
            is_sampled = np.append(~self._is_frozen, False)[self._constraints.columns]
            self._retain_layouts(self._build_layouts(select_tokens(self._unpacked_assignments, is_sampled)))
        self._sample_layouts(self._layouts, alpha, key, smoothing, force_dense, count_decrement=1)

    def _build_layouts(self, token_mask: Array) -> list[Layout]:
        """Pack the tokens of `token_mask`. Those that rules couple across documents get a second, serial layout."""
        grid, is_serial = self._grid, np.packbits(self._constraints.scopes.is_serial)
        args = self._unpacked_assignments, self._constraints, self._factors.argmax(axis=1).astype(np.int16)
        subsets = [(grid, token_mask)]
        if is_serial.any():
            subsets = [(grid, token_mask & ~is_serial), (grid.to_serial(), token_mask & is_serial)]
        return [build_layout(subset_grid, mask, *args, self._n_threads) for subset_grid, mask in subsets]

    def _retain_layouts(self, layouts: list[Layout]) -> None:
        """Store `layouts`, and drop their tokens from the unpacked assignments if they are most of them."""
        assignments, self._layouts = self._unpacked_assignments, layouts
        if 2 * (size := sum(layout.block_starts[-1] for layout in layouts)) > assignments.size:
            self._unpacked_assignments = assignments[
                [] if size == assignments.size else self._find_unpacked_tokens(layouts)
            ]

    def _find_unpacked_tokens(self, layouts: list[Layout]) -> Array:
        """Return an (n_tokens,) mask of the tokens that are in none of `layouts`."""
        token_mask = np.bitwise_or.reduce([layout.token_mask for layout in layouts])
        return np.unpackbits(~token_mask, count=self._grid.words.size).view(bool)

    def _sample_layouts(
        self, layouts: list[Layout], alpha: Array, key: int, smoothing: float, force_dense: bool, count_decrement: int
    ) -> None:
        """Sample every token of `layouts` once, then the cliques."""
        if alpha.ndim == 1:
            (params := self._params).alpha[: self._n_topics] = alpha
        else:
            if alpha is not self._document_alpha[0]:
                if alpha.shape != (len(self.document_topic), self._n_topics):
                    raise ValueError(f"alpha has shape {alpha.shape}; expected a row for each document.")
                self._document_alpha = alpha, pad_table(alpha, np.float32)
            params = self._params._replace(alpha=self._document_alpha[1], has_document_alpha=True)
        if smoothing:
            beta_sum = params.beta_sum * (1 + smoothing / self._beta)
            params = params._replace(word_priors=params.word_priors + np.float32(smoothing), beta_sum=beta_sum)
        model_args = self._counts, params, self._trees, self._constraints.couplings, self._set_terms
        sparse_indices = self._prepare_sparse_indices(self._beta + smoothing, force_dense)
        for index, layout in enumerate(layouts):
            progress = sweep.allocate_progress(layout.grid.n_parts)
            args = count_decrement, derive_key(key, index) if index else key, self._node_deltas, layout, *model_args
            run_worker = partial(self._run_worker, progress, args, sparse_indices)
            run_parallel(run_worker, min(self._n_threads, layout.grid.n_parts))
        if self._vertex_counts.size:
            self._recount_forest()
            forest, clique_key = self._constraints.forest, derive_key(key)
            sample_cliques(forest, self._vertex_counts, self._in_clique, self._beta, clique_key, self._clique_state)
            self._recount_forest()

    def _prepare_sparse_indices(self, beta: float, force_dense: bool) -> list[SparseIndex] | None:
        """Return each thread's index for the next sweep, or None if that sweep uses the dense draw."""
        class_ids = self._constraints.class_ids
        if force_dense or not should_draw_sparsely(self._grid, class_ids, self.word_topic, self._is_frozen, beta):
            self._word_masks = None
            return None
        if self._word_masks is None:
            self._word_masks = build_word_masks(self.word_topic)
        return build_sparse_indices(self._word_masks, len(self.document_topic), self._is_frozen, self._n_threads)

    def _run_worker(self, progress: Array, args: Any, sparse_indices: list[SparseIndex] | None, thread: int) -> None:
        thread_args = self._scratches[thread], sparse_indices[thread] if sparse_indices else None
        try:
            while not sweep.run_sweep_worker(progress, *args, *thread_args):  # type: ignore[call-arg]
                time.sleep(0)
        finally:
            sweep.stop_workers(progress)

    def _recount_forest(self) -> None:
        """Recompute the vertex counts, the node counts other than the topic totals, and the clique priors."""
        nodes = self._counts.nodes.reshape(-1, self._row_width)
        clique_priors = self._trees.clique_priors.reshape(-1, self._row_width)
        nodes[1:], clique_priors[:], self._vertex_counts[:] = 0, 0, 0
        clique_priors[:, self._n_topics :] = 1  # avoids division by zero in the padding
        inputs = self._constraints.forest, self._grid.word_rows, self.word_topic, self._in_clique, self._beta
        count_forest(*inputs, self._vertex_counts, nodes, clique_priors)
