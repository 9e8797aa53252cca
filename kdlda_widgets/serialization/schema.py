"""Format version 3. Every name here is part of the format: changing one needs a new version and a migration."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..codebook import Codebook
from ..corpus import Corpus
from ..corpus.config import PreprocessingConfig
from ..corpus.embeddings import Embeddings
from ..corpus.latent_semantics import LatentSemantics
from ..knowledge import (
    Audit,
    CannotLink,
    CodebookScope,
    Description,
    Examples,
    ExampleTexts,
    Facts,
    Indices,
    Isolation,
    Keywords,
    Knowledge,
    Lock,
    Merge,
    MustLink,
    Placement,
    RemovedDocuments,
    RemovedWords,
    Rule,
    Split,
    Tag,
    TopicInSet,
    TypicalWords,
)
from ..knowledge.reference import KnowledgeReference
from .arrays import ArrayStore, PackedAssignments
from .codecs import (
    ARRAY,
    BOOLEAN,
    CELL,
    FLOAT,
    INTEGER,
    STORED_ARRAY,
    STRING,
    TABLE,
    Codec,
    Reader,
    Writer,
    create_cached,
    create_converted,
    create_list,
    create_mapping,
    create_object,
    create_optional,
    create_record,
    create_tuple,
)
from .inherited_state import InheritedState

FORMAT_VERSION = 3

type Record = Mapping[str, Any]


class SavedModel(NamedTuple):
    """A model in the terms of the schema."""

    kind: str  # "topic_model" or "delta_lda"
    data: Any  # a Corpus or a record of runs; None in a journal's checkpoint
    settings: Record
    steps: list[Any]  # objects with the attributes of `STEP_FIELDS` when written, records when read
    states: list[Record | None]  # before each step and after the last; None where a checkpoint omits one
    cursor: int
    store: ArrayStore | None = None  # holds the states' arrays


_WORDS, _IDS = create_list(STRING, tuple), create_list(INTEGER, tuple)
_NAMES, _STRING_MAP = create_mapping(INTEGER, STRING), create_mapping(STRING, STRING)
# Differences of ascending positions compress better than the positions.
_INDICES = create_converted(
    ARRAY, lambda indices: np.diff(indices.array, prepend=np.int32(0)), lambda steps: Indices(steps.cumsum())
)


def _encode_knowledge(item: Knowledge, writer: Writer) -> int:
    kind = _KNOWLEDGE_KINDS[type(item)]
    content = {"kind": kind, "fields": _KNOWLEDGE_CODECS[kind].encode(item, writer)}
    index = writer.knowledge_indices.setdefault(json.dumps(content), len(writer.knowledge))
    writer.knowledge[index : index + 1] = [content]
    return index


def _decode_knowledge(content: Any, reader: Reader) -> Knowledge:
    return reader.knowledge[range(len(reader.knowledge)).index(INTEGER.decode(content, reader))]


_KNOWLEDGE = create_cached(Codec(_encode_knowledge, _decode_knowledge))


KNOWLEDGE_SCHEMAS: dict[str, tuple[type[Knowledge], Mapping[str, Codec]]] = {
    "topic_in_set": (TopicInSet, {
        "topics": _IDS, "words": create_optional(_WORDS), "documents": create_optional(_INDICES),
        "positions": create_optional(_INDICES), "strength": FLOAT, "exclude": BOOLEAN,
    }),
    "placement": (Placement, {"word": STRING, "topics": _IDS, "excluded_topics": _IDS, "positions": _INDICES}),
    "lock": (Lock, {"topic": INTEGER, "size": INTEGER}),
    "must_link": (MustLink, {"words": _WORDS, "eta": create_optional(FLOAT), "target_topics": _IDS}),
    "cannot_link": (CannotLink, {"words": _WORDS, "eta": create_optional(FLOAT)}),
    "split": (Split, {"topics": _IDS, "first": _WORDS, "second": _WORDS}),
    "merge": (Merge, {"topics": _IDS, "words": _WORDS}),
    "isolation": (Isolation, {"topics": _IDS, "words": _WORDS, "others": _WORDS}),
    "removed_words": (RemovedWords, {"words": _WORDS}),
    "removed_documents": (RemovedDocuments, {"documents": _INDICES}),
    "tag": (Tag, {"label": STRING, "documents": _INDICES}),
    "examples": (Examples, {"topic": INTEGER, "documents": _INDICES}),
    "description": (Description, {"topic": INTEGER, "text": STRING, "vector": create_list(FLOAT, tuple)}),
    "codebook_scope": (CodebookScope, {}),
    "keywords": (Keywords, {"topic": INTEGER, "keywords": _WORDS}),
    "typical_words": (TypicalWords, {"topic": INTEGER, "words": _WORDS}),
    "example_texts": (ExampleTexts, {
        "topic": INTEGER, "texts": _WORDS,
        "vector_bytes": create_converted(ARRAY, lambda data: np.frombuffer(data, "<f2"), np.ndarray.tobytes),
    }),
    "audit": (Audit, {"documents": _INDICES, "answers": create_list(CELL, tuple), "code_topics": _IDS, "frame_sizes": _IDS}),
    "facts": (Facts, {"sorts": _WORDS, "true": _INDICES}),
    "rule": (Rule, {
        "text": STRING, "weight": FLOAT, "predicates": create_list(create_tuple(STRING, _KNOWLEDGE), tuple),
        "columns": create_optional(TABLE),
    }),
}  # fmt: skip
_KNOWLEDGE_KINDS = {item_class: kind for kind, (item_class, _) in KNOWLEDGE_SCHEMAS.items()}
_KNOWLEDGE_CODECS = {kind: create_object(cls.from_fields, fields) for kind, (cls, fields) in KNOWLEDGE_SCHEMAS.items()}

_ARGUMENT_TYPES: dict[str, tuple[type, Codec]] = {
    "knowledge": (Knowledge, _KNOWLEDGE),
    "knowledge_index": (KnowledgeReference, create_converted(INTEGER, lambda value: value.index, KnowledgeReference)),
    "codebook": (Codebook, create_converted(STRING, Codebook.to_toml, Codebook.from_toml)),
    "indices": (Indices, _INDICES),
    "value": (object, CELL),
}


def _encode_argument(value: Any, writer: Writer) -> Any:
    tag, codec = next((tag, codec) for tag, (kind, codec) in _ARGUMENT_TYPES.items() if isinstance(value, kind))
    return {tag: codec.encode(value, writer)}


def _decode_argument(content: Any, reader: Reader) -> Any:
    ((tag, value),) = content.items()
    return _ARGUMENT_TYPES[tag][1].decode(value, reader)


_ARGUMENT = Codec(_encode_argument, _decode_argument)
STEP_FIELDS = {
    "method": STRING,
    "arguments": create_list(_ARGUMENT),
    "options": create_mapping(STRING, _ARGUMENT),
    "label": STRING,
    "sweep": INTEGER,
    "retracted": create_list(STRING),
    "is_joined": BOOLEAN,
    "before": create_converted(
        create_optional(
            create_record(
                {"words": create_mapping(INTEGER, create_list(STRING)), "log_likelihood": FLOAT, "coherence": FLOAT}
            )
        ),
        lambda measures: measures or None,
        lambda measures: measures or {},
    ),
}
_FULL_STEP = create_object(dict, STEP_FIELDS)
_STEP = create_cached(  # is_joined is optional
    Codec(_FULL_STEP.encode, lambda content, reader: _FULL_STEP.decode({"is_joined": False, **content}, reader))
)

_PREPROCESSING = create_object(PreprocessingConfig, {
    "source": STRING, "lowercase": BOOLEAN, "custom_tokenizer": BOOLEAN, "stop_words": create_optional(STRING),
    "min_df": INTEGER, "max_df": create_optional(INTEGER), "phrases": _WORDS, "passage_length": create_optional(INTEGER),
    "tokenizer_version": INTEGER, "languages": _WORDS, "compounds": _WORDS, "extra_stop_words": _WORDS,
    "keep_words": _WORDS, "synonyms": _STRING_MAP, "lemma_languages": _WORDS, "lemmas": _STRING_MAP,
    "negators": _STRING_MAP, "function_words": _WORDS, "custom_stop_words": _WORDS,
})  # fmt: skip

_EMBEDDINGS = create_optional(create_object(Embeddings, {
    "source": STRING, "encoder_name": create_optional(STRING), "mean": ARRAY, "projection": ARRAY, "landmarks": ARRAY,
    "smoothed_landmarks": ARRAY, "vectors": ARRAY, "smoothed_vectors": ARRAY, "coverages": ARRAY,
    "semantics": create_object(
        LatentSemantics, {"hashes": ARRAY, "weights": ARRAY, "components": ARRAY, "unknown_word_weight": FLOAT}
    ),
}))  # fmt: skip

_CHAIN_STATE = create_record({
    "topics": create_list(INTEGER), "next_topic": INTEGER, "alpha": STORED_ARRAY, "assignments": STORED_ARRAY,
    "mean_counts": STORED_ARRAY, "averaged_sweep_counts": STORED_ARRAY, "cliques": create_optional(STORED_ARRAY),
    "names": _NAMES, "knowledge": create_list(_KNOWLEDGE), "sweeps": INTEGER, "method": STRING,
    "trace": create_list(create_tuple(INTEGER, FLOAT)), "is_warming_up": BOOLEAN,
    "prior_parameters": create_optional(STORED_ARRAY), "settled_sweep": INTEGER,
    "pending_sweeps": create_mapping(INTEGER, INTEGER),
    "code_counts": create_optional(STORED_ARRAY), "code_prior": create_optional(STORED_ARRAY),
    "code_row_count": INTEGER,
})  # fmt: skip
_IMPORTED_START = create_converted(ARRAY, np.asarray, PackedAssignments.from_array)
_INHERITED_START = create_object(InheritedState, {"state": _CHAIN_STATE, "edit_labels": _WORDS, "row_count": INTEGER})
_START = Codec(
    lambda start, writer: (_INHERITED_START if isinstance(start, InheritedState) else _IMPORTED_START).encode(
        start, writer
    ),
    lambda content, reader: (_INHERITED_START if "state" in content else _IMPORTED_START).decode(content, reader),
)


class _ModelSchema(NamedTuple):
    data: Codec
    settings: Codec
    state: Codec


_MODEL_SCHEMAS = {
    "topic_model": _ModelSchema(
        data=create_object(Corpus, {
            "vocabulary": create_list(STRING), "words": ARRAY, "document_starts": ARRAY, "sentence_starts": ARRAY,
            "metadata": TABLE, "preprocessing": _PREPROCESSING, "texts": create_optional(create_list(STRING)),
            "dropped": create_mapping(STRING, create_list(STRING)), "source_rows": create_optional(ARRAY),
            "notes": create_list(STRING), "is_labeled": BOOLEAN, "embeddings": _EMBEDDINGS,
            "default_embeddings": _EMBEDDINGS,
        }),
        settings=create_record({
            "n_topics": INTEGER, "alpha": CELL, "beta": FLOAT, "seed": INTEGER,
            "start": create_optional(create_cached(_START)),
        }),
        state=_CHAIN_STATE,
    ),
    "delta_lda": _ModelSchema(
        data=create_record({
            "counts": create_tuple(ARRAY, ARRAY, ARRAY), "outcomes": TABLE, "predicates": TABLE,
            "without_outcome": create_list(CELL), "without_run": create_list(CELL),
            "details": create_tuple(
                create_mapping(STRING, create_tuple(STRING, STRING, create_list(create_tuple(STRING, INTEGER, STRING)))),
                create_mapping(STRING, create_tuple(STRING, _IDS)), STRING, _WORDS,
            ),
        }),
        settings=create_record({"n_bugs": create_optional(INTEGER), "n_usage": INTEGER, "seed": INTEGER}),
        state=create_record({
            "tags": STORED_ARRAY, "assigned_bugs": STORED_ARRAY, "bugs": create_list(INTEGER), "next_bug": INTEGER,
            "names": _NAMES, "attached": create_mapping(INTEGER, INTEGER), "dismissed": create_list(INTEGER),
            "has_fixed_bugs": BOOLEAN, "sweeps": INTEGER, "is_stale": BOOLEAN, "uses_signatures": BOOLEAN,
            "signatures": create_list(create_tuple(INTEGER, create_list(create_tuple(INTEGER, INTEGER), tuple))),
            "membership": STORED_ARRAY, "bug_weights": STORED_ARRAY, "bug_counts": STORED_ARRAY,
            "bug_given_predicate": STORED_ARRAY, "usage_counts": STORED_ARRAY, "main_usage": STORED_ARRAY,
            "solved_bugs": create_list(INTEGER), "unused_names": create_mapping(STRING, create_list(INTEGER)),
        }),
    ),
}  # fmt: skip


def _create_model_codec(kind: str) -> Codec:
    schema = _MODEL_SCHEMAS[kind]
    return create_record({
        "kind": STRING, "data": create_optional(schema.data), "settings": schema.settings, "steps": create_list(_STEP),
        "states": create_list(create_optional(create_cached(schema.state))), "cursor": INTEGER,
    })  # fmt: skip


def encode_model(model: SavedModel, writer: Writer) -> bytes:
    """The content of model.json. Arrays and tables go to `writer`."""
    values = {name: value for name, value in model._asdict().items() if name != "store"}
    content = _create_model_codec(model.kind).encode(values, writer)
    return json.dumps(content | {"knowledge": writer.knowledge}, separators=(",", ":")).encode()


def decode_model(data: bytes, reader: Reader) -> SavedModel:
    content = json.loads(data)
    for item in content.pop("knowledge"):  # each refers only to earlier ones
        reader.knowledge.append(_KNOWLEDGE_CODECS[item["kind"]].decode(item["fields"], reader))
    model = SavedModel(**_create_model_codec(content["kind"]).decode(content, reader), store=reader.store)
    if len(model.states) != len(model.steps) + 1 or not 0 <= model.cursor < len(model.states):
        raise ValueError(f"{len(model.steps)} steps, {len(model.states)} states and cursor {model.cursor} do not agree")
    return model
