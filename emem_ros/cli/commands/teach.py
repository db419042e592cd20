"""`emem teach`: fine-tunes YOLO on a user's own objects, as a larger detector labels them in a recording."""

from __future__ import annotations

import argparse
import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from emem_ros.cli.arguments import Commands
from emem_ros.common.errors import InputError

if TYPE_CHECKING:
    from emem_ros.perception.camera.frame import Rgb


def register(commands: Commands) -> None:
    parser = commands.add_parser("teach", help="fine-tune YOLO on your own objects, from a recording")
    parser.add_argument("recording", type=Path, metavar="RECORDING", help="a bag, or a log with frames")
    parser.add_argument(
        "objects", nargs="*", metavar="LABEL[=NAME]", help="what to learn, and its new name (default: all)"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="for the weights and the labels")
    parser.add_argument("--teacher", default="facebook/detr-resnet-50", metavar="MODEL", help="default: %(default)s")
    parser.add_argument("--base", metavar="MODEL", help="the YOLO to start from (default: yolo11n.pt)")
    parser.add_argument("--camera", metavar="NAME|FILE", help="for a bag: a camera preset or a parameter file")
    parser.add_argument("--every", type=float, default=0.25, metavar="SECONDS", help="between pictures (default: 0.25)")
    parser.add_argument("--epochs", type=int, default=50, help="default: 50")
    parser.add_argument("--size", type=int, default=640, metavar="PIXELS", help="of the model's input (default: 640)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.perception.detectors.teaching import for_boxes, label_pictures, load_teacher, starting_model, train

    names = {old.strip(): new.strip() or old.strip() for old, _, new in (text.partition("=") for text in args.objects)}
    if args.epochs < 1 or args.size < 64 or args.size % 32:
        raise InputError("--epochs takes 1 or more, and --size a multiple of 32 from 64 up")
    if not args.recording.exists():
        raise InputError(f"{args.recording} does not exist")
    if args.out.exists() and (args.out.is_file() or any(args.out.iterdir())):
        raise InputError(f"{args.out} is not an empty folder: choose a new folder")
    args.out.mkdir(parents=True, exist_ok=True)

    student, teacher = for_boxes(starting_model(args.base, _say)), load_teacher(args.teacher, list(names))
    with tempfile.TemporaryDirectory(dir=args.out) as work:  # a failure here leaves the folder empty, for the next try
        boxes = label_pictures(_pictures(args), teacher, names, Path(work, "data"))
        data = Path(work, "data").rename(args.out / "model-labelled")
    _say(f"{args.teacher} labelled " + ", ".join(f"{label} ({count} boxes)" for label, count in boxes.items()))
    agreement = train(student, data, args.out / "best.pt", epochs=args.epochs, image_px=args.size, notify=_say)
    print(f"Agreement with the teacher on the end of the recording, which was held out: mAP50 {agreement:.2f}")
    if agreement < 0.5:
        print("That is too low to rely on: record more views of each object, or train for more epochs.")
    print(f"To use it, give the perception node `detector: {args.out.resolve()}`")


def _pictures(args: argparse.Namespace) -> Iterator[Rgb]:
    """The recording's colour images, turned upright as they are for a detector."""
    from tqdm import tqdm

    from emem_ros.io.bag import bag_frames
    from emem_ros.io.bag_files import is_bag
    from emem_ros.io.camera_file import read_camera
    from emem_ros.io.log import read_log
    from emem_ros.io.log_frames import frame_of
    from emem_ros.io.log_lines import FrameLine
    from emem_ros.perception.detectors.upright import quarter_turns, turn_image

    if is_bag(args.recording):
        frames = bag_frames(args.recording, read_camera(args.camera)[0], every_s=args.every, notify=_say)
    else:
        lines = [line.record for line in read_log(args.recording) if isinstance(line.record, FrameLine)]
        frames = map(frame_of, tqdm(sorted(lines, key=lambda line: line.t), unit="frame", mininterval=2.0))
    last_t = -math.inf
    for frame in frames:
        if frame.color is not None and abs(frame.t - last_t) >= args.every:
            last_t = frame.t
            yield turn_image(frame.color, quarter_turns(frame.pose))


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
