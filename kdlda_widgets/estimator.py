"""A scikit-learn transformer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from .corpus import Corpus
from .inference.arrays import Array
from .io.adapters import materialize
from .knowledge import Knowledge
from .model import TopicModel


class TopicTransformer(TransformerMixin, BaseEstimator):
    """Converts texts, token lists or a matrix of counts to topic proportions.

    Parameters
    ----------
    n_topics, alpha, beta, seed
        As for `TopicModel`.
    knowledge : list of knowledge
        Added before the fit.
    sweeps : int
        The length of the fit.
    vocabulary : list of str, optional
        The words of a matrix's columns, for knowledge to refer to.
    text_options : dict, optional
        The options of `Corpus.from_texts`.

    Attributes
    ----------
    model_ : TopicModel
        The fitted model. Its corpus keeps the tokens, but neither the texts nor the metadata.
    """

    def __init__(
        self,
        n_topics: int = 20,
        knowledge: Sequence[Knowledge] = (),
        alpha: float | None = None,
        beta: float = 0.01,
        sweeps: int = 300,
        seed: int = 0,
        vocabulary: Sequence[str] | None = None,
        text_options: dict[str, Any] | None = None,
    ) -> None:
        self.n_topics, self.knowledge, self.alpha, self.beta = n_topics, knowledge, alpha, beta
        self.sweeps, self.seed, self.vocabulary, self.text_options = sweeps, seed, vocabulary, text_options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a model.

        Parameters
        ----------
        X : texts, token lists or matrix of counts
            The training documents.
        y : None
            Ignored.
        """
        self._fit_model(self._materialize_input(X))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit a model, and return the documents' topic proportions.

        Parameters
        ----------
        X : texts, token lists or matrix of counts
            The training documents. It may be an iterator.
        y : None
            Ignored.
        """
        self._fit_model(documents := self._materialize_input(X))
        return self.transform(documents)

    def transform(self, X: Any) -> Array:
        """Topic proportions of shape (documents, topics).

        Parameters
        ----------
        X : texts, token lists or matrix of counts
            Of the same kind as in `fit`.
        """
        check_is_fitted(self)
        return self.model_.transform(self._prepare_input(X), self._text_column).to_numpy()

    def score(self, X: Any, y: Any = None) -> float:
        """The held-out log-likelihood per token: higher is better.

        Parameters
        ----------
        X : texts, token lists or matrix of counts
            Of the same kind as in `fit`.
        y : None
            Ignored.
        """
        check_is_fitted(self)
        return -float(np.log(self.model_.perplexity(self._prepare_input(X), self._text_column)))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the output columns.

        Parameters
        ----------
        input_features : None
            Ignored.
        """
        check_is_fitted(self)
        return np.array([f"topic_{topic}" for topic in self.model_.topics], object)

    @property
    def _text_column(self) -> Any:
        return (self.text_options or {}).get("text")

    def _materialize_input(self, documents: Any) -> Any:
        return documents if scipy.sparse.issparse(documents) else materialize(documents, self._text_column is not None)

    def _fit_model(self, documents: Any) -> None:
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if isinstance(documents, Corpus):
            corpus = replace(documents)
        elif _is_counts(documents):
            counts = self._validate_counts(documents, reset=True)
            names = map(str, getattr(documents, "columns", range(counts.shape[1])))
            corpus = Corpus.from_counts(counts, names if self.vocabulary is None else self.vocabulary)
        elif not isinstance(documents, pd.DataFrame) and isinstance(next(iter(documents), ""), list | tuple):
            corpus = Corpus.from_tokens(documents)
        else:
            corpus = Corpus.from_texts(documents, **(self.text_options or {}))
        model = TopicModel(corpus, self.n_topics, self.alpha, self.beta, self.seed)
        self.model_ = (model.add(self.knowledge) if self.knowledge else model).fit(self.sweeps, progress=False)
        # A pipeline is pickled and shared, and should not take its training data along.
        corpus.texts, corpus.dropped, corpus.metadata = None, {}, pd.DataFrame(index=pd.RangeIndex(len(corpus)))

    def _prepare_input(self, documents: Any) -> Any:
        documents = self._materialize_input(documents)
        if not _is_counts(documents):
            return documents
        if not hasattr(self, "n_features_in_"):
            raise ValueError("X is a matrix of counts, but this transformer was fitted to texts or token lists.")
        return Corpus.from_counts(self._validate_counts(documents, reset=False), self.model_.corpus.vocabulary)

    def _validate_counts(self, counts: Any, reset: bool) -> Any:
        counts = validate_data(self, counts, reset=reset, accept_sparse="csr")
        check_non_negative(counts, type(self).__name__)
        return counts


def _is_counts(documents: Any) -> bool:
    if scipy.sparse.issparse(documents):
        return True
    if isinstance(documents, Corpus | pd.Series | str):
        return False
    first_rows = np.asarray(documents[:1] if hasattr(documents, "__getitem__") else documents, object)
    if isinstance(documents, np.ndarray | pd.DataFrame) and np.asarray(documents[:1]).dtype.kind in "biufc":
        return True
    return first_rows.ndim == 2 and first_rows.size > 0 and all(map(pd.api.types.is_number, first_rows.ravel()))
