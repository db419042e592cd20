"""Where an object is at a time: its record and the learner's forecast, put together."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.dynamics.learner import Learner
from emem_ros.memory.dynamics.look import Forecast, Look, Recalled, Seen
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.registry import place_of
from emem_ros.memory.storage.history import LOCATING
from emem_ros.memory.tracking.sight import gap_m
from emem_ros.memory.tracking.thing import Thing
from emem_ros.model.answers import Belief, Candidate, Relation, Status
from emem_ros.model.records import is_gripper

OLD_SPOT_SHARE = 0.005  # a move may be a mistake, so the spot that was left is never ruled out
GLIMPSE_TRUST = 0.6
NEAR_M = 0.4
_LEAST_LISTED = 1e-4
_PAST_ROWS = 60


def believe(parts: Parts, thing: Thing, t: float, past: bool = False) -> Belief | None:
    """None if the object had not been seen by `t`. With `past`, nothing that was learned after `t` is used."""
    if not thing.confirmed:
        return _glimpsed(parts, thing, t)
    if past or t < thing.last_news:
        return _as_of(parts, thing, t)
    return _compose(parts, thing, parts.learner.forecast(thing.name, t), t)


def by_likelihood(belief: Belief) -> tuple[float, float]:
    """A sort key: the likeliest to be found at its best candidate comes first."""
    return -max((candidate.probability for candidate in belief.candidates), default=0.0), -belief.last_seen


def _compose(parts: Parts, thing: Thing, forecast: Forecast, t: float) -> Belief:
    shares: dict[tuple[str | None, Vec3 | None], float] = defaultdict(float)
    kept = 1 - OLD_SPOT_SHARE if thing.previous else 1.0
    here = thing.place, thing.position
    for site, share in forecast.sites.items():
        shares[here if site == thing.site else _locate(parts, thing, site, thing.spots.get(site))] += kept * share
    if thing.previous:
        shares[_locate(parts, thing, *thing.previous)] += OLD_SPOT_SHARE
    spell = parts.places.spell
    listed = [
        Candidate(spell(place), position, float(share))
        for (place, position), share in sorted(shares.items(), key=lambda item: -item[1])
        if (place or position) and (share >= _LEAST_LISTED or (place, position) == here)
    ]
    room = parts.places.room_of(thing.place, thing.position)
    return Belief(
        thing.name,
        thing.label,
        _status(thing, shares[here], t - thing.last_seen > forecast.validity_s),
        thing.last_seen,
        tuple(listed),
        max(0.0, 1 - sum(candidate.probability for candidate in listed)),
        place=spell(thing.place),
        room=room.name if room else None,
        position=thing.position,
        size=thing.size,
        yaw=thing.yaw,
        still_there=float(shares[here]),
        validity_s=float(forecast.validity_s),
        unverifiable=thing.missing_at is None and thing.hidden >= parts.settings.votes,
        color=thing.color,
        caption=thing.caption,
        captioned_at=thing.captioned_at,
        relations=_relations(parts, thing),
        states=parts.events.object_states(thing.name, t),
        scene=thing.scene,
        note=thing.doubt,
    )


def _status(thing: Thing, still_there: float, expired: bool) -> Status:
    if thing.missing_at is not None:
        return "missing"
    if still_there < 0.5:
        return "stale"
    return "suspect" if expired or thing.doubt else "fresh"


def _locate(parts: Parts, thing: Thing, site: str, position: Vec3 | None) -> tuple[str | None, Vec3 | None]:
    """The place and position of a site. A spot may have come to lie at a place, and a place may have moved away."""
    if key := place_of(site):
        place = parts.places.get(key)
        stranded = place and place.anchor and position and not (place.box and place.box.distance_xy(position) < 0.1)
        return place.key if place else key, None if stranded else position
    position = position or parts.places.middle_of(site)
    place = parts.places.at(position, thing.name) if position else None
    return place.key if place else None, position


def _relations(parts: Parts, thing: Thing) -> tuple[Relation, ...]:
    """Worked out from where things are, so a move retires the relations that it contradicts."""
    if thing.missing_at is not None:
        return ()
    relations = []
    for number, place in enumerate(parts.places.enclosing(thing.place, thing.position)):
        if place.kind == "room":
            relations.append(Relation("in_room", place.name))
        elif number == 0:
            relations.append(Relation("in" if place.kind == "container" or is_gripper(place.key) else "on", place.name))
    if box := thing.box:
        others = [
            (gap_m(box, other.box), other.name)
            for other in parts.things.near(box.center, NEAR_M + math.hypot(*box.size[:2]) / 2 + 0.2)
            if other.box and other.name != thing.name and other.confirmed and other.missing_at is None
            if thing.place not in other.carries and other.place not in thing.carries
        ]
        relations += [Relation("near", name) for gap, name in sorted(others)[:5] if gap <= NEAR_M]
    return tuple(relations)


def _prior(parts: Parts) -> Learner:
    return Learner(parts.validity, parts.settings.time_zone, parts.settings.learning)


def _as_of(parts: Parts, thing: Thing, t: float) -> Belief | None:
    """The object as its history had it at a time, and what was forecast then."""
    then, recalled = None, Recalled(thing.site, t)
    for row in parts.history.rows(thing.name, t, _PAST_ROWS):
        if row.kind in LOCATING or (then is None and row.kind == "absent"):
            last_seen = then.last_seen if then and row.kind == "carried" else row.until
            before, then = (
                then,
                replace(thing, site=row.site, place=row.place, position=row.position, last_seen=last_seen),
            )
            then.missing_at = then.doubt = None
            then.hidden, then.previous, then.spots = 0, before and before.previous, dict(before.spots if before else {})
            if before and before.site != row.site:
                then.previous = before.site, before.position
                then.spots |= {before.site: before.position} if before.position else {}
            if row.kind != "carried":
                how = row.kind if row.kind in ("told", "handled") else "seen"
                recalled = Recalled(row.site, row.until, how)  # type: ignore[arg-type]
        if then and row.kind == "absent" and row.site == then.site:
            then.missing_at, then.doubt = row.t, None
            recalled = replace(recalled, missed=[(row.t, parts.settings.inspection_recall)])
        elif then and row.kind == "doubted":
            then.doubt = row.detail
    if then is None:
        return None
    if then.captioned_at is not None and then.captioned_at > t:
        then.caption = then.captioned_at = None
    forecast = parts.learner.forecast_then(thing.name, t, replace(recalled, site=then.site))
    assert forecast
    belief = _compose(parts, then, forecast, t)
    return replace(belief, relations=tuple(relation for relation in belief.relations if relation.kind != "near"))


def _glimpsed(parts: Parts, glimpse: Thing, t: float) -> Belief | None:
    if t < glimpse.first_seen:
        return None
    glimpse = replace(glimpse, last_seen=min(t, glimpse.last_seen), doubt="only glimpsed: too few frames to be sure")
    learner = _prior(parts)
    learner.observe(Look(glimpse.last_seen, [Seen(glimpse.name, glimpse.label, glimpse.site)]))
    forecast = learner.forecast(glimpse.name, t)
    trust = GLIMPSE_TRUST * glimpse.hits / (glimpse.hits + (glimpse.misses + glimpse.unanswered) / 4)
    sites = {site: trust * share for site, share in forecast.sites.items()}
    return _compose(parts, glimpse, replace(forecast, sites=sites), t)
