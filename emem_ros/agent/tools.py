"""The memory's questions and writes as tools, named as the observation log names them. MCP and the loop share them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from emem_ros.agent.calls import Argument, Call, Tool
from emem_ros.common.durations import spoken
from emem_ros.common.errors import InputError
from emem_ros.common.names import mentioned, name_key
from emem_ros.io.fields import parse_time
from emem_ros.io.log_answers import change_json
from emem_ros.model.answers import Belief, Notice, PlaceStatus, Scene
from emem_ros.model.client import MemoryClient
from emem_ros.model.records import Action, Correction, Edit, Event, Place, PlaceKind, Result, Told, Watch, WatchKind

Answer = dict[str, Any]

MOST_OBJECTS = 10
MOST_PLACES = MOST_ROWS = 100
_MOST_CANDIDATES = 3
_LEAST_PROBABILITY = 0.01
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class MemoryTool(Tool):
    run: Callable[..., Answer] = field(kw_only=True)  # (memory, t, **arguments)
    writes: bool = False


MEMORY_TOOLS: dict[str, MemoryTool] = {}


def use(memory: MemoryClient, t: float, call: Call) -> Answer:
    return MEMORY_TOOLS[call.tool].run(memory, t, **call.arguments)


def _tool(*arguments: Argument, writes: bool = False) -> Callable[[Callable[..., Answer]], Callable[..., Answer]]:
    """A function's name and docstring are the tool's."""

    def register(run: Callable[..., Answer]) -> Callable[..., Answer]:
        MEMORY_TOOLS[run.__name__] = MemoryTool(run.__name__, run.__doc__ or "", arguments, writes, run=run)
        return run

    return register


LABEL = Argument("label", "A kind of object, such as cup")
PLACE = Argument("place", "The name of a place")
_ANY_LABEL = Argument("label", LABEL.description, required=False)
_INSTANCE = Argument("instance", "The name of one object, such as cup-1", required=False)
_NAME = Argument("label", "A kind of object, or the name of one")


@_tool(_ANY_LABEL, _INSTANCE)
def where(memory: MemoryClient, t: float, label: str | None = None, instance: str | None = None) -> Answer:
    """Where such objects are now."""
    return _objects(memory.where(label, t, instance=instance), t)


@_tool(_ANY_LABEL, _INSTANCE, Argument("at", "ISO 8601, or seconds since 1970", is_time=True))
def where_was(memory: MemoryClient, t: float, at: str, label: str | None = None, instance: str | None = None) -> Answer:
    """Where such objects were at an earlier time."""
    then = parse_time(at, "at")
    return _objects(memory.where_was(label, at=then, instance=instance), then)


@_tool(PLACE)
def what_is_at(memory: MemoryClient, t: float, place: str) -> Answer:
    """What is at a place, or in a room."""
    return _objects(memory.what_is_at(place, t), t)


@_tool()
def what_is_stale(memory: MemoryClient, t: float) -> Answer:
    """The objects that may have moved, the least certain first."""
    return _objects(memory.what_is_stale(t), t)


@_tool(Argument("text", "Plain words, such as: the red mug"))
def search(memory: MemoryClient, t: float, text: str) -> Answer:
    """Objects that fit a description."""
    return _objects(memory.search(text, t), t)


@_tool(Argument("text", "A question in plain words, such as: what is missing?"))
def reply(memory: MemoryClient, t: float, text: str) -> Answer:
    """Answer a question in one sentence, with its doubt."""
    said = memory.reply(text, t)
    return {"sentence": said.sentence, **_objects(said.objects, t)}


@_tool(Argument("since", "ISO 8601, or seconds since 1970", is_time=True))
def what_changed(memory: MemoryClient, t: float, since: str) -> Answer:
    """What has appeared, moved or vanished since a time, oldest first."""
    return _cut("changes", memory.what_changed(parse_time(since, "since"), t), MOST_ROWS, change_json)


@_tool(PLACE)
def is_clear(memory: MemoryClient, t: float, place: str) -> Answer:
    """The probability that nothing is at a place."""
    found = memory.is_clear(place, t)
    return {"probability": round(found.probability, 2), **_objects(found.objects, t)}


@_tool(Argument("about", "An object, a kind of object or a place", required=False))
def events(memory: MemoryClient, t: float, about: str | None = None) -> Answer:
    """What the robot did and what came of it, the newest first."""
    return _cut("events", memory.events(about, t)[::-1], MOST_ROWS, _fields)


@_tool(Argument("about", "A room, an object, or a word of a caption", required=False))
def scenes(memory: MemoryClient, t: float, about: str | None = None) -> Answer:
    """What the robot has seen, as captioned keyframes, the newest first."""

    def show(scene: Scene) -> Answer:
        objects = [{"object": belief.object, "status": belief.status} for belief in scene.objects]
        return {"age": spoken(t - scene.t), "room": scene.room, "caption": scene.caption, "objects": objects}

    def fits(scene: Scene) -> bool:
        words = (scene.room, scene.caption, *(name for each in scene.objects for name in (each.object, each.label)))
        return not about or any(mentioned([name_key(about)], text) for text in words if text)

    return _cut("scenes", list(filter(fits, memory.scenes(None, t)))[::-1], MOST_OBJECTS, show)


@_tool(Argument("after", "The id of the last notice that you have", required=False))
def notices(memory: MemoryClient, t: float, after: str = "0") -> Answer:
    """The watches, and what they have noticed."""
    met = _cut("notices", memory.notices(_id(after, "after")), MOST_ROWS, _notice)
    return {"watches": list(map(_fields, memory.watches())), **met}


@_tool(
    Argument("when", "What is to happen", choices=get_args(WatchKind)),
    Argument("subject", "An object, or words for it; the default is anything", required=False),
    Argument("place", "A place, a room or floor; the default is anywhere", required=False),
    writes=True,
)
def watch(memory: MemoryClient, t: float, when: WatchKind, **details: Any) -> Answer:
    """Have the memory take notice when something leaves, arrives or moves."""
    return _fields(memory.add_watch(Watch(when, **details)))


@_tool(Argument("id", "That of a watch"), writes=True)
def remove_watch(memory: MemoryClient, t: float, id: str) -> Answer:
    """End a watch."""
    memory.remove_watch(_id(id, "id"))
    return {"watches": list(map(_fields, memory.watches()))}


@_tool(LABEL)
def where_to_put(memory: MemoryClient, t: float, label: str) -> Answer:
    """Where such an object belongs."""
    options = memory.where_to_put(label, t)[:_MOST_CANDIDATES]
    return {
        "places": [
            {"place": each.place, "probability": round(each.probability, 2), "because": list(each.because[:5])}
            for each in options
        ]
    }


@_tool(_NAME)
def explain(memory: MemoryClient, t: float, label: str) -> Answer:
    """Why the memory believes what it does of an object."""
    explanation = memory.explain(label, t)
    return {**_objects([explanation.belief], t), "reasons": list(explanation.reasons)}


@_tool()
def places(memory: MemoryClient, t: float) -> Answer:
    """The places, and which of them are locked or full."""
    return _cut("places", memory.places(t), MOST_PLACES, _place)


@_tool(LABEL, PLACE, _INSTANCE, writes=True)
def told(memory: MemoryClient, t: float, label: str, place: str, instance: str | None = None) -> Answer:
    """Note that a person said where an object is now."""
    memory.tell(Told(t, label, place, instance))
    return where(memory, t, label, instance)


@_tool(LABEL, Argument("belongs_in", PLACE.description), writes=True)
def correction(memory: MemoryClient, t: float, label: str, belongs_in: str) -> Answer:
    """Note that a person said where such an object belongs."""
    memory.correct(Correction(t, label, belongs_in))
    return where_to_put(memory, t, label)


@_tool(
    Argument("action", "What the robot tried", choices=get_args(Action)),
    Argument("result", "What came of it", choices=get_args(Result)),
    _ANY_LABEL,
    _INSTANCE,
    Argument("target", PLACE.description, required=False),
    Argument("reason", "Why it failed (locked, full, not there), or the states that a note gives", required=False),
    writes=True,
)
def event(memory: MemoryClient, t: float, action: Action, result: Result, **details: str) -> Answer:
    """Note what the robot did, and what came of it."""
    changes = memory.record(Event(t, action, result, **details))
    return {"changes": [{"object": each.object, "kind": each.kind, "place": each.place} for each in changes]}


@_tool(
    Argument("name", PLACE.description),
    Argument("kind", "The default is surface", required=False, choices=get_args(PlaceKind)),
    Argument("room", "The room that it is in", required=False),
    writes=True,
)
def place(memory: MemoryClient, t: float, name: str, kind: PlaceKind | None = None, room: str | None = None) -> Answer:
    """Name a place. One that is known keeps its box, and what is not given."""
    known = next((each.place for each in memory.places(t) if name_key(each.place.name) == name_key(name)), Place(name))
    named = Place(known.name, kind or known.kind, known.box, room or known.room)
    memory.add_place(named)
    return {"places": [{"place": named.name, "kind": named.kind, "room": named.room}]}


@_tool(_NAME, writes=True)
def forget(memory: MemoryClient, t: float, label: str) -> Answer:
    """Forget one object, or every object of a kind, for good."""
    return {"forgotten": [change.object for change in memory.forget(label, t)]}


_ONE = Argument("instance", _INSTANCE.description)


@_tool(_ONE, Argument("name", "Its new name", required=False), _ANY_LABEL, writes=True)
def edit(memory: MemoryClient, t: float, instance: str, name: str | None = None, label: str | None = None) -> Answer:
    """Give an object a name, or say what kind of object it really is."""
    return _edited(memory, Edit(t, "edit", (instance,), name, label))


@_tool(_ONE, Argument("other", "The name of the entry that is the same object"), writes=True)
def merge(memory: MemoryClient, t: float, instance: str, other: str) -> Answer:
    """Two entries are one object. The first keeps its name."""
    return _edited(memory, Edit(t, "merge", (instance, other)))


@_tool(_ONE, Argument("since", "From when on; the default is its last move", required=False, is_time=True), writes=True)
def split(memory: MemoryClient, t: float, instance: str, since: str | None = None) -> Answer:
    """What was last taken for an object is another one."""
    return _edited(memory, Edit(t, "split", (instance,), since=parse_time(since, "since") if since else None))


@_tool(_ONE, writes=True)
def gone(memory: MemoryClient, t: float, instance: str) -> Answer:
    """An object is not where the memory says."""
    return _edited(memory, Edit(t, "gone", (instance,)))


@_tool(_ONE, writes=True)
def dismiss(memory: MemoryClient, t: float, instance: str) -> Answer:
    """An entry never was an object: a reflection, a picture."""
    return _edited(memory, Edit(t, "dismiss", (instance,)))


@_tool(Argument("name", PLACE.description), writes=True)
def remove_place(memory: MemoryClient, t: float, name: str) -> Answer:
    """Remove a place. Its objects stay."""
    return _edited(memory, Edit(t, "remove_place", (name,)))


@_tool(Argument("name", PLACE.description), Argument("new_name", "What it is to be called"), writes=True)
def rename_place(memory: MemoryClient, t: float, name: str, new_name: str) -> Answer:
    """Give a place or a room another name."""
    return _edited(memory, Edit(t, "rename_place", (name,), new_name))


@_tool(writes=True)
def undo(memory: MemoryClient, t: float) -> Answer:
    """Take back the last edit, or the last that was told."""
    return {"summary": memory.undo(t).summary}


def _id(text: str, name: str) -> int:
    if not text.isdecimal() or len(text) > 15:
        raise InputError(f"{name}: must be a whole number, not {text!r:.40}")
    return int(text)


def _fields(record: Event | Watch) -> Answer:
    return {name: value for name, value in vars(record).items() if value is not None}


def _notice(notice: Notice) -> Answer:
    return {"id": notice.id, "watch": notice.watch.id, "sentence": notice.sentence, **change_json(notice.change)}


def _edited(memory: MemoryClient, edit: Edit) -> Answer:
    return {"summary": memory.edit(edit).summary}


def _cut(name: str, items: Sequence[Any], most: int, show: Callable[[Any], Answer]) -> Answer:
    return {name: [show(item) for item in items[:most]], **({"more": len(items) - most} if len(items) > most else {})}


def _objects(beliefs: Sequence[Belief], t: float) -> Answer:
    return _cut("objects", beliefs, MOST_OBJECTS, lambda belief: _object(belief, t))


def _object(belief: Belief, t: float) -> Answer:
    likely = [each for each in belief.candidates[:_MOST_CANDIDATES] if each.probability >= _LEAST_PROBABILITY]
    candidates: list[Answer] = [
        {
            "place": each.place,
            "position": each.position and [round(length_m, 2) for length_m in each.position],
            "probability": round(each.probability, 2),
        }
        for each in likely
    ]
    extras = {
        "last_place": belief.place or belief.room,
        "last_position": belief.position and [round(length_m, 2) for length_m in belief.position],
        "color": belief.color,
        "caption": belief.caption and belief.caption[:_LONGEST_TEXT],
        "caption_age": belief.caption and spoken(t - (belief.captioned_at or belief.last_seen)),
        "states": [state.name for state in belief.states if not state.stale],
        "note": belief.note,
    }
    return {
        "object": belief.object,
        "label": belief.label,
        "status": belief.status,
        "age": spoken(t - belief.last_seen),
        "age_s": round(max(0.0, t - belief.last_seen)),
        "candidates": candidates,
        "elsewhere": round(max(0.0, 1 - sum(each["probability"] for each in candidates)), 2),
        **{name: value for name, value in extras.items() if value},
    }


def _place(status: PlaceStatus) -> Answer:
    states = [state.name for state in status.states if not state.stale]
    extras = {"room": status.place.room, "states": states}
    return {"place": status.place.name, "kind": status.place.kind, **{k: v for k, v in extras.items() if v}}
