"""The interface through which the chain, the edits and analysis use α."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Protocol, Self

from ..corpus import Corpus
from ..inference.arrays import Array
from ..inference.likelihood import Histogram
from ..knowledge import Knowledge


class DocumentPrior(Protocol):
    """An immutable Dirichlet prior. Topics are given by their column in the count tables."""

    uses_embeddings: ClassVar[bool] = False  # whether α differs by document

    @property
    def mean_alpha(self) -> Array:
        """α of shape (topics,), averaged over the documents."""

    @property
    def parameters(self) -> Array | None:
        """What a saved state needs besides `mean_alpha`."""
        return None

    def replace_parameters(self, parameters: Array) -> Self:
        """The prior with other saved values: its `parameters` or, if it has none, its `mean_alpha`."""

    def get_alpha(self, corpus: Corpus) -> Array:
        """α for the documents of `corpus`, of shape (topics,) or (documents, topics). Do not modify it."""

    def add_topic(self, parent: int | None, share: float | None) -> Self:
        """Append a topic that takes `share` of its parent's tokens; None if no tokens are assigned yet."""

    def remove_topic(self, column: int, merge_target: int | None) -> Self:
        """Remove a topic, whose tokens go to `merge_target` unless that is None."""

    def update(self, document_counts: Array, count_documents: Callable[[], tuple[Histogram, Histogram]]) -> Self:
        """Refit to the sample. `count_documents` gives the histograms of document-topic counts and of lengths."""

    def detach(self) -> Self:
        """The prior for new documents, without the corpus's."""
        return self

    def apply_knowledge(self, knowledge: Sequence[Knowledge], topics: list[int]) -> Self:
        """The prior under the knowledge after an edit."""
        return self

    def estimate_missing(self, count_tokens: Callable[[Array], Array], key: int | None) -> Self:
        """Estimate new topics' parameters. `count_tokens` gives the document-topic counts of some rows."""
        return self

    def follow_guidance(self, redefined: Sequence[int]) -> Self:
        """Refit after examples or descriptions have changed, and anew for the `redefined` columns."""
        return self
