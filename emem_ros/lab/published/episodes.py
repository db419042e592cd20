"""Reads an episode, and parts what an agent may see from what only the judge may."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Vec3

# AI2-THOR's types that hold things and stay where they are.
SHUT = frozenset({"Cabinet", "Drawer", "Fridge", "Microwave", "Safe"})
HOLDERS = SHUT | {
    *("ArmChair", "Bathtub", "BathtubBasin", "Bed", "Chair", "CoffeeTable", "CounterTop", "Desk", "DiningTable"),
    *("Dresser", "GarbageCan", "LaundryHamper", "Ottoman", "Shelf", "ShelvingUnit", "SideTable", "Sink", "SinkBasin"),
    *("Sofa", "Stool", "StoveBurner", "Toilet", "TVStand"),
}
_BUILDING = ("Ceiling", "Doorframe", "Doorway", "Floor", "Wall", "Window")


@dataclass(frozen=True)
class Act:
    kind: str  # its `action_type`
    target: str | None = None  # an object's id


@dataclass(frozen=True)
class Seen:
    """One step, as an agent may know it. `memory_cue_exposed` and the episode's descriptions give answers away."""

    scene: str
    act: Act
    succeeded: bool
    feedback: str
    visible: dict[str, Vec3]  # by id; y is up
    image: Path | None = None


@dataclass(frozen=True)
class Probe:
    name: str
    level: str
    scene: str
    instruction: str
    history: tuple[Seen, ...]
    max_steps: int
    expected: tuple[Act, ...]  # from here on, for the judge alone
    redundant: tuple[str, ...]  # trigger conditions
    recurring: tuple[str, ...]


def type_of(id: str) -> str:
    return id.partition("|")[0]


def label_of(id: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type_of(id)).lower()


def read_probes(folder: Path) -> list[Probe]:
    """Of every JSON file under the folder that has `sessions`."""
    probes = []
    for path in sorted(folder.rglob("*.json")):
        try:
            episode = json.loads(path.read_bytes())
            probes += _probes(episode, path.parent) if isinstance(episode, dict) and "sessions" in episode else []
        except KeyError as error:
            raise InputError(f"{path} is no episode of EMem-Bench: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is no episode of EMem-Bench: {error}") from None
    if not probes:
        raise InputError(f"there is no episode with a probe under {folder}")
    return probes


def _probes(episode: dict[str, Any], folder: Path) -> list[Probe]:
    history: list[Seen] = []
    probes = []
    for session in episode["sessions"]:
        history += [_seen(step, session["scene"], folder) for step in session["context_trajectory"]["steps"]]
        if probe := session.get("micro_probe"):
            probes.append(_probe(episode, probe, [probe], history))
    if probe := episode.get("macro_probe"):
        probes.append(_probe(episode, probe, probe["sub_tasks"], history))
    return probes


def _probe(episode: dict[str, Any], probe: dict[str, Any], tasks: list[Any], history: list[Seen]) -> Probe:
    def triggers(kind: str) -> tuple[str, ...]:
        hooks = (task.get("evaluation_hooks") or {} for task in tasks)
        return tuple(trigger["trigger_condition"] for each in hooks for trigger in each.get(kind) or ())

    return Probe(
        f"{episode['episode_id']}/{probe['probe_id']}",
        str(probe["probe_level"]),
        probe["scene"],
        probe["instruction"],
        tuple(history),
        min(int(probe.get("max_steps", 30)), 1000),
        tuple(Act(each["action_type"], each.get("target")) for task in tasks for each in task["expected_actions"]),
        triggers("rar_triggers"),
        triggers("err_triggers"),
    )


def _seen(step: dict[str, Any], scene: str, folder: Path) -> Seen:
    visible = {
        each["object_id"]: (float(at["x"]), float(at["y"]), float(at["z"]))
        for each in step.get("visible_objects") or ()
        if (at := each["position"]) and type_of(each["object_id"]) not in _BUILDING
    }
    action, feedback, image = step["action"], step["feedback"], folder / (step.get("image_path") or "")
    act = Act(action["action_type"], action.get("target"))
    return Seen(
        scene,
        act,
        bool(feedback["success"]),
        feedback.get("message") or "",
        visible,
        image if image.is_file() else None,
    )
