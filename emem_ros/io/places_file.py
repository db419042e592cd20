"""A YAML file of places: a list under `places`, each with the fields of the log's `place` line."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import yaml

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.io.export import place_line
from emem_ros.io.fields import Fields
from emem_ros.io.log_lines import parse_place
from emem_ros.io.yaml_file import read_yaml
from emem_ros.model.records import Place

_KEYS = ("name", "kind", "center", "size", "yaw", "room")


def places_yaml(places: Sequence[Place]) -> str:
    entries = [{key: value for key, value in place_line(place).items() if key != "type"} for place in places]
    return yaml.safe_dump({"places": entries}, sort_keys=False, default_flow_style=None, allow_unicode=True)


def read_places(path: str | Path) -> list[Place]:
    content = read_yaml(Path(path).expanduser(), as_text=True)
    try:
        top = Fields({"places": content} if isinstance(content, list) else content or {}, "the file")
        top.only(["places"])
        entries = list(Fields(top.values).children("places")) if "places" in top else []
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    places, lines = [], dict[str, int]()
    for entry, located in zip(entries, top.values.get("places", ()), strict=True):
        try:
            entry.only(_KEYS)
            places.append(place := parse_place(entry))
            if first := lines.get(name_key(place.name)):
                raise InputError(
                    f"{place.name!r} is the name on line {first} too; a name with ` #` in it needs quotes,"
                    " or the rest is a comment"
                )
        except InputError as error:
            raise InputError(f"{path}, line {located.line}: {error}") from None
        lines[name_key(place.name)] = located.line
    return places
