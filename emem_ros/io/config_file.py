"""The `--config` file: validity periods, the memory's settings and perception's, all at the top level."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.io.yaml_file import read_yaml
from emem_ros.model.settings import Settings
from emem_ros.model.validity import KEYS, Validity
from emem_ros.perception.settings import PerceptionSettings


@dataclass(frozen=True)
class Config:
    """A part that the file says nothing of is None, so that the store's own holds."""

    settings: Settings | None = None
    validity: Validity | None = None
    perception: PerceptionSettings | None = None
    image_text_model: str | None = None


def read_config(path: str | Path | None) -> Config:
    if path is None:
        return Config()
    content = read_yaml(Path(path).expanduser()) or {}
    if not isinstance(content, dict):
        raise InputError(f"{path}: must hold named settings, such as `votes: 3` or `classes: {{cup: 2 hours}}`")
    given = {name_key(key).replace(" ", "_"): value for key, value in content.items() if value is not None}
    model = given.pop("image_text_model", None)
    groups = [list(KEYS), *([part.name for part in fields(kind)] for kind in (Settings, PerceptionSettings))]
    periods, memory, perception = ({key: given[key] for key in group if key in given} for group in groups)
    try:
        valid = [key for group in groups for key in group]
        for key in given:
            if key not in valid:
                raise _unknown_key(key, valid)
        settings = Settings.from_mapping(memory) if memory else None
        seeing = PerceptionSettings.from_mapping(perception) if perception else None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Config(
        settings, Validity.from_mapping(periods, str(path)) if periods else None, seeing, model and str(model)
    )


def _unknown_key(key: str, valid: list[str]) -> InputError:
    if key.replace("_", " ") in Validity.default().to_mapping().get("classes", ()):
        return InputError(f"{key!r} is a class: put its validity period under `classes:`")
    return unknown("key", key, valid)
