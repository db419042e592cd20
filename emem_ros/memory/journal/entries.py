"""Writes changes into the journal, with the notices that they give rise to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from emem_ros.memory.appearance.intake import of_listed
from emem_ros.memory.journal.watching import Watcher
from emem_ros.memory.parts import Parts
from emem_ros.model.answers import Change


def enter(parts: Parts, changes: Sequence[Change]) -> list[Change]:
    """Returns those that are news. What happens in the background is none, unless it meets a watch."""
    if not changes:
        return []
    watcher = Watcher(parts, changes)
    met = [watcher.met_by(change) for change in changes]
    news = of_listed(parts, list(changes))
    listed = set(map(id, news))
    for change, notices in zip(changes, met, strict=True):
        if id(change) in listed:
            row = parts.journal.add(_as_entered(change))
            for watch, sentence in notices:
                parts.journal.add_notice(row, watch, sentence)
    return news


def _as_entered(change: Change) -> Change:
    if change.kind == "vanished":
        return replace(change, place=None, position=None, from_place=change.place, from_position=change.position)
    return replace(change, place=None, position=None) if change.kind == "forgotten" else change
