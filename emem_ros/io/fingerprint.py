"""What a line of a log says, in a few bytes. They are stored, so a field that is added later must not change them."""

from __future__ import annotations

import hashlib
from typing import Any

from emem_ros.common.names import name_key
from emem_ros.memory.storage.replay_ledger import TIMELESS
from emem_ros.model.records import Correction, Place

_NAMES = {"label", "place", "name", "room", "target", "belongs_in", "inspected"}


def fingerprint(record: Any) -> tuple[float, bytes]:
    """With the time that it is filed under. Places and corrections outlast the retention period, and so must theirs."""
    digest = hashlib.blake2b(repr(_content(record)).encode(), digest_size=12).digest()
    return TIMELESS if isinstance(record, Place | Correction) else record.t, digest


def _content(value: Any, name: str = "") -> Any:
    """Only the fields that have a value."""
    if hasattr(value, "__dataclass_fields__"):
        parts = ((key, getattr(value, key)) for key in value.__dataclass_fields__)
        return [(key, _content(part, key)) for key, part in parts if part or (part == () and key == "boxes")]
    if isinstance(value, list | tuple):
        return [_content(item, name) for item in value]
    if name in ("depth", "color") and not isinstance(value, str):
        return value.name  # the log and its images may have been moved
    return name_key(value) if name in _NAMES else value
