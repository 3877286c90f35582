"""A file of the pipeline's own objects: JSON for their structure, and their arrays to be mapped.

Unlike a pickle, it can only make instances of this app's engine and pipeline, and calls nothing.
"""

import json
import mmap
import struct
import zlib
from array import array
from collections.abc import Buffer, Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple
from uuid import UUID

import numpy as np

from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.threads import side_by_side

_OWN_MODULES = tuple(f"django_jaccard_rec.{name}" for name in ("engine.", "pipeline.", "scoring"))
_FOOTER = struct.Struct("<QI")  # Where the JSON starts, and the checksum of all before the footer.
_ALIGNMENT = 64
_BYTES_PER_READ = 1 << 20
_PLAIN = (str, int, float, bool, type(None))


class Encoded:
    """`root`, ready to write. The `known` objects are not written, only referred to."""

    def __init__(self, root: object, known: Sequence[object]) -> None:
        self.size = 0  # Of the arrays, in bytes.
        self._known = known
        self._arrays: list[Array] = []
        self._nodes: list[Any] = []
        self._seen: dict[int, tuple[int, object]] = {}  # Holds each object, so that no id recurs.
        self._encode(root)

    def write(self, file: BinaryIO, threads: int) -> None:
        pieces = [*_padded(flat) for flat in self._arrays]
        pieces.append(json.dumps(self._nodes).encode())
        _, checksum = side_by_side(
            lambda: file.writelines(pieces), lambda: _checksum(pieces), threads
        )
        file.write(_FOOTER.pack(self.size, checksum))

    def _encode(self, value: Any) -> Any:
        """A plain value as it is, and any other as a list with the number of its node."""
        value = value.item() if isinstance(value, np.generic) else value
        if type(value) in _PLAIN:
            return value
        if id(value) not in self._seen:
            self._nodes.append(self._node(value))
            self._seen[id(value)] = len(self._nodes) - 1, value
        return [self._seen[id(value)][0]]

    def _node(self, value: Any) -> list[Any]:
        kind = type(value)
        for position, other in enumerate(self._known):
            if type(other) is kind and other == value:
                return ["known", position]
        if kind is np.ndarray:
            start, flat = self.size, np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            self._arrays.append(flat)
            self.size += len(flat) + _padding(flat)
            return ["array", value.dtype.str, value.shape, start]
        if kind is array:
            return ["growing", value.typecode, self._encode(np.asarray(value))]
        if kind is UUID:
            return ["uuid", value.hex]
        if kind in (list, tuple):
            return [kind.__name__, self._members(value)]
        entries = (
            [self._members(list(value)), self._members(list(value.values()))]
            if isinstance(value, dict)
            else None
        )
        if kind is dict:
            return ["dict", entries]
        if not kind.__module__.startswith(_OWN_MODULES):
            raise TypeError(f"A {kind.__qualname__} cannot be kept between runs.")
        if isinstance(value, tuple):
            return ["record", kind.__module__, kind.__name__, self._members(value)]
        state = {name: self._encode(each) for name, each in (value.__getstate__() or {}).items()}
        return ["object", kind.__module__, kind.__name__, state, entries]

    def _members(self, values: Sequence[Any]) -> list[Any]:
        """Long lists are mostly of one type, and are then not walked in Python."""
        kinds = set(map(type, values))
        if kinds == {int}:
            with suppress(OverflowError):
                return ["integers", self._encode(np.fromiter(values, np.int64, len(values)))]
        if kinds == {UUID}:
            return ["uuids", [value.hex for value in values]]
        if kinds.issubset(_PLAIN):
            return ["plain", values]
        return ["mixed", list(map(self._encode, values))]


class Decoded(NamedTuple):
    root: Any
    mapping: mmap.mmap

    def release(self) -> None:
        """Take the arrays out of memory until they are next used. Any change to them is lost."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)


def read(file: BinaryIO, known: Sequence[object]) -> Decoded:
    """What was written. Its arrays may be changed, in memory only. `ValueError` if damaged."""
    end = file.seek(0, 2) - _FOOTER.size
    if end < 0:
        raise ValueError("The file is cut short.")
    file.seek(0)
    # Read rather than mapped, so that only the arrays in use take up memory.
    checksum = _checksum(
        file.read(min(_BYTES_PER_READ, end - start)) for start in range(0, end, _BYTES_PER_READ)
    )
    nodes_start, expected = _FOOTER.unpack(file.read())
    if checksum != expected:
        raise ValueError("The file is damaged.")
    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    made: list[Any] = []
    for node in json.loads(data[nodes_start:end]):
        made.append(_make(node, made, known, data))
    return Decoded(made[-1], data)


def _make(node: list[Any], made: list[Any], known: Sequence[object], data: mmap.mmap) -> Any:
    members = partial(_members, made)
    match node:
        case ["known", position]:
            return known[position]
        case ["array", dtype, shape, start]:
            return np.ndarray(shape, _plain_type(dtype), data, start)
        case ["growing", typecode, [number]]:
            return array(typecode, made[number].tobytes())
        case ["uuid", text]:
            return UUID(text)
        case ["list", values]:
            return members(values)
        case ["tuple", values]:
            return tuple(members(values))
        case ["dict", entries]:
            return dict(zip(*map(members, entries), strict=True))
        case ["record", module, name, values]:
            return tuple.__new__(_own_class(module, name), members(values))
        case ["object", module, name, state, entries]:
            instance = (dict if entries else object).__new__(_own_class(module, name))
            vars(instance).update(zip(state, members(["mixed", state.values()]), strict=True))
            if entries:
                instance.update(zip(*map(members, entries), strict=True))
            return instance
    raise ValueError(f"Unknown node {node[0]!r}.")


def _members(made: list[Any], encoded: list[Any]) -> list[Any]:
    kind, values = encoded
    if kind == "integers":
        return made[values[0]].tolist()  # type: ignore[no-any-return]
    if kind == "uuids":
        return list(map(UUID, values))
    return values if kind == "plain" else [made[v[0]] if type(v) is list else v for v in values]


def _own_class(module: str, name: str) -> Any:
    found = getattr(import_module(module), name, None) if module.startswith(_OWN_MODULES) else None
    if not (isinstance(found, type) and found.__module__.startswith(_OWN_MODULES)):
        raise ValueError(f"{module}.{name} is not one of this app's classes.")
    return found


def _checksum(pieces: Iterable[Buffer]) -> int:
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    return checksum


def _padded(flat: Array) -> tuple[Any, bytes]:
    return flat, bytes(_padding(flat))


def _padding(flat: Array) -> int:
    return -len(flat) % _ALIGNMENT


def _plain_type(name: str) -> np.dtype[Any]:
    if np.dtype(name).hasobject:
        raise ValueError("An array of objects would be one of addresses.")
    return np.dtype(name)
