"""Runs a user's sentence encoder over whole documents, and caches a named model's vectors on disk."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from tqdm import tqdm

from ..io.atomic import open_atomic
from .latent_semantics import normalize_rows
from .tokens import Array

MAX_DIMENSION_COUNT = 16_384
_BATCH_SIZE = 512  # documents in one cache file
# About 128 subword tokens, the smallest limit among common encoders. Unspaced scripts have a token for each character.
_CHUNK = re.compile(r"\s*(?:(?:[^\s\u0e00-\u9fff\uac00-\ud7af]{1,16}|\S)\s*){1,90}")


def validate_vectors(vectors: Any, row_count: int, name: str) -> Array:
    """`vectors` as rows of unit length."""
    try:
        array = np.asarray(vectors.toarray() if hasattr(vectors, "toarray") else vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of numbers with a row for each text ({error}).") from None
    if array.ndim != 2 or len(array) != row_count or not 2 <= array.shape[1] <= MAX_DIMENSION_COUNT:
        raise ValueError(f"{name} has shape {array.shape}; expected ({row_count}, 2 to {MAX_DIMENSION_COUNT:,}).")
    if (rows := np.flatnonzero(~np.isfinite(array).all(axis=1))).size:
        raise ValueError(f"{name} has NaN or infinity in {rows.size:,} rows, first in row {rows[0]}.")
    return normalize_rows(array)


def encode_texts(encoder: Any, texts: list[str], may_download: bool, use_cache: bool = False) -> Array:
    """One vector for each text. `encoder` is a model's name or directory, an object with `encode`, or a function."""

    def encode_chunks(chunks: list[str]) -> Any:
        if isinstance(encoder, str):
            return _load_model(encoder, may_download).encode(chunks, show_progress_bar=False)
        return getattr(encoder, "encode", encoder)(chunks)

    batches = []
    with tqdm(total=len(texts), unit="document", delay=1, leave=False) as progress:
        for start in range(0, len(texts), _BATCH_SIZE):
            batch = texts[start : start + _BATCH_SIZE]
            path = _get_cache_path(encoder, batch) if use_cache and isinstance(encoder, str) else None
            batches.append(_encode_batch(encode_chunks, batch, path).astype(np.float16))
            progress.update(len(batch))
    return clear_blank_rows(np.concatenate(batches), texts)


def clear_blank_rows(vectors: Array, texts: list[str]) -> Array:
    """An encoder gives a blank text a vector too, and an unanswered question would then count toward a topic."""
    vectors[[row for row, text in enumerate(texts) if not text.strip()]] = 0
    return vectors


def _encode_batch(encode_chunks: Callable[[list[str]], Any], texts: list[str], cache_path: Path | None) -> Array:
    """The mean of each text's chunks, weighted by length, since encoders ignore the end of a long text."""
    with suppress(OSError, ValueError, EOFError):  # a damaged cache file is written again
        if cache_path:
            return np.asarray(np.load(cache_path))
    chunks_by_text = [_CHUNK.findall(text.strip()) or [text] for text in texts]
    chunks = [chunk for text_chunks in chunks_by_text for chunk in text_chunks]
    vectors = validate_vectors(encode_chunks(chunks), len(chunks), "The encoder's result")
    starts = np.cumsum([0, *map(len, chunks_by_text[:-1])])
    vectors = normalize_rows(np.add.reduceat(vectors * np.array([[len(chunk) + 1] for chunk in chunks]), starts))
    if cache_path:
        with suppress(OSError):  # a read-only cache only costs time
            cache_path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with open_atomic(cache_path, lambda _: True) as file:
                np.save(file, vectors.astype(np.float16))
    return vectors


def _get_cache_path(name: str, texts: list[str]) -> Path:
    # A directory's weights can be trained further under the same name.
    versions = sorted(path.stat().st_mtime_ns for path in Path(name).rglob("*") if path.is_file())
    digest = hashlib.sha256(json.dumps([name, versions, _CHUNK.pattern, texts]).encode()).hexdigest()
    directory = os.environ.get("KDLDA_CACHE_DIR") or platformdirs.user_cache_path("kdlda_widgets")
    return Path(directory, "embeddings", f"{digest}.npy")


@lru_cache(maxsize=1)
def _load_model(name: str, may_download: bool) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise ValueError(
            f'The encoder {name!r} needs sentence-transformers: pip install "kdlda_widgets[encoder]".'
        ) from None
    try:
        return SentenceTransformer(name, local_files_only=not may_download)
    except (OSError, ValueError) as error:
        hint = "" if may_download else f" To download it, set model.corpus.encoder = {name!r}."
        raise ValueError(f"The encoder {name!r} cannot be loaded ({str(error).strip()[:300]}).{hint}") from error
