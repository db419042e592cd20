"""Writes a probe's history into the memory, and then acts on the memory's answers. No model decides a step."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Generator, Sequence

from emem_ros.agent.history.steps import Step
from emem_ros.agent.history.writer import HistoryWriter
from emem_ros.common.names import mentioned, name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.lab.published.episodes import HOLDERS, SHUT, Act, Seen, label_of, type_of
from emem_ros.lab.published.world import holder_of
from emem_ros.language.orders import things_named
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Place
from emem_ros.model.view import Detection, View
from emem_ros.perception.captioner import Describer

START_T, STEP_S = 1767603600.0, 5.0
Acting = Generator[Act, Seen, bool]


class Agent:
    """With a `describer` it knows the history's things from the pictures, and not from their `visible_objects`."""

    def __init__(self, describer: Describer | None) -> None:
        self.memory, self._sees, self._t = Memory.open(), describer is not None, START_T
        self._writer = HistoryWriter(self.memory, describer)
        self._names: dict[tuple[str, str], str] = {}  # of places, by scene and id
        self._holders: dict[str, dict[str, Vec3]] = {}  # by scene
        self._held: str | None = None
        self._last: Seen | None = None

    def take(self, seen: Seen, searched: bool = False) -> None:
        self._t, self._last, (kind, id) = self._t + STEP_S, seen, (seen.act.kind, seen.act.target or "")
        holders = self._holders.setdefault(seen.scene, {})
        holders |= {each: at for each, at in seen.visible.items() if type_of(each) in HOLDERS}
        is_place = bool(id) and (type_of(id) in HOLDERS or kind in ("PutObject", "Open", "Close"))
        label = self._held if kind == "PutObject" else None if is_place or kind == "Navigate" else label_of(id) or None
        place = self._place(seen.scene, id) if is_place else None
        heard = self._with_names(seen) if seen.feedback else None
        self._writer.write(
            Step(self._t, seen.image, None, kind, label, place, seen.succeeded, seen.feedback or None, heard)
        )
        if seen.succeeded and kind in ("PickUp", "PutObject"):
            self._held = label if kind == "PickUp" else None
        if searched or not (self._sees and seen.image):
            things = {
                each: at for each, at in seen.visible.items() if each not in holders and label_of(each) != self._held
            }
            inside = id if searched or (kind == "Open" and seen.succeeded) else None
            where = {each: inside or holder_of(at, holders) for each, at in things.items()}
            detections = [
                Detection(label_of(each), place=at and self._place(seen.scene, at)) for each, at in where.items()
            ]
            self.memory.observe(View(self._t + 1, detections, inspected=[place] if searched and place else ()))

    def act(self, instruction: str, scene: str, holders: Sequence[str]) -> Acting:
        """Yields actions, and is sent what came of each."""
        ids = {self._place(scene, id): id for id in holders}
        said = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", instruction).lower()
        kinds = mentioned({label_of(id) for id in holders}, said)
        known = {belief.label for belief in self.memory.objects()}
        asked = re.sub(r"^go to the [\w ]+? and ", "", said)
        label = next((each for each in things_named(asked, known, []) if each not in kinds), self._held or "")
        toggle = re.search(r"\b(?:turn|switch)\b.*\b(on|off)\b", said)
        if not (label == self._held and not toggle):
            kind = f"Toggle{toggle[1].title()}" if toggle else "PickUp"
            if not (yield from self._find(label, ids, kind)):
                return False
        if toggle or not re.search(r"\b(?:put|place|store|tidy|return|away|belongs)\b", said):
            return True
        return (
            yield from self._put(
                label, ids, kinds[-1:] if re.search(r"\b(?:in|on|into|onto|to) (?:an?|the) ", asked) else []
            )
        )

    def _find(self, label: str, ids: dict[str, str], kind: str) -> Acting:
        tried: set[str] = set()
        while left := [name for name in self._usable(ids) if name not in tried]:
            beliefs = self.memory.search(label, self._t + 2)
            chances = Counter[str]()
            for candidate in (each for belief in beliefs for each in belief.candidates):
                chances[candidate.place or ""] += candidate.probability  # type: ignore[assignment]
            tried.add(name := max(left, key=chances.__getitem__))
            if (yield from self._look_in(ids[name])) and self._last:
                labels = {label, *(belief.label for belief in beliefs)}
                for id in (id for id in self._last.visible if label_of(id) in labels):
                    return (yield from self._do(Act(kind, id)))
        return False

    def _put(self, label: str, ids: dict[str, str], kinds: list[str]) -> Acting:
        ranked = [name_key(option.place) for option in self.memory.where_to_put(label, self._t + 2)]

        def rank(name: str) -> int:
            """A rule that was learned in another scene, or given for any drawer, holds for a holder of that kind."""
            own = label_of(ids[name])
            likes = (2 * n + (name != each) for n, each in enumerate(ranked) if each.rstrip(" 0123456789") == own)
            return min(likes, default=2 * len(ranked))

        usable = [
            name
            for name in self._usable(ids)
            if label_of(ids[name]) in kinds or (not kinds and rank(name) < 2 * len(ranked))
        ]
        for name in sorted(usable, key=rank):
            if (yield from self._look_in(ids[name])) and (yield from self._do(Act("PutObject", ids[name]))):
                return True
        return False

    def _look_in(self, id: str) -> Acting:
        is_shut = type_of(id) in SHUT
        return (yield from self._do(Act("Navigate", id), not is_shut)) and (
            not is_shut or (yield from self._do(Act("Open", id), True))
        )

    def _do(self, act: Act, searches: bool = False) -> Acting:
        seen = yield act
        self.take(seen, searches and seen.succeeded)
        return seen.succeeded

    def _usable(self, ids: dict[str, str]) -> list[str]:
        return [each.place.name for each in self.memory.places(self._t + 2) if each.usable and each.place.name in ids]

    def _place(self, scene: str, id: str) -> str:
        if (scene, id) not in self._names:
            count = sum(type_of(other) == type_of(id) for _, other in self._names)
            self._names[scene, id] = name = f"{label_of(id)} {count + 1}"
            self.memory.add_place(Place(name, "container" if type_of(id) in SHUT else "surface"))
        return self._names[scene, id]

    def _with_names(self, seen: Seen) -> str:
        """The feedback, with ids as names and types as words."""

        def name(id: re.Match[str]) -> str:
            return self._place(seen.scene, id[0]) if type_of(id[0]) in HOLDERS else label_of(id[0])

        named = re.sub(r"[A-Z]\w+(?:\|[+-]?\d+(?:\.\d+)?)+", name, seen.feedback)
        return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", named).rpartition(": ")[2]
