"""Perception, memory and planner. `ros2 launch emem_ros bringup.launch.py --show-args` lists the arguments."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from emem_ros.nodes.graph import Options, describe, launch_arguments


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in launch_arguments()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])


def nodes(context: LaunchContext) -> list[Node]:
    options = Options.from_words({name: context.launch_configurations[name] for name, _, _ in launch_arguments()})
    return [
        Node(
            package=spec.package,
            executable=spec.executable,
            namespace=spec.namespace or None,
            parameters=[literal(layer) if isinstance(layer, dict) else str(layer) for layer in spec.parameters],
            remappings=list(spec.remappings.items()),
            arguments=list(spec.arguments),
            output="screen",
        )
        for spec in describe(options)
    ]


def literal(values: dict[str, object]) -> dict[str, ParameterValue]:
    """Keeps launch from reading a text, such as a file's name, as YAML."""
    return {name: ParameterValue(value, value_type=type(value)) for name, value in values.items()}
