"""The class catalogue: what is assumed of a class of object before one has been seen."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any, get_args

from emem_ros.common.durations import parse_duration
from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.common.resources import resource
from emem_ros.model.records import PlaceKind

LONGEST_LINEAGE = 16
_CACHED_LABELS = 4096


class Shape(Enum):
    """What a class says about the side of an object that the camera cannot see."""

    ROUND = "round"  # as deep as it is wide, and stands up
    FLAT = "flat"  # lies on things, often thinner than the depth noise
    PANEL = "panel"  # has nothing behind its face
    CABINET = "cabinet"  # has much behind its face
    TABLE = "table"  # one level top, with nothing of its own above that
    FURNITURE = "furniture"  # anything else that stands on the floor, and that things stand on
    OTHER = "other"


FURNITURE = (Shape.TABLE, Shape.FURNITURE)


@dataclass(frozen=True)
class ObjectClass:
    """The fields are described in `config/classes.yaml`."""

    name: str  # the listed class that a label resolved to; for an unknown label, its `name_key`
    lineage: tuple[str, ...]  # the name, its kind, the kind of that, and so on
    shape: Shape = Shape.OTHER
    size_m: tuple[float, float] | None = None
    aspect: float | None = None
    transparent: bool = False
    count: float = 2.0
    place_kind: PlaceKind | None = None
    flat_topped: bool = False
    shelved: bool = False
    room: str | None = None
    agent: bool = False
    display: bool = False
    confused_with: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


Entries = Mapping[str, Mapping[str, Any]]  # class: field: value, checked, and as YAML or JSON can hold them


@dataclass(frozen=True)
class ClassCatalog:
    """The shipped classes, with a user's `extensions` laid over them field by field."""

    extensions: Entries = field(default_factory=dict)
    _resolved: dict[str, ObjectClass] = field(default_factory=dict, init=False, repr=False, compare=False)

    @staticmethod
    @lru_cache(maxsize=1)
    def default() -> ClassCatalog:
        return ClassCatalog()

    def extended(self, entries: Entries, where: str = "catalog") -> ClassCatalog:
        """`entries` come from `read_entries`. `where` names their source in an error."""
        added = {label: {**self.extensions.get(label, {}), **entry} for label, entry in entries.items()}
        catalog = ClassCatalog({**self.extensions, **added})
        for label, entry in entries.items():
            for key in ("kind", "confused_with", "parts"):
                for other in filter(None, [entry.get(key)] if key == "kind" else entry.get(key, ())):
                    if not catalog._is_listed(other):
                        problem = unknown("class", other, sorted({*shipped_entries(), *catalog.extensions}))
                        raise InputError(f"{where}: {label}: {key}: {problem}")
        for label in entries:
            if len(lineage := catalog._lineage(label)) > LONGEST_LINEAGE:
                raise InputError(f"{where}: {label}: its kinds never end: {', '.join(lineage[:4])}, ...")
        return catalog

    def __getitem__(self, label: str) -> ObjectClass:
        """A label that is not listed takes the entry of its last words: a `red coffee cup` is a `cup`."""
        if (found := self._resolved.get(label)) is None:
            if len(self._resolved) >= _CACHED_LABELS:
                self._resolved.clear()
            found = self._resolved[label] = self._resolve(name_key(label))
        return found

    def confusable(self, a: str, b: str) -> bool:
        """Whether a detector may give one object both labels."""
        one, other = self[a], self[b]
        return not (
            {*one.lineage, *one.confused_with}.isdisjoint(other.lineage)
            and {*other.confused_with}.isdisjoint(one.lineage)
        )

    def has_part(self, whole: str, part: str) -> bool:
        """Whether a detector may box a piece of a `whole` as a `part`, as it does a laptop's keyboard."""
        return not {*self[whole].parts}.isdisjoint(self[part].lineage)

    def _is_listed(self, name: str) -> bool:
        return name in self.extensions or name in shipped_entries()

    def _entry(self, name: str) -> dict[str, Any]:
        return {**shipped_entries().get(name, {}), **self.extensions.get(name, {})}

    def _kind(self, name: str) -> str | None:
        """A class of the user's that names no kind is a kind of its last words."""
        by_words = None if name in shipped_entries() else next(filter(self._is_listed, last_words(name)[1:]), None)
        kind: str | None = self._entry(name).get("kind", by_words)
        return kind

    def _lineage(self, name: str) -> tuple[str, ...]:
        names = [name]
        while len(names) <= LONGEST_LINEAGE and (kind := self._kind(names[-1])):
            names.append(kind)
        return tuple(names)

    def _resolve(self, key: str) -> ObjectClass:
        lineage = self._lineage(next(filter(self._is_listed, last_words(key)), key))
        fields = {name: value for kind in reversed(lineage) for name, value in self._entry(kind).items()}
        fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
        shape = Shape(fields.get("shape", "other"))
        plain = {name: value for name, value in fields.items() if name not in ("kind", "period", "shape")}
        return ObjectClass(lineage[0], lineage, shape, **plain)


def last_words(key: str) -> list[str]:
    """`red coffee cup`, `coffee cup`, `cup`."""
    words = key.split(" ")
    return [" ".join(words[start:]) for start in range(len(words))]


def read_shipped(relative: str) -> Any:
    import yaml

    return yaml.load(resource(relative).read_text(encoding="utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@lru_cache(maxsize=1)
def shipped_entries() -> Entries:
    return read_entries(read_shipped("config/classes.yaml"), "config/classes.yaml")


def named_items(mapping: object, where: str) -> Iterator[tuple[str, Any]]:
    """The lines of a section of a user's file, each under its `name_key`."""
    if mapping is None:
        return
    if not isinstance(mapping, Mapping):
        raise InputError(f"{where}: expected lines of `name: value`, not {mapping!r:.60}")
    for key, value in mapping.items():
        if not name_key(str(key)):
            raise InputError(f"{where}: a name is empty")
        yield name_key(str(key)), value


def read_entries(section: object, where: str) -> dict[str, dict[str, Any]]:
    return {label: dict(_read_entry(entry, f"{where}: {label}")) for label, entry in named_items(section, where)}


def _read_entry(entry: object, where: str) -> Iterator[tuple[str, Any]]:
    if isinstance(entry, str):
        raise InputError(f"{where}: expected fields such as {{kind: cup}}, not {entry!r:.60}")
    for name, value in named_items(entry, where):
        key = name.replace(" ", "_")
        if key not in _READERS:
            raise InputError(f"{where}: {unknown('field', key, _READERS)}")
        try:
            yield key, None if value is None and key in _MAY_BE_NULL else _READERS[key](value)
        except InputError as error:
            raise InputError(f"{where}: {key}: {error}") from None


def _name(value: object) -> str:
    if not isinstance(value, str) or not name_key(value):
        raise InputError(f"expected a name, not {value!r:.60}")
    return name_key(value)


def _names(value: object) -> list[str]:
    return [_name(each) for each in (value if isinstance(value, list | tuple) else [value])]


def _one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if _name(value) not in choices:
            raise unknown("value", _name(value), choices)
        return _name(value)

    return read


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"expected true or false, not {value!r:.60}")
    return value


def _positive(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise InputError(f"expected a number above 0, not {value!r:.60}")
    return float(value)


def _range(value: object) -> list[float]:
    if not isinstance(value, list | tuple) or len(value) != 2 or _positive(value[0]) > _positive(value[1]):
        raise InputError(f"expected [least, greatest] in metres, not {value!r:.60}")
    return [_positive(each) for each in value]


_MAY_BE_NULL = ("kind", "size_m", "aspect", "place_kind", "room")
_READERS: dict[str, Callable[[Any], Any]] = {
    "kind": _name,
    "period": parse_duration,
    "shape": _one_of(*(shape.value for shape in Shape)),
    "size_m": _range,
    "aspect": _positive,
    "count": _positive,
    "place_kind": _one_of(*get_args(PlaceKind)),
    "room": _name,
    **dict.fromkeys(("transparent", "flat_topped", "shelved", "agent", "display"), _flag),
    **dict.fromkeys(("confused_with", "parts"), _names),
}
