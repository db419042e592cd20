import re
from functools import partial

import pytest

from emem_ros.cli.main import main
from emem_ros.lab.speed.timing import Figure, Options, side_by_side
from support.tiny_yolo import tiny_yolo


def test_the_section_runs_and_gives_each_figure(capsys):
    assert main(["bench-speed", "detector", "--quick", "--detector", str(tiny_yolo())]) == 0
    said = capsys.readouterr().out
    assert len(re.findall(r"20 objects in view.*: [\d.]+ times the bare call .*at most 1:", said)) == 2
    assert "backend: openvino" in said and "backend: onnx" in said and said.count("at least 1.5") == 1


def test_a_step_counts_with_its_quickest_round_and_a_costly_step_is_not_dropped():
    clock, disturbed = [0.0], iter([50, 0, 0, 0, 0, 70])

    class Ticking(Options):
        @property
        def clock(self):
            return lambda: clock[0]

    def work(cost, noise=None):
        clock[0] += cost + (next(noise) if noise else 0)

    runs = [partial(map, partial(work, noise=disturbed), [1, 1, 7]), partial(map, work, [2, 2, 2])]
    assert side_by_side(runs, steps=3, rounds=2, options=Ticking()) == pytest.approx([3, 2])


def test_a_missed_goal_is_said():
    assert "MISSED" in str(Figure("overhead", 1.2, "times", at_most=1.15))
    assert "met" in str(Figure("back end", 1.6, "times", at_least=1.5))
