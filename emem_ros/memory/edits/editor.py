"""Checks an edit, makes it, and keeps the last ones so that each can be undone."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.memory.edits import objects, places
from emem_ros.memory.edits.objects import Json
from emem_ros.memory.parts import Parts
from emem_ros.memory.places import editing
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.tracking import news, reidentification
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.model.answers import Change, Edited
from emem_ros.model.records import Edit, Told, is_gripper

KEPT = 20
_KEY = "undo"
_MOST_SUGGESTED_FROM = 2000


class Editor:
    def __init__(self, parts: Parts, t: float) -> None:
        self._parts, self._t = parts, t

    def prepare(self, edit: Edit) -> Callable[[], Edited]:
        """Raises before anything is changed. What it returns makes the edit."""
        parts, first = self._parts, edit.subjects[0]
        if edit.kind == "remove_place":
            return partial(self._remove_place, self._place(first))
        if edit.kind == "rename_place":
            place, other = self._place(first), parts.places.get(name_key(edit.name or ""))
            if other and other is not place and other.key == name_key(edit.name or ""):
                raise InputError(f"name: there is a place called {other.name!r} already")
            return partial(self._rename_place, place, edit.name or "")
        track, *others = dict.fromkeys(map(self._object, edit.subjects))
        if edit.kind == "edit":
            taken = edit.name and (parts.tracks.get(edit.name.strip()) or parts.tracks.get(name_key(edit.name)))
            if taken and taken is not track and name_key(taken.name) == name_key(edit.name or ""):
                raise InputError(f"name: another object is called {taken.name!r}: merge the two, if they are one")
            return partial(self._describe, track, edit.name, edit.label)
        if edit.kind == "merge":
            if not others:
                raise InputError(f"instances: these names all stand for {track.name} already")
            return partial(self._merge, track, others)
        if edit.kind == "split":
            since = objects.last_move(parts, track) if edit.since is None else edit.since
            if since is None or not (since <= track.last_seen and parts.history.located(track.name, since - 1e-3)):
                why = "has only been seen on one spot" if since is None else "was not seen both before and after then"
                raise InputError(f"{track.name} {why}, so there is nothing to split off")
            return partial(self._split, track, since)
        return partial(self._gone if edit.kind == "gone" else self._dismiss, track)

    def _object(self, name: str) -> Track:
        """By its name, or by its label where it is the only one."""
        tracks = self._parts.tracks
        found = [track] if (track := tracks.get(name) or tracks.get(name_key(name))) else tracks.kin(name_key(name), 9)
        if len(found) > 1:
            raise InputError(f"which {name}? Give a name: {', '.join(track.name for track in found)}")
        if not found or found[0].dismissed or found[0].left_by:
            raise unknown("object", name, [track.name for track in tracks.recent(_MOST_SUGGESTED_FROM)])
        return found[0]

    def _place(self, name: str) -> KnownPlace:
        place = self._parts.places.get(name_key(name))
        if place is None or is_gripper(place.key):
            raise unknown("place", name, [each.name for each in self._parts.places if not is_gripper(each.key)])
        return place

    def _update(self) -> Update:
        return Update(self._parts, self._t, "a person")

    def _describe(self, track: Track, name: str | None, label: str | None) -> Edited:
        update, old = self._update(), track.name
        before = objects.describe(self._parts, track := self._confirmed(update, track), name, label)
        said = [*([f"called {track.name}"] if name else ()), *([f"of the class {track.label}"] if label else ())]
        return self._done(update, f"{old} is now {' and '.join(said)}.", "edit", [track], before)

    def _confirmed(self, update: Update, track: Track) -> Track:
        """A person's word is worth the votes that a glimpse lacks."""
        return track if track.confirmed else reidentification.vouch_for(update, track)

    def _merge(self, track: Track, others: list[Track]) -> Edited:
        update, names = self._update(), " and ".join(other.name for other in others)
        track = self._confirmed(update, track)
        steps = [objects.merge(update, track, other) for other in others]
        return self._done(update, f"{names} and {track.name} are now one: {track.name}.", "merge", [track], steps)

    def _split(self, track: Track, since: float) -> Edited:
        other = objects.split(update := self._update(), track, since)
        self._parts.tracks.pin(track)
        self._parts.tracks.pin(other)
        return self._done(update, f"What was last taken for {track.name} is now {other.name}.", "split", [track, other])

    def _gone(self, track: Track) -> Edited:
        update = self._update()
        if self._t < track.last_seen:
            return Edited(f"{track.name} has been seen since then, so nothing was changed.")
        before = objects.whereabouts(self._parts, track := self._confirmed(update, track))
        update.lose(track, objects.SAID_GONE, objects.CERTAIN)
        return self._done(update, f"{track.name} is no longer where it was last seen.", "word", [track], before)

    def _dismiss(self, track: Track) -> Edited:
        before = objects.dismiss(update := self._update(), track)
        return self._done(update, f"{track.name} is dismissed: it never was an object.", "dismiss", [track], before)

    def _remove_place(self, place: KnownPlace) -> Edited:
        before = places.remove(self._parts, place)
        return self._done(self._update(), f"The place {place.name} is removed.", "remove_place", [], before)

    def _rename_place(self, place: KnownPlace, name: str) -> Edited:
        said, before = f"{place.name} is now called {name.strip()}.", places.rename(self._parts, place, name)
        return self._done(self._update(), said, "rename_place", [], before)

    def tell(self, told: Told) -> list[Change]:
        """A word can be taken back too, with the object and the place that it may have created."""
        parts = self._parts
        new_place = None if parts.places.get(name_key(told.place)) else name_key(told.place)
        known = news.subject_of(parts, told)
        before = objects.whereabouts(parts, known) if known and known.confirmed else {}
        track, changes = news.hear(parts, told, known)
        self._keep(f"{track.name} is at {told.place}.", "word", [track], before | {"new_place": new_place})
        return changes

    def _done(self, update: Update, said: str, kind: str, tracks: list[Track], before: object = None) -> Edited:
        self._keep(said, kind, tracks, before)
        return Edited(said, tuple(update.finish()))

    def _keep(self, said: str, kind: str, tracks: list[Track], before: object) -> None:
        entry = {"t": self._t, "said": said, "kind": kind, "objects": [t.name for t in tracks], "before": before}
        self._parts.store.set(_KEY, [*self._parts.store.get(_KEY, []), entry][-KEPT:])

    def check_undo(self) -> None:
        if not self._parts.store.get(_KEY):
            raise InputError("there is no edit to undo")

    def undo(self) -> Edited:
        parts, update = self._parts, self._update()
        *earlier, entry = parts.store.get(_KEY)
        parts.store.set(_KEY, earlier)
        tracks = list(dict.fromkeys(filter(None, map(parts.tracks.get, entry["objects"]))))
        if len(tracks) < len(entry["objects"]):
            return Edited(f"This can no longer be undone, as its object is not known any more: {entry['said']}")
        _undo(update, entry, *tracks)
        return Edited(f"Undone: {entry['said']}", tuple(update.finish()))


def _undo(update: Update, entry: Json, *tracks: Track) -> None:
    parts, kind, before = update.parts, entry["kind"], entry["before"]
    if kind == "edit":
        objects.undo_describe(update, tracks[0], before)
    elif kind == "merge":
        for step in reversed(before):
            objects.undo_merge(update, parts.tracks.get(tracks[0].name) or tracks[0], step, entry["t"])
    elif kind == "split":
        objects.undo_split(update, *tracks)
    elif kind == "dismiss":
        objects.undo_dismiss(update, tracks[0], before)
    elif kind == "rename_place":
        places.undo_rename(parts, before)
    elif kind == "remove_place":
        places.undo_remove(parts, before)
    else:
        if "track" in before:
            objects.undo_word(update, tracks[0], before, entry["t"])
        elif tracks[0].last_seen <= entry["t"]:
            update.forget(tracks[0])
        place = parts.places.get(before.get("new_place"))
        if place and not (place.declared or place.box or parts.history.objects_seen_at(place.key)):
            editing.remove(parts, place)


def drop_undo(parts: Parts) -> None:
    """What is kept for undoing holds copies of objects, in the coordinates that they had."""
    parts.store.set(_KEY, [])
