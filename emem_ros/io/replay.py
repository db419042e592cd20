"""Plays a log into a memory, and answers its questions."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from emem_ros.common.durations import YEAR, spoken
from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.io.fingerprint import fingerprint
from emem_ros.io.log import Line
from emem_ros.io.log_answers import answer
from emem_ros.io.log_lines import ExampleLine, FrameLine, Query, Record, Undo
from emem_ros.io.snapshot import Restorer, SnapshotPart
from emem_ros.memory.clock_watch import date_of
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Correction, Edit, Event, Place, Told
from emem_ros.model.view import View
from emem_ros.perception.harvest import Harvest

if TYPE_CHECKING:
    from emem_ros.perception.pipeline import Perception
    from emem_ros.perception.settings import PerceptionSettings

MOST_WAITING = 200_000  # lines that are put in time order together; any later ones are applied as late news
FAR_FUTURE_S = 5 * YEAR  # beyond both the clock and the newest news
_COMMIT_EVERY = 500

logger = logging.getLogger(__name__)


class Player:
    """Lines wait until a question needs them, and are then played in time order, whatever order they came in."""

    def __init__(
        self,
        memory: Memory,
        perception: PerceptionSettings | None = None,
        on_played: Callable[[int, int], None] | None = None,
        before_question: Callable[[], object] | None = None,
    ) -> None:
        self._memory, self._settings = memory, perception
        self._on_played, self._before_question = on_played, before_question
        self._perception: Perception | None = None
        self._waiting: list[Line] = []
        self._left_out = self._edits_wait = False
        self.played = 0
        self.harvest = Harvest()

    def play(self, lines: Iterable[Line]) -> Iterator[dict[str, Any]]:
        """The answers, each once the lines above it are on disk. What came before a bad line is kept."""
        with self._memory.batch():
            try:
                for line in self._without_snapshots(lines):
                    if isinstance(line.record, Query):
                        yield self._answer(line, line.record)
                    else:
                        self._take(line)
                self._catch_up()
            except InputError:
                try:
                    self._catch_up()
                finally:
                    self._memory.commit()
                raise

    def _without_snapshots(self, lines: Iterable[Line]) -> Iterator[Line]:
        restorer, last = Restorer(self._memory), None
        for last in lines:
            if isinstance(last.record, SnapshotPart):
                self._catch_up()
                with last.blamed():
                    restorer.take(last.record)
            else:
                with last.blamed():
                    restorer.check_whole()
                yield last
        if last:
            with last.blamed():
                restorer.check_whole()

    def _answer(self, line: Line, query: Query) -> dict[str, Any]:
        self._catch_up()
        if self._before_question:
            self._before_question()
        self._memory.commit()
        with line.blamed():
            return answer(self._memory, query)

    def _take(self, line: Line) -> None:
        record = line.record
        if isinstance(record, Place):
            if self._edits_wait or (self._waiting and self._moves_a_place(record)):
                self._catch_up()
            self.apply(record)
            return
        self._edits_wait |= isinstance(record, Edit | Undo)
        if not self._edits_wait and (names := self._new_places(record)):
            self._memory.mention_places(names)
        self._waiting.append(line)
        if len(self._waiting) >= MOST_WAITING:
            self._catch_up()

    def _new_places(self, record: Record) -> list[str]:
        """A line that was played before must not bring back a place that has been removed since."""
        names = [name for name in _places_in(record) if not self._memory.knows_place(name)]
        return names if names and not self._memory.has_played(*fingerprint(record)) else []

    def _moves_a_place(self, place: Place) -> bool:
        known = (status.place for status in self._memory.places())
        return any(other.box and name_key(other.name) == name_key(place.name) for other in known)

    def _catch_up(self) -> None:
        """If a frame's images turn out bad, the lines above it are still played, and those below it are not."""
        waiting, self._waiting = sorted(self._waiting, key=lambda line: getattr(line.record, "t", 0.0)), []
        failure: tuple[int, InputError] | None = None
        self._edits_wait = False
        for done, line in enumerate(waiting, start=1):
            if failure and line.number > failure[0]:
                continue
            try:
                if not self._is_from_the_future(line):
                    self.apply(line.record)
            except InputError as error:
                failure = line.number, line.error(error)
            self.played += 1
            if self.played % _COMMIT_EVERY == 0 or isinstance(line.record, FrameLine):
                self._memory.commit()
            if self._on_played:
                self._on_played(self.played, self.played + len(waiting) - done)
        if failure:
            raise failure[1]

    def _is_from_the_future(self, line: Line) -> bool:
        """One such line would make all later news late. A log may well start in the future, or run on into it."""
        t, now = getattr(line.record, "t", 0.0), time.time()
        if t < now + FAR_FUTURE_S or t < (self._memory.latest or t) + FAR_FUTURE_S:
            return False
        if not self._left_out:
            problem = f"t: {date_of(t)} is {spoken(t - now)} ahead of this computer's clock"
            logger.warning("%s: it is left out, and so is any other line like it", line.error(problem))
        self._left_out = True
        return True

    def apply(self, record: Record) -> None:
        """Plays one record now, unless it has been played before."""
        memory, mark = self._memory, fingerprint(record)
        assert not isinstance(record, SnapshotPart | Query)
        if memory.has_played(*mark):
            return
        if isinstance(record, Place):
            memory.add_place(record)
        elif isinstance(record, FrameLine):
            memory.observe(view := self._view(record))
            self.harvest.add(view)
        elif isinstance(record, View):
            memory.observe(record)
            self.harvest.add(record)
        elif isinstance(record, Event):
            memory.record(record)
        elif isinstance(record, Told):
            memory.tell(record)
        elif isinstance(record, Correction):
            memory.correct(record)
        elif isinstance(record, Edit):
            memory.edit(record)
        elif isinstance(record, Undo):
            memory.undo(record.t)
        elif isinstance(record, ExampleLine):
            from emem_ros.io.examples import read_example

            memory.show(read_example(record.t, record.name, record.color, record.box))
        else:
            with suppress(InputError):  # it is not known, which is what was asked for
                memory.forget(record.name, record.t)
        memory.note_played(*mark)

    def _view(self, line: FrameLine) -> View:
        from emem_ros.io.log_frames import view_of
        from emem_ros.perception.pipeline import Perception

        self._perception = self._perception or Perception(self._settings, catalog=self._memory.validity.catalog)
        self.harvest.faults = self._perception.faults
        return view_of(line, self._perception)


def _places_in(record: Record) -> list[str]:
    if isinstance(record, View):
        return [*record.inspected, *(detection.place for detection in record.detections if detection.place)]
    names = (getattr(record, field, None) for field in ("target", "place", "belongs_in"))
    return [name for name in names if name]
