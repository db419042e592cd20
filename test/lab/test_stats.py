import pytest

from emem_ros.lab.stats import mean, pooled_mean, saving, share


def test_a_share_has_wilsons_interval():
    estimate = share([True] * 90 + [False] * 10)
    assert (estimate["value"], estimate["low"], estimate["high"]) == pytest.approx((0.9, 0.8256, 0.9448), abs=1e-4)
    assert share([False] * 5)["low"] == 0


def test_values_that_come_in_groups_have_a_wider_interval():
    groups = [[float(home % 2)] * 25 for home in range(8)]
    pooled, loose = pooled_mean(groups), mean(value for group in groups for value in group)
    assert pooled["value"] == loose["value"] == 0.5
    assert pooled["high"] - pooled["low"] > 3 * (loose["high"] - loose["low"])


def test_a_saving_is_paired():
    assert saving([3, 30, 300], [4, 40, 400]) == {"value": 0.25, "low": 0.25, "high": 0.25, "n": 3}
