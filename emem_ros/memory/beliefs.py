"""Where an object is at a time: its record and the learner's forecast, put together."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace

from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.memory.dynamics.learner import Learner
from emem_ros.memory.dynamics.look import Forecast, Look, Recalled, Seen
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.places.registry import place_of
from emem_ros.memory.storage.history import LOCATING
from emem_ros.memory.tracking.existence import STRAY_MISS, posterior
from emem_ros.memory.tracking.observation import gap_m
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import Belief, Candidate, Relation, Status
from emem_ros.model.records import is_gripper
from emem_ros.model.validity import STAYED_AT_PERIOD

OLD_SPOT_SHARE = 0.005  # a move may be a mistake, so the spot that was left is never ruled out
GLIMPSE_TRUST = 0.6  # after one frame
NEAR_M = 0.4
_LEAST_LISTED = 1e-4
_PAST_ROWS = 60


def believe(parts: Parts, track: Track, t: float, past: bool = False, near: bool = True) -> Belief | None:
    """None if the object had not been seen by `t`. With `past`, nothing that was learned after `t` is used.

    Its `near` relations are half of the cost in a crowd.
    """
    if not track.confirmed:
        return None if track.dismissed else _glimpsed(parts, track, t)
    if past or t < track.last_news:
        return _as_of(parts, track, t)
    return _compose(parts, track, parts.learner.forecast(track.name, t), t, near)


def by_likelihood(belief: Belief) -> tuple[float, float]:
    """A sort key: the likeliest to be found at its best candidate comes first."""
    return -max((candidate.probability for candidate in belief.candidates), default=0.0), -belief.last_seen


def chance_within(parts: Parts, belief: Belief, outer: KnownPlace) -> float:
    """That an object is at a place, or at one that it includes."""
    chains = ((c, parts.places.enclosing(c.place and name_key(c.place), c.position)) for c in belief.candidates)
    return sum(candidate.probability for candidate, chain in chains if outer in chain)


def still_there(parts: Parts, track: Track, forecast: Forecast) -> float:
    """The chance that an object is on its spot."""
    return _distribution(parts, track, forecast)[track.place, track.position]


def _distribution(parts: Parts, track: Track, forecast: Forecast) -> dict[tuple[str | None, Vec3 | None], float]:
    """The one belief, by place and position: the forecast, times the frames that the dynamics have not been told of,
    mixed with the chance that the object has been mistaken for another."""
    forecast_there = forecast.sites[track.site]
    there = posterior(forecast_there, track.log_odds if track.confirmed else 0.0)
    rest = (1 - there) / max(1e-9, 1 - forecast_there)
    others = [(_locate(parts, track, *track.previous), OLD_SPOT_SHARE)] if track.previous else []
    if track.link and (other := parts.tracks.get(track.link[0])) and other.missing_at is None:
        # What speaks against one of the two spots speaks for the other.
        log_odds = min(0.0, other.log_odds) - (0.0 if other.left_by else min(0.0, track.log_odds))
        others.append(((other.place, other.position), min(0.99, posterior(track.link[1], log_odds))))
    kept, shares = 1 - sum(share for _, share in others), defaultdict[tuple[str | None, Vec3 | None], float](float)
    shares[track.place, track.position] += kept * there
    for site, share in forecast.sites.items():
        if site != track.site:
            shares[_locate(parts, track, site, track.spots.get(site))] += kept * rest * share
    for spot, share in others:
        shares[spot] += share
    return shares


def _note(parts: Parts, track: Track, status: Status) -> str | None:
    if status in ("fresh", "missing"):
        return None
    if track.missing_at is not None:
        return "its spot was seen empty, but it is usually back by now"
    if track.doubt is None and track.link and (other := parts.tracks.get(track.link[0])):
        if other.left_by:
            return "it was not seen to leave its old spot, so this may be another one like it"
        return f"it may have moved, and be what is listed as {other.name}"
    return track.doubt


def _compose(parts: Parts, track: Track, forecast: Forecast, t: float, near: bool = True) -> Belief:
    shares, here = _distribution(parts, track, forecast), (track.place, track.position)
    status = _status(track, shares[here])
    if status == "suspect" and track.missing_at is not None and track.place:  # back at its place, but on no known spot
        here, shares[track.place, None] = (track.place, None), shares.pop(here) + shares.get((track.place, None), 0.0)
    spell = parts.places.spell
    listed = [
        Candidate(spell(place), position, float(share))
        for (place, position), share in sorted(shares.items(), key=lambda item: -item[1])
        if (place or position) and (share >= _LEAST_LISTED or (place, position) == here)
    ]
    room = parts.places.room_of(track.place, track.position)
    return Belief(
        track.name,
        track.label,
        status,
        track.last_seen,
        tuple(listed),
        max(0.0, 1 - sum(candidate.probability for candidate in listed)),
        place=spell(track.place),
        room=room.name if room else None,
        position=track.position,
        size=track.size,
        yaw=track.yaw,
        still_there=float(shares[here]),
        validity_s=float(forecast.validity_s),
        unverifiable=track.missing_at is None and track.unresolved >= parts.settings.votes - 0.02,
        color=track.color,
        caption=track.caption,
        captioned_at=track.captioned_at,
        relations=_relations(parts, track, near),
        states=parts.events.object_states(track.name, t),
        scene=track.scene,
        note=_note(parts, track, status),
    )


def _status(track: Track, there: float) -> Status:
    if there < 0.5:
        return "stale" if track.missing_at is None else "missing"
    return "fresh" if there >= STAYED_AT_PERIOD and track.present else "suspect"


def _locate(parts: Parts, track: Track, site: str, position: Vec3 | None) -> tuple[str | None, Vec3 | None]:
    """The place and position of a site. A spot may have come to lie at a place, and a place may have moved away."""
    if key := place_of(site):
        place = parts.places.get(key)
        stranded = place and place.anchor and position and not (place.box and place.box.distance_xy(position) < 0.1)
        return place.key if place else None, None if stranded else position
    position = position or parts.places.middle_of(site)
    place = parts.places.at(position, track.name) if position else None
    return place.key if place else None, position


def _relations(parts: Parts, track: Track, near: bool) -> tuple[Relation, ...]:
    """Worked out from where things are, so a move retires the relations that it contradicts."""
    if track.missing_at is not None:
        return ()
    relations = []
    for number, place in enumerate(parts.places.enclosing(track.place, track.position)):
        if place.kind == "room":
            relations.append(Relation("in_room", place.name))
        elif number == 0:
            relations.append(Relation("in" if place.kind == "container" or is_gripper(place.key) else "on", place.name))
    if near and (box := track.box):
        others = [
            (gap_m(box, other.box), other.name)
            for other in parts.tracks.near(box.center, NEAR_M + math.hypot(*box.size[:2]) / 2 + 0.2)
            if other.box and other.name != track.name and other.listed and other.missing_at is None
            if track.place not in other.carries and other.place not in track.carries
        ]
        relations += [Relation("near", name) for gap, name in sorted(others)[:5] if gap <= NEAR_M]
    return tuple(relations)


def _prior(parts: Parts) -> Learner:
    return Learner(parts.validity, parts.settings.time_zone, parts.settings.learning)


def _as_of(parts: Parts, track: Track, t: float) -> Belief | None:
    """The object as its history had it at a time, and what was forecast then."""
    then, recalled = None, Recalled(track.site, t)
    for row in parts.history.rows(track.name, t, _PAST_ROWS):
        if row.kind in LOCATING or (then is None and row.kind == "absent"):
            last_seen = then.last_seen if then and row.kind == "carried" else row.until
            before, then = (
                then,
                replace(track, site=row.site, place=row.place, position=row.position, last_seen=last_seen),
            )
            then.missing_at = then.doubt = None
            then.log_odds = then.unresolved = 0.0
            then.link = track.link if track.link and row.t >= track.since else None
            then.previous, then.spots = before and before.previous, dict(before.spots if before else {})
            if before and before.site != row.site:
                then.previous = before.site, before.position
                then.spots |= {before.site: before.position} if before.position else {}
            if row.kind != "carried":
                how = row.kind if row.kind in ("told", "handled") else "seen"
                recalled = Recalled(row.site, row.until, how)  # type: ignore[arg-type]
        if then and row.kind == "absent" and row.site == then.site:
            then.missing_at, then.doubt, then.log_odds = row.t, None, 0.0
            recalled = replace(recalled, missed=[(row.t, parts.settings.inspection_recall)])
        elif then and row.kind == "doubted":
            then.doubt, then.log_odds = row.detail, -1.0
    if then is None:
        return None
    if then.captioned_at is not None and then.captioned_at > t:
        then.caption = then.captioned_at = None
    forecast = parts.learner.forecast_then(track.name, t, replace(recalled, site=then.site))
    assert forecast
    return _compose(parts, then, forecast, t, near=False)


def _glimpsed(parts: Parts, glimpse: Track, t: float) -> Belief | None:
    if t < glimpse.since:
        return None
    glimpse = replace(glimpse, last_seen=min(t, glimpse.last_seen), doubt="only glimpsed: too few frames to be sure")
    learner = _prior(parts)
    learner.observe(Look(glimpse.last_seen, [Seen(glimpse.name, glimpse.label, glimpse.site)]))
    forecast = learner.forecast(glimpse.name, t)
    votes = (glimpse.hits - 1 - (glimpse.misses + glimpse.miss_run) * STRAY_MISS) / 2  # a detector's errors repeat
    trust = posterior(GLIMPSE_TRUST, votes)
    sites = {site: trust * share for site, share in forecast.sites.items()}
    return _compose(parts, glimpse, replace(forecast, sites=sites), t)
