from emem_ros.lab.forecast.camera import home_with_twin_cups, live, score_camera
from emem_ros.lab.forecast.tables import of_camera


def test_a_day_with_twin_cups_is_forecast_from_frames_that_name_no_identity_or_place():
    first, second = (item for item in home_with_twin_cups().items if item.label == "cup")
    assert first.model is second.model
    moments = list(live(days=1, seed=9))
    views = [moment.view for moment in moments if moment.view]
    assert all(view.camera and not view.inspected for view in views)
    assert not any(seen.instance or seen.place for view in views for seen in view.detections)
    result = score_camera(moments)
    assert result.cups == 2
    assert len(result.each_object) > 100
    assert result.each_object.wrong < 0.3
    assert "entries for the two cups: 2" in of_camera(result, 1)
