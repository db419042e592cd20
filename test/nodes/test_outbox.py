import itertools

from emem_ros.model.view import Picture, View
from emem_ros.nodes.memory.outbox import Outbox


def frame(t, source="head", votes=True):
    return View(t, source=source, picture=Picture(bytes(10_000)), votes=votes)


def filled(views, budget=1e6):
    outbox = Outbox(budget)
    for view in views:
        outbox.add(view)
        assert outbox.size <= budget
    return outbox, [letter.view for letter in outbox.oldest(10_000, 10**9)]


def test_views_stay_in_order_until_they_are_acknowledged():
    outbox, _ = filled(map(frame, range(5)))
    first = outbox.oldest(10, 25_000)
    assert [letter.view.t for letter in first] == [0, 1] and outbox.oldest(10, 25_000) == first
    for _ in range(2):
        outbox.acknowledge(first[-1].number)
    assert [letter.view.t for letter in outbox.oldest(10, 1)] == [2] and (outbox.delivered, len(outbox)) == (2, 3)


def test_a_full_outbox_keeps_a_view_a_second_of_each_camera_from_the_very_start():
    outbox, kept = filled(frame(step / 8, source) for step in range(240) for source in ("head", "hand"))
    for source in ("head", "hand"):
        times = [view.t for view in kept if view.source == source]
        assert times[0] == 0 and times[-1] == 239 / 8 and max(b - a for a, b in itertools.pairwise(times)) == 1
    assert outbox.lost == 0 and outbox.thinned == 480 - len(kept) > 300


def test_whole_looks_are_never_thinned_and_then_the_oldest_go():
    outbox, kept = filled(frame(step / 8, votes=False) for step in range(200))
    assert [view.t for view in kept] == [step / 8 for step in range(outbox.lost, 200)]
    assert outbox.thinned == 0 < outbox.lost
