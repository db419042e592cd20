"""One run of the demo: start the graph, play the story, draw it, and leave no process behind."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_ros.errors import EmemError
from emem_ros.nodes.background import background_node
from emem_ros.nodes.demo.recorder import Recorder
from emem_ros.nodes.demo.stage import RosStage
from emem_ros.nodes.graph import Options, describe
from emem_ros.nodes.processes import NodeSpec, Processes, private_domain
from emem_ros.sim.film import write_film
from emem_ros.sim.story import INTERRUPTION_COST_S, Story, StoryError
from emem_ros.sim.telling import Telling

GROUND_TRUTH = "ground_truth"
PATIENCE_S = {"home": 300.0, "gazebo": 900.0}  # for any one wait; the first may include a model's download


@dataclass(frozen=True)
class Performance:
    folder: Path  # for the animation, the store and the nodes' logs
    sim: str = "home"
    detector: str = ""  # a model's name, GROUND_TRUTH, or empty for the default
    seed: int = 0
    lockstep: bool = True


def perform(performance: Performance, write: Callable[[str], object]) -> bool:
    """Whether the whole story happened."""
    telling, folder = Telling(write), performance.folder
    write(f"Starting the nodes, each in a process of its own. Their logs go to {folder / 'logs'}.")
    if performance.detector == GROUND_TRUTH:
        write("This run uses the ground-truth detector: the simulator's true boxes with noise, and no model.")
    with tempfile.TemporaryDirectory(prefix="emem_demo_") as scratch:
        store, happened = Path(scratch, "memory.db"), False
        with private_domain(), Processes(folder / "logs") as processes, background_node() as node:
            stage = RosStage(node, telling, PATIENCE_S[performance.sim])
            recorder = Recorder(node, stage, telling)
            stage.meanwhile, telling.on_proof = [processes.check, recorder.watch], lambda: recorder.watch(True)
            processes.start(*_nodes(performance, store))
            try:
                stage.wait_until_ready()
                if performance.detector != GROUND_TRUTH:
                    write(_detector_news(processes.output("perception_node")))
                Story(stage).play(with_arm=performance.sim == "home")
                processes.check()
                happened = True
            except (StoryError, EmemError) as error:
                write(f"\nThe story did not happen: {error}")
        if store.exists():
            (folder / store.name).write_bytes(store.read_bytes())
    if recorder.moments:
        write(f"\nPictures: {', '.join(map(str, write_film(recorder.moments, folder)))}")
    if happened:
        write(f"The story happened: all {len(telling.proven)} checks held. The memory is in {folder / store.name}.")
    return happened


def _nodes(performance: Performance, store: Path) -> list[NodeSpec]:
    true_boxes = performance.detector == GROUND_TRUTH
    simulator: dict[str, Any] = {"routine": False, "seed": performance.seed, "camera.lockstep": performance.lockstep}
    home = {"clock_rate": 3.0, "moving_clock_rate": 10.0, "detector": GROUND_TRUTH if true_boxes else "none"}
    parameters = {
        "sim_node": simulator | home,
        "gazebo_node": simulator,
        "perception_node": {"detector": performance.detector},
        "planner_node": {"interruption_cost_s": INTERRUPTION_COST_S, "rescan_rest_s": "1 hour"},
    }
    return describe(Options(sim=performance.sim, perception=not true_boxes, db=str(store)), parameters)


def _detector_news(log: str) -> str:
    """The perception node's own lines on which model it took, and why."""
    said = [line.split("]: ", 1)[-1] for line in log.splitlines()]
    return "\n".join(line for line in said if line.startswith(("Using ", "Watching ")))
