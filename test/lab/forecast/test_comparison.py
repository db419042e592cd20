from emem_ros.lab.forecast.comparison import FIXED, HINDSIGHT, MEMORY, compare, recover
from emem_ros.lab.forecast.placements import read_placements
from emem_ros.lab.forecast.plots import save_plots
from emem_ros.lab.forecast.tables import of_recovery


def test_a_household_of_homer_is_forecast_better_than_by_any_baseline(shared):
    result = compare(read_placements(shared / "data/placements/homer_a.csv"), 4, seeds=[0], questions=1500)
    assert result.mean(MEMORY, "wrong") <= 0.42 * result.mean("last seen", "wrong")
    assert result.mean(MEMORY, "brier") <= 0.92 * result.mean(HINDSIGHT, "brier")
    assert result.mean(MEMORY, "calibration_error") <= 0.02
    assert min(result.tested, key=lambda method: result.mean(method, "brier")) == MEMORY
    assert (result.daily_brier[MEMORY].cumsum() <= result.daily_brier[FIXED].cumsum() + 0.01).all()


def test_a_short_and_irregular_record_is_not_overfitted(shared):
    result = compare(read_placements(shared / "data/placements/witham.csv"), 12, seeds=[0, 1, 2], questions=400)
    assert result.mean(MEMORY, "wrong") <= result.mean("last seen", "wrong")
    assert result.mean(MEMORY, "brier") <= 1.05 * result.mean(HINDSIGHT, "brier")
    assert result.mean(MEMORY, "brier") < min(result.mean(rival, "brier") for rival in ("FreMEn", "persistence filter"))


def test_a_change_of_habits_costs_less_than_learning_gained(tmp_path):
    result = recover([0], change_day=4, days=9)
    assert result.daily_brier[MEMORY][4:].mean() < result.daily_brier[FIXED][4:].mean()
    assert "After every habit changes" in of_recovery(result)
    assert [path.name for path in save_plots(tmp_path, [], result, None)] == ["forecast_learning.png"]
