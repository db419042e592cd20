from emem_ros.nodes.memory.repeats import Repeats


def play(repeats, stamps, source="camera"):
    """The stamps that count as news."""
    return [t for t in stamps if repeats.follow(t) or repeats.is_news(source, t)]


def test_a_second_pass_brings_only_what_the_first_missed():
    repeats = Repeats()
    assert play(repeats, [5, 6, 8]) == [5, 6, 8]  # the detector was still loading at first
    assert play(repeats, [1, 2, 3]) == [1, 2, 3]
    assert play(repeats, [1.5, 2.5, 5.5, 7, 9]) == [9]
    assert play(repeats, [6], source="other camera") == [6]


def test_late_news_under_a_clock_that_runs_on_is_still_news():
    repeats = Repeats()
    play(repeats, [5, 6, 8])
    assert repeats.is_news("camera", 7)
