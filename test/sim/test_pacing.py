import pytest

from emem_ros.sim.pacing import LEAST_PATIENCE_S, NOMINAL_FRAME_S, Pacing

TICK_S = 0.05


def run(seconds, detector_s, lost=(), moving=lambda now: False, lockstep=True):
    """Returns the wall's and the simulator's time of each frame. The detector takes only the newest."""
    pacing, t, frames, waiting, working = Pacing(rate_hz=4.0), 0.0, [], None, None
    pacing.lockstep = lockstep
    for tick in range(round(seconds / TICK_S)):
        now = tick * TICK_S
        t += 0.0 if pacing.holds_the_clock(now) else TICK_S
        if moving(now):
            pacing.note_motion(t, now)
        if working and now >= working[0]:
            pacing.note_view(working[1], now)
            working = None
        if pacing.is_due(t, now):
            pacing.note_frame(t, now)
            waiting = waiting if len(frames) in lost else t
            frames.append((now, t))
        if waiting and not working:
            working, waiting = (now + detector_s, waiting), None
    return frames


def test_a_free_camera_keeps_its_rate_whatever_the_detector_does():
    frames = run(10.0, detector_s=3.0, moving=lambda now: True, lockstep=False)
    assert 33 <= len(frames) <= 41
    assert frames[-1][1] == pytest.approx(frames[-1][0], abs=2 * TICK_S)


def test_in_lockstep_no_frame_is_taken_on_the_move():
    frames = run(10.0, detector_s=0.1, moving=lambda now: 2.0 <= now < 6.0)
    assert not [now for now, _ in frames if 2.0 <= now < 6.15]
    assert [now for now, _ in frames if 6.15 <= now < 6.5]


@pytest.mark.parametrize("detector_s", [2.0, 4.0, 30.0])
def test_a_slow_detector_gets_one_frame_at_a_time_and_the_clock_waits_for_it(detector_s):
    (earlier, earlier_t), (later, later_t) = run(20 * detector_s, detector_s)[-2:]
    assert later - earlier > detector_s
    assert later_t - earlier_t < later - earlier - (detector_s - NOMINAL_FRAME_S) + 3 * TICK_S


def test_a_lost_frame_is_made_up_for():
    times = [now for now, _ in run(12.0, detector_s=0.2, lost={2})]
    assert times[3] - times[2] == pytest.approx(LEAST_PATIENCE_S, abs=2 * TICK_S)
    assert times[4] - times[3] < 1.0
