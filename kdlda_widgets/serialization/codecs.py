"""The building blocks of the schema. A codec checks a value's type both when it is written and when it is read."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .arrays import ArrayStore, CompressedArray, compute_digest
from .cells import decode_cell, encode_cell
from .tables import decode_table, encode_table


class Writer:
    """Receives the binary members of a file. Their names follow from their content, so each is stored once."""

    def __init__(self, write_member: Callable[[str, Callable[[], bytes]], None]) -> None:
        self.write_member = write_member
        self.knowledge_indices: dict[str, int] = {}  # by JSON: an item is listed once, however many states hold it
        self.knowledge: list[Any] = []
        self._cache: dict[int, tuple[Any, Any]] = {}
        self._previous_cache: dict[int, tuple[Any, Any]] = {}

    def encode_once(self, value: Any, encode: Callable[[], Any]) -> Any:
        """Encode an immutable object, unless this or the previous checkpoint has done so."""
        if id(value) not in self._cache:
            self._cache[id(value)] = self._previous_cache.get(id(value)) or (value, encode())
        return self._cache[id(value)][1]

    def start_checkpoint(self) -> None:
        self._previous_cache, self._cache = self._cache, {}

    def write_arrow_file(self, data: bytes) -> str:
        self.write_member(name := f"{compute_digest(data)}.arrow", lambda: data)
        return name


class Reader:
    def __init__(self, read_member: Callable[[str], bytes]) -> None:
        self._read_member, self.store = read_member, ArrayStore()
        self.knowledge: list[Any] = []

    def read_member(self, name: str) -> bytes:
        if compute_digest(data := self._read_member(name)) != name.partition(".")[0]:
            raise ValueError(f"The member {name} does not match its checksum.")
        return data


class Codec(NamedTuple):
    encode: Callable[[Any, Writer], Any]
    decode: Callable[[Any, Reader], Any]


def _create_scalar_codec(name: str, *types: type) -> Codec:
    def check(value: Any, _: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
            raise ValueError(f"expected {name}, found {str(value)[:40]!r}")
        return value

    return Codec(check, check)


INTEGER, STRING = _create_scalar_codec("an integer", int), _create_scalar_codec("a string", str)
BOOLEAN, _NUMBER = _create_scalar_codec("a boolean", bool), _create_scalar_codec("a number", int, float)
CELL = Codec(lambda value, _: encode_cell(value), lambda content, _: decode_cell(content))
FLOAT = Codec(
    lambda value, writer: encode_cell(_NUMBER.encode(value, writer)),
    lambda content, reader: _NUMBER.decode(decode_cell(content), reader),
)
TABLE = Codec(
    lambda table, writer: encode_table(table, writer.write_arrow_file),
    lambda content, reader: decode_table(content, reader.read_member),
)


def create_optional(codec: Codec) -> Codec:
    return Codec(
        lambda value, writer: None if value is None else codec.encode(value, writer),
        lambda content, reader: None if content is None else codec.decode(content, reader),
    )


def create_converted(codec: Codec, to_plain: Callable[[Any], Any], from_plain: Callable[[Any], Any]) -> Codec:
    return Codec(
        lambda value, writer: codec.encode(to_plain(value), writer),
        lambda content, reader: from_plain(codec.decode(content, reader)),
    )


def create_cached(codec: Codec) -> Codec:
    return codec._replace(encode=lambda value, writer: writer.encode_once(value, lambda: codec.encode(value, writer)))


def _check_sequence(values: Any) -> Any:
    if not isinstance(values, list | tuple):
        raise ValueError(f"expected a list, found {str(values)[:40]!r}")
    return values


def create_list(codec: Codec, container: type = list) -> Codec:
    def convert(function: Callable[[Any, Any], Any], values: Any, context: Any) -> list[Any]:
        if codec is STRING and set(map(type, _check_sequence(values))) <= {str}:  # texts and vocabularies are long
            return list(values)
        return [function(value, context) for value in _check_sequence(values)]

    return Codec(
        lambda values, writer: convert(codec.encode, values, writer),
        lambda content, reader: container(convert(codec.decode, content, reader)),
    )


def create_tuple(*codecs: Codec) -> Codec:
    return Codec(
        lambda values, writer: [codec.encode(value, writer) for codec, value in zip(codecs, values, strict=True)],
        lambda content, reader: tuple(codec.decode(item, reader) for codec, item in zip(codecs, content, strict=True)),
    )


def create_mapping(key: Codec, value: Codec) -> Codec:
    """A dict as a list of pairs, since JSON's keys are only strings."""
    return create_converted(create_list(create_tuple(key, value)), lambda mapping: list(dict(mapping).items()), dict)


def create_record(fields: Mapping[str, Codec]) -> Codec:
    """A dict with exactly these keys."""

    def convert(direction: int, values: Any, context: Any) -> dict[str, Any]:
        if set(values) != set(fields):
            raise ValueError(f"the fields {sorted(set(values) ^ set(fields))} are missing or unknown")
        converted = {}
        for name, codec in fields.items():
            try:
                converted[name] = codec[direction](values[name], context)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from error
        return converted

    return Codec(lambda values, writer: convert(0, values, writer), lambda content, reader: convert(1, content, reader))


def create_object(create: Callable[..., Any], fields: Mapping[str, Codec]) -> Codec:
    """An object as a record of the attributes that `fields` names."""
    record = create_record(fields)
    return create_converted(record, lambda item: {name: getattr(item, name) for name in fields}, lambda v: create(**v))


def _encode_array(array: Any, writer: Writer) -> Any:
    compressed = array if isinstance(array, CompressedArray) else CompressedArray.from_array(array)
    writer.write_member(name := f"{compressed.digest}.zst", compressed.read)
    return {"dtype": compressed.dtype, "shape": list(compressed.shape), "file": name}


def _decode_array(content: Any, reader: Reader) -> CompressedArray:
    data, digest = reader.read_member(content["file"]), content["file"].partition(".")[0]
    shape = create_list(INTEGER, tuple).decode(content["shape"], reader)
    return CompressedArray(STRING.decode(content["dtype"], reader), shape, digest, len(data), lambda: data)


ARRAY = Codec(_encode_array, lambda content, reader: _decode_array(content, reader).decompress())
# An array of a history state, which stays compressed until an undo needs it.
STORED_ARRAY = Codec(_encode_array, lambda content, reader: reader.store.add(_decode_array(content, reader)))
