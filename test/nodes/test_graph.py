from pathlib import Path

import pytest

from emem_ros.common.errors import InputError
from emem_ros.nodes.launching.graph import Options, describe, launch_arguments


def specs(**words):
    defaults = {name: default for name, default, _ in launch_arguments()}
    return {spec.executable: spec for spec in describe(Options.from_mapping(defaults | words))}


def graph(**words):
    """Each node's parameters, by executable."""
    return {executable: spec.parameters[0] for executable, spec in specs(**words).items()}


def test_a_real_robot_runs_on_wall_time_and_never_moves_unasked():
    nodes = graph()
    assert list(nodes) == ["perception_node", "memory_node", "planner_node"]
    assert nodes["planner_node"] == {"rescan": False, "use_sim_time": False}


@pytest.mark.parametrize("sim", ["true", "home", "Gazebo", "isaac"])
def test_a_simulator_rescans_and_has_its_own_clock_and_store(sim):
    nodes = graph(sim=sim)
    assert nodes["planner_node"]["rescan"]
    assert nodes["memory_node"]["use_sim_time"]
    assert nodes["memory_node"]["map_name"].startswith("sim_")
    assert not graph(sim=sim, rescan="false")["planner_node"]["rescan"]


def test_playing_a_bag_does_not_turn_rescans_on():
    assert graph(use_sim_time="True")["planner_node"] == {"rescan": False, "use_sim_time": True}


def test_an_argument_overrides_the_users_file_which_overrides_the_profile(tmp_path):
    (tmp_path / "mine.yaml").write_text("/**:\n  ros__parameters: {depth_topic: mine, db: a.db, rescan: true}\n")
    nodes = graph(camera="ZED", params_file=str(tmp_path / "mine.yaml"), db="b.db")
    assert nodes["perception_node"]["depth_topic"] == "mine"
    assert "zed" in nodes["perception_node"]["color_topic"]
    assert nodes["memory_node"]["db"] == str(Path.cwd() / "b.db")
    assert nodes["planner_node"]["rescan"]


def test_perception_gets_the_memorys_classes(tmp_path):
    (tmp_path / "mine.yaml").write_text("emem_memory:\n  ros__parameters: {validity_file: /lab.yaml}\n")
    assert graph(params_file=str(tmp_path / "mine.yaml"))["perception_node"]["validity_file"] == "/lab.yaml"


def test_an_argument_also_overrides_a_block_that_names_the_node(tmp_path):
    (tmp_path / "mine.yaml").write_text("emem_planner:\n  ros__parameters: {rescan: true}\n")
    assert not graph(rescan="false", params_file=str(tmp_path / "mine.yaml"))["planner_node"]["rescan"]


def test_a_robot_of_a_fleet_reaches_the_shared_memory_and_keeps_its_own_actions_and_tf():
    nodes = specs(namespace="robot_1", memory_namespace="/", rviz="true")
    remappings = nodes["planner_node"].remappings
    assert (nodes["memory_node"].namespace, nodes["planner_node"].namespace) == ("/", "robot_1")
    assert (remappings["emem/where"], nodes["uplink_node"].remappings["emem/deliver"]) == (
        "/emem/where",
        "/emem/deliver",
    )
    assert "uplink_node" not in specs(namespace="home", memory_namespace="/home")
    assert not {"emem/find_object", "emem/views", "tf"} & set(remappings)
    assert nodes["rviz2"].remappings == {"/tf": "tf", "/tf_static": "tf_static", "emem/markers": "/emem/markers"}


def test_a_namespaced_robot_may_share_the_global_tf():
    nodes = specs(namespace="robot_1", global_tf="true", rviz="true")
    assert nodes["perception_node"].remappings == {"tf": "/tf", "tf_static": "/tf_static"}
    assert nodes["rviz2"].remappings == {}


def test_nodes_can_be_left_out_and_added():
    assert list(graph(planner="false", memory="no", captioner="true", rviz="1")) == [
        "perception_node",
        "captioner_node",
        "rviz2",
    ]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ({"camera": "realsens"}, "Did you mean 'realsense'"),
        ({"sim": "gazeebo"}, "Did you mean 'gazebo'"),
        ({"rescan": "maybe"}, "rescan must be true or false"),
        ({"namespace": "robot-1"}, "not a ROS namespace"),
        ({"params_file": "absent.yaml"}, "no file .*absent.yaml"),
    ],
)
def test_a_bad_argument_is_named(words, complaint):
    with pytest.raises(InputError, match=complaint):
        graph(**words)


def test_the_simulated_stretch_runs_the_real_one_s_profile_and_server():
    simulated, real = graph(sim="stretch"), graph(robot="stretch", grasp="true")
    for name in ("head_action", "gripper_joints", "reach_m", "stows_arm"):
        assert simulated["planner_node"][name] == real["planner_node"][name]
    assert "stretch_node" in simulated and "stretch_node" in real
    assert "stretch_node" not in graph(robot="stretch")
