import itertools

import pytest

from emem_ros import Memory, StoreError
from emem_ros.memory.storage.view_queue import Dating, ViewQueue
from emem_ros.nodes.memory.outbox import Outbox


def frame(t, source="head", is_frame=True):
    return source, is_frame, Dating("boot", t, None, t), bytes(10_000)


def filled(views, path=None, budget=1e6):
    outbox = Outbox(ViewQueue(path), budget)
    for view in views:
        outbox.add(*view)
        assert outbox.size <= budget
    assert outbox.oldest(10_000, 10**9) == [entry.number for entry in outbox.queue.entries()]
    return outbox, outbox.queue.entries()


def test_views_stay_in_order_until_they_are_acknowledged():
    outbox, _ = filled(map(frame, range(5)))
    assert outbox.oldest(10, 25_000) == [1, 2] == outbox.oldest(10, 25_000)
    for _ in range(2):
        outbox.acknowledge(2)
    assert outbox.oldest(10, 1) == [3] and (outbox.delivered, len(outbox)) == (2, 3)


def test_a_run_goes_on_across_a_restart_for_as_long_as_views_wait(tmp_path):
    first, _ = filled(map(frame, range(3)), tmp_path / "outbox.db")
    first.acknowledge(1)
    first.queue.close()
    second, kept = filled([frame(9)], tmp_path / "outbox.db")
    assert [(entry.number, entry.moment) for entry in kept] == [(2, 1), (3, 2), (4, 9)]
    assert second.queue.run == first.queue.run and second.queue.get(2) == frame(1)[2:]
    second.acknowledge(4)
    second.queue.close()
    assert ViewQueue(tmp_path / "outbox.db").run != first.queue.run


def test_a_memory_is_not_taken_for_an_outbox(tmp_path):
    Memory.open(tmp_path / "home.db").close()
    with pytest.raises(StoreError, match="another kind"):
        ViewQueue(tmp_path / "home.db")
    Memory.open(tmp_path / "home.db", read_only=True).close()


def test_a_full_outbox_keeps_a_view_a_second_of_each_camera_from_the_very_start():
    outbox, kept = filled(frame(step / 8, source) for step in range(240) for source in ("head", "hand"))
    for source in ("head", "hand"):
        times = [entry.moment for entry in kept if entry.source == source]
        assert times[0] == 0 and times[-1] == 239 / 8 and max(b - a for a, b in itertools.pairwise(times)) == 1
    assert outbox.lost == 0 and outbox.thinned == 480 - len(kept) > 300


def test_whole_looks_are_never_thinned_and_then_the_oldest_go():
    outbox, kept = filled(frame(step / 8, is_frame=False) for step in range(200))
    assert [entry.moment for entry in kept] == [step / 8 for step in range(outbox.lost, 200)]
    assert outbox.thinned == 0 < outbox.lost
