from emem_ros.lab.forecast.tables import of_year
from emem_ros.lab.forecast.year import live_a_year


def test_a_young_and_an_old_memory_are_measured():
    result = live_a_year(days=12)
    assert (result.looks, list(result.question_ms), list(result.resident_mb)) == (144, [1, 12], [3, 6, 9, 12])
    assert "MB on day 12" in of_year(result)
