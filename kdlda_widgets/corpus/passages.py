"""Cuts long texts into passages."""

from itertools import pairwise

import numpy as np
import pandas as pd

from .markup import mask_markup
from .scanning import scan_texts
from .tokenizing import TOKENIZER_VERSION
from .tokens import SENTENCE_BREAK, Array


def cut_into_passages(texts: list[str], metadata: pd.DataFrame, length: int) -> tuple[list[str], pd.DataFrame, Array]:
    """Passages of about `length` words that end at a nearby sentence break, their metadata, and their texts' rows."""
    if isinstance(length, bool) or not isinstance(length, int | np.integer) or length < 2:
        raise ValueError(f"passage_length is a number of words from 2, not {length!r}.")
    offsets_by_text: list[list[int]] = []
    for batch in scan_texts([mask_markup(text) for text in texts], TOKENIZER_VERSION, with_spans=True):
        assert batch.spans is not None
        for first, end in pairwise([0, *batch.lengths.cumsum().tolist()]):
            offsets, token = [0], first
            while end - token >= length * 1.5:
                cuts = np.arange(token + length // 2, token + length + length // 2)
                cuts = cuts[batch.breaks[cuts] == SENTENCE_BREAK]
                token = int(cuts[np.abs(cuts - token - length).argmin()]) if cuts.size else token + length
                offsets.append(int(batch.spans[token, 0]))
            offsets_by_text.append(offsets)
    passages = [
        text[start:end].strip()
        for text, offsets in zip(texts, offsets_by_text, strict=True)
        for start, end in pairwise([*offsets, len(text)])
    ]
    source_rows = np.repeat(np.arange(len(texts)), [len(offsets) for offsets in offsets_by_text])
    metadata = metadata.iloc[source_rows].copy()
    metadata["passage_" if "passage" in metadata else "passage"] = [
        number for offsets in offsets_by_text for number in range(len(offsets))
    ]
    return passages, metadata, source_rows
