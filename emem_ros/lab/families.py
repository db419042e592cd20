"""The four families of episodes. In each, a cue early in the history is needed more than 50 steps later."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from emem_ros.common.durations import HOUR
from emem_ros.common.errors import unknown
from emem_ros.lab.episode import Episode, Task
from emem_ros.lab.home import generate_home
from emem_ros.lab.script import Script
from emem_ros.lab.things import BELONGINGS, COLORS, KINDS, Thing

EPISODES_PER_HOME = 5  # of each family; they share a floor plan, and nothing else
SHORTEST_HISTORY, LONGEST_HISTORY, LEAST_GAP = 80, 110, 51
_USED_UNSEEN = 0.3
_BETWEEN_MOVES_S = 0.0, 3 * HOUR  # beside the chores; were it always minutes, the thing would not then lie still


class _Ending(NamedTuple):
    task: Task
    target: Thing
    goal: str


def generate(family: str, seed: int) -> Episode:
    if family not in FAMILIES:
        raise unknown("family", family, FAMILIES)
    script = Script(generate_home(seed // EPISODES_PER_HOME), f"{family} {seed}")
    task, target, goal = FAMILIES[family](script)
    pose = script.home.furniture[script.place].stance
    return Episode(family, seed, tuple(script.steps), task, script.t + 30.0, pose, script.world, target, goal)


def _passive_observation(script: Script) -> _Ending:
    """The robot passes a crowded table once. It sees things of the same label, in other colours, at leisure."""
    rng, surfaces = script.rng, script.home.names("surface")
    table, label, colors = rng.choice(surfaces), rng.choice(list(BELONGINGS)), rng.sample(COLORS, 4)
    target, away = script.add(label, table, colors[0]), script.outside(table)
    twins_places = rng.sample([place for place in away if place in surfaces], 3)
    for place, color in zip(twins_places, colors[1:], strict=True):
        script.add(label, place, color)
    script.scatter([table] * rng.randint(9, 12) + [place for place in _everywhere(script) if place != table])
    _bring_into_view(script, target)
    for place in twins_places:
        script.idle()
        script.visit(place)
    script.chores(rng.randint(20, 30), away)
    script.cueing = True
    script.visit(table, looks=rng.randint(1, 2))
    _wait_for_the_task(script, away)
    return _fetching(script, target, target.words)


def _dynamic_tracking(script: Script) -> _Ending:
    """People move a thing two or three times. The robot comes upon it at each place, and may see the last one empty."""
    rng = script.rng
    route = [rng.choice(script.home.names("surface")), *rng.sample(list(script.home.furniture), 4)]
    route = list(dict.fromkeys(route))[: rng.randint(3, 4)]
    target = script.add(rng.choice(list(BELONGINGS)), route[0])
    script.scatter(_everywhere(script))
    for number, place in enumerate(route):
        script.t += rng.uniform(*_BETWEEN_MOVES_S)
        script.world.put(target, place, rng)
        script.chores(len(script.steps) + 3, script.outside(place))
        if number and rng.random() < 0.5:
            script.visit(route[number - 1], looks=2)
        _bring_into_view(script, target)
        script.idle()
        script.cueing = True
        script.visit(place)
        script.cueing = False
    _wait_for_the_task(script, script.outside(route[-1]))
    return _fetching(script, target, target.label)


def _interaction_failure(script: Script) -> _Ending:
    """Three of the four drawers turn out locked or full. Often the fourth was locked too, and opened later."""
    rng, world, surfaces = script.rng, script.world, script.home.names("surface")
    drawers = [name for name in script.home.furniture if name.endswith("drawer")]
    usable, *blocked = rng.sample(drawers, len(drawers))
    table, spare_table = rng.sample(surfaces, 2)
    label, spare_label = rng.sample(list(BELONGINGS), 2)
    target, spare = script.add(label, table), script.add(spare_label, spare_table)
    script.scatter(_everywhere(script))
    _bring_into_view(script, target)
    script.cueing = True
    script.visit(table)
    if was_locked := rng.random() < 0.5:
        world.blocked[usable] = "locked"
        script.visit(usable)
        del world.blocked[usable]
    for drawer in blocked:
        script.idle()
        world.blocked[drawer] = "full" if drawer == blocked[0] and rng.random() < 0.5 else "locked"
        if world.blocked[drawer] == "full":
            _try_to_store(script, spare, drawer)
        else:
            script.visit(drawer)
    if was_locked:
        script.visit(usable)
    _wait_for_the_task(script, [place for place in script.outside(table) if place not in drawers])
    return _Ending(Task("put_away", label, "drawer"), target, usable)


def _experience_generalization(script: Script) -> _Ending:
    """The robot is corrected on things of three kinds, and is then shown a thing whose label it has never met."""
    rng, surfaces = script.rng, script.home.names("surface")
    kinds, homes = rng.sample(list(KINDS), 3), rng.sample(script.home.names("container"), 3)
    label, *examples = rng.sample(list(KINDS[kinds[0]]), 1 + rng.randint(2, 3))
    lessons = [(example, homes[0]) for example in examples]
    lessons += [(rng.choice(list(KINDS[kind])), home) for kind, home in zip(kinds[1:], homes[1:], strict=True)]
    things = [(script.add(example, rng.choice(surfaces)), home) for example, home in rng.sample(lessons, len(lessons))]
    script.scatter(_everywhere(script), but=[label])
    for thing, home in things:
        script.idle()
        script.carry(thing, rng.choice(surfaces), purpose=None)
        script.cueing = home == homes[0]
        script.be_corrected(thing, home)
        script.cueing = False
    _wait_for_the_task(script, list(script.home.furniture))
    target = script.add(label, script.place)
    _bring_into_view(script, target)
    return _Ending(Task("put_away", label), target, homes[0])


def _everywhere(script: Script) -> list[str]:
    """A place for each piece of clutter."""
    return [*script.home.furniture, *script.rng.sample(script.home.names("surface"), 8)]


def _bring_into_view(script: Script, thing: Thing) -> None:
    """Nothing stands in front of a cue. Whether the detector then finds it is left to chance."""
    place = script.world.lying[thing].place
    opened = script.world.copy().open
    script.world.open.add(place)
    for _ in range(20):
        if thing in script.gaze_at(place).things:
            break
        script.world.put(thing, place, script.rng)
    script.world.open = opened


def _try_to_store(script: Script, thing: Thing, drawer: str) -> None:
    table = script.world.lying[thing].place
    script.visit(table, looks=2)
    script.pick(thing)
    script.go(drawer)
    script.open()
    script.put_down(thing)
    script.close()
    script.go(table)
    script.put_down(thing, "put back")


def _wait_for_the_task(script: Script, places: Sequence[str]) -> None:
    """Chores, which end at a surface."""
    shortest = max(SHORTEST_HISTORY, len(script.steps) + LEAST_GAP)
    script.cueing = False
    script.chores(min(LONGEST_HISTORY, shortest + script.rng.randint(0, 8)) - 1, places)
    script.go(script.rng.choice([place for place in places if place in script.home.names("surface")]))


def _fetching(script: Script, target: Thing, words: str) -> _Ending:
    """To where the robot stands, as the person who asks does. Someone may have used the thing, and put it back."""
    if script.rng.random() < _USED_UNSEEN:
        script.world.put(target, script.world.lying[target].place, script.rng)
        _bring_into_view(script, target)
    return _Ending(Task("fetch", words, script.place), target, script.place)


FAMILIES: dict[str, Callable[[Script], _Ending]] = {
    "passive_observation": _passive_observation,
    "dynamic_tracking": _dynamic_tracking,
    "interaction_failure": _interaction_failure,
    "experience_generalization": _experience_generalization,
}
