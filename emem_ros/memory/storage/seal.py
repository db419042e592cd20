"""Checksums of a closed store's pages. SQLite has none, and reads a zeroed sector as other answers.

The last writer appends them after the last page, where SQLite does not look, and the next one cuts them off before it
writes. So a store that is open for writing, or whose writer was killed, has no seal.
"""

from __future__ import annotations

import os
import struct
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path

from emem_ros.memory.storage.schema import FORMAT

_MARK = b"EMEMSEAL"
_FOOTER = struct.Struct("<II8s")  # a page's bytes, the number of pages, the mark
_HEADER = struct.Struct(">16xH10xI28xI")  # of SQLite's: a page's bytes, the number of pages, `user_version`
_CHUNK_BYTES = 2**20  # a multiple of every page size
_files: weakref.WeakValueDictionary[tuple[int, int], StoreFile] = weakref.WeakValueDictionary()


def identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino


class StoreFile:
    """A store's bytes. Closing any descriptor of a file drops all the locks that SQLite has on it in this process.

    So a file's connections share one of these, and it closes once the last of them has let go of it.
    """

    def __init__(self) -> None:
        self._descriptors: dict[bool, int] = {}
        weakref.finalize(self, _close, self._descriptors)

    @staticmethod
    def of(path: Path, writable: bool) -> StoreFile:
        status = path.stat()
        file = _files.setdefault((status.st_dev, status.st_ino), StoreFile())
        if writable not in file._descriptors:
            file._descriptors[writable] = os.open(path, os.O_RDWR if writable else os.O_RDONLY)
        return file

    @property
    def _descriptor(self) -> int:
        return self._descriptors[max(self._descriptors)]

    def damaged_pages(self) -> list[range] | None:
        """The bytes of the pages that are not as they were sealed; None if there is no seal."""
        if (seal := self._read_seal()) is None:
            return None
        page_bytes, sums = seal
        pairs = zip(sums, self._checksums(page_bytes, len(sums)), strict=False)
        damaged = [range(n * page_bytes, (n + 1) * page_bytes) for n, (then, now) in enumerate(pairs) if then != now]
        return None if damaged and self._read_seal() != seal else damaged  # a writer has begun meanwhile

    def seal(self) -> None:
        """The write-ahead log has to be empty. An earlier format gets none: its release would write past it."""
        page_bytes, pages, version = _HEADER.unpack(self._read(0, _HEADER.size))
        if version != FORMAT:
            return
        page_bytes = 65536 if page_bytes == 1 else page_bytes
        sums = struct.pack(f"<{pages}I", *self._checksums(page_bytes, pages))
        os.ftruncate(self._descriptor, page_bytes * pages)
        os.pwrite(self._descriptor, sums + _FOOTER.pack(page_bytes, pages, _MARK), page_bytes * pages)
        os.fsync(self._descriptor)

    def unseal(self) -> None:
        if seal := self._read_seal():
            os.ftruncate(self._descriptor, seal[0] * len(seal[1]))
            os.fsync(self._descriptor)

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        size = os.fstat(self._descriptor).st_size if size is None else size
        for start in range(0, size, _CHUNK_BYTES):
            yield os.pread(self._descriptor, min(_CHUNK_BYTES, size - start), start)

    def _read_seal(self) -> tuple[int, tuple[int, ...]] | None:
        end = os.fstat(self._descriptor).st_size - _FOOTER.size
        page_bytes, pages, mark = _FOOTER.unpack(self._read(max(0, end), _FOOTER.size))
        if mark != _MARK or end != (page_bytes + 4) * pages:
            return None
        return page_bytes, struct.unpack(f"<{pages}I", self._read(page_bytes * pages, 4 * pages))

    def _read(self, start: int, size: int) -> bytes:
        return os.pread(self._descriptor, size, start).ljust(size, b"\0")

    def _checksums(self, page_bytes: int, pages: int) -> Iterator[int]:
        for chunk in self.chunks(page_bytes * pages):
            for start in range(0, len(chunk), page_bytes):
                yield zlib.crc32(chunk[start : start + page_bytes])


def _close(descriptors: dict[bool, int]) -> None:
    for descriptor in descriptors.values():
        os.close(descriptor)
