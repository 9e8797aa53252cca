"""Reads saved models and journals of format versions 1 and 2, which named classes and fields as the code then did."""

import base64
import json
import re
import warnings
from collections.abc import Callable
from compression import zlib, zstd
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from ..corpus import Corpus
from ..corpus.config import PreprocessingConfig
from ..inference.arrays import Array
from ..knowledge import Indices, Rule
from ..knowledge.reference import KnowledgeReference
from .arrays import CompressedArray, PackedAssignments, decompress_array
from .cells import decode_tagged
from .codecs import Reader, Writer
from .schema import KNOWLEDGE_SCHEMAS, Record, SavedModel, decode_model, encode_model
from .tables import assemble_index, assemble_table

_MODEL_KINDS = {"TopicModel": "topic_model", "DeltaLDA": "delta_lda"}
_KNOWLEDGE_KINDS = {
    "TopicInSet": "topic_in_set", "Placement": "placement", "Lock": "lock", "MustLink": "must_link",
    "CannotLink": "cannot_link", "Split": "split", "Merge": "merge", "Isolation": "isolation",
    "RemovedWords": "removed_words", "RemovedDocuments": "removed_documents", "Tag": "tag", "Facts": "facts",
    "Rule": "rule",
}  # fmt: skip
_KNOWLEDGE_FIELDS = {"barred": "excluded_topics", "held": "positions", "gathered": "target_topics"}
_STATE_FIELDS = {
    "means": "mean_counts", "ages": "averaged_sweep_counts", "exploring": "is_warming_up", "held": "assigned_bugs",
    "arranged": "has_fixed_bugs", "stale": "is_stale", "guided": "uses_signatures",
}  # fmt: skip
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def migrate_model(header: Record, read_member: Callable[[str], bytes]) -> SavedModel:
    content, kind = json.loads(read_member("model.json")), _MODEL_KINDS[header["model"]]
    decoder = _Decoder(read_member)
    data, settings = decoder.decode(content["data"]), decoder.decode(content["settings"])
    if kind == "topic_model":
        data, settings = _migrate_corpus(data), {"start": None} | settings
    else:
        data = {**data, "details": ({}, {}, "", ())}
    decoder.decode_knowledge(content["knowledge"], data.metadata if kind == "topic_model" else None)
    states: list[Record | None] = [decoder.decode_state(state, kind) for state in content["states"]]
    model = SavedModel(kind, data, settings, decoder.decode(content["steps"]), states, content["cursor"])

    # A round trip through the current schema checks every type.
    members: dict[str, bytes] = {}
    encoded = encode_model(model, Writer(lambda name, read: members.update({name: read()})))
    return decode_model(encoded, Reader(members.__getitem__))


def decode_journal(content: Record) -> tuple[Record, list[Record]]:
    """The settings and steps of a journal, which held no states."""
    decoder = _Decoder(base64.b64decode)
    decoder.decode_knowledge(content["knowledge"], None)
    return decoder.decode(content["settings"]), [vars(step) for step in decoder.decode(content["steps"])]


def _migrate_corpus(values: Any) -> Corpus:
    config, metadata = PreprocessingConfig(**values["preparation"], tokenizer_version=1), values["metadata"]
    passage_columns = [name for name in ("passage_", "passage") if config.passage_length and name in metadata]
    source_rows = np.cumsum(metadata[passage_columns[0]].to_numpy() == 0) - 1 if passage_columns else None
    is_labeled = not metadata.columns.empty  # these versions did not record it
    arrays = values["words"], values["document_starts"], values["sentence_starts"]
    return Corpus(
        values["vocabulary"],
        *arrays,
        metadata,
        config,
        values["texts"],
        values["dropped"],
        None,
        source_rows,
        [],
        is_labeled,
    )


def _decompress(data: bytes, dtype: str, shape: Any) -> Array:
    create_decompressor = zstd.ZstdDecompressor if data.startswith(_ZSTD_MAGIC) else zlib.decompressobj  # version 1
    return decompress_array(data, dtype, tuple(shape), create_decompressor)


class _Decoder:
    def __init__(self, read_member: Callable[[str], bytes]) -> None:
        self._read_member = read_member
        self._knowledge: list[Any] = []
        self._unusable_ids: set[int] = set()

    def decode_knowledge(self, entries: list[Any], metadata: pd.DataFrame | None) -> None:
        for class_name, encoded in entries:
            fields = {_KNOWLEDGE_FIELDS.get(name, name): value for name, value in self.decode(encoded).items()}
            item = KNOWLEDGE_SCHEMAS[_KNOWLEDGE_KINDS[class_name]][0].from_fields(columns=None, **fields)
            if isinstance(item, Rule) and metadata is not None:
                item = self._bind_rule(item, metadata)
            self._knowledge.append(item)

    def _bind_rule(self, rule: Rule, metadata: pd.DataFrame) -> Rule:
        if missing := set(rule.list_column_names()) - set(map(str, metadata.columns)):
            warnings.warn(
                f"The column {min(missing)!r} was renamed or dropped before this model was saved. "
                f"The topics are intact, but this rule is retracted; add it again with the new name: {rule}",
                stacklevel=2,
            )
            self._unusable_ids.add(id(rule))
            return rule
        return rule.bind_columns(metadata)

    def decode_state(self, encoded: Any, kind: str) -> Record:
        state = {_STATE_FIELDS.get(name, name): self.decode(value) for name, value in encoded["dict"]}
        if kind == "topic_model":
            knowledge = [item for item in state["knowledge"] if id(item) not in self._unusable_ids]
            state = (
                {"method": "gibbs", "trace": [], "is_warming_up": False, "prior_parameters": None}
                | {"pending_sweeps": {}}
                | {"settled_sweep": state["sweeps"], "code_counts": None, "code_prior": None, "code_row_count": 0}
                | state
                | {"knowledge": knowledge}
            )
        else:
            state["unused_names"] = {}
        return {
            name: CompressedArray.from_array(value) if isinstance(value, np.ndarray) else value
            for name, value in state.items()
        }

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(item) if isinstance(item, list | dict) else item for item in value]
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        match tag:
            case "array" | "indices":
                array = _decompress(self._read_member(content[2]), *content[:2])
                return array if tag == "array" else Indices(array.cumsum())
            case "packed":
                return PackedAssignments.from_array(_decompress(base64.b64decode(content[0]), "<i2", content[1:]))
            case "knowledge":
                return self._knowledge[content]
            case "held":
                return KnowledgeReference(content)
            case "step":
                return SimpleNamespace(self.decode(content), is_joined=False)
            case "objects":
                return np.fromiter(self.decode(content), object, len(content))
            case "table":
                index, names, columns = content
                return assemble_table([*map(self._decode_column, columns)], *map(self._decode_index, (index, names)))
        return decode_tagged(tag, self.decode(content))

    def _decode_index(self, content: Any) -> Any:
        names = self.decode(content["names"])
        if "range" in content:
            return pd.RangeIndex(*content["range"]).set_names(names)
        return assemble_index([self._decode_column(level) for level in content["levels"]], names)

    def _decode_column(self, content: Any) -> Any:
        if "codes" in content:
            categories = pd.Index(self._decode_column(content["categories"]))
            return pd.Series(pd.Categorical.from_codes(self.decode(content["codes"]), categories, content["ordered"]))
        values, dtype = self.decode(content["values"]), content["dtype"]
        if zone := re.search(r"tzfile\('(?:.*zoneinfo/)?(\w[\w/+-]*)'\)", dtype or ""):
            return pd.Series(pd.to_datetime(values, utc=True)).dt.tz_convert(zone[1])
        try:
            return pd.Series(values, dtype=dtype)
        except TypeError:  # the dtype's name does not parse, as with most time zones from dateutil
            return pd.Series(values)
