"""Configured validity periods: the age at which the chance that an object has stayed put falls to 0.8."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from emem_ros.common.durations import parse_duration, written
from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.model.catalog import ClassCatalog, last_words, named_items, read_entries, read_shipped, shipped_entries

STAYED_AT_PERIOD = 0.8
KEYS = ("default", "classes", "places", "catalog")
_PERIOD_KEYS = ("period", "pinned")
_ANY = "default"


@dataclass(frozen=True)
class Period:
    seconds: float
    pinned: bool = False  # learning leaves it alone


@dataclass(frozen=True)
class Validity:
    """Periods by class and by place, and the classes themselves. Labels and places are keys (`name_key`)."""

    fallback: Period
    classes: Mapping[str, Period] = field(default_factory=dict)
    places: Mapping[str, Mapping[str, Period]] = field(default_factory=dict)  # place: label or `default`: period
    catalog: ClassCatalog = field(default_factory=ClassCatalog.default)

    @staticmethod
    @lru_cache(maxsize=1)
    def default() -> Validity:
        """The periods of the shipped catalogue, under `config/validity.yaml`."""
        classes = {label: Period(entry["period"]) for label, entry in shipped_entries().items() if "period" in entry}
        return Validity(Period(1.0), classes)._overlaid(read_shipped("config/validity.yaml"), "config/validity.yaml")

    @staticmethod
    def from_mapping(mapping: Mapping[str, Any] | None, origin: str = "validity") -> Validity:
        """A user's settings laid over the default ones. `origin` names their source in an error."""
        return Validity.default()._overlaid(mapping, origin)

    def period(self, label: str, site: str | None = None) -> Period:
        """The most specific period: the class at the place, the place, the class, and then the default."""
        if not (site and self.places):
            return self._of_class(label)
        here = self.places.get(name_key(site))
        return (here and _first(here, (*last_words(name_key(label)), _ANY))) or self._of_class(label)

    @cached_property
    def _of_class(self) -> Callable[[str], Period]:
        @lru_cache(maxsize=4096)
        def period(label: str) -> Period:
            key = name_key(label)
            return self.classes.get(key) or _first(self.classes, self._broader(key)) or self.fallback

        return period

    def period_s(self, label: str, site: str | None = None) -> float:
        return self.period(label, site).seconds

    def to_mapping(self) -> dict[str, Any]:
        """What `from_mapping` reads back as the same periods."""
        return {
            "default": _entry(self.fallback),
            "classes": _entries(self.classes),
            "places": {place: _entries(periods) for place, periods in self.places.items()},
            **({"catalog": deepcopy(self.catalog.extensions)} if self.catalog.extensions else {}),
        }

    def _broader(self, label: str) -> Iterator[str]:
        """What a label takes its period from: its last words, and the kinds of the first of those that is listed."""
        listed = self.catalog[label]
        for words in last_words(label):
            yield from listed.lineage if words == listed.name else (words,)

    def _overlaid(self, mapping: object, origin: str) -> Validity:
        sections = dict(named_items(mapping, origin))
        known = self._with_classes(sections.pop("catalog", None), f"{origin}: catalog")
        fallback, classes, places = self.fallback, dict(known.classes), dict(self.places)
        for key, value in sections.items():
            if key == "default":
                fallback = _read_period(value, fallback, f"{origin}: default")
            elif key == "classes":
                for label, entry in named_items(value, f"{origin}: classes"):
                    classes[label] = _read_period(entry, known.period(label), f"{origin}: classes: {label}")
            elif key == "places":
                for place, entry in named_items(value, f"{origin}: places"):
                    places[place] = {**places.get(place, {}), **_read_place(entry, f"{origin}: places: {place}")}
            else:
                raise InputError(f"{origin}: {unknown('key', key, KEYS)}")
        return Validity(fallback, classes, places, known.catalog)

    def _with_classes(self, section: object, where: str) -> Validity:
        entries = read_entries(section, where)
        periods = {label: Period(entry.pop("period")) for label, entry in entries.items() if "period" in entry}
        catalog = self.catalog.extended(entries, where) if entries else self.catalog
        return replace(self, classes={**self.classes, **periods}, catalog=catalog)


def _first(periods: Mapping[str, Period], labels: Iterable[str]) -> Period | None:
    return next(filter(None, map(periods.get, labels)), None)


def _read_place(entry: object, where: str) -> dict[str, Period]:
    """Either one period for everything at the place, or periods by class."""
    if isinstance(entry, Mapping) and not any(key in _PERIOD_KEYS for key, _ in named_items(entry, where)):
        return {label: _read_period(period, None, f"{where}: {label}") for label, period in named_items(entry, where)}
    return {_ANY: _read_period(entry, None, where)}


def _read_period(entry: object, inherited: Period | None, where: str) -> Period:
    fields = dict(named_items(entry, where)) if isinstance(entry, Mapping) else {"period": entry}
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
