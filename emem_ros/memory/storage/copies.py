"""Whole copies of a store, out and in. A copy that fails leaves nothing behind."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from emem_ros.common.errors import StoreError
from emem_ros.common.files import replacing
from emem_ros.memory.storage.damage import verify
from emem_ros.memory.storage.lock import take_lock
from emem_ros.memory.storage.seal import StoreFile
from emem_ros.memory.storage.store import Store, explained


def back_up(store: Store, path: Path) -> None:
    """The copy is one file, which opens on read-only media too, and has no free pages with what was forgotten."""
    verify(store)
    if path.exists() and not path.is_file():
        raise StoreError(f"cannot write {path}: a backup has to be a plain file")
    if Path(f"{path.resolve()}.lock").exists():
        take_lock(path, None).close()  # a store that is being written is not replaced
    with replacing(path, even_a_database=True) as partial:
        try:
            store.compact_into(partial)
        except sqlite3.Error as error:
            raise StoreError(f"cannot write {path}: {explained(error)}") from error
        StoreFile.of(partial, writable=True).seal()
        for side_file in ("wal", "shm"):  # the old file's log would be applied to the new one
            Path(f"{path.resolve()}-{side_file}").unlink(missing_ok=True)


def restore(store: Store, path: Path) -> None:
    """`path` is opened for writing, which checks it and brings it up to this format."""
    with closing(Store(path)) as source:
        source.commit()
        store.commit()
        store.copy_from(source)
