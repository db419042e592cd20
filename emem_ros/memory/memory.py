"""The memory: open it, give it views and records, and ask it where things are."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from pathlib import Path

from emem_ros.common.errors import InputError, ModelError, unknown
from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, Pose, vec3
from emem_ros.memory import anchoring, privacy, upkeep
from emem_ros.memory.appearance import examples, identity
from emem_ros.memory.appearance.gallery import Gallery
from emem_ros.memory.appearance.intake import Intake, as_one, of_listed
from emem_ros.memory.appearance.sight import say_what_is_off
from emem_ros.memory.clock_watch import ClockWatch
from emem_ros.memory.edits.editor import Editor, drop_undo
from emem_ros.memory.episodic import scenes
from emem_ros.memory.journal import watching
from emem_ros.memory.journal.entries import enter
from emem_ros.memory.places import furniture, rooms
from emem_ros.memory.questions import Questions, named
from emem_ros.memory.storage import copies
from emem_ros.memory.storage.connection import Connection
from emem_ros.memory.storage.crops import Waiting
from emem_ros.memory.storage.store import FAULTS, Store
from emem_ros.memory.tracking import news
from emem_ros.memory.tracking.measurement import measure
from emem_ros.memory.tracking.tracker import Tracker
from emem_ros.memory.tracking.update import Update
from emem_ros.model import checks
from emem_ros.model.answers import Belief, Change, Edited, SpokenAnswer
from emem_ros.model.records import Correction, Edit, Event, Place, Told, Watch
from emem_ros.model.settings import Settings
from emem_ros.model.validity import Validity
from emem_ros.model.view import UNNAMED, Embedder, Example, ImageTextModel, View


class Memory(Questions):
    """Each record is on disk when its call returns. One thread at a time may use a memory."""

    def __init__(self, opened: Connection, embedder: Embedder | None, image_text: ImageTextModel | None = None) -> None:
        super().__init__(opened, embedder, image_text)
        self._clock_watch = ClockWatch()
        self._private_rooms = privacy.PrivateRooms()
        self._intake = Intake()
        self._closed = False

    @classmethod
    def open(
        cls,
        path: str | PathLike[str] | None = None,
        settings: Settings | None = None,
        *,
        validity: Validity | None = None,
        embedder: Embedder | None = None,
        image_text: ImageTextModel | None = None,
        clock: str | None = None,
        map_name: str | None = None,
        read_only: bool = False,
        owner: str | None = None,
    ) -> Memory:
        """Opens or creates a store; with no path the memory is temporary.

        `settings` and `validity` default to those that the store was last given. `clock` (`wall` or `sim`) and
        `map_name` must be the store's, where it has them. `owner` is the namespace of the node that holds the store.
        """
        store = Store(None if path is None else Path(path).expanduser(), read_only, owner)
        try:
            opened = Connection(store, settings, validity, clock, map_name)
        except BaseException as error:
            store.close()
            if isinstance(error, FAULTS):
                raise store.explain(error) from error
            raise
        return cls(opened, embedder, image_text)

    @property
    def settings(self) -> Settings:
        return self._opened.settings

    @property
    def validity(self) -> Validity:
        return self._opened.validity

    @property
    def store(self) -> Store:
        """For the package's own nodes and commands; not part of the public surface."""
        return self._opened.store

    @property
    def clock(self) -> str | None:
        """`wall` or `sim`; None for a store that only logs have been played into."""
        with self._opened.reading() as parts:
            clock: str | None = parts.store.get("clock")
            return clock

    @property
    def is_paused(self) -> bool:
        with self._opened.reading() as parts:
            return privacy.is_paused(parts.store)

    def pause_recording(self, t: float | None = None) -> None:
        with self._opened.writing() as parts:
            privacy.pause(parts.store, t and checks.check_time(t))

    def resume_recording(self, t: float | None = None) -> None:
        with self._opened.writing() as parts:
            privacy.resume(parts.store, t and checks.check_time(t))

    def observe(self, view: View, *, sync: bool = True) -> list[Change]:
        """Without `sync`, a view that changes nothing reaches the disk with the next record, `tick` or `commit`."""
        checks.check_view(view)
        if view.unnamed:
            checks.check_view(View(view.t, view.unnamed))
        with self._opened.writing(sync=False) as parts:
            if privacy.is_paused(parts.store) or privacy.was_paused(parts.store, view.t):
                upkeep.prune(parts, view.t)
                return []
            view = as_one(view, lambda whole: self._private_rooms.screen(parts, whole))
            self._clock_watch.check(view.t, parts.latest)
            update, changes = Update(parts, view.t, view.source), []
            if measurement := measure(update, view):
                tracker = Tracker(update, measurement)
                changes = enter(parts, tracker.run() + self._intake.take(tracker, view))
                if view.picture and tracker.sensor.camera and self.settings.scene_budget_mb:
                    scenes.consider(tracker, tracker.sensor.camera, view.picture)
                elif view.picture and view.camera is None and view.detections and self.settings.scene_budget_mb:
                    scenes.keep(tracker, view.picture)
            upkeep.prune(parts, view.t)
        if sync or changes:
            self._opened.sync()
        return changes

    def add_place(self, place: Place) -> None:
        """Names a place, or describes one anew. A container that is given another centre takes its contents along."""
        checks.check_place(place)
        with self._opened.writing() as parts:
            known = parts.places.get(name_key(place.name))
            if known and known.declared and known.box and place.box and place.kind != "room":
                shift = vec3(new - old for new, old in zip(place.box.center, known.box.center, strict=True))
                if any(shift):
                    # A place has no time: it follows the newest news.
                    now = math.nextafter(parts.latest or 0.0, math.inf)
                    furniture.shift_place(update := Update(parts, now, "a person"), known, shift)
                    enter(parts, update.changes)
            named = parts.places.declare(place)
            if place.box:
                furniture.take_over_found(parts, named)
                furniture.rehome(parts, place.box)

    def set_map_rooms(self, boxes: Sequence[Box]) -> None:
        """The rooms of the occupancy map, from `find_rooms`. Those that a person has named or removed stay so."""
        with self._opened.writing() as parts:
            rooms.set_mapped(parts, boxes)

    def mention_places(self, names: Iterable[str]) -> None:
        """Makes places exist by name alone. Answers spell a place as it was first given."""
        with self._opened.writing() as parts:
            for name in names:
                parts.places.mention(name)

    def tell(self, told: Told) -> list[Change]:
        checks.check_told(told)
        with self._opened.writing() as parts:
            self._clock_watch.check(told.t, parts.latest)
            return enter(parts, Editor(parts, told.t).tell(told))

    def record(self, event: Event) -> list[Change]:
        checks.check_event(event)
        with self._opened.writing() as parts:
            self._clock_watch.check(event.t, parts.latest)
            return enter(parts, news.record(parts, event))

    def correct(self, correction: Correction) -> None:
        checks.check_correction(correction)
        with self._opened.writing() as parts:
            self._clock_watch.check(correction.t, parts.latest)
            place = parts.places.mention(correction.belongs_in)
            parts.hear(correction.t)
            parts.events.add_correction(replace(correction, label=name_key(correction.label), belongs_in=place.key))

    def edit(self, edit: Edit) -> Edited:
        checks.check_edit(edit)
        with self._opened.reading() as parts:
            make = Editor(parts, edit.t).prepare(edit)
        with self._opened.writing() as parts:
            enter(parts, (edited := make()).changes)
            return edited

    def undo(self, t: float | None = None) -> Edited:
        with self._opened.reading() as parts:
            editor = Editor(parts, (parts.latest or 0.0) if t is None else checks.check_time(t))
            editor.check_undo()
        with self._opened.writing() as parts:
            enter(parts, (undone := editor.undo()).changes)
            return undone

    def show(self, example: Example) -> None:
        checks.check_example(example)
        pictures = examples.pictures_of(example)
        with self._opened.writing() as parts:
            examples.add(parts, example, pictures)

    def add_watch(self, watch: Watch) -> Watch:
        checks.check_watch(watch)
        found = self.search(watch.subject, limit=1) if watch.subject else []
        with self._opened.reading() as parts:
            watch = watching.settle(parts, watch, found)
        if watch not in (replace(each, id=0) for each in self.watches()):
            with self._opened.writing() as parts:
                parts.journal.add_watch(watch)
        return next(each for each in self.watches() if replace(each, id=0) == watch)

    def remove_watch(self, id: int) -> None:
        if id not in (ids := [watch.id for watch in self.watches()]):
            raise unknown("watch", str(id), map(str, ids))
        with self._opened.writing() as parts:
            parts.journal.remove_watch(id)

    def reply(self, text: str, t: float | None = None, limit: int | None = None) -> SpokenAnswer:
        answer = super().reply(text, t, limit)
        if not self.store.read_only:
            self.bring_forward(answer.objects)
        return answer

    def bring_forward(self, found: Sequence[Belief]) -> None:
        """A thing of no class that has been asked for leaves the background."""
        for belief in found[:1]:
            if belief.label == UNNAMED and belief.status != "missing":
                with self._opened.writing() as parts:
                    if (track := parts.tracks.get(belief.object)) and track.background:
                        track.background = False
                        parts.tracks.save(track)

    def waiting_crops(self, limit: int) -> list[Waiting]:
        """Those that the image-text model has yet to see, the newest first."""
        with self._opened.reading() as parts:
            return parts.crops.waiting(self.image_text.name, limit) if self.image_text else []

    def take_vectors(self, crops: Sequence[Waiting], vectors: Floats) -> list[Change]:
        assert self.image_text
        with self._opened.writing() as parts:
            parts.crops.set_vectors([crop.id for crop in crops], self.image_text.name, vectors)
            gallery = Gallery(parts)
            changes = identity.reconsider(gallery, dict.fromkeys(crop.object for crop in crops if crop.object))
            for name in dict.fromkeys(crop.name for crop in crops if crop.name in gallery.by_name):
                examples.note_look_alikes(gallery, name or "")
            return enter(parts, changes)

    def embed_crops(self) -> list[Change]:
        """Gives every crop that waits its vector, and draws what follows for the objects' identities."""
        if self.image_text and (crops := self.waiting_crops(-1)):
            try:
                return self.take_vectors(crops, self.image_text.embed_images([crop.jpeg for crop in crops]))
            except ModelError as error:
                say_what_is_off(str(error))
        return []

    def describe(self, job: int, caption: str, model: str) -> None:
        checks.check_text(caption, "caption")
        with self._opened.writing() as parts:
            scenes.describe(parts, job, caption.strip(), model)

    def forget(self, name: str, t: float | None = None) -> list[Change]:
        """With `t`, an object that has been seen since then is spared."""
        with self._opened.reading() as parts:
            shown = name_key(name) in parts.crops.names()
            tracks = [] if shown and not parts.tracks.get(name) else named(parts, name)
            if tracks and not parts.tracks.get(name):
                tracks = parts.tracks.labelled(tracks[0].label, glimpses=True)
            now = (parts.latest or 0.0) if t is None else checks.check_time(t)
        with self._opened.writing() as parts:
            update = Update(parts, now)
            if shown:
                parts.crops.forget_name(name_key(name))
                self._opened.needs_scrubbing = True
            for track in tracks:
                if t is None or track.last_seen <= now:
                    scenes.drop(parts, parts.scenes.showing(track.name))
                    parts.journal.erase([track.name, *parts.tracks.aliases_of(track)])
                    update.forget(track)
                    drop_undo(parts)
                    self._opened.needs_scrubbing = True
            enter(parts, update.changes)
            return update.changes

    def reset(self) -> None:
        with self._opened.writing() as parts:
            declared = [parts.places.public(place) for place in parts.places if place.declared]
            parts.store.erase_learned()
            self._opened.needs_scrubbing = True
            self._opened.drop_caches()
            for place in declared:
                self._opened.parts.places.declare(place)

    def reanchor(self, old_in_new: Pose, map_name: str | None = None) -> None:
        """Carries everything over to a rebuilt map, given the old map's origin in the new one."""
        if abs(old_in_new.rotation[2, 2] - 1) > 1e-6 or max(map(abs, old_in_new.position)) > checks.FURTHEST_M / 10:
            raise InputError(f"a map can be shifted, and turned about z; not as {old_in_new}")
        with self._opened.writing() as parts:
            anchoring.reanchor(parts, old_in_new)
            drop_undo(parts)
            if map_name:
                parts.store.set("map", map_name)

    def tick(self, t: float) -> list[Change]:
        """The objects that have gone stale by now, each once. A node calls this from a timer."""
        checks.check_time(t)
        with self._opened.writing() as parts:
            return of_listed(parts, upkeep.went_stale(parts, t))

    def has_played(self, t: float, digest: bytes) -> bool:
        """Whether a record with this fingerprint is in the memory, so that a second copy can count once."""
        with self._opened.reading() as parts:
            return parts.played.has(t, digest)

    def note_played(self, t: float, digest: bytes) -> None:
        """Call it in one batch with the record."""
        with self._opened.writing() as parts:
            parts.played.note(t, digest)

    def backup(self, path: str | PathLike[str]) -> None:
        """Writes a whole copy, as of one moment, to a file. It works on a memory that is open for reading only."""
        target = Path(path).expanduser()
        if self.store.path and target.exists() and target.samefile(self.store.path):
            raise InputError(f"{target} is the memory itself")
        self._opened.save()
        copies.back_up(self.store, target)

    def restore(self, path: Path) -> None:
        """Becomes the store at `path`, which is changed in opening it. Settings that were given to `open` stay."""
        with self._opened.writing():
            copies.restore(self.store, path)
            self._opened.load()

    def batch(self) -> AbstractContextManager[None]:
        """Within it, records reach the disk together: at its end, or at `commit`. If it raises, the rest are undone."""
        return self._opened.batch()

    def commit(self) -> None:
        self._opened.commit()

    def close(self) -> None:
        try:
            if not self._closed:
                self.commit()
        finally:
            self._closed = True
            self._opened.store.close()

    def __enter__(self) -> Memory:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
