"""How long things stay put: a posterior over validity periods, shared from class to place to object.

The evidence is censored: a look says only that the object is still there (or has
left and come back), or that it left at some moment since the look before. It flows up a tree,

    class  ->  the class at a place  ->  one object at that place,

in which each child's period is its parent's, blurred. Each node keeps the sum of its children's log-likelihoods.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.last_seen import MOST_SITES, LastSeen
from emem_ros.memory.dynamics.periods import (
    BLUR,
    OCTAVES,
    RATES,
    Survival,
    class_prior,
    interval_likelihood,
    period_of,
    plausible,
    snapped,
)
from emem_ros.memory.dynamics.records import RecordCache
from emem_ros.memory.dynamics.searches import Search
from emem_ros.model.validity import Validity

_HABIT_LIFE_S = 200 * DAY  # how often an object's period is drawn anew
_MOST_SURPRISE = 4.0  # one move makes no period more than this many times likelier: a fridge, too, is moved once
_CLASSES_PER_PLACE = _PLACES_PER_CLASS = 16
_WORTH_SENDING = 0.2  # nats: a message that changed less is not passed up yet
_CROWD, _SAMPLE_OF_A_CROWD = 64, 32  # of a class with more objects, one in so many teaches it
_CACHED = 16384
_ANY_SPOT = "@"


def _message(likelihood: Floats) -> Floats:
    """What a child tells its parent."""
    blurred = BLUR.dot(likelihood)
    return np.log(blurred / blurred.max())


def _child_prior(prior: Floats, log_likelihood: Floats) -> Floats:
    posterior = prior * np.exp(log_likelihood - log_likelihood.max())
    return (posterior / posterior.sum()).dot(BLUR)


@dataclass
class _Node:
    log_likelihood: Floats = field(default_factory=lambda: np.zeros(len(RATES)))
    sent: Floats = field(default_factory=lambda: np.zeros(len(RATES)))  # its last message to its parent

    def replace(self, old: Floats, new: Floats) -> None:
        summed = self.log_likelihood + new - old
        self.log_likelihood = summed - summed.max()


@dataclass
class _Census:
    """Of one class."""

    objects: int = 0
    evidence: int = 0  # intervals between two looks
    places: dict[str, int] = field(default_factory=dict)  # and how many of them began at its commonest places

    def count(self, place: str, intervals: int) -> None:
        if place not in self.places and len(self.places) >= _PLACES_PER_CLASS:
            del self.places[min(self.places, key=self.places.__getitem__)]
        self.evidence += intervals
        self.places[place] = max(self.places.get(place, 0) + intervals, 0)


@dataclass
class _Leaves:
    """One object, with a row for each of its places."""

    places: list[str] = field(default_factory=list)
    evidence: list[int] = field(default_factory=list)
    likelihood: Floats = field(default_factory=lambda: np.ones((0, len(RATES))))
    sent: Floats = field(default_factory=lambda: np.zeros((0, len(RATES))))

    def row(self, place: str) -> int:
        if place not in self.places:
            if len(self.places) < MOST_SITES:
                self.places, self.evidence = [*self.places, place], [*self.evidence, 0]
                self.likelihood, self.sent = (np.vstack([rows, RATES]) for rows in (self.likelihood, self.sent))
                row = len(self.places) - 1
            else:
                row = self.evidence.index(min(self.evidence))
            self.places[row], self.evidence[row], self.likelihood[row], self.sent[row] = place, 0, 1.0, 0.0
        return self.places.index(place)


@dataclass
class _Place:
    octaves: dict[str, float] = field(default_factory=dict)  # class: how much longer than configured it stays here


_NOTHING = _Node()


class SurvivalModel:
    def __init__(self, cache: RecordCache, validity: Validity) -> None:
        self._validity = validity
        self._classes = cache.records("hold/class", _Node, 1024)
        self._censuses = cache.records("hold/census", _Census, 1024)
        self._groups = cache.records("hold/group", _Node, 2048)
        self._objects = cache.records("hold/object", _Leaves, 2048)
        self._places = cache.records("hold/place", _Place, 1024)
        self._cached: dict[
            tuple[str, str, str | None], Survival
        ] = {}  # by label, place and object; until the next lesson

    def of(self, name: str, last: LastSeen) -> Survival:
        """The posterior for an object at its last site."""
        place, leaves = _place_of(last.site), self._objects.get(name)
        own = leaves if leaves and place in leaves.places else None
        key = last.label, place, name if own else None
        if key not in self._cached:
            if len(self._cached) >= _CACHED:
                self._cached.clear()
            weights = self._posterior(last.label, place, own)
            period_s = snapped(period_of(weights), self._validity.period_s(last.label, place))
            self._cached[key] = Survival(RATES, weights, period_s)
        return self._cached[key]

    def learn(
        self, name: str, last: LastSeen, vain: list[Search], t: float, stayed: bool | None, times: int = 1
    ) -> None:
        """Takes in the interval up to `t` or, with `times` -1, takes it back.

        One that no sighting has settled informs the class until it is replaced.
        """
        place, leaves = _place_of(last.site), self._objects.edit(name)
        row = leaves.row(place)
        self._cached.clear()
        likelihood, span_s = interval_likelihood(last, vain, t, stayed), t - last.learned_until
        if vain or not stayed:
            expected = self._posterior(last.label, place, leaves).dot(likelihood)
            likelihood = np.minimum(likelihood, _MOST_SURPRISE * expected)
        prior = class_prior(self._validity.period_s(last.label, place)).dot(BLUR)
        renewed = min(span_s / _HABIT_LIFE_S, 0.02) if times > 0 else 0.0
        own = ((1 - renewed) * leaves.likelihood[row] + renewed * (prior @ leaves.likelihood[row])) * likelihood**times
        own = np.maximum(own / own.max(), 1e-12)
        if stayed is not None:
            leaves.likelihood[row] = own
            leaves.evidence[row] = max(leaves.evidence[row] + times + len(last.put_off), 0)
            self._censuses.edit(last.label).count(place, times + len(last.put_off))
        message = _message(own) if last.teaches else _NOTHING.sent
        if np.abs(message - leaves.sent[row]).max() > _WORTH_SENDING:
            self._pass_up(last.label, place, leaves.sent[row], message)
            leaves.sent[row] = message

    def evidence(self, name: str, label: str) -> tuple[int, int]:
        """How many intervals were seen of the object, and of its whole class."""
        leaves = self._objects.get(name)
        return sum(leaves.evidence) if leaves else 0, (self._censuses.get(label) or _Census()).evidence

    def count(self, label: str, more: int) -> bool:
        """Counts objects of a class, and says whether a new one is to teach it."""
        census = self._censuses.edit(label)
        census.objects += more
        return census.objects <= _CROWD or census.objects % _SAMPLE_OF_A_CROWD == 0

    def labels(self) -> list[str]:
        return self._censuses.names()

    def class_period_s(self, label: str) -> float:
        """The period of a new object of a class, if it is seen at the places where the class has been, as often."""
        period, census = self._validity.period(label), self._censuses.get(label) or _Census()
        mixture = [
            count * self._object_prior(label, place, _NOTHING.sent)
            for place, count in census.places.items()
            if count and self._validity.period(label, place) == period
        ]
        mixture = mixture or [self._object_prior(label, "", _NOTHING.sent)]
        return period_of(np.sum(mixture, axis=0) / np.sum(mixture))

    def relabel(self, name: str, old: str, new: str | None) -> None:
        """Moves what an object taught from one class to another, or only takes it back."""
        leaves = self._objects.get(name) or _Leaves()
        self._cached.clear()
        for label, sign in ((old, -1),) if new is None else ((old, -1), (new, 1)):
            self.count(label, sign)
            for place, sent, evidence in zip(leaves.places, leaves.sent, leaves.evidence, strict=True):
                self._pass_up(label, place, _NOTHING.sent, sign * sent)
                self._censuses.edit(label).count(place, sign * evidence)

    def rename(self, old: str, new: str | None) -> None:
        self._cached.clear()
        self._objects.rename(old, new)

    def _posterior(self, label: str, place: str, leaves: _Leaves | None) -> Floats:
        if leaves is None:
            return self._object_prior(label, place, _NOTHING.sent)
        row = leaves.places.index(place)
        weights = self._object_prior(label, place, leaves.sent[row]) * leaves.likelihood[row]
        return weights / weights.sum()

    def _object_prior(self, label: str, place: str, own_message: Floats) -> Floats:
        period = self._validity.period(label, place)
        group = self._groups.get(_group_name(label, place)) or _NOTHING
        if period != self._validity.period(label):  # the user set this place apart from the rest of the class
            prior: Floats = class_prior(period.seconds) @ BLUR
        else:
            others = (self._classes.get(label) or _NOTHING).log_likelihood - group.sent
            prior = _child_prior(class_prior(period.seconds * self._place_factor(label, place)), others)
        return plausible(_child_prior(prior, group.log_likelihood - own_message), period.seconds)

    def _place_factor(self, label: str, place: str) -> float:
        """What other classes say of a place: a loft holds everything for longer."""
        record = self._places.get(place)
        octaves = [value for other, value in record.octaves.items() if other != label] if record else []
        return 2.0 ** round(sum(octaves) / (len(octaves) + 4)) if len(octaves) >= 3 else 1.0

    def _pass_up(self, label: str, place: str, old: Floats, new: Floats) -> None:
        group, whole = self._groups.edit(_group_name(label, place)), self._classes.edit(label)
        group.replace(old, new)
        likelihood = np.exp(group.log_likelihood)
        message = _message(likelihood)
        whole.replace(group.sent, message)
        group.sent = message
        if place != _ANY_SPOT:
            prior = class_prior(self._validity.period_s(label, place))
            octaves = float((prior * likelihood) @ OCTAVES / (prior @ likelihood) - prior @ OCTAVES)
            by_class = self._places.edit(place).octaves
            by_class.pop(label, None)
            by_class[label] = min(max(octaves, -4.0), 4.0)
            if len(by_class) > _CLASSES_PER_PLACE:
                del by_class[next(iter(by_class))]


def _place_of(site: str) -> str:
    """Spots at no known place learn as one."""
    return _ANY_SPOT if site.startswith("@") else site


def _group_name(label: str, place: str) -> str:
    return f"{label}\n{place}"
