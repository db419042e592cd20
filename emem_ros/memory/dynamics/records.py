"""Where what was learned is kept between runs, and the bounded cache in front of it.

A record's kind, its fields' names and the grids of its arrays are part of the store's format. A new field with a
default reads old records; any other change needs a new `FORMAT`, and a way to read the old one.
"""

from __future__ import annotations

import json
import struct
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from emem_ros.common.errors import StoreError

FORMAT = 1
_HEADER = struct.Struct("<HI")  # the format, and the length of the JSON that follows; raw arrays come after that
_DTYPES = ("<f8", "<f4", "<f2")
_RETIRED = ("changed_at", "calm", "surprise", "brier")  # stored keys that nothing reads
_STORED_AS = {"inactive": "lull"}  # fields whose stored key is another word
_FIELD_OF = {key: name for name, key in _STORED_AS.items()}
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class KeyValueStore(Protocol):
    """Bytes by key. A `get` sees every earlier `put`, committed or not."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...

    def delete(self, key: str) -> None: ...

    def keys(self, prefix: str) -> list[str]: ...


class DictStore:
    """A store that lasts as long as the process."""

    def __init__(self) -> None:
        self.values: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self.values.get(key)

    def put(self, key: str, value: bytes) -> None:
        self.values[key] = value

    def delete(self, key: str) -> None:
        self.values.pop(key, None)

    def keys(self, prefix: str) -> list[str]:
        return [key for key in self.values if key.startswith(prefix)]


def pack(fields: dict[str, Any]) -> bytes:
    """JSON values and float arrays, bit for bit."""
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    plain = {_STORED_AS.get(name, name): value for name, value in fields.items() if name not in arrays}
    layout = [(name, _DTYPES.index(array.dtype.str), array.shape) for name, array in arrays.items()]
    text = _JSON.encode([plain, layout]).encode()
    return b"".join([_HEADER.pack(FORMAT, len(text)), text, *(array.tobytes() for array in arrays.values())])


def unpack(blob: bytes) -> dict[str, Any]:
    version, length = _HEADER.unpack_from(blob)
    if version != FORMAT:
        raise StoreError(f"what this memory learned is in format {version}, and this version reads format {FORMAT}")
    offset = _HEADER.size + length
    fields, layout = json.loads(blob[_HEADER.size : offset])
    for name, dtype, shape in layout:
        fields[name] = np.frombuffer(blob, _DTYPES[dtype], int(np.prod(shape)), offset).reshape(shape).copy()
        offset += fields[name].nbytes
    return {_FIELD_OF.get(key, key): value for key, value in fields.items() if key not in _RETIRED}


def rename_key(values: dict[str, Any], old: str, new: str | None) -> None:
    """With no new key, the value goes."""
    if (value := values.pop(old, None)) is not None and new is not None:
        values[new] = value


Record = TypeVar("Record")


class Records(Generic[Record]):
    """One kind of dataclass in a store, loaded when first needed."""

    def __init__(self, store: KeyValueStore, prefix: str, kind: Callable[..., Record], capacity: int) -> None:
        self._store, self._prefix, self._kind, self._capacity = store, prefix, kind, capacity
        self._cache: OrderedDict[str, Record | None] = OrderedDict()
        self._changed: dict[str, Record] = {}

    def get(self, name: str) -> Record | None:
        """The record, to read. Reading never writes to the store."""
        if name in self._changed:
            return self._changed[name]
        if name in self._cache:
            self._cache.move_to_end(name)
            return self._cache[name]
        return self._remember(name, self._load(name))

    def edit(self, name: str) -> Record:
        """The record, to change; a blank one if there was none."""
        record = self.get(name)
        return self.set(name, self._kind() if record is None else record)

    def set(self, name: str, record: Record) -> Record:
        self._changed[name] = record
        return record

    def delete(self, name: str) -> None:
        self._changed.pop(name, None)
        self._cache.pop(name, None)
        self._store.delete(self._prefix + name)

    def rename(self, old: str, new: str | None) -> None:
        """With no new name, the record goes."""
        if new is not None and (record := self.get(old)) is not None:
            self.set(new, record)
        self.delete(old)

    def names(self, start: str = "") -> list[str]:
        stored = {key[len(self._prefix) :] for key in self._store.keys(self._prefix + start)}
        return sorted(stored.union(name for name in self._changed if name.startswith(start)))

    def save(self) -> None:
        for name, record in self._changed.items():
            self._store.put(self._prefix + name, pack(vars(record)))
            self._remember(name, record)
        self._changed.clear()

    def save_if_full(self) -> None:
        """Bounds the RAM of a caller that seldom saves. Call it while no record is being edited."""
        if len(self._changed) > self._capacity:
            self.save()

    def _load(self, name: str) -> Record | None:
        blob = self._store.get(self._prefix + name)
        try:
            return None if blob is None else self._kind(**unpack(blob))
        except (ValueError, TypeError, IndexError, struct.error) as error:
            raise StoreError(f"what was learned about {self._prefix + name!r} is damaged: {error}") from error

    def _remember(self, name: str, record: Record | None) -> Record | None:
        self._cache[name] = record
        if len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return record


class RecordCache:
    """All the kinds of record that share a store."""

    def __init__(self, store: KeyValueStore) -> None:
        self._store = store
        self._kinds: list[Records[Any]] = []

    def records(self, name: str, kind: Callable[..., Record], capacity: int) -> Records[Record]:
        self._kinds.append(Records(self._store, f"{name}/", kind, capacity))
        return self._kinds[-1]

    def save(self) -> None:
        for records in self._kinds:
            records.save()

    def save_if_full(self) -> None:
        for records in self._kinds:
            records.save_if_full()
