"""Which node writes a store, found out without writing anything."""

from __future__ import annotations

import fcntl
import json
from pathlib import Path


def holding_node(path: Path) -> str | None:
    """The namespace of the memory node that holds the store's lock, if one does."""
    try:
        with Path(f"{path.resolve()}.lock").open(encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                owner: str | None = json.load(file).get("owner")
                return owner
    except (OSError, ValueError):
        pass
    return None
