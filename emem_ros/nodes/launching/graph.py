"""The one description of the graph, which `bringup.launch.py`, the demo and the tests all start. No ROS is imported."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.resources import resource
from emem_ros.common.settings import TRUTH, Checked, setting
from emem_ros.io.parameter_file import NODE_NAMES, read_parameters
from emem_ros.model.client import MemoryClient
from emem_ros.model.view import IMAGE_TEXT_MODEL
from emem_ros.nodes.launching.processes import NodeSpec

_OF_THE_HOME = {"home": "sim_node", "gazebo": "gazebo_node", "stretch": "stretch_sim_node"}
SIMULATORS = (*_OF_THE_HOME, "isaac")
_TF_TOPICS = ("tf", "tf_static")
_SHARED_BY_A_FLEET = (
    *(name for name in vars(MemoryClient) if name[0] != "_"),
    "record_robot_event",
    "notices_after",
    "stalest_objects",
    "latest_objects",
    "calendar",
    "deliver",
    "changes",
    "claims",
)


@dataclass(frozen=True)
class Options(Checked):
    """The launch arguments. None stands for `auto`: true in a simulator, false on a robot."""

    sim: str = setting("", "home (or true) for the built-in home, stretch, gazebo or isaac; empty on a robot")
    rviz: bool = setting(False, "Start RViz")
    web: bool = setting(False, "Serve the live page, at http://127.0.0.1:8642")
    perception: bool = setting(True, "Start the perception node; false if you publish your own detections")
    memory: bool = setting(True, "Start the memory node; false on a robot that shares another machine's")
    planner: bool = setting(True, "Start the planner")
    captioner: bool = setting(False, "Start the captioner")
    rescan: bool | None = setting(None, "Let the idle robot drive off to look again; auto: only in a simulator")
    grasp: bool | None = setting(None, "Start Stretch's manipulation server; auto: only with sim:=stretch")
    camera: str = setting("", "A name in config/cameras, or a parameter file")
    robot: str = setting("", "A name in config/robots, or a parameter file")
    model: str = setting("", "A language model for emem/instruct, by name or folder; empty for none")
    endpoint: str = setting("", "An OpenAI-compatible server that runs that model; empty to run it in the planner")
    image_text_model: str = setting(
        "", "Finds things by description and example: a name, a folder, or none; empty for SigLIP"
    )
    db: str = setting("", "The memory's file; empty for one under $ROS_HOME/emem")
    params_file: str = setting("", "Your own parameter file, which overrides the profiles")
    namespace: str = setting("", "Of all nodes, topics and services")
    memory_namespace: str = setting("", "Of a memory that several robots share, such as /; empty for `namespace`")
    global_tf: bool = setting(False, "In a namespace, listen to /tf and not to <namespace>/tf")
    use_sim_time: bool | None = setting(None, "Follow /clock; auto: only in a simulator")


def launch_arguments() -> list[tuple[str, str, str]]:
    """The name, default and description of each."""
    words = {None: "auto", True: "true", False: "false"}
    return [(o.name, words.get(o.default, str(o.default)), o.metadata["help"]) for o in fields(Options)]  # type: ignore[arg-type]


def describe(options: Options, parameters: Mapping[str, Mapping[str, Any]] | None = None) -> list[NodeSpec]:
    """The nodes to start. `parameters`, by executable, override all others."""
    sim = _simulator(options.sim)
    use_sim_time = bool(sim) if options.use_sim_time is None else options.use_sim_time
    files = _profiles(options, sim) + ([_existing(options.params_file, "params_file")] if options.params_file else [])
    for namespace in (options.namespace, options.memory_namespace):
        if not re.fullmatch(r"/?([A-Za-z_]\w*(/|$))*", namespace, re.ASCII):
            raise InputError(f"{namespace!r} is not a ROS namespace: use letters, digits, _ and /")

    def node(executable: str, defaults: Mapping[str, Any] | None = None, **arguments: Any) -> NodeSpec:
        namespace = (executable == "memory_node" and options.memory_namespace) or options.namespace
        values = {"use_sim_time": use_sim_time, **(defaults or {})}
        for file in files:
            values |= read_parameters(file, namespace, NODE_NAMES[executable])
        if options.use_sim_time is not None:
            values["use_sim_time"] = options.use_sim_time
        values |= {**arguments, **(parameters or {}).get(executable, {})}
        return NodeSpec(executable, [values], namespace, _remappings(options))

    nodes = []
    if sim in _OF_THE_HOME:
        nodes.append(node(_OF_THE_HOME[sim], use_sim_time=False))  # it makes the clock
    if grasps := options.grasp or (options.grasp is None and sim == "stretch"):
        nodes.append(node("stretch_node"))
    if options.perception:
        [memory] = node("memory_node").parameters
        path = memory.get("validity_file") if isinstance(memory, Mapping) else None
        nodes.append(node("perception_node", {"validity_file": path} if path else {}))
    if options.memory_namespace and options.memory_namespace.strip("/") != options.namespace.strip("/"):
        nodes.append(node("uplink_node"))
    if options.memory:
        defaults = {"image_text_model": IMAGE_TEXT_MODEL} | ({"map_name": f"sim_{sim}"} if sim else {})
        if sim in _OF_THE_HOME:
            defaults["places_file"] = str(resource("config/home_places.yaml"))
        chosen = {"db": _absolute(options.db)} if options.db else {}
        if model := options.image_text_model.strip():
            chosen["image_text_model"] = "" if model.lower() == "none" else model
        nodes.append(node("memory_node", defaults, **chosen))
    if options.planner:
        said = {name: getattr(options, name) for name in ("rescan", "model", "endpoint")}
        said = {name: value for name, value in said.items() if value not in (None, "")}
        nodes.append(node("planner_node", {"rescan": bool(sim)} | ({"stows_arm": True} if grasps else {}), **said))
    if options.captioner:
        nodes.append(node("captioner_node"))
    if options.web:
        nodes.append(node("web_node", _for_the_page(nodes)))
    if options.rviz:
        given = [read_parameters(file, options.namespace, NODE_NAMES["perception_node"]) for file in files]
        nodes.append(_rviz(options, use_sim_time, ChainMap(*reversed(given)).get("color_topic")))
    return nodes


def _for_the_page(nodes: Iterable[NodeSpec]) -> dict[str, Any]:
    """It reads the memory node's file, and draws the planner's robot."""
    given = {spec.executable: spec.parameters[0] for spec in nodes}
    if "memory_node" not in given:
        raise InputError("web:=true reads the memory's file, so launch it where the memory node runs")
    wanted = {"memory_node": ("db", "map_name", "text_model", "map_frame"), "planner_node": ("base_frame",)}
    return {
        name: values[name]
        for executable, names in wanted.items()
        if isinstance(values := given.get(executable), Mapping)
        for name in names
        if name in values
    }


def _remappings(options: Options) -> dict[str, str]:
    remappings = {topic: f"/{topic}" for topic in _TF_TOPICS if options.global_tf}
    return remappings | _to_the_memory(options, _SHARED_BY_A_FLEET)


def _to_the_memory(options: Options, names: Iterable[str]) -> dict[str, str]:
    prefix = f"/{options.memory_namespace.strip('/')}".rstrip("/")
    return {f"emem/{name}": f"{prefix}/emem/{name}" for name in names if options.memory_namespace}


def _rviz(options: Options, use_sim_time: bool, color_topic: str | None) -> NodeSpec:
    remappings = {f"/{topic}": topic for topic in _TF_TOPICS if not options.global_tf}  # tf2_ros names them absolutely
    remappings |= _to_the_memory(options, ["markers"])
    if color_topic:  # the display was set up for raw images
        remappings["camera/color/image_raw"] = color_topic.removesuffix("/compressed")
    arguments = ["-d", str(resource("rviz/emem.rviz"))]
    return NodeSpec("rviz2", [{"use_sim_time": use_sim_time}], options.namespace, remappings, "rviz2", arguments)


def _profiles(options: Options, sim: str) -> list[Path]:
    """The shipped parameter files, the most general first."""
    profiles = [resource(f"config/{sim}.yaml")] if sim in _OF_THE_HOME else []
    for kind, name in (("robots", options.robot), ("cameras", options.camera)):
        folder = resource("config/validity.yaml").parent / kind
        shipped = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
        if name.endswith((".yaml", ".yml")):
            profiles.append(_existing(name, kind[:-1]))
        elif name.strip().lower() in shipped:
            profiles.append(shipped[name.strip().lower()])
        elif name:
            raise unknown(kind[:-1], name, shipped)
        elif (implied := _implied(kind, options, sim)) in shipped:
            profiles.append(shipped[implied])
    return profiles


def _implied(kind: str, options: Options, sim: str) -> str:
    """A simulator brings its robot, and a robot its camera. Our Gazebo robot has the default camera topics."""
    if kind == "robots":
        return sim
    return "" if sim == "gazebo" else options.robot.strip().lower() or sim


def _simulator(text: str) -> str:
    word = text.strip().lower()
    if word in ("", "none") or word in TRUTH:
        return "home" if TRUTH.get(word) else ""
    if word not in SIMULATORS:
        raise unknown("sim", text, SIMULATORS)
    return word


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def _existing(path: str, argument: str) -> Path:
    file = Path(_absolute(path))
    if not file.is_file():
        raise InputError(f"{argument}: there is no file {file}")
    return file
