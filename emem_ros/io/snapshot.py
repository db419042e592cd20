"""A whole memory as `snapshot` lines: its store, compressed and cut into parts.

Being the store itself, a snapshot holds all that was learned, and opens in later releases as a store does.
"""

from __future__ import annotations

import base64
import hashlib
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_ros.common.errors import InputError, StoreError
from emem_ros.common.files import DATABASE_MAGIC
from emem_ros.io.fields import Fields
from emem_ros.memory.memory import Memory
from emem_ros.memory.storage.replay_ledger import TIMELESS

PART_BYTES = 2**19  # before compression
MOST_EXPANSION = 200  # a store is 2 to 20 times its compressed size, and a run of zeros 1,000 times
ANY_EXPANSION_BYTES = 32 * 2**20


@dataclass(frozen=True)
class SnapshotPart:
    sha256: str  # of the whole store
    part: int
    parts: int
    data: bytes


def snapshot_lines(store: Path) -> Iterator[dict[str, Any]]:
    checksum = hashlib.sha256()
    for block in _blocks(store):
        checksum.update(block)
    parts = -(-store.stat().st_size // PART_BYTES)
    for part, block in enumerate(_blocks(store), start=1):
        data = base64.b64encode(zlib.compress(block)).decode()
        yield {"type": "snapshot", "sha256": checksum.hexdigest(), "part": part, "parts": parts, "data": data}


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(PART_BYTES), b"")


def parse_snapshot(fields: Fields) -> SnapshotPart:
    try:
        data = base64.b64decode(fields.text("data"), validate=True)
    except InputError:
        raise
    except ValueError:
        raise fields.error("data", "is not base64: the snapshot is damaged") from None
    part, parts = int(fields.number("part")), int(fields.number("parts"))
    if not 1 <= part <= parts:
        raise fields.error("part", f"must be from 1 to `parts`, which is {parts}, not {part}")
    return SnapshotPart(fields.text("sha256"), part, parts, data)


class Restorer:
    """Gathers a snapshot's parts, in any order, and restores it whole or not at all."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._parts: dict[int, SnapshotPart] = {}
        self._compressed_bytes = 0

    def take(self, part: SnapshotPart) -> None:
        fingerprint = part.sha256.encode()
        if self._memory.has_played(TIMELESS, fingerprint):
            return
        if self._memory.latest is not None or self._memory.places():
            raise InputError("type: a snapshot restores a whole memory, so it needs an empty one: give a new --db")
        if part.part not in self._parts:
            self._compressed_bytes += len(part.data)
        self._parts[part.part] = part
        if len(self._parts) * PART_BYTES > ANY_EXPANSION_BYTES + MOST_EXPANSION * self._compressed_bytes:
            raise InputError(
                f"data: unpacks to more than the limit of {MOST_EXPANSION} times its size: it is no memory"
            )
        if len(self._parts) >= part.parts:
            self._restore(part.sha256)

    def check_whole(self) -> None:
        for part in self._parts.values():
            raise InputError(f"parts: the snapshot above has only {len(self._parts)} of its {part.parts} parts")

    def _restore(self, sha256: str) -> None:
        parts = [part.data for _, part in sorted(self._parts.items())]
        self._parts, self._compressed_bytes, checksum = {}, 0, hashlib.sha256()
        for data in parts:
            checksum.update(_inflated(data))
        if checksum.hexdigest() != sha256:
            raise InputError("data: does not fit `sha256`: the snapshot is damaged")
        if not _inflated(parts[0]).startswith(DATABASE_MAGIC):
            raise InputError("data: is not a memory")
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "snapshot")
            with store.open("wb") as file:
                file.writelines(map(_inflated, parts))
            try:
                with Memory.open(store) as unpacked:  # noted here, so that no kill can part the note from the snapshot
                    unpacked.note_played(TIMELESS, sha256.encode())
                self._memory.restore(store)
            except StoreError as error:
                raise InputError(f"data: {str(error).replace(str(store), 'the snapshot')}") from None


def _inflated(data: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, PART_BYTES)
    except zlib.error:
        return b""  # the checksum will say so
