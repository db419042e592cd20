"""Re-identification: which known object, if any, a newly confirmed track is; and which newcomer a lost one has become.

A doubtful answer is kept as a link with its probability, which the belief shows and later evidence settles.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.places.registry import site_of
from emem_ros.memory.tracking import association, out_of_sequence
from emem_ros.memory.tracking.association import NEW_AT_A_SITE, ON_SPOT, UNLIKE, assign
from emem_ros.memory.tracking.existence import Shown, posterior
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.sensor import SensorModel
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import Visibility

NEIGHBOURHOOD_M = 1.0  # a look with no depth that finds a thing would have found another this close to it
FIRST_TOUR_S = 1800.0  # after which a room has been looked over
RELABELLED_M = 0.3  # within which a whole look may show a known object under another label
LEAST_LINK = 0.02
GONE_IF_OVERLOOKED = 0.05  # the detector finds its like, and not it, though something is on its spot
GONE_IF_ONLY_SAID = 0.8  # a sighting outweighs a word
_STAYING = 20.0  # added to a score of staying, which comes before any of arriving


class Newcomer(NamedTuple):
    track: Track  # tentative
    seen: Observation


class _Option(NamedTuple):
    score: float
    on_spot: bool
    vacated: bool


def stayed(update: Update, track: Track, seen: Observation, sensor: SensorModel) -> float:
    """The score of an object that is where it was, also where one of the two is known only by its place."""
    catalog, places = update.parts.validity.catalog, update.parts.places
    if track.position and seen.position:
        named = places.get(seen.place)
        elsewhere = named and named.kind != "room" and track.place not in (None, named.key)
        return UNLIKE if elsewhere else association.stayed(track, seen, sensor, catalog, update.t)
    if not track.goes_by(seen.label) or not is_on_spot(update, track, seen, sensor):
        return UNLIKE
    return ON_SPOT - (seen.place != track.place) + sum(association.likeness(track, seen, catalog)[::2])


def on_their_spots(
    update: Update, tracks: Sequence[Track], observations: Sequence[Observation], sensor: SensorModel
) -> list[tuple[float, Track, Observation]]:
    """For a whole look, every pair whose `stayed` score is over 0. A lost track yields to a present one."""
    unlocated = [track for track in tracks if track.position is None]
    pairs = [(track, seen) for seen in observations for track in (unlocated if seen.position else tracks)]
    pairs += [
        (track, seen)
        for track, seen in association.gate(tracks, observations, sensor)
        if track.goes_by(seen.label) or math.dist(track.position or (), seen.position or ()) < RELABELLED_M
    ]
    scores = ((stayed(update, track, seen, sensor), track, seen) for track, seen in pairs)
    return [(score * (1.0 if track.present else 0.8), track, seen) for score, track, seen in scores if score > 0]


def is_on_spot(update: Update, track: Track, seen: Observation, sensor: SensorModel) -> bool:
    """For an object whose identity is given, however it looks."""
    if track.position and seen.position:
        place = update.place_of(seen, but=track.name) if seen.place else None
        same_place = place is None or track.place in (None, place.key)
        return same_place and association.offset_m(track, seen) <= sensor.tolerance_m(track, seen)
    place = update.place_of(seen, but=track.name)
    if place is None:
        return seen.position is None  # it was seen, and the source did not say where
    return place.key == track.place or (
        place.kind == "room" and place in update.parts.places.enclosing(track.place, track.position)
    )


def trust(seen: Observation, sensor: SensorModel) -> float:
    """The chance that a decisive sighting is true."""
    return 1 - (1 - seen.detection.score) / 2 if sensor.whole else 1.0


def meant(update: Update, label: str, place: KnownPlace | None) -> Track | None:
    """The object that a word or an action is about, which is never a new one while any of its label is known."""
    seen, parts = Observation.named(label, place.key if place else None), update.parts
    there = [track for inner in parts.places.within(place) for track in parts.tracks.at(inner.key)] if place else []
    scorer = Reidentification(update, SensorModel(parts.settings, whole=True))
    tracks = [
        track for track in (*parts.tracks.kin(seen.label), *there) if track.confirmed and track.label == seen.label
    ]
    return max(tracks, key=lambda track: scorer.option(track, seen, place).score, default=None)


class Reidentification:
    """`visibility` is this frame's for the tracks that it did not show, and `vacated` names those that a whole look
    searched for in vain."""

    def __init__(
        self,
        update: Update,
        sensor: SensorModel,
        shown: Shown = (),
        visibility: Mapping[Track, Visibility] | None = None,
        vacated: frozenset[str] = frozenset(),
    ) -> None:
        self._update, self._parts, self._sensor, self._catalog = (
            update,
            update.parts,
            sensor,
            update.parts.validity.catalog,
        )
        self._shown, self._visibility, self._vacated = shown, visibility or {}, vacated
        self._chances: dict[Track, tuple[float, Mapping[str, float]]] = {}

    def confirm(self, newcomers: Sequence[Newcomer], nearby: Iterable[Track]) -> dict[Track, Track]:
        """Makes objects of tentative tracks, and returns what each has become."""
        update, taken = self._update, {track.name for track, _ in self._shown}
        by_label: dict[str, list[Track]] = {new.seen.label: [] for new in newcomers}
        for label, tracks in by_label.items():
            kin = self._parts.tracks.kin(label, 8 if self._sensor.whole else 64)
            known = (
                track for track in (*kin, *nearby) if track.confirmed and label in (track.label, *track.label_votes)
            )
            tracks += [track for track in dict.fromkeys(known) if track.name not in taken and update.holds(track)]

        options: dict[Track, dict[Track, _Option]] = {}
        births: dict[Track, float] = {}
        for new, seen in newcomers:
            place = update.place_of(seen) if by_label[seen.label] and not seen.detection.instance else None
            births[new] = self._birth(new, place)
            apart = [track for track in by_label[seen.label] if not self._were_two(track, new, seen)]
            options[new] = {track: self.option(track, seen, place) for track in apart if not seen.detection.instance}
        gains = [(option.score - births[new], track, new) for new in options for track, option in options[new].items()]
        chosen = {new: track for _, track, new in assign([gain for gain in gains if gain[0] > 0])}

        become, taken_now = {}, set(chosen.values())
        for new, seen in newcomers:
            odds = {
                t: math.exp(o.score - births[new])
                for t, o in options[new].items()
                if t is chosen.get(new) or t not in taken_now
            }
            track, total = chosen.get(new), 1 + sum(odds.values())
            if track is not None:
                option = options[new][track]
                # Which of several objects that have all left is which cannot be told, and changes no answer. Among
                # those that may have stayed, a camera can wait and see.
                chance = odds[track] / (1 + odds[track] if option.vacated or not self._sensor.camera else total)
                if chance > 0.5:
                    become[new] = self._move(track, new, seen, option, chance)
                    continue
            become[new] = self._introduce(new, seen)
            for other, its_odds in odds.items():
                if (
                    its_odds / total > max(LEAST_LINK, other.link[1] if other.link else 0.0)
                    and other.last_seen < update.t
                ):
                    other.link = become[new].name, its_odds / total
                    self._parts.tracks.save(other)
        return become

    def option(self, track: Track, seen: Observation, place: KnownPlace | None) -> _Option:
        update = self._update
        if update.t < track.last_seen:
            track, gone = out_of_sequence.then(update, track, self._sensor, self._shown)
            sites: Mapping[str, float] = {}
        else:
            there, sites = self._belief(track)
            gone = 1 - there
        if (score := stayed(update, track, seen, self._sensor)) > 0 and self._visibility.get(
            track
        ) is not Visibility.FREE:
            return _Option(_STAYING + score - 0.5 * (not track.present), on_spot=True, vacated=True)
        vacated = self._has_left(track, seen, place)
        if vacated:
            gone = 1.0
        elif track.how == "told":
            gone = max(gone, GONE_IF_ONLY_SAID)
        elif self._visibility.get(track) is Visibility.OCCUPIED:
            gone = max(gone, GONE_IF_OVERLOOKED)
        expected = sites.get(site_of(place), 0.0) if place and site_of(place) != track.site else 0.0
        return _Option(association.arrived(track, seen, gone, expected, self._catalog), score > 0, vacated)

    def _were_two(self, track: Track, new: Track, seen: Observation) -> bool:
        """One that was seen while the newcomer was is not it, unless they share a spot."""
        if self._sensor.whole or not new.first_seen <= track.last_seen <= self._update.t:
            return False
        return not is_on_spot(self._update, track, seen, self._sensor)

    def _belief(self, track: Track) -> tuple[float, Mapping[str, float]]:
        if track not in self._chances:
            forecast = self._parts.learner.forecast(track.name, self._update.t)
            self._chances[track] = posterior(forecast.sites[track.site], track.log_odds), forecast.sites
        return self._chances[track]

    def _has_left(self, track: Track, seen: Observation, place: KnownPlace | None) -> bool:
        """Whether its spot was looked at, and it was not there; or it has no spot that says otherwise."""
        if track.missing_at is not None or track.name in self._vacated or track.log_odds <= -1.5:
            return True
        if track.position is None:  # a word or an action named no more than the room, or nothing
            places = self._parts.places.enclosing(place.key if place else None, seen.position)
            return track.place is None or any(outer.key == track.place for outer in places)
        if self._sensor.camera or seen.position is None:
            hides_it = seen.position is not None and association.offset_m(track, seen) < association.NUDGE_M
            visibility = self._visibility.get(track)
            return visibility is Visibility.FREE or (hides_it and visibility not in (None, Visibility.OCCUPIED))
        own = self._parts.places.get(track.place)
        if own and place and "room" not in (own.kind, place.kind):
            return own is place
        return math.dist(track.position, seen.position) <= NEIGHBOURHOOD_M and not (
            track.large and seen.detection.truncated
        )

    def _birth(self, new: Track, place: KnownPlace | None) -> float:
        """On a spot that an object was only thought to have left, the newcomer may also be that one, never moved."""
        birth = association.birth(new.label, self._catalog, self._was_searched(place))
        left = self._left_by(new)
        return (
            math.log(math.exp(birth) + left.link[1] / (1 - left.link[1]) / NEW_AT_A_SITE)
            if left and left.link
            else birth
        )

    def _was_searched(self, place: KnownPlace | None) -> bool:
        if place is None:
            submap = self._parts.submaps.get(self._sensor.submap)
            return submap is not None and self._update.t - submap.anchored_at > FIRST_TOUR_S
        inspected = self._parts.history.last_inspection(place.key, self._update.t - 1e-3)
        return inspected is not None or bool(place.visit and place.visit.previous)

    def _left_by(self, marker: Track) -> Track | None:
        track = self._parts.tracks.get(marker.left_by[0]) if marker.left_by else None
        return track if track and track.link and track.link[0] == marker.name else None

    @property
    def _detail(self) -> str:
        return "" if self._sensor.whole else f"{self._parts.settings.votes} frames agreed"

    def _move(self, track: Track, new: Track, seen: Observation, option: _Option, chance: float) -> Track:
        update, news = self._update, self._update.t >= track.last_seen
        marker = update.mark_spot(track) if news and not option.vacated and 1 - chance > LEAST_LINK else None
        if track.link and track.link[0] == new.name:
            track.link = None
        update.place_at(track, seen, "seen", option.on_spot, trust(seen, self._sensor), self._detail)
        if news and new.name and not self._sensor.whole:
            track.take_box(new)
            track.since = track.since if option.on_spot else new.first_seen
        if marker:
            track.link = marker.name, 1 - chance
        if new.name:
            update.merge(track, new)
        return track

    def _introduce(self, new: Track, seen: Observation) -> Track:
        update = self._update
        if left := self._left_by(new):
            other = update.split(left, new, self._detail)
            relink(update, [track for track in self._parts.tracks.kin(other.label) if track.missing_at], [other])
            return left
        fresh = update.sketch(seen) if new.left_by and self._sensor.whole else new
        track = update.introduce(fresh, seen, seen.detection.instance, "seen", trust(seen, self._sensor), self._detail)
        if new.name:
            update.merge(track, new)
        return track


def vouch_for(update: Update, glimpse: Track) -> Track:
    """Makes an object of a glimpse, as of its last frame."""
    then = Update(update.parts, glimpse.last_seen, update.source)
    track = then.introduce(glimpse, Observation.summing_up(glimpse), None, "seen")
    then.merge(track, glimpse)
    update.changes += then.finish()
    return track


def _is_settled(update: Update, track: Track) -> bool:
    """A source or a person has said which object it is."""
    return track.tagged or update.parts.tracks.is_pinned(track)


def follow_link(update: Update, track: Track) -> bool:
    """An object takes the place of the newcomer that it may be, once its old spot has made that the likelier."""
    other = update.linked(track)
    if not (track.present and track.link and other and other.present) or _is_settled(update, other):
        return False
    if (chance := posterior(track.link[1], -min(0.0, track.log_odds))) <= 0.5:
        return False
    marker = update.mark_spot(track)
    update.succeed(track, other)
    track.link = marker.name, 1 - chance
    return True


def relink(update: Update, lost: Sequence[Track], newcomers: Iterable[Track] | None = None) -> set[Track]:
    """Objects whose spots were seen empty, against those that turned up since. Returns those that are found."""
    catalog, options = update.parts.validity.catalog, []
    if newcomers is None:
        newcomers = [
            other for label in dict.fromkeys(t.detected_as for t in lost) for other in update.parts.tracks.kin(label)
        ]
    earliest = min((track.last_seen for track in lost), default=math.inf)
    for other in newcomers:
        if other.present and other.first_seen > earliest and other not in lost and not _is_settled(update, other):
            seen, birth = Observation.summing_up(other), association.birth(other.label, catalog, explored=False)
            options += [
                (score, track, other)
                for track in lost
                if not track.tagged and track.goes_by(other.label) and track.last_seen < other.first_seen
                if (score := association.arrived(track, seen, 1.0, 0.0, catalog) - birth) > 0
            ]
    found = assign(options)
    for _, track, other in found:
        update.succeed(track, other)
    return {track for _, track, _ in found}
