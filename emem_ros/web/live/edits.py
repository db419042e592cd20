"""What a person can tell the memory from the page. Each returns a sentence that says what was done."""

from __future__ import annotations

from collections.abc import Callable

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import vec3
from emem_ros.language.watches import in_words, read_watch
from emem_ros.model.answers import Belief
from emem_ros.model.client import MemoryClient
from emem_ros.model.records import Correction, Edit, EditKind, Place, PlaceKind, Told
from emem_ros.web.live.form import Form

_KINDS: tuple[PlaceKind, ...] = ("surface", "container", "room")


def _object(memory: MemoryClient, t: float, form: Form) -> Belief:
    """By name only: a label would stand for every object that has it."""
    for belief in memory.where(t=t, instance=form.text("object")):
        return belief
    raise InputError(f"the memory no longer holds {form.text('object')}")


def _tell(memory: MemoryClient, t: float, form: Form) -> str:
    belief, place = _object(memory, t, form), form.text("place").strip()
    memory.tell(Told(t, belief.label, place, belief.object))
    return f"Noted: {belief.object} is at {place}."


def _belongs(memory: MemoryClient, t: float, form: Form) -> str:
    belief, place = _object(memory, t, form), form.text("place").strip()
    memory.correct(Correction(t, belief.label, place))
    return f"Noted: {belief.label} belongs in {place}."


def _add_place(memory: MemoryClient, t: float, form: Form) -> str:
    name, kind = form.text("name").strip(), form.choice("kind", _KINDS)
    if any(name_key(status.place.name) == name_key(name) and status.place.box for status in memory.places(t)):
        raise InputError(f"there is a place called {name} already")
    top_m, length_m, width_m = (form.number(each) for each in ("top", "length", "width"))
    height_m = {"surface": 0.04, "container": 0.3, "room": 2.5}[kind]
    center = vec3((form.number("x"), form.number("y"), height_m / 2 if kind == "room" else top_m - height_m / 2))
    memory.add_place(Place(name, kind, Box(center, (length_m, width_m, height_m))))
    return f"Named {name}."


def _watch(memory: MemoryClient, t: float, form: Form) -> str:
    return f"I will tell you when {in_words(memory.add_watch(read_watch(form.text('words'), memory.places(t))))}."


def _unwatch(memory: MemoryClient, _t: float, form: Form) -> str:
    memory.remove_watch(int(form.number("id")))
    return "That watch has ended."


def _edit(kind: EditKind, *subjects: str) -> Callable[[MemoryClient, float, Form], str]:
    """`subjects` name the form's fields."""

    def edit(memory: MemoryClient, t: float, form: Form) -> str:
        name, label = form.optional("name"), form.optional("label")
        return memory.edit(Edit(t, kind, tuple(map(form.text, subjects)), name=name, label=label)).summary

    return edit


EDITS: dict[str, Callable[[MemoryClient, float, Form], str]] = {
    "tell": _tell,
    "belongs": _belongs,
    "add_place": _add_place,
    "edit": _edit("edit", "object"),
    "merge": _edit("merge", "object", "other"),
    "split": _edit("split", "object"),
    "gone": _edit("gone", "object"),
    "dismiss": _edit("dismiss", "object"),
    "rename_place": _edit("rename_place", "place"),
    "remove_place": _edit("remove_place", "place"),
    "watch": _watch,
    "unwatch": _unwatch,
    "undo": lambda memory, t, _: memory.undo(t).summary,
}
