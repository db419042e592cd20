import numpy as np
import pytest

from emem_ros.lab.forecast.marks import Marks, mark


def test_a_forecast_is_marked_by_its_first_guess_and_by_all_its_shares():
    assert mark({"desk": 0.6, "sink": 0.3}, "desk") == pytest.approx((0.6, True, 0.16 + 0.09))
    assert mark({"desk": 0.6, "sink": 0.3}, "shelf") == pytest.approx((0.6, False, 0.36 + 0.09 + 1))
    assert mark({}, None) == (0.0, False, 1.0)


def test_a_table_is_marked_as_its_rows_are():
    shares, truth = np.array([[0.6, 0.3, 0], [0.1, 0.9, 0], [0, 0, 0]]), np.array([0, 2, 0])
    rows = [{place: share for place, share in enumerate(row) if share} for row in shares]
    assert Marks.of_table(shares, truth).rows == pytest.approx(Marks.of(map(mark, rows, truth)).rows)


def test_errors_in_different_bins_do_not_cancel():
    marks = Marks.of([(0.25, True, 0), (0.25, False, 0), (0.75, True, 0), (0.75, False, 0)])
    assert marks.calibration_error == pytest.approx(0.25)
    assert marks.bins() == [(0.25, 0.5, 2), (0.75, 0.5, 2)]
