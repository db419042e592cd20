from dataclasses import dataclass

import pytest
from rclpy.node import Node

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting
from emem_ros.nodes.ros.parameters import declare, misspelt


@dataclass(frozen=True)
class Head(Checked):
    tilt_rad: float = setting(0.5, "How far it looks up", -1.0, 1.0)


@dataclass(frozen=True)
class Example(Checked):
    period_s: float = setting(2.0, "Between looks", 0.0)
    votes: int = setting(3, "Agreeing frames", 1, 10)
    labels: tuple[str, ...] = setting(("person",), "Left out")
    mode: str = setting("fast", "How", choices=("fast", "exact"))
    model: str | None = setting(None, "Which")
    eager: bool = setting(False, "Whether")
    head: Head = Head()


@pytest.fixture
def node_with(ros_node, tmp_path):
    """A node that was started with this line in its parameter file."""
    nodes = []

    def make(line):
        (tmp_path / "p.yaml").write_text(f"/**:\n  ros__parameters:\n    {line}\n")
        arguments = ["--ros-args", "--params-file", str(tmp_path / "p.yaml")]
        nodes.append(Node("example", context=ros_node.context, cli_args=arguments, start_parameter_services=False))
        return nodes[-1]

    yield make
    for node in nodes:
        node.destroy_node()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("period_s: 1", Example(period_s=1.0)),
        ("period_s: 10 min", Example(period_s=600.0)),
        ("period_s: '1e-3'", Example(period_s=0.001)),
        ("votes: 2.0", Example(votes=2)),
        ("labels: []", Example(labels=())),
        ("labels: cat", Example(labels=("cat",))),
        ("mode: Exact", Example(mode="exact")),
        ("model: tiny", Example(model="tiny")),
        ("head: {tilt_rad: -1}", Example(head=Head(-1.0))),
    ],
)
def test_values_are_taken_as_people_write_them(node_with, line, expected):
    assert repr(declare(node_with(line), Example)) == repr(expected)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("votes: 11", "votes must be from 1 to 10"),
        ("votes: 2.5", "votes must be a whole number"),
        ("period_s: soon", "period_s: .* not a duration"),
        ("period_s: .nan", "period_s"),
        ("head: {tilt_rad: 2}", "of head: tilt_rad must be from -1 to 1"),
        ("eager: 3", "eager must be true or false"),
        ("mode: exakt", "Did you mean 'exact'"),
    ],
)
def test_a_bad_value_is_refused_by_name(node_with, line, complaint):
    with pytest.raises(InputError, match=complaint):
        declare(node_with(line), Example)


def test_parameters_are_described_and_bounded_and_a_typo_gets_a_hint(node_with):
    node = node_with("vote: 5")
    declare(node, Example)
    descriptor = node.describe_parameter("votes")
    assert (descriptor.description, descriptor.read_only) == ("Agreeing frames", True)
    assert (descriptor.integer_range[0].from_value, descriptor.integer_range[0].to_value) == (1, 10)
    assert misspelt(node) == ["unknown parameter 'vote'. Did you mean 'votes'?"]
