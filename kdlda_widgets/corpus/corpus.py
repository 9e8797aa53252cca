"""The Corpus class: documents as word ids, with their metadata and preprocessing settings."""

import difflib
import hashlib
import json
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._validation import validate_array
from ..io.adapters import UNLABELED, align_rows, has_default_index, has_row_labels, materialize
from .config import PreprocessingConfig
from .counts import expand_counts
from .embeddings import Embeddings
from .encoders import clear_blank_rows, encode_texts, validate_vectors
from .keywords import KeywordIndex, match_wildcards
from .passages import cut_into_passages
from .phrases import join_phrases
from .postings import Postings, find_postings
from .preprocessing import TextOptions, Words, apply_preprocessing, fit_preprocessing
from .pruning import STOP_WORD, TOO_COMMON, TOO_RARE, encode_in_vocabulary
from .stop_lists import get_stop_list
from .tables import convert_to_texts, create_metadata, split_table
from .tokenizing import Tokenizer, apply_tokenizer, create_vocabulary_tokenizer, tokenize_texts
from .tokens import SENTENCE_BREAK, Array, Tokens, check_token_count, count_codes, encode_tokens


@dataclass(eq=False, repr=False)
class Corpus:
    """Documents as word ids, one document for each input row. Build one with a `from_` method.

    Attributes
    ----------
    vocabulary : list of str
        The word of each id.
    words : array of shape (tokens,)
        The word id of each token, in corpus order.
    document_starts, sentence_starts : array
        The index of the first token of each document or non-empty sentence, followed by the number of tokens.
    metadata : DataFrame
        The input's other columns, with one row for each document.
    texts : list of str or None
        The text of each document; None if the corpus was not built from texts.
    dropped : dict of str to list of str
        The words that were excluded from the vocabulary, by reason.
    notes : list of str
        What was skipped when the file was read.
    tokenizer : callable or None
        The custom tokenizer. It is not saved, so set it again after loading.
    """

    vocabulary: list[str]
    words: Array  # each token's index in the vocabulary, in corpus order
    document_starts: Array  # each document's first token, then the number of tokens
    sentence_starts: Array  # likewise for sentences that have tokens
    metadata: pd.DataFrame
    preprocessing: PreprocessingConfig
    texts: list[str] | None = None
    dropped: dict[str, list[str]] = field(default_factory=dict)  # words left out, by reason
    tokenizer: Tokenizer | None = None
    source_rows: Array | None = None  # for passages: the input row that each was cut from
    notes: list[str] = field(default_factory=list)  # what reading the file skipped
    is_labeled: bool = True  # whether the input had an index
    embeddings: Embeddings | None = None  # from `embed_documents`
    default_embeddings: Embeddings | None = None  # computed on demand; a new model does not start from them
    encoder: Any = None  # embeds new texts; only a model's name is saved

    def __post_init__(self) -> None:
        # The kernels index without checks, so whatever reaches them is checked here and then frozen.
        if len(set(self.vocabulary)) != len(self.vocabulary):
            index = pd.Index(self.vocabulary)
            raise ValueError(f"The vocabulary repeats {index[index.duplicated()][0]!r}.")
        check_token_count(self.words.size)
        validate_array(self.words, "words", (self.words.size,), "iu", 0, len(self.vocabulary) - 1)
        self.words = np.ascontiguousarray(self.words, np.int32)
        self.document_starts = np.ascontiguousarray(self.document_starts, np.int64)
        self.sentence_starts = np.ascontiguousarray(self.sentence_starts, np.int64)
        for name, starts in (("document_starts", self.document_starts), ("sentence_starts", self.sentence_starts)):
            if [*starts[:1].tolist(), *starts[-1:].tolist()] != [0, self.words.size] or (np.diff(starts) < 0).any():
                raise ValueError(f"{name} must ascend from 0 to the number of tokens, {self.words.size:,}.")
        vectors = embeddings.vectors if (embeddings := self.embeddings or self.default_embeddings) else None
        tables = {
            "metadata": self.metadata,
            "texts": self.texts,
            "source_rows": self.source_rows,
            "embeddings": vectors,
        }
        for name, rows in tables.items():
            if rows is not None and len(rows) != len(self):
                raise ValueError(f"There are {len(self):,} documents but {len(rows):,} rows of {name}.")
        for array in (self.words, self.document_starts, self.sentence_starts):
            array.flags.writeable = False
        self._postings: Postings | None = None
        self._keyword_rows: dict[str, Array] = {}
        self._pattern_terms: dict[str, list[int]] = {}

    @classmethod
    def from_texts(
        cls,
        data: Any,
        text: Hashable | None = None,
        *,
        stop_words: Words | None = "auto",
        extra_stop_words: Words = (),
        keep_words: Words = (),
        min_df: float | None = None,
        max_df: float | None = None,
        lowercase: bool = True,
        tokenizer: Tokenizer | None = None,
        phrases: bool | Words = False,
        synonyms: Mapping[str, Words] | None = None,
        lemmatize: bool | Words = False,
        negations: bool | Words = False,
        passage_length: int | None = None,
    ) -> Corpus:
        """Tokenize texts, and choose their vocabulary.

        Parameters
        ----------
        data : table, Series, mapping or iterable
            The texts. A table's other columns become `metadata`.
        text : column name, optional
            The table's column of texts. By default, the only one that holds prose.
        stop_words : str, list of str or None
            "auto" detects the languages. Otherwise a language, a list of languages, a list of words, or None for none.
        extra_stop_words : list of str
            Words and phrases to drop as well.
        keep_words : list of str
            Words, phrases and numbers that are never dropped or lemmatized.
        min_df, max_df : int or float, optional
            The fewest and most documents that a word may occur in, as a count or a share.
        lowercase : bool
            Whether to fold letter case.
        tokenizer : callable, optional
            A function from a text to its tokens, in place of the built-in one.
        phrases : bool or list of str
            True finds pairs such as "health care" and makes each one term. A list names the phrases.
        synonyms : mapping, optional
            `{"wifi": ["wi-fi", "wlan"]}` or `{"wlan": "wifi"}` counts the variants as "wifi".
        lemmatize : bool, str or list of str
            Whether to count inflected words as their dictionary form, or the languages to do so in.
        negations : bool or list of str
            Whether to make "not very helpful" the term "not helpful", or the words that negate.
        passage_length : int, optional
            Cut texts into passages of about this many words, each a document.
        """
        documents, metadata = split_table(data, text)
        texts, source_rows = convert_to_texts(documents), None
        if passage_length is not None:
            texts, metadata, source_rows = cut_into_passages(texts, metadata, passage_length)
        options = TextOptions(
            stop_words, extra_stop_words, keep_words, min_df, max_df, lowercase, tokenizer, phrases, synonyms, lemmatize,
            negations, passage_length,
        )  # fmt: skip
        config, tokens, vocabulary, dropped = fit_preprocessing(texts, options)
        arrays = encode_in_vocabulary(tokens, {word: index for index, word in enumerate(vocabulary)})
        return cls(
            vocabulary, *arrays, metadata, config, texts, dropped, tokenizer, source_rows, [], has_row_labels(data)
        )

    @classmethod
    def from_tokens(cls, documents: Iterable[Iterable[str]], metadata: Any = None) -> Corpus:
        """Take lists of tokens as they are: nothing is folded or pruned.

        Parameters
        ----------
        documents : Series, mapping or iterable
            A list of strings for each document.
        metadata : table, optional
            A row for each document, aligned by index if both have one.
        """
        is_labeled, documents = has_row_labels(documents) or has_row_labels(metadata), materialize(documents)
        tokens = encode_tokens(documents)
        vocabulary = sorted(tokens.forms)
        arrays = encode_in_vocabulary(tokens, {word: index for index, word in enumerate(vocabulary)})
        metadata = create_metadata(documents, tokens.lengths.size, metadata)
        return cls(vocabulary, *arrays, metadata, PreprocessingConfig("tokens"), is_labeled=is_labeled)

    @classmethod
    def from_counts(cls, matrix: Any, vocabulary: Any = None, metadata: Any = None) -> Corpus:
        """Take counts of words in documents.

        Parameters
        ----------
        matrix : table, array or sparse matrix of shape (documents, words)
            Whole numbers from 0.
        vocabulary : list or mapping, optional
            The word of each column, or a mapping between words and columns. By default, the table's column names.
        metadata : table, optional
            A row for each document, aligned by index if both have one.
        """
        is_labeled = has_row_labels(matrix) or has_row_labels(metadata)
        matrix = matrix if scipy.sparse.issparse(matrix) else materialize(matrix, is_table=True)
        names, words, starts = expand_counts(matrix, vocabulary)
        metadata = create_metadata(matrix, starts.size - 1, metadata)
        return cls(
            names, words, starts, np.unique(starts), metadata, PreprocessingConfig("counts"), is_labeled=is_labeled
        )

    def __len__(self) -> int:
        return self.document_starts.size - 1

    def __repr__(self) -> str:
        empty_count = int((self.lengths == 0).sum())
        size = f"{len(self):,} documents" + f" ({empty_count:,} empty)" * bool(empty_count)
        phrases = f"\n  {len(self.preprocessing.phrases):,} phrases joined" * bool(self.preprocessing.phrases)
        dropped = "".join(
            f"\n  {len(words):,} words dropped, each {reason} ({self._describe_option(reason)})"
            for reason, words in self.dropped.items()
            if words
        )
        notes = "".join(f"\n  {note}" for note in self.notes)
        notes += f"\n  embeddings from {self.embeddings.source}" if self.embeddings else ""
        return f"Corpus: {size}, {self.n_tokens:,} tokens, {len(self.vocabulary):,} words{phrases}{dropped}{notes}"

    @property
    def n_tokens(self) -> int:
        """The number of tokens in all documents."""
        return self.words.size

    @property
    def lengths(self) -> Array:
        """The number of tokens in each document."""
        return np.diff(self.document_starts)

    @property
    def empty(self) -> pd.Series:
        """True for each row that has no tokens."""
        return pd.Series(self.lengths == 0, self.metadata.index, name="empty")

    @property
    def row_labels(self) -> pd.Index:
        """The index with which masks and predicates are aligned."""
        index = self.metadata.index
        return index.rename(UNLABELED) if not self.is_labeled and has_default_index(index) else index

    @cached_property
    def frequencies(self) -> Array:
        """The number of tokens of each word."""
        return count_codes(self.words, len(self.vocabulary))

    @cached_property
    def unknown_term_counts(self) -> Array:
        """By document: the terms that the vocabulary lacks, other than stop words. A custom tokenizer's are not counted."""
        config = self.preprocessing
        if not self.texts or config.source != "texts" or config.custom_tokenizer:
            return np.zeros(len(self), int)
        tokens, stop_words = (
            self._preprocess_rows(self.texts),
            frozenset[str]().union(*map(get_stop_list, config.languages)),
        )
        ignored = {
            *stop_words,
            *config.extra_stop_words,
            *self.dropped.get(STOP_WORD, ()),
            *self.dropped.get(TOO_COMMON, ()),
        }
        is_unknown = np.array(
            [len(form) > 1 and form not in self.word_ids and form not in ignored for form in tokens.forms], bool
        )
        return np.diff(np.append(0, is_unknown[tokens.codes].cumsum())[np.append(0, tokens.lengths.cumsum())])

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.vocabulary)}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for corpora with the same words in the same documents, and embeddings from the same source."""
        digest = hashlib.sha256(json.dumps(self.vocabulary).encode())
        digest.update(self.words.data)
        digest.update(self.document_starts.data)
        digest.update(self.embeddings.source.encode() if self.embeddings else b"")
        return digest.hexdigest()[:24]

    def embed_documents(self, encoder: Any = None) -> Corpus:
        """A new corpus with a vector for each document. A model of it groups documents by meaning as well as by words.

        Parameters
        ----------
        encoder : str, path, object, callable or array, optional
            By default the vectors come from the corpus's own words, and nothing is downloaded. Otherwise the name or
            directory of a sentence-transformers model, an object with `encode`, a function from a list of texts to
            vectors, or an array of shape (documents, dimensions).
        """
        if not len(self):
            raise ValueError("The corpus has no documents to embed.")
        encoder = os.fspath(encoder) if isinstance(encoder, os.PathLike) else encoder
        if encoder is None:
            return replace(self, embeddings=self._fit_embeddings(), default_embeddings=None, encoder=None)
        name, is_array = (
            encoder if isinstance(encoder, str) else None,
            not (callable(encoder) or hasattr(encoder, "encode")),
        )
        if is_array:
            table = align_rows(encoder, self.row_labels, "encoder") if has_row_labels(encoder) else encoder
            table = table.tolist() if isinstance(table, pd.Series) else table
            encoded = clear_blank_rows(
                validate_vectors(table, len(self), "encoder").astype(np.float16), self.texts or []
            )
        else:
            encoded = encode_texts(encoder, self._list_texts(), may_download=True, use_cache=True)
        source = name or f"custom vectors {hashlib.sha256(encoded.tobytes()).hexdigest()[:8]}"
        embeddings = replace(self._fit_embeddings(encoded, source, name), encoded=encoded if is_array else None)
        return replace(self, embeddings=embeddings, default_embeddings=None, encoder=None if is_array else encoder)

    def require_embeddings(self) -> Embeddings:
        if embeddings := self.embeddings or self.default_embeddings:
            return embeddings
        self.default_embeddings = self._fit_embeddings()
        return self.default_embeddings

    def embed_texts(self, texts: list[str]) -> Embeddings:
        """Without an encoder, only their words count."""
        return self._embed_new(self.prepare(texts, None), needs_encoder=False)

    def embed_query(self, text: str) -> Array:
        """The vector of a description or a search. Without an encoder, only its words count."""
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"Expected a text to compare documents with, not {text!r:.40}.")
        vector = self.embed_texts([text]).vectors[0]
        if not vector.any():
            raise ValueError(f"No document has any word of {text!r:.60}. Use the documents' words, or an encoder.")
        return np.asarray(vector)

    def tokens(self, document: int) -> list[str]:
        """The words that were kept of one document.

        Parameters
        ----------
        document : int
            Its row position.
        """
        row = range(len(self))[document]
        return [self.vocabulary[word] for word in self.words[self.document_starts[row] : self.document_starts[row + 1]]]

    def find_token_spans(self, document: int) -> tuple[str, Array, Array]:
        """A document's text, and where each of its tokens starts and ends. Without a text, its tokens are joined instead."""
        if self.texts is not None and not self.preprocessing.custom_tokenizer:
            terms = tokenize_texts([self.texts[document]], self.preprocessing.tokenizer_version, with_spans=True)
            terms = apply_preprocessing(terms, self.preprocessing)
            is_kept = np.array([form in self.word_ids for form in terms.forms], bool)[terms.codes]
            if terms.spans is not None and is_kept.sum() == self.lengths[document]:
                return self.texts[document], terms.spans[is_kept, 0], terms.spans[is_kept, 1]
        tokens = self.tokens(document)
        sizes = np.array([len(token) for token in tokens], int)
        ends = (sizes + 1).cumsum() - 1
        return " ".join(tokens), ends - sizes, ends

    def find_word_id(self, word: str) -> int:
        """The id of `word`, as written or as the corpus normalizes it; otherwise raise ValueError with the reason."""
        if not isinstance(word, str):
            raise ValueError(f"Words are strings, not {word!r}.")
        if word in self.word_ids:
            return self.word_ids[word]
        if (term := self.preprocessing.find_term(word)) in self.word_ids:
            return self.word_ids[term]
        raise ValueError(self.explain_missing_word(word))

    def find_keyword(self, keyword: str) -> Array:
        """The rows that contain a word, phrase or pattern, as they were written or as one of the vocabulary's terms."""
        if keyword not in self._keyword_rows:
            rows = self._keyword_index.find_documents(keyword)
            if self.preprocessing.lemma_languages or self.preprocessing.synonyms or self.preprocessing.custom_tokenizer:
                rows = np.union1d(rows, self.find_documents(self.find_word_positions(self.find_keyword_terms(keyword))))
            self._keyword_rows[keyword] = rows
        return self._keyword_rows[keyword]

    def find_keyword_terms(self, keyword: str) -> list[int]:
        """The ids of the vocabulary's terms that a keyword stands for."""
        if "*" in keyword:
            if keyword not in self._pattern_terms:
                words = match_wildcards(self.vocabulary, self.preprocessing.fold(keyword))
                self._pattern_terms[keyword] = [self.word_ids[word] for word in words]
            return self._pattern_terms[keyword]
        spellings = {keyword, *map(self.preprocessing.find_term, (keyword, keyword.lower(), keyword.title()))}
        return sorted(self.word_ids[term] for term in spellings if term in self.word_ids)

    @cached_property
    def _keyword_index(self) -> KeywordIndex:
        return KeywordIndex(self._list_all_tokens(), self.preprocessing)

    def explain_missing_word(self, word: str) -> str:
        folded = self.preprocessing.find_term(word)
        for reason, words in self.dropped.items():
            if folded in words:
                return f"{word!r} is not in the vocabulary: it is {reason} ({self._describe_option(reason)})."
        case_variants = [other for other in self.vocabulary if other.casefold() == folded.casefold()]
        suggestions = case_variants or difflib.get_close_matches(folded[:100], self.vocabulary, 3, 0.65)
        hint = f" Did you mean {' or '.join(map(repr, suggestions))}?" if suggestions else ""
        return f"{word!r} is unknown: it is not in the vocabulary.{hint}"

    def index_words(self, words: list[int]) -> Postings:
        """Index `words` in one pass over the tokens, so that `find_word_positions` needs no pass for each."""
        self._postings = postings = find_postings(self.words, self.frequencies, words, self._postings)
        return postings

    def find_word_positions(self, words: Iterable[int]) -> Array:
        """The token positions of the words with these ids, ascending for each word."""
        return (
            self.index_words(word_ids).get_positions(word_ids) if (word_ids := list(words)) else np.zeros(0, np.int32)
        )

    def find_document_positions(self, documents: Array) -> Array:
        lengths = self.lengths[documents]
        offsets = self.document_starts[documents] - (lengths.cumsum() - lengths)
        return np.repeat(offsets, lengths) + np.arange(lengths.sum())

    def create_count_table(self) -> Any:
        """A sparse table of shape (documents, words), with one entry for each token."""
        arrays = np.ones(self.n_tokens, np.float32), self.words.copy(), self.document_starts.copy()
        return scipy.sparse.csr_array(arrays, (len(self), len(self.vocabulary)))

    def find_documents(self, positions: Array) -> Array:
        return np.searchsorted(self.document_starts, positions, "right") - 1

    def prepare(self, documents: Any, text: Hashable | None = None) -> Corpus:
        """Preprocess other documents as this corpus was, in its vocabulary.

        Parameters
        ----------
        documents : table, texts, token lists or Corpus
            Words outside the vocabulary are dropped.
        text : column name, optional
            The table's column of texts.
        """
        if isinstance(documents, Corpus):
            tokens = documents.list_tokens()
            metadata, texts, embeddings = documents.metadata, documents.texts, documents.embeddings
        else:
            (rows, metadata), embeddings = split_table(documents, text), None
            tokens = self._preprocess_rows(rows)
            texts = convert_to_texts(rows) if all(map(pd.api.types.is_scalar, rows)) else None
        arrays = encode_in_vocabulary(tokens, self.word_ids)
        return Corpus(
            self.vocabulary, *arrays, metadata, self.preprocessing, texts, self.dropped, embeddings=embeddings
        )

    def prepare_embedded(self, documents: Any, text: Hashable | None) -> Corpus:
        """Like `prepare`, with embeddings in this corpus's space."""
        corpus = self.prepare(documents, text)
        return replace(corpus, embeddings=self._embed_new(corpus, needs_encoder=True))

    def list_tokens(self) -> Tokens:
        breaks = np.zeros(self.n_tokens + 1, np.uint8)
        breaks[self.sentence_starts] = SENTENCE_BREAK
        return Tokens(self.vocabulary, self.words, self.lengths, breaks[:-1])

    def _list_texts(self) -> list[str]:
        return self.texts if self.texts is not None else [" ".join(self.tokens(row)) for row in range(len(self))]

    def _list_all_tokens(self) -> Tokens:
        """Where possible, the tokens before pruning: rare words and stop words also tell documents apart."""
        config = self.preprocessing
        if self.texts is not None and config.source == "texts":
            return tokenize_texts(self.texts).map_forms(lambda form: config.fold(form).casefold())
        return self.list_tokens()

    def _fit_embeddings(
        self, encoded: Array | None = None, source: str = "the corpus", name: str | None = None
    ) -> Embeddings:
        return Embeddings.fit(self._list_all_tokens(), set(self.dropped.get(STOP_WORD, ())), encoded, source, name)

    def _embed_new(self, corpus: Corpus, needs_encoder: bool) -> Embeddings:
        embeddings, encoded = self.require_embeddings(), None
        if embeddings.encoder_width and len(corpus):
            if corpus.embeddings and corpus.embeddings.encoded is not None:
                encoded = corpus.embeddings.encoded
            elif (encoder := self.encoder or embeddings.encoder_name) is not None:
                # A name from a saved file was not given by this user, and so is not downloaded.
                encoded = encode_texts(encoder, corpus._list_texts(), may_download=self.encoder is not None)
            elif needs_encoder:
                raise ValueError(
                    f"The embeddings came from {embeddings.source}, which cannot embed new texts here. Set "
                    "model.corpus.encoder to the encoder, or pass model.corpus.prepare(texts).embed_documents(vectors)."
                )
        return embeddings.embed_tokens(corpus._list_all_tokens(), encoded)

    def require_fingerprint(self, fingerprint: str) -> None:
        """Raise ValueError unless this is the corpus that generated code was written for.

        Parameters
        ----------
        fingerprint : str
            That corpus's `fingerprint`.
        """
        if fingerprint != self.fingerprint:
            raise ValueError(
                "This code was generated for another corpus: its rows, their order or the preprocessing differ. "
                "Fitting would give other topics, and the edits would apply to the wrong ones. "
                "To score new rows, load the saved model and call transform."
            )

    def select_rows(self, rows: Array | None = None) -> Corpus:
        """The tokens of some rows, or of all, without texts, sentences or metadata."""
        rows = np.arange(len(self)) if rows is None else rows
        starts = np.append(0, self.lengths[rows].cumsum())
        words = self.words[self.find_document_positions(rows)]
        metadata = create_metadata(None, rows.size)
        embeddings = self.embeddings and self.embeddings.select_rows(rows)
        return Corpus(
            self.vocabulary, words, starts, np.unique(starts), metadata, self.preprocessing, embeddings=embeddings
        )

    def create_template(self) -> Corpus:
        """Only what `prepare` needs."""
        embeddings = (
            embeddings.select_rows(np.arange(0)) if (embeddings := self.embeddings or self.default_embeddings) else None
        )
        dropped = {reason: words for reason, words in self.dropped.items() if reason != TOO_RARE}
        return replace(
            self.select_rows(np.arange(0)),
            dropped=dropped,
            tokenizer=self.tokenizer,
            embeddings=embeddings,
            encoder=self.encoder,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies go through the constructor, which freezes their arrays."""
        return Corpus, tuple(getattr(self, member.name) for member in fields(self))

    def _preprocess_rows(self, rows: Sequence[Any]) -> Tokens:
        config = self.preprocessing
        if not all(pd.api.types.is_scalar(row) for row in rows):
            tokens = encode_tokens(rows)
            if config.source == "texts" and config.tokenizer_version > 1:
                return apply_preprocessing(tokens, config)
            return join_phrases(tokens.map_forms(config.fold), config.phrases)
        if config.custom_tokenizer and self.tokenizer is None:
            raise ValueError(
                "This corpus was made with a custom tokenizer, and functions are not saved. "
                "Set model.corpus.tokenizer to it again, or pass lists of tokens."
            )
        texts = convert_to_texts(rows)
        if config.source != "texts":
            if config.tokenizer_version > 1 and self.tokenizer is None:
                phrases = [word for word in self.vocabulary if " " in word]
                parts = {part for phrase in phrases for part in phrase.split(" ")}
                tokenizer = create_vocabulary_tokenizer({*self.vocabulary, *parts})
                return join_phrases(apply_tokenizer(texts, tokenizer), phrases)
            is_lowercase = all(word == word.casefold() for word in self.vocabulary)
            config = replace(config, source="texts", lowercase=is_lowercase, custom_tokenizer=bool(self.tokenizer))
        if self.tokenizer:
            return apply_preprocessing(apply_tokenizer(texts, self.tokenizer), config)
        return apply_preprocessing(tokenize_texts(texts, config.tokenizer_version), config)

    def _describe_option(self, reason: str) -> str:
        """The option that dropped words for this reason."""
        option = {STOP_WORD: "stop_words", TOO_RARE: "min_df", TOO_COMMON: "max_df"}[reason]
        return f"{option}={getattr(self.preprocessing, option)!r}"
