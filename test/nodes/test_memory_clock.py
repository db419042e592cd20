import random

import pytest

from emem_ros.nodes.memory.clock import Offset


def exchange(offset, at, true_s, there_s=0.002, back_s=0.002):
    offset.note(at, at + there_s + true_s, at + there_s + back_s)


def test_the_truth_stays_within_the_error_whatever_the_delays_and_the_drift():
    offset, chance = Offset(), random.Random(0)
    for step in range(500):
        true_s = -600 + 1e-4 * 2 * step
        exchange(offset, 2.0 * step, true_s, chance.expovariate(3), chance.expovariate(50))
        assert abs(offset.value_s - true_s) <= offset.error_s + 1e-3
    assert offset.error_s < 0.02


def test_a_reply_that_sat_out_a_cut_link_changes_nothing():
    offset = Offset()
    exchange(offset, 0.0, 300)
    exchange(offset, 2.0, 300, there_s=15.0)
    assert offset.value_s == pytest.approx(300, abs=0.01)


def test_one_slow_exchange_is_not_trusted_but_a_slow_link_is_in_the_end():
    offset, settled = Offset(), []
    for step in range(10):
        exchange(offset, 3.0 * step, 5, 1.0, 1.0)
        settled.append(offset.is_settled)
    assert not settled[0] and settled[-1]


def test_the_other_clock_may_be_set():
    offset = Offset()
    exchange(offset, 0.0, 300)
    exchange(offset, 2.0, -40)
    assert offset.is_settled and offset.value_s == pytest.approx(-40, abs=0.01)
