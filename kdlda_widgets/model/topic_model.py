"""TopicModel: the public methods, which delegate to the edits and to analysis functions."""

import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from .._formatting import format_count, format_list
from .._validation import validate_array, validate_integer, validate_number
from ..analysis import (
    audit_sample,
    code_counts,
    codes,
    coherence,
    documents,
    edit_effects,
    effects,
    evaluation,
    hierarchy,
    meaning,
    novelty,
    prevalence,
    proportions,
    proposals,
    satisfaction,
    suggestions,
    tables,
    wording,
)
from ..analysis.similarity import TopicLayout
from ..analysis.view import ModelView
from ..codebook import Codebook, CodebookWarning
from ..corpus import Corpus
from ..corpus.extension import append_documents
from ..history.code_generation import CodeNames
from ..history.editable_model import EditableModel, delegate
from ..history.registry import Edit, EditCall
from ..history.undo import Step, compress_state, decompress_state
from ..inference.grid import build_grid
from ..inference.threads import run_parallel
from ..io.adapters import align_rows
from ..knowledge import Conflict, Knowledge, compile_knowledge
from ..knowledge.arguments import Words
from ..priors import EmbeddingPrior, SharedPrior
from ..serialization.arrays import PackedAssignments
from ..serialization.inherited_state import InheritedState
from ..serialization.schema import Record
from . import codebook_export
from .chain import Chain
from .edits import TOPIC_EDITS
from .edits.audits import AuditWarning
from .edits.codebooks import validate_codebook
from .edits.registry import Sources, Topic
from .extension import ExtensionWarning, extend_state
from .state import MAX_TOPIC_COUNT, WARMUP_SWEEPS, ChainConfig, ChainState, check_table_size
from .transaction import EditTransaction, sort_conflict
from .view import ChainView
from .warmup import uses_warmup

PRIOR_RANGE = 1e-6, 1e4
_PACKAGE_PREFIXES = (str(Path(__file__).parents[1]),)
_DEFAULT_EMBEDDED_SWEEPS = 150  # a strong prior leaves little to converge
_DEFAULT_SWEEPS, _DEFAULT_MAP_ITERATIONS = 500, 15


class MethodWarning(UserWarning):
    """A rule has made the model change from Gibbs sampling to MAP."""


class TopicModel(EditableModel[ModelView]):
    """LDA by collapsed Gibbs sampling, steered by knowledge and edits.

    Topics are given by id or by name. An edit that is refused changes nothing. On an unfitted model an edit only
    records its knowledge.

    Parameters
    ----------
    corpus : Corpus
        The documents. If it has embeddings, they give each document a prior of its own.
    n_topics : int
        The number of topics to start with, at most 1,000.
    alpha : float or list of float, optional
        The prior on documents' topic proportions. By default one value for each topic is learned.
        With embeddings or examples, only its sum counts.
    beta : float
        The prior on topics' word probabilities.
    seed : int
        Determines all random numbers.
    threads : int, optional
        By default every core is used. The result does not depend on it.
    start : array of shape (tokens,), optional
        A topic for each token, which the first sweep takes as it is. Or `settings["start"]` of an extended model.
    """

    kind, code_names, edit_registry = "topic_model", CodeNames("TopicModel", "model", "corpus", "sweeps"), TOPIC_EDITS
    _annotation_fields = ("names", "knowledge")
    warns_of_map = True  # the warning filters belong to all threads
    _chain: Chain
    _view: ChainView | None

    def __init__(
        self,
        corpus: Corpus,
        n_topics: int = 20,
        alpha: float | Iterable[float] | None = None,
        beta: float = 0.01,
        seed: int = 0,
        threads: int | None = None,
        start: Any = None,
    ) -> None:
        if not isinstance(corpus, Corpus):
            raise ValueError(
                f"corpus must be a Corpus, not a {type(corpus).__name__}: make one with Corpus.from_texts."
            )
        if not corpus.n_tokens:
            raise ValueError(
                f"The corpus has no tokens. Are the texts empty, or were all their words dropped?\n{corpus!r}"
            )
        check_table_size(n_topics := validate_integer(n_topics, "n_topics", 1, MAX_TOPIC_COUNT), corpus)
        alpha, beta = _validate_alpha(alpha, n_topics), validate_number(beta, "beta", *PRIOR_RANGE)
        seed = validate_integer(seed, "seed", 0, 2**64)
        if start is not None and not isinstance(start, InheritedState):
            start = (
                align_rows(start, pd.RangeIndex(corpus.n_tokens), "start") if isinstance(start, pd.Series) else start
            )
            validate_array(np.asarray(start), "start", (corpus.n_tokens,), "iu", 0, n_topics - 1)
            start = PackedAssignments.from_array(np.asarray(start))
        super().__init__(
            corpus, {"n_topics": n_topics, "alpha": alpha, "beta": beta, "seed": seed, "start": start}, threads
        )
        grid = build_grid(corpus.words, corpus.document_starts, corpus.frequencies)
        self._config = ChainConfig(corpus, grid, beta, seed, min(self._thread_count, grid.n_parts), start)
        self._layout: TopicLayout | None = None
        if isinstance(start, InheritedState):
            self._restore_state(decompress_state(start.state))
            return
        prior = (
            EmbeddingPrior.create(corpus, [], list(range(n_topics)), alpha)
            if corpus.embeddings
            else SharedPrior.create(n_topics, alpha)
        )
        self._start_chain(ChainState.create_initial(corpus, prior))

    @classmethod
    def from_codebook(
        cls, corpus: Corpus, codebook: Codebook, extra_topics: int = 0, *, seed: int = 0, threads: int | None = None
    ) -> Self:
        """A fitted model with one named topic for each code. A warning lists what has no effect on this corpus.

        Parameters
        ----------
        corpus : Corpus
            The documents. If it has no embeddings, they are computed from its own words.
        codebook : Codebook
            The codes, whose topics get ids from 0 in its order.
        extra_topics : int
            The number of unnamed topics, for themes that the codebook lacks. Their documents are uncoded.
        seed : int
            Determines all random numbers.
        threads : int, optional
            By default every core is used. The result does not depend on it.
        """
        validate_codebook(codebook)
        topic_count = len(codebook.codes) + validate_integer(extra_topics, "extra_topics", 0, MAX_TOPIC_COUNT)
        return cls(corpus, topic_count, seed=seed, threads=threads).apply_codebook(codebook).fit()

    def __repr__(self) -> str:
        progress = (format_count(self.sweeps, "sweep") if self.sweeps else "not fitted") + " (MAP)" * (
            self.method == "map"
        )
        size = f"{format_count(self.n_topics, 'topic')}, {self.corpus.n_tokens:,} tokens"
        return f"TopicModel: {size}, {progress}, {format_count(len(self.steps), 'edit')}"

    @property
    def corpus(self) -> Corpus:
        """The documents."""
        return self._config.corpus

    @property
    def beta(self) -> float:
        """The prior on topics' word probabilities."""
        return self._config.beta

    @property
    def sweeps(self) -> int:
        """The number of sweeps run so far."""
        return self._chain.state.sweeps

    @property
    def topics(self) -> list[int]:
        """The topics' ids. An id never changes, and only undo frees one."""
        return list(self._chain.state.topics)

    @property
    def n_topics(self) -> int:
        """The current number of topics."""
        return len(self.topics)

    @property
    def names(self) -> dict[int, str]:
        """The names given by `rename`, by topic id."""
        return dict(self._chain.state.names)

    @property
    def knowledge(self) -> list[Knowledge]:
        """The knowledge in force, oldest first."""
        return list(self._chain.state.knowledge)

    @property
    def method(self) -> str:
        """The current inference method: "gibbs" or "map"."""
        return self._chain.method

    @property
    def settling_sweeps(self) -> int:
        """The sweeps, or MAP iterations, that follow an edit by default."""
        return self._chain.settling_sweeps

    @property
    def default_sweeps(self) -> int:
        gibbs_sweeps = _DEFAULT_EMBEDDED_SWEEPS if self._chain.state.prior.uses_embeddings else _DEFAULT_SWEEPS
        return gibbs_sweeps if self.method == "gibbs" else _DEFAULT_MAP_ITERATIONS

    alpha = property(delegate(tables.get_alpha, require_fit=False))
    labels = property(delegate(satisfaction.get_labels, require_fit=False))
    assignments = property(delegate(tables.get_assignments))
    shares = property(delegate(tables.compute_shares))
    topic_word = property(delegate(tables.compute_topic_word))
    document_topic = property(delegate(proportions.compute_document_topic))
    trace = property(delegate(tables.get_trace))
    summary = delegate(tables.summarize_topics)
    top_words = delegate(tables.list_top_words)
    word_table = delegate(tables.create_word_table)
    word_topics = delegate(tables.compute_word_topics)
    top_documents = delegate(documents.list_top_documents)
    log_likelihood = delegate(tables.get_log_likelihood)
    coherence = delegate(coherence.compute_coherence)
    exclusivity = delegate(tables.compute_exclusivity)
    diagnostics = delegate(tables.compute_diagnostics)
    prevalence = delegate(prevalence.compute_prevalence)
    estimate_effects = delegate(effects.estimate_effects)
    predict_prevalence = delegate(effects.predict_prevalence)
    preview = delegate(satisfaction.preview_rule, require_fit=False)
    objective = delegate(satisfaction.compute_objective)
    satisfaction = delegate(satisfaction.measure_satisfaction, require_fit=False)
    suggest_split = delegate(suggestions.suggest_split)
    suggestions = delegate(suggestions.suggest_edits)
    suggest_documents = delegate(meaning.suggest_documents, require_fit=False)
    search_documents = delegate(meaning.search_documents, require_fit=False)
    document_map = delegate(meaning.map_documents)
    to_codebook = delegate(codebook_export.create_codebook)
    predict_codes = delegate(codes.predict_codes)
    count_codes = delegate(code_counts.count_codes)
    evaluate_codes = delegate(evaluation.evaluate_codes)
    draw_audit = delegate(audit_sample.draw_audit)
    score_novelty = delegate(novelty.score_novelty)
    propose_topics = delegate(proposals.propose_topics)
    build_hierarchy = delegate(hierarchy.build_hierarchy)
    compare_wording = delegate(wording.compare_wording)

    def transform(self, documents: Any, text: Hashable | None = None) -> Any:
        """Topic proportions of new documents, under the knowledge that can apply to them.

        Parameters
        ----------
        documents : table, texts or token lists
            Preprocessed as the corpus was. A Dask DataFrame or Series gives a lazy result, scored by partition.
        text : column name, optional
            The table's column of texts.
        """
        return delegate(proportions.Scorer.from_view)(self).transform(documents, text)

    def extend_corpus(self, documents: Any, text: Hashable | None = None, *, sweeps: int | None = None) -> Self:
        """A new fitted model with these documents after the old ones, and the same topic ids, names and knowledge.

        New words enter the vocabulary. A warning lists what could not be carried over. This model does not change.

        Parameters
        ----------
        documents : table, texts, token lists or Corpus
            Preprocessed as the corpus was. A table's other columns are appended to `metadata`.
        text : column name, optional
            The table's column of texts.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        sweeps = self.settling_sweeps if sweeps is None else validate_integer(sweeps, "sweeps")
        with self.read_view() as view:
            extension = append_documents(self.corpus, documents, text, keep_space=view.prior.uses_embeddings)
            alpha, start = self._settings["alpha"], self._settings["start"]
            if isinstance(alpha, list) and len(alpha) != self.n_topics:  # the state has each topic's value
                alpha = float(np.mean(alpha))
            state, notes = extend_state(self._chain, extension, alpha)
            labels = (
                *(start.edit_labels if isinstance(start, InheritedState) else ()),
                *(step.label for step in self.steps if step.method != "record_audit"),
            )
        state.settled_sweep, state.pending_sweeps = state.sweeps + sweeps + codes.DRIFT_CHECK_INTERVAL, {}
        start = InheritedState(compress_state(state.to_record()), labels, len(self.corpus))
        model = type(self)(
            extension.corpus, len(state.topics), alpha, self.beta, self._config.seed, self._thread_count, start
        )
        if notes := extension.notes + notes:
            message = f"Not everything could be carried over: {format_list(notes, '; ', 40)}."
            warnings.warn(message, ExtensionWarning, skip_file_prefixes=_PACKAGE_PREFIXES)
        model._run_sweeps(sweeps, show_progress=True)
        return model

    def perplexity(self, documents: Any, text: Hashable | None = None) -> float:
        """Held-out perplexity by document completion: half of each document predicts the other half.

        Parameters
        ----------
        documents : table, texts or token lists
            Preprocessed as the corpus was.
        text : column name, optional
            The table's column of texts.
        """
        return delegate(proportions.Scorer.from_view)(self).compute_perplexity(documents, text)

    def topic_map(self) -> pd.DataFrame:
        """Coordinates x and y at which similar topics are near each other. An edit moves only what it changes."""
        with self.read_view() as view:
            self._layout = self._layout if self._layout and self._layout.is_current(view) else TopicLayout(view)
            return self._layout.locate_topics(view)

    def effect(self, n: int = 10) -> edit_effects.Effect | None:
        """What the last edit did to the top words, coherence and fit; None if there is no edit of a fitted model.

        Parameters
        ----------
        n : int
            The number of top words to compare, at most 20.
        """
        with self.read_view(require_fit=False) as view:
            return edit_effects.measure_effect(view, self.steps[-1], n) if self.steps else None

    def fit(self, sweeps: int | None = None, method: str | None = None, *, progress: bool = True) -> Self:
        """Continue inference from the current state. It can be interrupted.

        Parameters
        ----------
        sweeps : int, optional
            By default 500 sweeps, 150 with embeddings, or 15 MAP iterations.
        method : {"gibbs", "map"}, optional
            By default Gibbs sampling, unless a rule needs MAP. A change of method can be undone.
        progress : bool
            Whether to show a progress bar after the first second.
        """
        if method not in (None, "gibbs", "map"):
            raise ValueError(f'method is "gibbs" or "map", not {method!r}.')
        sweeps = None if sweeps is None else validate_integer(sweeps, "sweeps")
        with self.frozen():
            if method == "gibbs" and (rules := self._chain.sampled_rules):
                raise ValueError(
                    f"Gibbs sampling cannot take this rule exactly, so it needs MAP: {rules[0].describe()}."
                )
            if (method or "gibbs") != self._chain.state.method:
                self.apply_edit("fit", method=method)
        self._run_sweeps(self.default_sweeps if sweeps is None else sweeps, progress)
        return self

    def add(self, *knowledge: Knowledge | Iterable[Knowledge], sweeps: int | None = None) -> Self:
        """Add knowledge, all in one undo step.

        Parameters
        ----------
        *knowledge : TopicInSet, MustLink, CannotLink, Rule or list of them
            What to add.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("add", *knowledge, sweeps=sweeps)

    def retract(self, *knowledge: Knowledge | Iterable[Knowledge], sweeps: int | None = None) -> Self:
        """Withdraw knowledge. Tokens stay where they are until sampling moves them.

        Parameters
        ----------
        *knowledge : knowledge or list of knowledge
            Items of `model.knowledge`.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("retract", *knowledge, sweeps=sweeps)

    def tag(self, documents: Any, label: str, *, sweeps: int | None = None) -> Self:
        """Give documents a label, for exports and for rules with `HasLabel`.

        Parameters
        ----------
        documents : positions, labels or mask
            The rows to tag.
        label : str
            At most 200 characters.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps` if the model has rules, and otherwise 0.
        """
        return self._apply_edit_chained("tag", documents, label, sweeps=sweeps)

    def record_audit(self, labels: Any, rows: Any = None, *, sweeps: int = 0) -> Self:
        """Record a person's codes for a random sample. They measure the model and never guide it.

        A code is a name, in any letter case, or a topic id. "uncoded" or -1 means that no code applies. A missing
        value means that the document was not audited, and is refused in the middle of a drawn sample. Any other label
        is kept, with a warning, as a class that the model lacks. A later answer for a document replaces the earlier.

        Parameters
        ----------
        labels : table, Series, mapping or list
            The table from `draw_audit` with a column `code`; a Series for some or all rows, aligned by its index;
            a mapping of position to code; or a list with a code for each document, or for each of `rows`.
        rows : list of int, optional
            The positions of `labels`, in the same order: `record_audit([3, -1], [17, 40])` needs only JSON values.
        sweeps : int
            How long to sample afterwards.
        """
        if message := self.apply_edit("record_audit", labels, rows, sweeps=sweeps).created_id:
            warnings.warn(message, AuditWarning, skip_file_prefixes=_PACKAGE_PREFIXES)
        return self

    def move(self, words: Words, to: Topic, source: Sources = None, *, sweeps: int | None = None) -> Self:
        """Exclude words from their source topic, and keep the tokens taken from there in another.

        Parameters
        ----------
        words : str or list of str
            The words to move.
        to : int or str
            The target topic.
        source : int, str or list, optional
            The topic to take them from, or one for each word; by default the one with the most of each word.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("move", words, to, source, sweeps=sweeps)

    def create(
        self,
        words: Words | None = None,
        source: Sources = None,
        *,
        documents: Any = None,
        description: str | None = None,
        name: str | None = None,
        sweeps: int | None = None,
    ) -> int:
        """Make a topic from words, or from documents or a description, and return its id.

        Parameters
        ----------
        words : str or list of str, optional
            The words to move.
        source : int, str or list, optional
            The topic to take them from, or one for each word; by default the one with the most of each word.
        documents : positions, labels or mask, optional
            Its examples, as in `assign_documents`.
        description : str, optional
            What it is about, as in `describe_topic`.
        name : str, optional
            The new topic's name. If a topic already has it, that topic is used.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self.apply_edit("create", words, source, name, documents, description, sweeps=sweeps).created_id

    def assign_documents(self, rows: Any, topic: Topic | None, *, sweeps: int | None = None) -> Self:
        """Make documents examples of a topic. They stay in it, and similar documents follow.

        Parameters
        ----------
        rows : positions, labels or mask
            The documents. If the corpus has no embeddings, they are computed from its own words.
        topic : int, str or None
            The topic's id or name. None releases the documents.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("assign_documents", rows, topic, sweeps=sweeps)

    def describe_topic(self, topic: Topic, description: str | None, *, sweeps: int | None = None) -> Self:
        """Say what a topic is about. It takes the documents that are closest to that in meaning.

        Parameters
        ----------
        topic : int or str
            The topic's id or name.
        description : str or None
            A few words or sentences, which replace an earlier description. None removes it.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("describe_topic", topic, description, sweeps=sweeps)

    def set_keywords(self, topic: Topic, keywords: Words, *, sweeps: int | None = None) -> Self:
        """Replace a topic's keywords. A document with one of them gets its code, unless the evidence against is strong.

        Parameters
        ----------
        topic : int or str
            The topic's id or name.
        keywords : list of str
            Words and phrases, in which `*` stands for any letters. Those that match no document are kept.
            An empty list removes the keywords.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("set_keywords", topic, keywords, sweeps=sweeps)

    def apply_codebook(self, codebook: Codebook, *, sweeps: int | None = None) -> Self:
        """Define a topic by each code: the one of that name, else the closest unnamed one, else a new one.

        Parameters
        ----------
        codebook : Codebook
            A warning lists what has no effect on this corpus, such as keywords that no document has.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        if notes := self.apply_edit("apply_codebook", codebook, sweeps=sweeps).created_id:
            message = f"Parts of the codebook have no effect on this corpus. {format_list(notes, '. ', 40)}."
            warnings.warn(message, CodebookWarning, skip_file_prefixes=_PACKAGE_PREFIXES)
        return self

    def split(self, topic: Topic, first: Words, second: Words, *, sweeps: int | None = None) -> int:
        """Divide a topic between two groups of words, and return the new topic's id.

        Parameters
        ----------
        topic : int or str
            The topic's id or name.
        first, second : str or list of str
            The words that stay, and the words of the new topic.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self.apply_edit("split", topic, first, second, sweeps=sweeps).created_id

    def isolate(self, words: Words, *, sweeps: int | None = None) -> int:
        """Give words a new topic, apart from every other topic's top words, and return its id.

        Parameters
        ----------
        words : str or list of str
            The words to isolate.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self.apply_edit("isolate", words, sweeps=sweeps).created_id

    def merge(self, topic: Topic, other: Topic, *others: Topic, sweeps: int | None = None) -> Self:
        """Combine two or more topics, in one undo step.

        Parameters
        ----------
        topic, other : int or str
            The topic that keeps its id, and the one that joins it.
        *others : int or str
            More topics that join it.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("merge", topic, other, *others, sweeps=sweeps)

    def delete(self, topic: Topic, *, sweeps: int | None = None) -> Self:
        """Delete a topic. Its tokens go to the others, and knowledge that needs it is retracted.

        Parameters
        ----------
        topic : int or str
            The topic's id or name.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("delete", topic, sweeps=sweeps)

    def remove_words(self, words: Words, *, sweeps: int | None = None) -> Self:
        """Remove words from every topic. `restore_words` brings them back.

        Parameters
        ----------
        words : str or list of str
            The words to remove.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("remove_words", words, sweeps=sweeps)

    def restore_words(self, words: Words, *, sweeps: int | None = None) -> Self:
        """Bring back removed words. Other words that were removed with them stay removed.

        Parameters
        ----------
        words : str or list of str
            The words to bring back.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("restore_words", words, sweeps=sweeps)

    def remove_documents(self, documents: Any, *, sweeps: int | None = None) -> Self:
        """Remove documents from the model. Their rows remain in every table.

        Parameters
        ----------
        documents : positions, labels or mask
            The rows to remove.
        sweeps : int, optional
            How long to sample afterwards; by default `settling_sweeps`.
        """
        return self._apply_edit_chained("remove_documents", documents, sweeps=sweeps)

    def rename(self, topic: Topic, name: str | None, *, sweeps: int = 0) -> Self:
        """Name a topic.

        Parameters
        ----------
        topic : int or str
            The topic's id or name.
        name : str or None
            At most 200 characters. None or "" removes the name.
        sweeps : int
            How long to sample afterwards.
        """
        return self._apply_edit_chained("rename", topic, name, sweeps=sweeps)

    def lock(self, topic: Topic, *, sweeps: int = 0) -> Self:
        """Keep a topic as it is: it neither gains nor loses tokens.

        Parameters
        ----------
        topic : int or str
            The topic's id or name.
        sweeps : int
            How long to sample afterwards.
        """
        return self._apply_edit_chained("lock", topic, sweeps=sweeps)

    def unlock(self, topic: Topic, *, sweeps: int = 0) -> Self:
        """Let a locked topic change again.

        Parameters
        ----------
        topic : int or str
            The topic's id or name.
        sweeps : int
            How long to sample afterwards.
        """
        return self._apply_edit_chained("unlock", topic, sweeps=sweeps)

    def _execute_edit(self, edit: Edit, arguments: Sequence[Any], options: Mapping[str, Any]) -> EditCall:
        view, measures = self._get_view(), dict[str, Any]()
        try:
            transaction = EditTransaction(
                self._chain, view, self.steps, edit.requires_resampling(view), self._settings["alpha"]
            )
            if (call := edit.function(transaction, *arguments, **options)).label is None:
                return call
            if not (transaction.has_changes or self._is_replaying):
                return call._replace(label=None)
            # A second thread compresses the state for undo meanwhile.
            run_parallel(
                lambda thread: self._store_state() if thread else measures.update(edit_effects.measure_state(view)), 2
            )
            self._view = None  # a commit reuses the count tables
            chain = transaction.commit()
        except Conflict as conflict:
            raise sort_conflict(conflict, view.knowledge) from None
        retracted = list(dict.fromkeys(item.describe(view.get_name) for item in transaction.retracted))
        self._record_step(edit, call, retracted=retracted, before=measures)
        self._chain, self._view = chain, None
        if transaction.requires_repair:
            chain.state.settled_sweep, chain.state.code_basis = self.sweeps + self.settling_sweeps, None
        else:
            chain.code_cache = codes.select_coders(view.code_cache)
        for rule in set(chain.sampled_rules) - set(view.sampled_rules) if self.warns_of_map else ():
            message = (
                f"{rule.describe()} does not reduce to counts, so the model now runs by MAP with sampled groundings."
            )
            warnings.warn(message, MethodWarning, skip_file_prefixes=_PACKAGE_PREFIXES)
        return call

    def _is_annotation(self, step: Step) -> bool:
        edit = self.edit_registry[step.method]
        ends_warmup = 0 < step.sweep < WARMUP_SWEEPS and uses_warmup(self._config)
        return edit.is_annotation and not ends_warmup and not edit.requires_resampling(self._get_view())

    def _set_version_2_sampling(self, is_enabled: bool) -> None:
        self._config = self._chain.config = self._config._replace(is_version_2=is_enabled)

    def _start_chain(self, state: ChainState) -> None:
        constraints = compile_knowledge(self.corpus, state.knowledge, state.topics, self.beta)
        if state.cliques is not None:
            validate_array(state.cliques, "cliques", (constraints.forest.words.size, len(state.topics)), "b")
        self._chain = Chain(self._config, state, constraints)
        self._view = None

    def _get_view(self) -> ChainView:
        self._view = self._view or ChainView(self._chain)
        return self._view

    def _run_sweep(self) -> None:
        state, basis = self._chain.state, self._chain.state.code_basis
        if state.sweeps >= max(state.settled_sweep, self.default_sweeps):
            state.code_basis = codes.update_basis(self._get_view(), basis)
            state.settled_sweep = state.sweeps + codes.DRIFT_CHECK_INTERVAL
        if state.code_basis is None or (basis and state.code_basis is not basis):
            self._chain.code_cache = {}
        self._view = None
        self._chain.run_sweep()

    def _pack_state(self) -> Record:
        return self._chain.export_state().to_record()

    def _restore_state(self, record: Record) -> None:
        self._start_chain(ChainState.from_record(record, self.corpus, self._settings["alpha"]))

    def _pack_data(self) -> Corpus:
        return replace(self.corpus)  # its constructor checks what a user may have changed in place


def _validate_alpha(alpha: Any, topic_count: int) -> Any:
    if isinstance(alpha, pd.Series) and set(alpha.index) == set(range(topic_count)):
        alpha = alpha.sort_index()
    if not isinstance(alpha, Iterable) or isinstance(alpha, str):
        return None if alpha is None else validate_number(alpha, "alpha", *PRIOR_RANGE)
    if len(values := [validate_number(value, "alpha", *PRIOR_RANGE) for value in alpha]) != topic_count:
        raise ValueError(f"alpha has {len(values)} values, but there are {topic_count} topics.")
    return values
