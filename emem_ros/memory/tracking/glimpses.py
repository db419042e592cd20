"""A glimpse is a detection that waits for votes. With enough, it is a new object or a known one that has moved."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from emem_ros.memory.places import furniture
from emem_ros.memory.tracking import measure, outline
from emem_ros.memory.tracking.absence import seems_gone
from emem_ros.memory.tracking.identity import NUDGE_M, arrival_cost, is_new_here, mismatch
from emem_ros.memory.tracking.late import late_cost
from emem_ros.memory.tracking.sight import Sight, answers_to, gap_m, looks_different, offset_m, size_ratio
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import Spot
from emem_ros.memory.tracking.witness import Witness
from emem_ros.model.records import is_gripper
from emem_ros.model.view import Detection

LEAST_HIT_SHARE = 0.3  # of the frames that have its spot in plain view; a stray box recurs more rarely
_FADE = 0.9
_LONGEST_GAP = 10  # frames; a thing that comes later is not held to account for a stray box on its spot


def start(update: Update, sight: Sight, witness: Witness) -> Thing:
    assert sight.position
    glimpse = update.sketch(sight, update.parts.things.new_name("glimpse"))
    glimpse.confirmed, glimpse.hits, glimpse.streak = False, 1.0, 1
    glimpse.eye, glimpse.sigma_m = witness.eye, witness.sigma_m(sight.position)
    witness.votes_on(glimpse)
    update.parts.things.save(glimpse)
    return glimpse


def support(update: Update, glimpse: Thing, sight: Sight, witness: Witness) -> None:
    if witness.votes_on(glimpse):
        glimpse.hits += 1
        glimpse.streak += 1
        glimpse.misses = _FADE * glimpse.misses + min(_LONGEST_GAP, max(glimpse.unanswered, glimpse.hidden / 2))
        glimpse.unanswered, glimpse.against, glimpse.hidden = 0, 0.0, 0
        measure.describe(glimpse, sight)
        measure.refine_box(glimpse, sight, 1.0, witness.camera)
    glimpse.last_seen = max(glimpse.last_seen, update.t)
    update.parts.things.save(glimpse)


def has_its_votes(glimpse: Thing, votes: int) -> bool:
    """Frames in a row may waver between two labels. Scattered ones have to agree, and count for their scores."""
    share = glimpse.label_votes[glimpse.label] / sum(glimpse.label_votes.values())
    if share > 0.45 and glimpse.streak >= votes + min(votes, glimpse.misses // 3):
        return True
    agreeing = glimpse.hits * share
    return agreeing > votes - 0.5 and agreeing * glimpse.score**2 >= LEAST_HIT_SHARE * (glimpse.hits + glimpse.misses)


def promote(
    update: Update,
    glimpse: Thing,
    sight: Sight,
    witness: Witness,
    nearby: list[Thing],
    spots: dict[str, Spot],
    in_frame: Sequence[tuple[Thing, Sight]],
) -> Thing:
    """`spots` has the verdicts on the nearby objects that this frame did not show. Returns what the glimpse now is."""
    assert glimpse.box
    sight = _as_sight(glimpse, sight)
    shown = {thing.name for thing in nearby if thing.name not in spots and thing.missing_at is None}
    for thing in nearby:
        if thing.confirmed and thing.missing_at is None and thing.box and gap_m(thing.box, glimpse.box) < 0.05:
            if _is_more_of(thing, glimpse, spots.get(thing.name)):
                outline.join(thing, glimpse)
                update.absorb(thing, glimpse)
                return thing
            if _supplants(glimpse, thing, sight) and glimpse.hits < 2 * witness.settings.votes:
                return glimpse  # a wrong label can last some frames: taking an object's spot needs twice the votes

    def cost_of(thing: Thing) -> float | None:
        if update.t < thing.last_seen:
            return late_cost(update, thing, sight, witness, in_frame)
        return _cost(update, thing, glimpse, sight, witness, spots.get(thing.name))

    kin = {thing.name: thing for thing in (*update.parts.things.kin(glimpse.label), *nearby) if thing.confirmed}
    costs = [
        (cost, name)
        for name, thing in kin.items()
        if name not in shown and answers_to(thing, glimpse.label)
        if (cost := cost_of(thing)) is not None
    ]
    detail = f"{glimpse.hits:.0f} frames agreed"
    if costs:
        thing = kin[min(costs)[1]]
        news = update.t >= thing.last_seen
        update.place_at(thing, sight, "seen", detail=detail)
        if news:
            thing.eye, thing.sigma_m, thing.ballot = glimpse.eye, glimpse.sigma_m, glimpse.ballot
            thing.weight, thing.faces = glimpse.weight, glimpse.faces
    else:
        place = update.place_of(sight)
        thing = replace(glimpse, name=update.parts.things.new_name(glimpse.label), carries=[])
        thing.site, thing.place = update.parts.places.site_at(place, thing.position), place.key if place else None
        thing.brought = is_new_here(update, sight)
        update.introduce(thing, "seen", detail=detail)
        furniture.find_room(update.parts, thing)
    update.absorb(thing, glimpse)
    return thing


def _as_sight(glimpse: Thing, last: Sight) -> Sight:
    """All that the glimpse's frames measured, as one sighting."""
    detection = Detection(
        glimpse.label,
        glimpse.position,
        glimpse.size,
        glimpse.yaw,
        last.detection.score,
        truncated=glimpse.partial,
        embedding=glimpse.embedding,
    )
    return Sight(glimpse.label, glimpse.position, glimpse.extent, None, glimpse.color, detection)


def _is_more_of(thing: Thing, glimpse: Thing, spot: Spot | None) -> bool:
    """Another part of a large thing that has not left its spot. Chairs side by side are too small to be taken so."""
    wide = thing.extent is not None and glimpse.extent is not None and max(*thing.extent[:2], *glimpse.extent[:2]) > 0.8
    return wide and answers_to(thing, glimpse.label) and spot is not Spot.EMPTY and not thing.against


def _supplants(glimpse: Thing, thing: Thing, sight: Sight) -> bool:
    assert glimpse.position and thing.box
    other = not answers_to(thing, glimpse.label) or looks_different(thing, glimpse.color, glimpse.embedding)
    return other and thing.box.contains(glimpse.position) and size_ratio(thing.extent, sight.extent) < 1.7


def _cost(
    update: Update, thing: Thing, glimpse: Thing, sight: Sight, witness: Witness, spot: Spot | None
) -> float | None:
    """How poorly a known object explains a glimpse, or None if it cannot be the one."""
    assert glimpse.position
    if thing.position is None:  # a person's word or the robot's own hand put it somewhere: is this where?
        place = update.place_of(sight)
        said = not is_gripper(thing.place) and any(
            outer.key == thing.place
            for outer in update.parts.places.enclosing(place.key if place else None, glimpse.position)
        )
        if said and not looks_different(thing, sight.color, glimpse.embedding):
            return mismatch(thing, sight) - 1
        left = thing.previous[1] if thing.previous and thing.how == "told" else None
        if left and math.dist(left, glimpse.position) < NUDGE_M:
            return mismatch(thing, sight)
    if thing.missing_at is None and (spot is Spot.TAKEN or thing.last_seen >= glimpse.first_seen):
        return None
    reach_m = NUDGE_M if witness.camera else 1.0
    nudged = thing.position is not None and offset_m(thing, sight) <= reach_m
    vacated = nudged or seems_gone(thing, spot)
    return arrival_cost(update, thing, sight, vacated, needs_likeness=witness.camera is not None)
