"""Whole copies of a store, out and in. A copy that fails leaves nothing behind."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from emem_ros.common.errors import StoreError
from emem_ros.memory.storage.lock import take_lock
from emem_ros.memory.storage.store import Store, explained


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.touch()
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"cannot write {path}: {explained(error)}") from error
    finally:
        for leftover in (partial, Path(f"{partial}-wal"), Path(f"{partial}-shm"), Path(f"{partial}-journal")):
            if os.path.lexists(leftover):
                leftover.unlink()


def back_up(store: Store, path: Path) -> None:
    if Path(f"{path}.lock").exists():
        take_lock(path, None).close()  # a store that is being written is not replaced
    with replacing(path) as partial:
        with closing(sqlite3.connect(partial)) as copy:
            store.copy_to(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on read-only media too
            copy.execute("VACUUM")  # what was forgotten still lies in free pages
            if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise StoreError(f"cannot back up {store.path}: it is damaged ({verdict})")
        for side_file in (f"{path}-wal", f"{path}-shm"):  # the old file's log would be applied to the new one
            Path(side_file).unlink(missing_ok=True)


def restore(store: Store, path: Path) -> None:
    """`path` is opened for writing, which checks it and brings it up to this format."""
    with closing(Store(path)) as source:
        source.commit()
        store.commit()
        store.copy_from(source)
