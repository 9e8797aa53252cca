"""Carries a fitted state over to a larger corpus."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis.proportions import Scorer, iterate_batches
from ..analysis.view import CodeBasis
from ..corpus import Corpus
from ..corpus.extension import CorpusExtension
from ..inference.arrays import REMOVED, UNASSIGNED, Array
from ..inference.constraints import Constraints
from ..inference.grid import build_grid
from ..inference.random_numbers import derive_key
from ..knowledge import Knowledge, Lock, Removal, compile_knowledge
from ..priors import DocumentPrior, EmbeddingPrior
from .chain import Chain
from .state import ChainState, check_table_size
from .view import ChainView

_MAX_MEAN_LENGTH = 10  # sweeps; the new tokens enter the running means from a single draw


class ExtensionWarning(UserWarning):
    """Something could not be carried over to the extended corpus."""


def extend_state(chain: Chain, extension: CorpusExtension, alpha_setting: Any) -> tuple[ChainState, list[str]]:
    """The chain's state with a topic for each new token, and what could not be carried over."""
    view, state, corpus = ChainView(chain), chain.export_state().copy(), extension.corpus
    check_table_size(len(state.topics), corpus)
    knowledge, constraints, notes = _extend_knowledge(view, extension)

    def extend_prior(prior: DocumentPrior) -> DocumentPrior:
        if not prior.uses_embeddings:
            return prior
        return EmbeddingPrior.create(corpus, knowledge, state.topics, alpha_setting, prior.parameters)

    def add_words(counts: Array) -> Array:
        return np.pad(counts, ((0, 0), (0, len(corpus.vocabulary) - counts.shape[1])))

    basis = view.code_basis
    state.code_basis = CodeBasis(add_words(basis.mean_counts), extend_prior(basis.prior), basis.row_count)
    state.prior, state.mean_counts = extend_prior(state.prior), add_words(state.mean_counts)
    state.knowledge, state.cliques, state.trace, state.is_warming_up = knowledge, None, [], False
    state.assignments = np.full(corpus.n_tokens, UNASSIGNED, np.int16)
    state.assignments[extension.token_positions] = view.assignments
    _assign_new_documents(view, extension, state, derive_key(chain.config.seed, state.sweeps))
    for removal in Removal.select(knowledge):
        state.assignments[removal.find_positions(corpus)] = REMOVED
    constraints.unassign_disallowed(state.assignments)

    grid = build_grid(corpus.words, corpus.document_starts, corpus.frequencies)
    config = chain.config._replace(corpus=corpus, grid=grid, thread_count=1)
    # A locked topic takes its share of the new tokens once, and is then locked again.
    larger = Chain(config, state, constraints._replace(locked=np.zeros_like(constraints.locked)))
    larger.assign_unassigned(derive_key(config.seed, state.sweeps, len(corpus)))
    state, sizes = larger.export_state(), dict(zip(state.topics, larger.topic_sizes.tolist(), strict=True))
    added_counts = larger.sampler.get_word_counts(slice(None)).T - add_words(view.count_words(slice(None)).T)
    state.mean_counts = np.maximum(state.mean_counts + added_counts, 0).astype(np.float32, order="C")
    state.averaged_sweep_counts = np.minimum(state.averaged_sweep_counts, _MAX_MEAN_LENGTH)
    locks: dict[Knowledge, Lock] = {lock: replace(lock, size=sizes[lock.topic]) for lock in Lock.select(knowledge)}
    state.knowledge = [locks.get(item, item) for item in knowledge]
    return state, notes


def _extend_knowledge(view: ChainView, extension: CorpusExtension) -> tuple[list[Knowledge], Constraints, list[str]]:
    """Items that cannot hold in the larger corpus are left out, the later ones first."""
    knowledge, notes = [item.extend(extension) for item in view.knowledge], list[str]()
    try:
        constraints = _compile_feasible(extension.corpus, knowledge, view)
    except ValueError:
        candidates, knowledge = knowledge, []
        for item in candidates:
            try:
                _compile_feasible(extension.corpus, [*knowledge, item], view)
                knowledge.append(item)
            except ValueError as error:
                notes.append(f"{item.describe(view.get_name)} was retracted: {str(error).rstrip('.')}")
        constraints = _compile_feasible(extension.corpus, knowledge, view)
    notes += [
        f"the predicate {name} is false for all new rows and words, in {item.describe(view.get_name)}"
        for item in knowledge
        for name in item.list_predicate_names()
    ]
    return knowledge, constraints, notes


def _compile_feasible(corpus: Corpus, knowledge: list[Knowledge], view: ChainView) -> Constraints:
    constraints = compile_knowledge(corpus, knowledge, view.topics, view.beta)
    has_no_topic = ~constraints.allowed.any(axis=1)[constraints.class_ids]
    for removal in Removal.select(view.knowledge):
        has_no_topic[removal.find_positions(corpus)] = False
    for position in np.flatnonzero(has_no_topic)[:1]:
        word, document = corpus.vocabulary[corpus.words[position]], corpus.find_documents(position)
        raise ValueError(f"{word!r} in document {document} would have no topic left.")
    return constraints


def _assign_new_documents(view: ChainView, extension: CorpusExtension, state: ChainState, key: int) -> None:
    """Draw their tokens' topics as `transform` infers them. A new word follows its document."""
    corpus, rows = extension.corpus, np.arange(len(extension.old), len(extension.corpus))
    added = corpus.select_rows(rows)
    added.default_embeddings = corpus.default_embeddings and corpus.default_embeddings.select_rows(rows)
    phi = view.compute_phi().T
    phi = np.pad(
        np.where(phi.any(axis=1, keepdims=True), phi, 1),
        ((0, len(corpus.vocabulary) - len(phi)), (0, 0)),
        constant_values=1,
    )
    theta = Scorer(corpus, state.topics, phi, state.prior, view.thread_count).infer_proportions(added)
    generator, topics = np.random.default_rng(key), np.array(state.topics)
    assignments, documents = (
        state.assignments[corpus.n_tokens - added.n_tokens :],
        np.repeat(rows - rows[0], added.lengths),
    )
    for batch in iterate_batches(added.n_tokens):
        weights = theta[documents[batch]] * phi[added.words[batch]]
        assignments[batch] = topics[(weights / generator.exponential(size=weights.shape)).argmax(axis=1)]
