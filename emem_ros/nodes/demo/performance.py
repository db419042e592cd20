"""One run of the demo: start the graph, play the story, draw it, and leave no process behind."""

from __future__ import annotations

import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.node import Node

from emem_ros.common.errors import EmemError
from emem_ros.io.places_file import places_yaml
from emem_ros.memory.memory import Memory
from emem_ros.nodes.demo.recorder import Recorder
from emem_ros.nodes.demo.stage import RosStage
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.launching.processes import NodeSpec, Processes, private_domain
from emem_ros.nodes.ros.background import background_node
from emem_ros.perception.detectors.loading import FALLBACK_MODEL
from emem_ros.sim.film.moment import Moment
from emem_ros.sim.film.pages import write_film
from emem_ros.sim.home import built_in_home
from emem_ros.sim.narration import Narration
from emem_ros.sim.stage import StoryError
from emem_ros.sim.story import INTERRUPTION_COST_S, Story

GROUND_TRUTH = "ground_truth"
PLANNER = {  # its time-outs are on the wall's clock, and must not end the story on a slow or busy computer
    **dict.fromkeys(("view_timeout_s", "job_timeout_s", "answer_timeout_s", "memory_timeout_s"), 300.0),
    **dict.fromkeys(("task_timeout_s", "rescan_budget_s"), 3600.0),
    "server_timeout_s": 120.0,
    "interruption_cost_s": INTERRUPTION_COST_S,
    "rescan_rest_s": "6 hours",
}


@dataclass(frozen=True)
class Performance:
    folder: Path  # for the animation, the store and the nodes' logs
    sim: str = "home"
    detector: str = ""  # a model's name, GROUND_TRUTH, or empty for the one that the home was modelled for
    seed: int = 0
    named: bool = True  # or else the robot finds the rooms and the furniture by itself


def perform(performance: Performance, write: Callable[[str], object]) -> bool:
    """Whether the whole story happened."""
    telling, folder, logs = Narration(write), performance.folder, performance.folder / "logs"
    write(f"Starting the nodes, each in a process of its own. Their logs go to {logs}.")
    moments: list[Moment] = []
    detector, failure = performance.detector, None
    with tempfile.TemporaryDirectory(prefix="emem_demo_") as scratch:
        store = Path(scratch, "memory.db")
        with private_domain(), Processes(logs) as processes, background_node() as node:
            processes.start(*nodes_for(performance, store))
            try:
                stage = RosStage(node, telling, [processes.check])
                stage.wait_until_ready()
                detector = _name_the_detector(performance, processes, write)
                moments = _record(node, stage)
                if performance.sim == "stretch":
                    Story(stage).play_a_fetch()
                else:
                    Story(stage).play(with_arm=performance.sim == "home", by_sight=performance.detector != GROUND_TRUTH)
                processes.check()
            except (StoryError, EmemError) as error:
                failure = f'The story did not happen. In "{telling.chapter}": {error}'
        if store.exists():
            with Memory.open(store, read_only=True) as memory:
                memory.backup(folder / store.name)
    if moments:
        write("\nDrawing the animation.")
        write(f"Pictures: {', '.join(map(str, write_film(moments, detector, folder)))}")
    if failure:
        write(f"\n{failure}\nThe nodes' logs are in {logs}.")
        if moments and performance.detector != GROUND_TRUTH and detector != FALLBACK_MODEL:
            write(f"The home's objects are modelled for another detector: try --detector {FALLBACK_MODEL}")
    else:
        write(f"The story happened: all {len(telling.proven)} checks held. The memory is in {folder / store.name}.")
        write(f"See it in 3D: ./run emem view --db {shlex.quote(str(folder / store.name))}")
    return failure is None


def nodes_for(performance: Performance, store: Path, namespace: str = "") -> list[NodeSpec]:
    true_boxes = performance.detector == GROUND_TRUTH
    simulator: dict[str, Any] = {"routine": False, "seed": performance.seed}
    if true_boxes:
        simulator |= {"detector": GROUND_TRUTH, "camera.width": 320, "qos": "reliable"}
    parameters: dict[str, dict[str, Any]] = {
        "sim_node": simulator | {"clock_rate": 3.0, "moving_clock_rate": 10.0},
        "stretch_sim_node": simulator | {"moving_clock_rate": 8.0},
        "stretch_node": {"server_timeout_s": PLANNER["server_timeout_s"]},
        "gazebo_node": simulator,
        "perception_node": {"detector": performance.detector or FALLBACK_MODEL},
        "planner_node": PLANNER,
        "memory_node": {"image_text_model": ""} if true_boxes else {},
    }
    if not performance.named:  # no geometry shows a drawer
        drawers = [place for place in built_in_home().places if place.kind == "container"]
        (places := store.with_name("drawers.yaml")).write_text(places_yaml(drawers), "utf-8")
        parameters["memory_node"]["places_file"] = str(places)
    return describe(
        Options(sim=performance.sim, perception=not true_boxes, db=str(store), namespace=namespace), parameters
    )


def _record(node: Node, stage: RosStage) -> list[Moment]:
    recorder = Recorder(node, stage)
    stage.wait_for(recorder.has_photo, "the first picture")
    stage.meanwhile.append(recorder.watch)
    stage.telling.on_line = recorder.watch
    return recorder.moments


def _name_the_detector(performance: Performance, processes: Processes, write: Callable[[str], object]) -> str:
    """Passes on the perception node's own lines on which model it took, and why."""
    if performance.detector == GROUND_TRUTH:
        write("This run uses the ground-truth detector: the simulator's true boxes with noise, and no model.")
        return "the ground-truth detector"
    said = [line.split("]: ", 1)[-1] for line in processes.output("perception_node").splitlines()]
    for line in (lines := [line for line in said if line.startswith(("Using ", "Watching "))]):
        write(line)
    return lines[-1].rpartition(" with ")[2] if lines else "the detector"
