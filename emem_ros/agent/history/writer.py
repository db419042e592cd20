"""Writes each step into the memories: its picture as a scene, the things in it as objects, its action as an event.

The model is asked for one plain sentence, which even a small one can write, and the memory's own grammar reads it.
"""

from __future__ import annotations

import re

from PIL import Image

from emem_ros.agent.history.steps import Step
from emem_ros.common.names import name_key
from emem_ros.language.orders import read_order
from emem_ros.language.phrases import Phrase, is_of_kind, read
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Action, Correction, Event, Place, Told
from emem_ros.model.view import Detection, View
from emem_ros.perception.camera.decoding import decode_color
from emem_ros.perception.captioner import SCENE_PROMPT, Describer
from emem_ros.perception.picture import make_picture

SOURCE = "history"
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("navigate", "go", "goto", "move"), "navigate"),
    **dict.fromkeys(("pick", "pickup", "take", "grab"), "pick"),
    **dict.fromkeys(("place", "put", "putobject", "putdown"), "place"),
    "open": "open",
    "close": "close",
}
_STATES = {"toggleon": "on", "turnon": "on", "toggleoff": "off", "turnoff": "off", "slice": "sliced", "clean": "clean"}
_STATES |= {"plugin": "plugged in", "unplug": "unplugged"}
_PEOPLE = re.compile(r"\b(?:person|people|m[ae]n|wom[ae]n|child(?:ren)?|boys?|girls?|face|someone)\b", re.IGNORECASE)
_LONGEST_CAPTION = 1000


class HistoryWriter:
    def __init__(self, memory: Memory, describer: Describer | None) -> None:
        self._memory, self._describer = memory, describer
        self._at: str | None = None  # the place that was last gone to

    def write(self, step: Step) -> None:
        with self._memory.batch():
            self._write_action(step)
            if step.image and self._describer:
                self._write_picture(step, self._describer)
            for words in filter(None, (step.heard, step.feedback if step.action is None else None)):
                self._write_words(step, words)

    def _write_action(self, step: Step) -> None:
        verb, memory = name_key(step.action or "").replace(" ", ""), self._memory
        if step.place and step.room and not memory.knows_place(step.place):
            memory.add_place(Place(step.place, room=step.room))
        result = "succeeded" if step.succeeded else "failed"
        if action := _ACTIONS.get(verb):
            reason = None if step.succeeded else step.feedback
            memory.record(Event(step.t, action, result, step.object, target=step.place, reason=reason))  # type: ignore[arg-type]
            self._at = step.place or (None if action == "navigate" else self._at)
        elif verb in _STATES and step.succeeded and (step.object or step.place):
            memory.record(Event(step.t, "note", "succeeded", step.object, target=step.place, reason=_STATES[verb]))

    def _write_picture(self, step: Step, describer: Describer) -> None:
        assert step.image
        rgb = decode_color(step.image, str(step.image))
        caption = " ".join(describer.answer([Image.fromarray(rgb)], [SCENE_PROMPT])[0].split())[:_LONGEST_CAPTION]
        picture = None if _PEOPLE.search(caption) else make_picture(rgb, [])  # nothing here could blur them
        self._memory.observe(View(step.t, things_in(caption, self._at, step.room), SOURCE, picture=picture))
        for job in self._memory.caption_jobs(1) if picture else ():
            self._memory.describe(job.id, caption, describer.name)

    def _write_words(self, step: Step, words: str) -> None:
        for sentence in re.split(r"(?<=[.!?。])\s*", words):
            if (order := read_order(sentence)) and order.is_news and order.what:
                label = order.what.removesuffix("s") if order.kind == "correction" else order.what
                if order.kind == "correction":
                    self._memory.correct(Correction(step.t, label, order.place))
                else:
                    self._memory.tell(Told(step.t, label, order.place))


def things_in(caption: str, at: str | None, room: str | None) -> list[Detection]:
    """The movable things that a caption names. Each is where the robot stands, or else where the caption puts it."""
    phrases = [phrase for phrase in read(caption) if phrase.head and phrase.part in ("subject", "with", "near", "at")]
    holder = next((each.head.text for each in phrases if each.head and is_of_kind(each.head, "furniture")), None)
    things = {(_label(phrase), dict(phrase.attributes).get("colour")) for phrase in phrases if _is_a_thing(phrase)}
    return [
        Detection(label, place=at or holder or room, color=color, score=0.8) for label, color in sorted(things, key=str)
    ]


def _is_a_thing(phrase: Phrase) -> bool:
    head = phrase.head
    return bool(head and head.concepts and not head.attribute and not is_of_kind(head, "room", "furniture", "fixture"))


def _label(phrase: Phrase) -> str:
    """The listed name, so that `mugs` in one sentence and `cup` in the next are one thing."""
    assert phrase.head
    return phrase.head.concepts[0][-1]
