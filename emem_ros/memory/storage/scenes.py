"""The tables of keyframes, the objects in each, and the captions that are still to be written."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from emem_ros.geometry.pose import Pose
from emem_ros.memory.storage import codec
from emem_ros.memory.storage.store import Store
from emem_ros.model.answers import CaptionJob
from emem_ros.model.view import Embedding, Picture


class Keyframe(NamedTuple):
    id: int
    t: float
    pose: Pose
    embedding: Embedding | None


class SceneRow(NamedTuple):
    t: float
    source: str
    pose: Pose
    room: str | None
    caption: str | None
    jpeg: bytes


class SceneTable:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, t: float, source: str, pose: Pose, room: str | None, picture: Picture, objects: Iterable[str]) -> int:
        """A keyframe, and the job of captioning it."""
        self._store.set("scene_bytes", self.picture_bytes() + len(picture.jpeg))
        scene = self._store.write(
            "INSERT INTO scenes VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?, ?, ?)",
            *(t, source, *pose.position[:2], codec.encode_pose(pose), room),
            *(*codec.encode_embedding(picture.embedding), len(picture.jpeg), picture.jpeg),
        ).lastrowid
        assert scene is not None
        self._store.write_many("INSERT INTO scene_objects VALUES (?, ?)", [(scene, name) for name in objects])
        self._store.write("INSERT INTO caption_jobs VALUES (NULL, ?, NULL, NULL)", scene)
        return scene

    def get(self, scene: int) -> SceneRow | None:
        sql = "SELECT t, source, pose, room, caption, jpeg FROM scenes WHERE id = ?"
        for t, source, pose, *rest in self._store.rows(sql, scene):
            return SceneRow(t, source, codec.decode_pose(pose), *rest)
        return None

    def ids(self, by: float) -> list[int]:
        return self._store.column("SELECT id FROM scenes WHERE t <= ? ORDER BY t, id", by)

    def around(self, x: float, y: float, reach_m: float) -> list[Keyframe]:
        """Those taken from within a square, oldest first."""
        rows = self._store.rows(
            "SELECT id, t, pose, model, embedding FROM scenes WHERE x BETWEEN ? AND ? AND y BETWEEN ? AND ? ORDER BY t",
            *(x - reach_m, x + reach_m, y - reach_m, y + reach_m),
        )
        return [Keyframe(id, t, codec.decode_pose(pose), codec.decode_embedding(*rest)) for id, t, pose, *rest in rows]

    def objects(self, scene: int) -> list[str]:
        return self._store.column("SELECT DISTINCT object FROM scene_objects WHERE scene = ?", scene)

    def newest_showing(self, name: str) -> int | None:
        scene: int | None = self._store.value("SELECT max(scene) FROM scene_objects WHERE object = ?", name)
        return scene

    def showing(self, name: str) -> list[int]:
        return self._store.column("SELECT DISTINCT scene FROM scene_objects WHERE object = ?", name)

    def picture_bytes(self) -> int:
        return int(self._store.get("scene_bytes", 0))

    def least_useful(self) -> list[int]:
        """All, oldest first, and first those whose objects are all in a newer one."""
        return self._store.column(
            "SELECT id FROM scenes ORDER BY id IN (SELECT max(scene) FROM scene_objects GROUP BY object), t"
        )

    def delete(self, scene: int) -> None:
        size = self._store.value("SELECT bytes FROM scenes WHERE id = ?", scene) or 0
        self._store.set("scene_bytes", self.picture_bytes() - size)
        self._store.write("DELETE FROM scenes WHERE id = ?", scene)

    def reanchor(self, old_in_new: Pose) -> None:
        for scene, text in self._store.rows("SELECT id, pose FROM scenes"):
            pose = old_in_new @ codec.decode_pose(text)
            sql = "UPDATE scenes SET x = ?, y = ?, pose = ? WHERE id = ?"
            self._store.write(sql, *pose.position[:2], codec.encode_pose(pose), scene)

    def captions(self) -> list[tuple[int, str]]:
        return self._store.rows("SELECT id, caption FROM scenes WHERE caption NOTNULL")

    def set_caption(self, scene: int, caption: str | None, model: str) -> None:
        self._store.write("UPDATE scenes SET caption = ?, caption_model = ? WHERE id = ?", caption, model, scene)

    def add_caption_job(self, scene: int, name: str, box: Sequence[float]) -> None:
        """It takes the place of any older job for that object."""
        self._store.write("DELETE FROM caption_jobs WHERE object = ?", name)
        self._store.write("INSERT INTO caption_jobs VALUES (NULL, ?, ?, ?)", scene, name, json.dumps(box))

    def caption_jobs(self, limit: int) -> list[CaptionJob]:
        """Objects first, then whole keyframes, then tentative tracks, which are often nothing."""
        rows = self._store.rows(
            "SELECT job.id, jpeg, label, box FROM (SELECT caption_jobs.id, scene, label, box FROM caption_jobs"
            " LEFT JOIN things ON name = object ORDER BY coalesce(2 * (1 - confirmed), 1), caption_jobs.id DESC"
            " LIMIT ?) AS job JOIN scenes ON scenes.id = scene",
            limit,
        )
        return [CaptionJob(id, jpeg, label, box and tuple(json.loads(box))) for id, jpeg, label, box in rows]

    def take_caption_job(self, job: int) -> tuple[int, str | None, float] | None:
        """Removes a job, and gives its keyframe, its object if it has one, and the keyframe's time."""
        sql = "SELECT scene, object, t FROM caption_jobs JOIN scenes ON scenes.id = scene WHERE caption_jobs.id = ?"
        for scene, name, t in self._store.rows(sql, job):
            self._store.write("DELETE FROM caption_jobs WHERE id = ?", job)
            return scene, name, t
        return None
