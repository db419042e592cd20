"""`emem scenes` and `emem events`: what the scene memory and the event memory hold."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import add_limit, printable
from emem_ros.cli.memory_file import add_db, add_time, open_to_read, time_of
from emem_ros.common.files import write_whole

if TYPE_CHECKING:
    from emem_ros.model.answers import Scene
    from emem_ros.model.records import Correction, Event


def register(commands: Commands) -> None:
    scenes = commands.add_parser("scenes", help="list keyframes, each caption with its age and its objects' status")
    scenes.add_argument("words", nargs="*", metavar="WORDS", help="only those whose objects or caption fit these words")
    scenes.add_argument("--pictures", type=Path, metavar="FOLDER", help="also write each picture there")
    scenes.set_defaults(run=list_scenes)
    events = commands.add_parser("events", help="list the robot's latest actions and outcomes, and all corrections")
    events.add_argument("words", nargs="*", metavar="NAME", help="only those of this object, label or place")
    events.set_defaults(run=list_events)
    for parser in (scenes, events):
        add_db(parser)
        add_time(parser)
        add_limit(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def list_scenes(args: argparse.Namespace) -> None:
    from emem_ros.memory.search.search import tells_of

    with open_to_read(args) as memory:
        t = time_of(args, memory)
        scenes = memory.scenes(t=t)
        if text := " ".join(args.words):
            found = {belief.object for belief in memory.search(text, t)}
            scenes = [
                scene
                for scene in scenes
                if any(belief.object in found for belief in scene.objects) or tells_of(scene.caption or "", text)
            ]
    for scene in scenes[-(args.limit or 0) :]:
        picture = args.pictures and _write_picture(scene, args.pictures)
        if args.json:
            print(json.dumps(_scene_json(scene, picture)))
        else:
            print("\n  ".join(map(printable, _scene_lines(scene, picture, t))))
    if not scenes and not args.json:
        print("No keyframe shows that." if args.words else "The memory holds no keyframes.")


def _write_picture(scene: Scene, folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(path := folder / f"scene-{scene.id}.jpg", scene.jpeg)
    return str(path)


def _scene_json(scene: Scene, picture: str | None) -> dict[str, Any]:
    from emem_ros.io.log_answers import belief_json

    fields = {name: getattr(scene, name) for name in ("id", "t", "source", "room", "caption")}
    objects = [belief_json(belief) for belief in scene.objects]
    return fields | {"pose": asdict(scene.pose), "objects": objects, "picture": picture}


def _scene_lines(scene: Scene, picture: str | None, t: float) -> list[str]:
    from emem_ros.common.durations import spoken

    lines = [", ".join(filter(None, (f"scene {scene.id}", f"{spoken(t - scene.t)} ago", scene.room, picture)))]
    lines += [f'"{scene.caption}"'] if scene.caption else []
    for belief in scene.objects:
        where = f", last seen at {belief.place}" if belief.place else ""
        lines.append(f"{belief.object} ({belief.label}): now {belief.status}{where}")
    return lines


def list_events(args: argparse.Namespace) -> None:
    from emem_ros.common.names import name_key
    from emem_ros.language.times import zone
    from emem_ros.memory.search.whereabouts import clock_time

    name = " ".join(args.words)
    with open_to_read(args) as memory:
        t, home = time_of(args, memory), zone(memory.settings.time_zone)
        told = [c for c in memory.corrections(t) if name_key(name) in ("", c.label, name_key(c.belongs_in))]
        records: list[Event | Correction] = [*memory.events(name or None, t), *told]
    for record in sorted(records, key=lambda record: record.t)[-(args.limit or 0) :]:
        line = {"type": type(record).__name__.lower()} | {k: v for k, v in asdict(record).items() if v is not None}
        print(json.dumps(line) if args.json else printable(f"{clock_time(record.t, home)}  {_sentence(line)}"))
    if not records and not args.json:
        print(printable(f"No event names {name}.") if name else "The memory holds no events.")


def _sentence(line: dict[str, Any]) -> str:
    if line["type"] == "correction":
        return f"{line['label']} belongs in {line['belongs_in']}  [{line['id']}]"
    subject = " at ".join(filter(None, (line.get("instance") or line.get("label"), line.get("target"))))
    if line["action"] == "note":
        return f"{subject} was noted as {line['reason']}  [{line['id']}]"
    reason = f" ({line['reason']})" if "reason" in line else ""
    return f"{line['action']} {subject}".strip() + f": {line['result']}{reason}  [{line['id']}]"
