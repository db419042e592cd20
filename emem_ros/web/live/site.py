"""What the page asks of a memory, and the answers."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Pose
from emem_ros.language.watches import in_words
from emem_ros.memory.memory import Memory
from emem_ros.memory.overview import Overview
from emem_ros.model.client import MemoryClient
from emem_ros.model.view import Embedder
from emem_ros.perception.image_text import ImageTextEmbedder
from emem_ros.web.data import PICTURES_PER_OBJECT, Json, history_data, keyframe_data
from emem_ros.web.live.board import Board, entry_data, words_of
from emem_ros.web.live.reader import Reader
from emem_ros.web.live.robot import RobotLink

MOST_FOUND = 200
_PASTS_KEPT = 8
_NOTICES_SHOWN = 5

Writer = Callable[[], AbstractContextManager[tuple[MemoryClient, float]]]  # the memory, and the time on its clock


class Site:
    """Questions go to the file. `at` is a past time, or None for the present, which `clock` tells."""

    def __init__(
        self,
        db: Path,
        clock: Callable[[Memory], float],
        writer: Writer | None = None,
        robot: RobotLink | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        self.title, self.writer, self.robot, self._clock = db.name, writer, robot, clock
        self._readers = Reader(db), Reader(db), Reader(db), Reader(db, embedder)
        self._present, self._past, self._detail, self._search = self._readers
        self._image_text = lru_cache(1)(ImageTextEmbedder)  # loaded when a description first needs it
        self._board = Board()
        self._board_at = lru_cache(_PASTS_KEPT)(lambda _at: Board())

    def close(self) -> None:
        for reader in self._readers:
            reader.close()

    def state(self, at: float | None, cursor: str) -> Json:
        with (self._present if at is None else self._past)() as memory:
            overview, now = Overview.of(memory), self._clock(memory)
            t, board = (now, self._board) if at is None else (min(at, now), self._board_at(at))
            news = board.news(overview, t, cursor) | {"t": t, "now": now, "zone": memory.settings.time_zone}
            if news["whole"] or news["objects"]:
                news["first"] = overview.first_sighting()
            news["notices"] = [[each.id, each.change.t, each.sentence] for each in memory.notices()[-_NOTICES_SHOWN:]]
            return news | {"recording": not memory.is_paused, "correction": _planar(memory.pose_correction())}

    def robot_state(self) -> Json | None:
        return asdict(self.robot.view()) if self.robot else None

    def detail(self, name: str, at: float | None) -> Json:
        with self._detail() as memory:
            overview, t = Overview.of(memory), self._when(memory, at)
            known = overview.known([name], t)[name]
            newest = list(overview.keyframes(t, name).items())[::-1][:PICTURES_PER_OBJECT]
            return history_data([row for row in memory.history(name) if row.t <= t]) | {
                "reasons": known and memory.explain(name, t).reasons,
                "pictures": list(filter(None, (keyframe_data(overview, id, names) for id, names in newest))),
            }

    def search(self, text: str, at: float | None) -> Json:
        """The beliefs are those of the time that the words ask about, with the search's own notes."""
        with self._search() as memory:
            t = self._when(memory, at)
            memory.image_text = self._image_text(memory.crop_model) if memory.crop_model else None
            reply = memory.reply(text, t, MOST_FOUND)
            objects = [entry_data(Overview.of(memory).source_of(belief)) for belief in reply.objects]
            return {"objects": objects, "words": words_of(objects), "remark": reply.sentence}

    def journal(self, at: float | None) -> Json:
        """The last day's changes and the watches, the newest first."""
        with self._detail() as memory:
            t = self._when(memory, at)
            changes = memory.what_changed(max(0.0, min(t, memory.latest or 0.0) - DAY), t)[::-1][:MOST_FOUND]
            return {
                "changes": [[each.t, each.object, each.kind, each.from_place, each.place] for each in changes],
                "watches": [[watch.id, in_words(watch)] for watch in memory.watches()],
            }

    def _when(self, memory: Memory, at: float | None) -> float:
        now = self._clock(memory)
        return now if at is None else min(at, now)


def _planar(pose: Pose) -> list[float]:
    return [*pose.position[:2], pose.yaw]
