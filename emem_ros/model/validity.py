"""Configured validity periods: the age at which the chance that an object has stayed put falls to 0.8."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from emem_ros.common.durations import parse_duration, written
from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.common.resources import resource

STAYED_AT_PERIOD = 0.8
KEYS = ("default", "classes", "places")
_PERIOD_KEYS = ("period", "pinned")
_ANY = "default"


@dataclass(frozen=True)
class Period:
    seconds: float
    pinned: bool = False  # learning leaves it alone


@dataclass(frozen=True)
class Validity:
    """Periods by class and by place. Labels and places are keys (`name_key`)."""

    fallback: Period
    classes: Mapping[str, Period] = field(default_factory=dict)
    places: Mapping[str, Mapping[str, Period]] = field(default_factory=dict)  # place: label or `default`: period

    @staticmethod
    @lru_cache(maxsize=1)
    def default() -> Validity:
        """The periods that ship in `config/validity.yaml`."""
        import yaml

        path = resource("config/validity.yaml")
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        return Validity(Period(1.0))._overlaid(yaml.load(path.read_text(encoding="utf-8"), loader), str(path))

    @staticmethod
    def from_mapping(mapping: Mapping[str, Any] | None, origin: str = "validity") -> Validity:
        """A user's settings laid over the default ones. `origin` names their source in an error."""
        return Validity.default()._overlaid(mapping, origin)

    def period(self, label: str, site: str | None = None) -> Period:
        """The most specific period: the class at the place, the place, the class, and then the default."""
        label = name_key(label)
        here = self.places.get(name_key(site)) if site and self.places else None
        local = here and (_for_label(here, label) or here.get(_ANY))
        return local or _for_label(self.classes, label) or self.fallback

    def period_s(self, label: str, site: str | None = None) -> float:
        return self.period(label, site).seconds

    def to_mapping(self) -> dict[str, Any]:
        """What `from_mapping` reads back as the same periods."""
        return {
            "default": _entry(self.fallback),
            "classes": _entries(self.classes),
            "places": {place: _entries(periods) for place, periods in self.places.items()},
        }

    def _overlaid(self, mapping: object, origin: str) -> Validity:
        fallback, classes, places = self.fallback, dict(self.classes), dict(self.places)
        for key, value in _items(mapping, origin):
            if key == "default":
                fallback = _read_period(value, fallback, f"{origin}: default")
            elif key == "classes":
                for label, entry in _items(value, f"{origin}: classes"):
                    classes[label] = _read_period(entry, self.period(label), f"{origin}: classes: {label}")
            elif key == "places":
                for place, entry in _items(value, f"{origin}: places"):
                    places[place] = {**places.get(place, {}), **_read_place(entry, f"{origin}: places: {place}")}
            else:
                raise InputError(f"{origin}: {unknown('key', key, KEYS)}")
        return Validity(fallback, classes, places)


def _for_label(periods: Mapping[str, Period], label: str) -> Period | None:
    """A label that is not listed takes the period of its last words: a `red coffee mug` is a `mug`."""
    while label and label not in periods:
        label = label.partition(" ")[2]
    return periods.get(label)


def _items(mapping: object, where: str) -> Iterator[tuple[str, Any]]:
    if mapping is None:
        return
    if not isinstance(mapping, Mapping):
        raise InputError(f"{where}: expected lines of `name: value`, not {mapping!r:.60}")
    for key, value in mapping.items():
        if not name_key(str(key)):
            raise InputError(f"{where}: a name is empty")
        yield name_key(str(key)), value


def _read_place(entry: object, where: str) -> dict[str, Period]:
    """Either one period for everything at the place, or periods by class."""
    if isinstance(entry, Mapping) and not any(key in _PERIOD_KEYS for key, _ in _items(entry, where)):
        return {label: _read_period(period, None, f"{where}: {label}") for label, period in _items(entry, where)}
    return {_ANY: _read_period(entry, None, where)}


def _read_period(entry: object, inherited: Period | None, where: str) -> Period:
    fields = dict(_items(entry, where)) if isinstance(entry, Mapping) else {"period": entry}
    try:
        for key in fields:
            if key not in _PERIOD_KEYS:
                raise unknown("key", key, _PERIOD_KEYS)
        pinned = fields.get("pinned", False)
        if not isinstance(pinned, bool):
            raise InputError(f"`pinned` is true or false, not {pinned!r:.60}")
        if "period" in fields:
            return Period(parse_duration(fields["period"]), pinned)
        if inherited is None:
            raise InputError("`period` is missing")
        return Period(inherited.seconds, pinned)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _entry(period: Period) -> str | dict[str, Any]:
    return {"period": written(period.seconds), "pinned": True} if period.pinned else written(period.seconds)


def _entries(periods: Mapping[str, Period]) -> dict[str, Any]:
    return {label: _entry(period) for label, period in periods.items()}
