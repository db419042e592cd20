"""Carries out what needs no model and no plan of its own: stop, let go, go somewhere, put back, watch, answer."""

from __future__ import annotations

from emem_ros.common.errors import unknown
from emem_ros.common.names import name_key
from emem_ros.language.orders import Command
from emem_ros.language.replies import places_meant
from emem_ros.language.watches import in_words, read_watch
from emem_ros.model.records import is_gripper
from emem_ros.planning.context import Result
from emem_ros.planning.planner import Planner
from emem_ros.planning.skills.primitives import Skills

_NOT_A_QUESTION = Result(False, "")


def obey(command: Command, planner: Planner) -> Result | None:
    """None for a question that the memory does not understand, which a model may."""
    if command.kind == "stop":  # by taking over from whatever ran
        return Result(True, "I have stopped.")
    step = {"let_go": _let_go, "go_to": _go_to, "put_back": _former_place, "watch": _watch, "question": _answer}
    result = planner.run(lambda skills: step[command.kind](skills, command))
    if command.kind == "put_back" and result.succeeded:
        return planner.fetch(result.object or "", result.place or "")
    return None if result is _NOT_A_QUESTION else result


def _let_go(skills: Skills, _command: Command) -> Result:
    if (held := skills.held()) is None:
        return Result(True, "I am holding nothing.")
    if not (outcome := skills.hand_over(held)).succeeded:
        return Result(False, f"I could not let go of the {held.label}: {outcome.reason}.")
    return Result(True, f"I let go of the {held.label}.", held.object, "person")


def _go_to(skills: Skills, command: Command) -> Result:
    layout = skills.layout()
    known = [status for status in layout.statuses if status.place.box or layout.spots(status.place.name)]
    if not (meant := places_meant(command.place, known)):
        raise unknown("place", command.place, (status.place.name for status in known))
    nav_map, pose = skills.navigation_map(), skills.pose()
    spots = [(spot, status.place.name) for status in meant for spot in layout.spots(status.place.name)]
    ways = [(way[1], spot, name) for spot, name in spots if (way := nav_map.stand_off(spot, pose))]
    for _, spot, name in sorted(ways, key=lambda way: way[0])[:2]:
        skills.report(f"Going to the {name}", "I was asked to")
        if skills.approach(spot):
            return Result(True, f"I am at the {name}.", place=name)
    return Result(False, f"I cannot get to the {meant[0].place.name}.")


def _former_place(skills: Skills, command: Command) -> Result:
    now = skills.robot.now()
    belief = next(iter(skills.memory.search(command.what, now)), None) if command.what else skills.held()
    if belief is None:
        return Result(False, f"I know of no {command.what}." if command.what else "I am holding nothing.")
    if (held := skills.held()) and held.label == belief.label:
        belief = held
    left = [change.from_place for change in skills.memory.what_changed(0.0, now) if change.object == belief.object]
    for place in reversed(left):
        if place and place != belief.place and not is_gripper(name_key(place)):
            return Result(True, "", belief.object, place)
    return Result(False, f"I have not known the {belief.label} to be anywhere else.")


def _watch(skills: Skills, command: Command) -> Result:
    watch = skills.memory.add_watch(read_watch(command.what, skills.layout().statuses))
    return Result(True, f"I will tell you when {in_words(watch)}.")


def _answer(skills: Skills, command: Command) -> Result:
    reply = skills.memory.reply(command.what, skills.robot.now())
    if not reply.understood:
        return _NOT_A_QUESTION
    best = next(iter(reply.objects), None)
    return Result(True, reply.sentence, *((best.object, best.place, best.position) if best else ()))
