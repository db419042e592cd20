import pytest

from emem_ros.common.errors import InputError
from emem_ros.io.parameter_file import read_parameters


@pytest.fixture
def read(tmp_path):
    def read(text, namespace="robot"):
        (tmp_path / "p.yaml").write_bytes(text.encode())
        return read_parameters(tmp_path / "p.yaml", namespace, "emem_memory")

    return read


@pytest.mark.parametrize(
    ("pattern", "applies"),
    [
        ("/**", True),
        ("/**/emem_memory", True),
        ("/*/emem_memory", True),
        ("/robot/*", True),
        ("/robot/emem_memory", True),
        ("emem_memory", True),
        ("/*", False),
        ("/other/emem_memory", False),
        ("emem_planner", False),
        ("amcl", False),
    ],
)
def test_a_block_applies_to_the_nodes_that_its_pattern_names(read, pattern, applies):
    assert read(f"{pattern}:\n  ros__parameters: {{votes: 5}}\n") == ({"votes": 5} if applies else {})


def test_a_namespace_may_be_a_key_and_a_named_block_beats_a_wildcard_in_any_order(read):
    text = "robot:\n  emem_memory:\n    ros__parameters: {a: 1}\n/**:\n  ros__parameters: {a: 2, b: {c: 3}}\n"
    assert read(text) == {"a": 1, "b.c": 3}


def test_a_command_that_has_no_namespace_takes_the_node_s_blocks_of_any(read):
    text = "/a/emem_memory:\n  ros__parameters: {a: 1}\n/a/emem_planner:\n  ros__parameters: {b: 2}\n"
    assert read(text, None) == {"a": 1}


def test_what_ros_itself_would_refuse_is_made_fit(read):
    text = "\ufeff/**:\r\n ros__parameters:\r\n  none: []\r\n  blank:\r\n  mixed: [1, 2.5]\r\n  day: 2026-01-05\r\n"
    assert read(text) == {"none": "", "blank": "", "mixed": ["1", "2.5"], "day": "2026-01-05"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("votes: 5\n", "votes must stand under a node's name"),
        ("/**:\n  ros_parameters: {votes: 5}\n", "Did you mean 'ros__parameters'"),
        ("emem_memroy:\n  ros__parameters: {votes: 5}\n", "Did you mean 'emem_memory'"),
        ("- a\n", "must stand under"),
    ],
)
def test_a_file_that_would_do_nothing_is_refused_by_name(read, text, complaint):
    with pytest.raises(InputError, match=f"p.yaml: .*{complaint}"):
        read(text)
