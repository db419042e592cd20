"""Names that one picture has taught, and the objects that they stand for now."""

from __future__ import annotations

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.memory.appearance import crops
from emem_ros.memory.appearance.gallery import Gallery
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.association import assign
from emem_ros.memory.tracking.track import Track
from emem_ros.model.view import Example

SAME = 0.15  # the least similarity of a thing to its example
SURELY, BEYOND_DOUBT = 0.5, 0.75  # at which two pictures are of one object
HANDICAP = 0.2  # of a look-alike against a name: it was never shown, and is known from one side only
SAME_TOUR_S = 600.0
MOST_LOOK_ALIKES = 40


def pictures_of(example: Example) -> list[tuple[bytes, np.ndarray]]:
    """It in four turns, each with its colours, as a thing may lie any way round."""
    if (image := crops.decode(example.jpeg)) is None:
        raise InputError("jpeg: is not a JPEG picture")
    image.thumbnail((crops.LARGEST_PX, crops.LARGEST_PX))
    return [(crops.encode(image.rotate(90 * turns, expand=True)), crops.colors_of(image)) for turns in range(4)]


def add(parts: Parts, example: Example, pictures: list[tuple[bytes, np.ndarray]]) -> None:
    for jpeg, colors in pictures:
        parts.crops.add_example(name_key(example.name), example.t, jpeg, colors)


def note_look_alikes(gallery: Gallery, name: str) -> None:
    """If the example shows an object that was in view, then all else that was there is known not to be it."""
    shown = gallery.by_name[name]
    t = shown[-1].t
    there = [track for track in gallery.tracks() if track.present and abs(t - track.last_seen) < SAME_TOUR_S]
    if not there:
        return
    [alike] = gallery.similarities([shown], [gallery.latest(track) for track in there])
    own, *others = (there[k] for k in np.argsort(-alike))
    if alike.max() > SURELY:
        apart = [track for track in others if not (own.box and track.box and own.box.contains(track.box.center))]
        gallery.parts.crops.set_look_alikes(
            name, t, [gallery.latest(track)[-1].id for track in apart[:MOST_LOOK_ALIKES]]
        )


def find(gallery: Gallery, name: str) -> tuple[Track, float] | None:
    """It competes for the objects that are present with the other names, and with what is known not to be it."""
    tracks = gallery.tracks()
    if name not in gallery.by_name or not tracks:
        return None
    rivals = [*gallery.by_name.values(), *([crop] for crop in gallery.parts.crops.look_alikes(gallery.model, name))]
    alike = gallery.similarities(rivals, [gallery.latest(track) for track in tracks])
    others = alike[len(gallery.by_name) :]
    others -= np.interp(others, (SURELY, BEYOND_DOUBT), (HANDICAP, 0.0))
    row, present = list(gallery.by_name).index(name), np.array([track.present for track in tracks])
    pairs = np.argwhere((alike > SAME) & present).tolist()
    for _, rival, k in assign([(float(alike[rival, k] - SAME) ** 2, rival, k) for rival, k in pairs]):
        if rival == row:
            return tracks[k], float(alike[row, k])
    lost = [k for k in np.flatnonzero(~present) if alike[row, k] > SAME and alike[:, k].argmax() == row]
    last = max(lost, key=lambda k: tracks[k].last_seen, default=None)
    return None if last is None else (tracks[last], float(alike[row, last]))
