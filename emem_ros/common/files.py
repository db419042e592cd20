"""Files that appear whole or not at all, and never in the place of a memory."""

from __future__ import annotations

import fcntl
import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from emem_ros.common.errors import InputError, StoreError

DATABASE_MAGIC = b"SQLite format 3\0"


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(DATABASE_MAGIC)) == DATABASE_MAGIC


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path, *, even_a_database: bool = False) -> Iterator[Path]:
    """An empty file to write, which takes the place of `path` once it is whole and on disk.

    It is removed if that fails, and so is all else whose name starts with its own. After a kill the next try does so.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file in it")
    if path.exists() and not path.is_file():  # a pipe or a terminal
        yield path
        return
    if not even_a_database and is_database(path):
        raise InputError(f"{path} is a memory or another database, and would be lost: name another file")
    target = path.resolve()
    partial = target.with_name(f".{target.name}.partial")
    try:
        with partial.open("ab") as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                held.truncate(0)
                _remove_scratch(partial)
                if target.exists():
                    shutil.copymode(target, partial)
                yield partial
                os.fsync(held.fileno())
                partial.replace(target)
            except BaseException:
                partial.unlink(missing_ok=True)
                raise
            finally:
                _remove_scratch(partial)
        sync_folder(target.parent)
    except BlockingIOError:
        raise StoreError(f"cannot write {path}: another process is writing it") from None
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror or error}") from error


def sync_folder(folder: Path) -> None:
    """A file's new name is on disk only once its folder is. Some file systems cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_scratch(partial: Path) -> None:
    for path in partial.parent.glob(f"{glob.escape(partial.name)}?*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
