"""Has the ordinary planner carry out an order, with no model."""

from __future__ import annotations

from emem_ros.common.errors import unknown
from emem_ros.language.orders import Order, things_named
from emem_ros.language.replies import places_meant
from emem_ros.model.records import Correction, Told
from emem_ros.planning.context import Result
from emem_ros.planning.planner import Planner
from emem_ros.planning.skills.primitives import Skills
from emem_ros.planning.spots import at_place


def carry_out(order: Order, planner: Planner) -> Result:
    if order.is_news:
        return planner.run(lambda skills: _note(order, skills))
    if order.kind in ("look_around", "survey"):
        return planner.survey() if order.kind == "survey" else planner.look_around()
    if order.kind == "find":
        return planner.find(order.what)
    return (planner.fetch if order.kind == "fetch" else planner.put_away)(order.what, order.place)


def _note(order: Order, skills: Skills) -> Result:
    memory, now, statuses = skills.memory, skills.robot.now(), skills.layout().statuses
    if len(meant := places_meant(order.place, statuses)) != 1:
        raise unknown("place", order.place, (status.place.name for status in meant or statuses))
    labels = {label for source in memory.sources() for label in source.labels}
    label, place = next(iter(things_named(order.what, labels, statuses)), order.what), meant[0].place
    if order.kind == "correction":
        memory.correct(Correction(now, label, place.name))
        return Result(True, f"Noted: the {label} belongs {at_place(place)}.")
    best = next(iter(memory.search(order.what, now)), None)
    memory.tell(Told(now, best.label, place.name, best.object) if best else Told(now, label, place.name))
    return Result(True, f"Noted: the {label} is {at_place(place)}.", best.object if best else None, place.name)
