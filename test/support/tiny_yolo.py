"""A tiny YOLO with masks, trained on renders of the built-in home's kitchen table, and kept in the user's cache."""

import fcntl
import tempfile
import zlib
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from emem_ros.geometry.pose import Pose
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.detectors.teaching import starting_model, train
from emem_ros.perception.models import cache_folder
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World

ARCHITECTURE = Path(__file__).with_name("tiny-yolo-seg.yaml")
LABELS = ("cup", "bowl")
LENS = camera_intrinsics(320, 240)


def table_shots(count, seed, lens=LENS):
    """Close views of the red cup and the bowl."""
    world, rng = World(), np.random.default_rng(seed)
    renderer = Renderer(world)
    middle = np.mean([world.position_of("red cup"), world.position_of("bowl")], axis=0)
    for _ in range(count):
        eye, target = middle + rng.uniform((0.65, -0.35, 0.25), (1.0, 0.35, 0.5)), middle + rng.uniform(-0.1, 0.1, 3)
        yield renderer.render(Pose.looking_at(tuple(eye), tuple(target)), lens)


def table_frames(count, seed):
    """A second apart, so that each is a new vote."""
    rng = np.random.default_rng(seed)
    for number, shot in enumerate(table_shots(count, seed)):
        yield Frame(1_700_000_000.0 + number, shot.depth_m(rng), LENS, shot.pose, shot.color)


def tiny_yolo():
    recipe = Path(__file__).read_bytes() + ARCHITECTURE.read_bytes() + next(table_shots(1, 0)).color.tobytes()
    weights = cache_folder() / "test" / f"tiny-yolo-seg-{zlib.crc32(recipe):08x}.pt"
    weights.parent.mkdir(parents=True, exist_ok=True)
    with open(weights.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not weights.exists():
            with tempfile.TemporaryDirectory(dir=weights.parent) as work:
                _write_data(Path(work))
                model, fresh = starting_model(str(ARCHITECTURE), print), Path(work, "fresh.pt")
                agreement = train(model, Path(work), fresh, epochs=30, image_px=128, notify=print)
                assert agreement > 0.7, f"the tiny YOLO learned too little: mAP50 {agreement:.2f}"
                fresh.rename(weights)
    return weights


def _write_data(folder):
    import cv2

    for part, count, seed in (("train", 64, 0), ("val", 8, 1)):
        for kind in ("images", "labels"):
            (folder / kind / part).mkdir(parents=True)
        for number, shot in enumerate(table_shots(count, seed)):
            rows = []
            for outline in shot.outlines:
                if outline.label in LABELS:
                    hull = cv2.convexHull(np.argwhere(outline.mask)[:, ::-1].astype(np.int32))[:, 0]
                    shares = ((hull + 0.5) / (LENS.width, LENS.height)).ravel()
                    rows.append(" ".join(map(str, (LABELS.index(outline.label), *shares))) + "\n")
            Image.fromarray(shot.color).save(folder / "images" / part / f"{number}.png")
            (folder / "labels" / part / f"{number}.txt").write_text("".join(rows))
    (folder / "data.yaml").write_text(
        yaml.safe_dump({"train": "images/train", "val": "images/val", "names": list(LABELS)})
    )
