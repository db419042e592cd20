"""A robot that was cut off delivers its frames after newer ones. The memory ends as if they had come in order."""

import random
from dataclasses import replace
from functools import cache

import pytest

from emem_ros import Memory
from support.solids import camera
from support.tabletop import START, Tabletop, standing

SLOTS = (-0.5, -0.24, 0.13, 0.56)  # no two shifts between them are alike, so none passes for the robot's own error
PAINT = {"cup#red": (200, 30, 30), "cup#blue": (30, 30, 200), "bowl": (30, 200, 30)}
EYES = {"connected": -0.1, "cut off": 0.1}


@cache
def view_of(slots, robot):
    table = Tabletop({name: standing(1.5, SLOTS[slot], color=PAINT[name]) for name, slot in slots})
    return replace(table.view(pose=camera((0.1, EYES[robot], 1.35))), source=robot)


def outcome(visits):
    memory = Memory.open()
    for robot, after_s, slots in visits:
        for second in range(7):
            memory.observe(replace(view_of(tuple(sorted(slots.items())), robot), t=START + after_s + second))
    nearest = {y: slot for slot, y in enumerate(SLOTS)}
    return sorted(
        f"{belief.color} {belief.label} "
        + (
            "gone"
            if belief.status == "missing"
            else str(nearest[min(SLOTS, key=lambda y: abs(y - belief.position[1]))])
        )
        for belief in memory.objects()
    )


def delayed(visits):
    return sorted(visits, key=lambda visit: visit[0] == "cut off")


def test_a_stop_on_the_way_makes_no_double():
    visits = [("connected", 0, {"bowl": 0}), ("cut off", 20, {"bowl": 1}), ("connected", 40, {"bowl": 2})]
    assert outcome(delayed(visits)) == ["green bowl 2"]


def test_what_came_and_went_is_not_believed_to_be_there():
    visits = [("connected", 0, {}), ("cut off", 20, {"bowl": 1}), ("connected", 40, {})]
    assert outcome(delayed(visits)) == ["green bowl gone"]


def test_what_came_after_the_last_look_is_there():
    assert outcome([("connected", 0, {}), ("connected", 10, {}), ("cut off", 20, {"bowl": 1})]) == ["green bowl 1"]


def test_a_look_alike_beside_a_known_object_is_a_second_one():
    table = Tabletop({"cup#1": standing(1.5, -0.4), "cup#2": standing(1.5, 0.4)})
    late = [replace(table.view(), t=START + 600 + second, source="cut off") for second in range(5)]
    table.clutter.append(standing(1.2, 0.3, size=(0.1, 0.3, 0.5)))  # hides the second from the other robot
    table.look()
    table.t += 3600
    table.look()
    assert [change.kind for view in late for change in table.memory.observe(view)] == ["appeared"]


def story(seed):
    chance, after_s, visits = random.Random(seed), 0, []
    slots = {name: slot for name, slot in zip(PAINT, chance.sample(range(4), 3), strict=True) if chance.random() < 0.7}
    for step in range(5):
        visits.append((chance.choice(list(EYES)) if step else "connected", after_s, dict(slots)))
        after_s += chance.choice([20, 120, 1800])
        name = chance.choice(list(PAINT))
        if name in slots and chance.random() < 0.35:
            del slots[name]
        else:
            slots[name] = chance.choice([slot for slot in range(4) if slot not in slots.values()])
    return visits


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_delivery_does_not_matter(seed):
    assert outcome(delayed(story(seed))) == outcome(story(seed))
