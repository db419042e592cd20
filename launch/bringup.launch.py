"""Perception, memory and planner. `ros2 launch emem_ros bringup.launch.py --show-args` lists the arguments."""

from __future__ import annotations

from typing import List  # noqa: UP035

from launch.actions import DeclareLaunchArgument, OpaqueFunction, TimerAction
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from emem_ros.nodes.launching.graph import Options, describe, launch_arguments
from emem_ros.nodes.launching.processes import NodeSpec
from launch import Action, LaunchContext, LaunchDescription

RESTART_AFTER_S = 2.0


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in launch_arguments()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])


def nodes(context: LaunchContext) -> list[Node]:
    options = Options.from_mapping({name: context.launch_configurations[name] for name, _, _ in launch_arguments()})
    return [node(spec) for spec in describe(options)]


def node(spec: NodeSpec) -> Node:
    def restart(exited: ProcessExited, context: LaunchContext) -> list[Action]:
        """After a kill or a crash. A node that refused to go on, with status 2, would do so again."""
        crashed = exited.returncode not in (0, 2, 130) and spec.package == "emem_ros" and not context.is_shutdown
        return [TimerAction(period=RESTART_AFTER_S, actions=[node(spec)])] if crashed else []

    return Node(
        package=spec.package,
        executable=spec.executable,
        namespace=spec.namespace or None,
        parameters=[{name: literal(value) for name, value in layer.items()} for layer in spec.parameters],
        remappings=list(spec.remappings.items()),
        arguments=list(spec.arguments),
        output="screen",
        on_exit=restart,
    )


def literal(value: object) -> ParameterValue:
    """Keeps launch from reading a text, such as a file's name, as YAML."""
    if isinstance(value, list):
        return ParameterValue(value, value_type=List[type(value[0])])  # noqa: UP006  (launch compares with this)
    return ParameterValue(value, value_type=type(value))
