"""What happens with the mere passing of time: entries go stale, and old history goes."""

from __future__ import annotations

import logging

from emem_ros.memory.beliefs import still_there
from emem_ros.memory.episodic import scenes
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.update import Update
from emem_ros.model.answers import Change

PRUNE_EVERY_S = 86400.0
LONGEST_STEP_S = 7 * 86400.0  # so that one stamp from the far future does not wipe the history
GLIMPSE_KEPT_S = 14 * 86400.0
_MOST_CACHED_BYTES = 100e6  # what is only cached will take room too
_CHECKED_AT_ONCE = 500

logger = logging.getLogger(__name__)


def went_stale(parts: Parts, t: float) -> list[Change]:
    """Each object is announced once per sighting. Those not yet stale are checked again a twentieth of their age on."""
    changes = []
    for track in parts.tracks.due(t, _CHECKED_AT_ONCE):
        now = max(t, track.last_seen)
        if still_there(parts, track, parts.learner.forecast(track.name, now)) < 0.5:
            track.due = None
            changes.append(
                Change(t, "went_stale", track.name, track.label, parts.places.spell(track.place), track.position)
            )
        else:
            track.due = now + max(1.0, (now - track.last_seen) / 20)
        parts.tracks.save(track)
    return changes


def prune(parts: Parts, t: float) -> None:
    """Drops history past the retention period. Each object keeps its last sighting, and corrections are all kept."""
    if parts.pruned is None:
        parts.pruned = t
    if t - parts.pruned < PRUNE_EVERY_S:
        return
    t = parts.pruned = min(t, parts.pruned + LONGEST_STEP_S)
    cutoff = t - parts.settings.retention_s
    parts.played.prune(cutoff)
    parts.submaps.prune(cutoff)
    _drop_history(parts, t, cutoff)
    scenes.drop(parts, parts.scenes.ids(by=t - parts.settings.picture_retention_s))
    parts.crops.drop_pictures(t - parts.settings.picture_retention_s)
    _hold_size_limit(parts, t)
    update = Update(parts, t)
    for glimpse in parts.tracks.tentative_since(max(cutoff, t - GLIMPSE_KEPT_S)):
        # A thing in the background may be asked for yet.
        if not glimpse.dismissed and (not glimpse.present or glimpse.last_seen < cutoff):
            update.forget(glimpse)


def _drop_history(parts: Parts, t: float, before: float) -> None:
    parts.learner.prune(before)
    parts.history.prune(before)
    parts.journal.prune(before)
    parts.events.table.prune(min(before, t - parts.settings.blocked_validity_s))


def _hold_size_limit(parts: Parts, t: float) -> None:
    """Pictures go first, and then the oldest history, but never the last day's."""
    limit, kept_s = parts.settings.store_bytes, parts.settings.retention_s
    if parts.store.used_bytes() + _MOST_CACHED_BYTES > limit:
        parts.flush()
    if parts.store.used_bytes() > limit:
        scenes.hold_budget(parts)
    while parts.store.used_bytes() > limit and kept_s > PRUNE_EVERY_S:
        kept_s = max(PRUNE_EVERY_S, 0.8 * kept_s)
        _drop_history(parts, t, t - kept_s)
    if parts.store.used_bytes() > 1e6 * parts.settings.store_limit_mb:
        logger.warning("the store is over store_limit_mb even with no pictures and a day's history: raise the limit")
