"""Files that a command writes for the user."""

from __future__ import annotations

from pathlib import Path

from emem_ros.common.errors import InputError
from emem_ros.common.files import is_database

_KINDS = {"HTML": ((".html", ".htm"), b"<!doctype html"), "JSON": ((".json",), b"{\n")}  # suffixes, and how ours start


def check_output(option: str, path: Path, kind: str) -> None:
    """Refuses to replace any file but one of the `kind` that is about to be written: HTML or JSON."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{option}: {path} must be a file in a folder that exists")
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(16).lower()
    suffixes, ours = _KINDS[kind]
    if is_database(path):
        raise InputError(f"{option}: {path} is a memory or another database, and would be lost: name another file")
    if start and path.suffix.lower() not in suffixes and not start.startswith(ours):
        raise InputError(f"{option}: {path} exists and is not {kind}: remove it, or name another file")
