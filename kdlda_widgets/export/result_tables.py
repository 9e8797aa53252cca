"""A model's results as tidy tables, and as pyLDAvis's inputs."""

import warnings
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.code_counts import compute_document_shares
from ..analysis.codes import predict_codes
from ..analysis.documents import find_removed_documents
from ..analysis.proportions import compute_document_topic
from ..analysis.view import ModelView
from ..io.adapters import find_column
from ..knowledge import Tag
from ..model import TopicModel
from .metadata_columns import is_free_text


def tables(
    model: TopicModel, n_words: int = 20, texts: bool = False, metadata: Iterable[Hashable] | None = None
) -> dict[str, pd.DataFrame]:
    """The tables "topics", "words", "documents", "knowledge" and "codes". Empty and removed documents have no shares.

    A topic's `share` and `token_share` are of all tokens, and its `document_share` counts main codes. A document's
    `topic_0`, `topic_1`, ... are shares of that document.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    n_words : int
        The number of words for each topic.
    texts : bool
        Whether to include the documents' texts, and metadata with free text or contact details.
    metadata : list of column names, optional
        The metadata columns to include, whatever they hold.
    """
    with model.read_view() as view:
        words, topics = model.top_words(n_words), model.diagnostics()
        return {
            "topics": topics.assign(
                token_share=topics["share"], document_share=compute_document_shares(view)
            ).reset_index(),
            "words": words.assign(rank=words.groupby("topic").cumcount() + 1, name=words["topic"].map(topics["name"])),
            "documents": _create_document_table(view, texts, metadata),
            "knowledge": model.satisfaction()[["description", "satisfied"]],
            "codes": model.count_codes().reset_index(),
        }


def _create_document_table(view: ModelView, texts: bool, columns: Iterable[Hashable] | None) -> pd.DataFrame:
    corpus, proportions = view.corpus, compute_document_topic(view).reset_index(drop=True)
    results = proportions.add_prefix("topic_").assign(main_topic=proportions.idxmax(axis=1).astype("Int64"))
    results = results[view.main_topics >= 0].reindex(results.index)
    tags, is_removed = [dict[str, None]() for _ in range(len(corpus))], find_removed_documents(view)
    for tag in Tag.select(view.knowledge):
        for row in tag.documents:
            tags[row][tag.label] = None
    if any(tags):
        results["tags"] = ["; ".join(labels) for labels in tags]
    if is_removed.any():
        results["removed"] = is_removed
    if texts and corpus.texts:
        results["text"] = corpus.texts
    metadata = _select_metadata(corpus.metadata, texts, columns)
    table = pd.concat([_rename_collisions(metadata, set(results), "_"), results], axis=1)
    codes = predict_codes(view).reset_index(drop=True)
    codes["codes"] = codes["codes"].map("; ".join)
    # A metadata column named "code" usually has a person's codes, which the model's must not replace.
    codes, end = _rename_collisions(codes, set(table), "_predicted"), list(table).index("main_topic") + 1
    return pd.concat([table.iloc[:, :end], codes, table.iloc[:, end:]], axis=1)


def _rename_collisions(table: pd.DataFrame, reserved_names: set[Hashable], suffix: str) -> pd.DataFrame:
    """Append `suffix` to each column name that is in `reserved_names`, and then underscores until it is unused."""
    used_names, new_names = {*table.columns, *reserved_names}, {}
    for name in [name for name in table.columns if name in reserved_names]:
        new_name = f"{name}{suffix}"
        while new_name in used_names:
            new_name += "_"
        used_names.add(new_name)
        new_names[name] = new_name
    return table.rename(columns=new_names)


def _select_metadata(metadata: pd.DataFrame, texts: bool, columns: Iterable[Hashable] | None) -> pd.DataFrame:
    """The index and the columns to export, as one table."""
    index = metadata.index.to_frame(index=False).rename(columns={0: "document"})
    index = _rename_collisions(index, set(metadata), "_index")
    table = pd.concat([index, metadata.reset_index(drop=True)], axis=1)
    is_index = np.arange(table.shape[1]) < index.shape[1]
    is_private = np.array([not texts and is_free_text(column) for _, column in table.items()], bool)
    if columns is None:
        is_included = ~is_private
        if is_private.any():
            warnings.warn(
                f"The export leaves out {', '.join(map(repr, table.columns[is_private]))}, which may hold free text or "
                "contact details. Pass texts=True, or list the columns to export in metadata=.",
                stacklevel=4,
            )
    else:
        names = [find_column(table, name) for name in ([columns] if isinstance(columns, str) else columns)]
        is_included = table.columns.isin(names) | (is_index & ~is_private)
    table = table.loc[:, is_included]
    return table if is_included[is_index].all() else pd.concat([table.index.to_frame(name="position"), table], axis=1)


def pyldavis_inputs(model: TopicModel) -> dict[str, Any]:
    """The arguments of `pyLDAvis.prepare`. Topics keep their order, and are numbered from the first one's id.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    """
    with model.read_view() as view:
        lengths, frequencies = view.document_counts.sum(axis=1), view.count_words(slice(None)).sum(axis=1)
        phi = model.topic_word.to_numpy()[:, frequencies > 0]
        return {
            "topic_term_dists": phi / phi.sum(axis=1, keepdims=True),
            "doc_topic_dists": model.document_topic.to_numpy()[lengths > 0],
            "doc_lengths": lengths[lengths > 0],
            "vocab": [word for word, count in zip(model.corpus.vocabulary, frequencies, strict=True) if count],
            "term_frequency": frequencies[frequencies > 0],
            "sort_topics": False,
            "start_index": model.topics[0],
        }
