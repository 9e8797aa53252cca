"""Appends documents to a corpus. Old rows and word ids stay as they are, and new words get the next ids."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..io.adapters import has_row_labels
from .concatenation import concatenate_metadata, continue_index, list_metadata_problems
from .corpus import Corpus
from .passages import cut_into_passages
from .preprocessing import find_listed_forms
from .pruning import STOP_WORD, TOO_COMMON, TOO_RARE, encode_in_vocabulary, prune_forms
from .stop_lists import get_stop_list
from .tables import convert_to_texts, split_table
from .tokens import Array, Tokens, concatenate_tokens


class CorpusExtension(NamedTuple):
    old: Corpus
    corpus: Corpus
    token_positions: Array  # by token of `old`: its position in `corpus`, where words that were too rare intervene
    notes: list[str]  # what could not be carried over

    @property
    def sentence_positions(self) -> Array:
        first_tokens = self.token_positions[self.old.sentence_starts[:-1]]
        return np.searchsorted(self.corpus.sentence_starts, first_tokens, "right") - 1


def append_documents(old: Corpus, documents: Any, text: Hashable | None, keep_space: bool) -> CorpusExtension:
    """With `keep_space`, embeddings that were computed on demand are extended too, instead of being dropped."""
    rows, metadata, source_rows, encoded = _read_documents(old, documents, text)
    texts = convert_to_texts(rows) if isinstance(rows, list) and all(map(pd.api.types.is_scalar, rows)) else None
    new_tokens = rows.list_tokens() if isinstance(rows, Corpus) else old._preprocess_rows(rows)
    tokens = concatenate_tokens([each._replace(spans=None) for each in (_recover_tokens(old), new_tokens)])
    config, notes = old.preprocessing, list[str]()
    if config.source == "texts":
        config = replace(config, max_df=config.max_df and config.max_df * tokens.lengths.size // len(old))
        words, dropped = _select_words(old, tokens, config.max_df)
        if config.stop_words == "custom" and not config.custom_stop_words:
            notes.append("the saved file has only those custom stop words that the old documents contain")
    elif texts is not None and old.tokenizer is None:
        words, dropped = [], old.dropped
        notes.append(f"the corpus was made from {config.source}, so texts add no new words; pass lists of tokens")
    else:
        words, dropped = sorted(set(tokens.drop_unused_forms().forms) - {"", *old.vocabulary}), old.dropped
    vocabulary = [*old.vocabulary, *words]
    word_ids = {word: index for index, word in enumerate(vocabulary)}
    added = Corpus(vocabulary, *encode_in_vocabulary(new_tokens, word_ids), metadata, config, texts)
    if texts is None and old.texts is not None:
        added.texts = rows._list_texts() if isinstance(rows, Corpus) else [" ".join(row) for row in rows]
    embeddings = old.embeddings or (old.default_embeddings if keep_space else None)
    if embeddings:
        added.embeddings = None if encoded is None else replace(embeddings, encoded=encoded)
        embeddings = embeddings.append_rows(old._embed_new(added, needs_encoder=True))
    corpus = Corpus(
        vocabulary,
        *encode_in_vocabulary(tokens, word_ids),
        concatenate_metadata(old.metadata, metadata),
        config,
        None if old.texts is None else old.texts + added._list_texts(),
        dropped,
        old.tokenizer,
        None if old.source_rows is None else np.append(old.source_rows, source_rows + old.source_rows.max() + 1),
        list(old.notes),
        old.is_labeled or (documents.is_labeled if isinstance(documents, Corpus) else has_row_labels(documents)),
        embeddings if old.embeddings else None,
        None if old.embeddings else embeddings,
        old.encoder,
    )
    notes += list_metadata_problems(old.metadata, metadata, corpus.metadata)
    is_old_word = corpus.words[: corpus.document_starts[len(old)]] < len(old.vocabulary)
    return CorpusExtension(old, corpus, np.flatnonzero(is_old_word), notes)


def _read_documents(old: Corpus, documents: Any, text: Hashable | None) -> tuple[Any, pd.DataFrame, Array, Any]:
    """The rows, cut into passages as the old ones were; their metadata; their input rows; and any given vectors."""
    length, source_rows, encoded = old.preprocessing.passage_length, None, None
    if isinstance(documents, Corpus):
        has_texts = documents.texts is not None and old.preprocessing.source == "texts"
        rows, metadata = documents.texts if has_texts else documents, documents.metadata
        source_rows, encoded = documents.source_rows, documents.embeddings.encoded if documents.embeddings else None
    else:
        rows, metadata = split_table(documents, text)
    if rows is None or not len(rows):
        raise ValueError("documents is empty; pass at least one new document.")
    metadata = metadata.set_axis(continue_index(old.metadata.index, metadata.index))
    if length and source_rows is None and isinstance(rows, list) and all(map(pd.api.types.is_scalar, rows)):
        rows, metadata, source_rows = cut_into_passages(convert_to_texts(rows), metadata, length)
        encoded = None if encoded is None else encoded[source_rows]
    return rows, metadata, np.arange(len(rows)) if source_rows is None else source_rows, encoded


def _recover_tokens(corpus: Corpus) -> Tokens:
    """The terms before pruning, if preprocessing the texts again gives the corpus; otherwise those that it kept."""
    config = corpus.preprocessing
    if corpus.texts is not None and config.source == "texts" and (corpus.tokenizer or not config.custom_tokenizer):
        tokens = corpus._preprocess_rows(corpus.texts)
        arrays = corpus.words, corpus.document_starts, corpus.sentence_starts
        if all(map(np.array_equal, encode_in_vocabulary(tokens, corpus.word_ids), arrays, strict=True)):
            return tokens
    return corpus.list_tokens()


def _select_words(old: Corpus, tokens: Tokens, max_df: int | None) -> tuple[list[str], dict[str, list[str]]]:
    """The words that enter the vocabulary, and those that stay out, by reason. Only rare words are judged again."""
    config, forms = old.preprocessing, pd.Index(tokens.forms, dtype=object)
    is_stop_word = forms.isin([*config.custom_stop_words, *config.extra_stop_words])
    if config.stop_words not in (None, "custom"):
        stop_list = frozenset[str]().union(*map(get_stop_list, str(config.stop_words).split(", ")))
        is_stop_word |= find_listed_forms(tokens.forms, stop_list, config)
    is_stop_word &= ~forms.isin(
        [*old.dropped.get(TOO_RARE, ()), *{*config.synonyms.values()} - {*config.extra_stop_words}]
    )
    is_protected = forms.isin([config.synonyms.get(term, term) for term in config.keep_words])
    pruning = prune_forms(tokens, is_stop_word, is_protected, config.min_df, max_df)
    is_open = ~forms.isin([*old.vocabulary, *old.dropped.get(STOP_WORD, ()), *old.dropped.get(TOO_COMMON, ())])
    dropped = {
        reason: sorted({*old.dropped.get(reason, ())}.difference(forms[is_open]).union(forms[mask & is_open]))
        for reason, mask in pruning.reasons.items()
    }
    return sorted(forms[pruning.is_kept & is_open]), dropped
