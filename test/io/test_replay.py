"""The log format, through `emem replay`."""

import json
import random
import re
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros import InputError, Memory
from emem_ros.cli.main import main
from emem_ros.common.durations import YEAR
from emem_ros.io.fields import parse_time
from emem_ros.io.log_lines import Record, parse_line

T = 1767603600
PLACE = {"type": "place", "name": "Desk", "center": [2, 0, 0.73], "size": [1.2, 0.6, 0.04]}
VIEW = {"type": "view", "t": T, "inspected": ["desk"], "detections": [{"label": "cell phone", "position": [2, 0, 0.8]}]}
QUERY = {"type": "query", "id": "q", "t": T + 60, "ask": "where", "label": "cell phone"}
FRAME = {
    "type": "frame",
    "t": T,
    "depth": "depth.npy",
    "intrinsics": {"fx": 50, "fy": 50, "cx": 32, "cy": 24},
    "pose": {"position": [0, 0, 1], "orientation": [0, 0, 0, 1]},
    "detections": [{"label": "cup", "box": [-5, 10, 6, 16]}],
}
EVENT = {"type": "event", "t": T, "action": "open", "result": "failed", "target": "drawer", "reason": "locked"}


def text_of(*lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


@pytest.fixture
def replay(tmp_path, capsys):
    np.save(tmp_path / "depth.npy", np.ones((48, 64), np.float32))

    def run(text, *flags, status=0):
        """The answers, or with another `status` the message."""
        (tmp_path / "log.jsonl").write_bytes(text if isinstance(text, bytes) else text.encode())
        assert main(["replay", str(tmp_path / "log.jsonl"), *map(str, flags)]) == status
        out, err = capsys.readouterr()
        return err if status else [json.loads(line) for line in out.splitlines()]

    return run


def test_an_answer_has_the_public_fields(replay):
    [answer] = replay(text_of(PLACE, VIEW, QUERY))
    [phone] = answer["objects"]
    assert (answer["id"], phone["label"], phone["status"], phone["last_seen"]) == ("q", "cell phone", "fresh", T)
    assert phone["candidates"][0] | {"probability": 1} == {"place": "Desk", "position": [2, 0, 0.8], "probability": 1}
    assert sum(c["probability"] for c in phone["candidates"]) + phone["elsewhere"] == pytest.approx(1)


def test_a_query_knows_nothing_of_later_lines(replay):
    assert [len(answer["objects"]) for answer in replay(text_of(QUERY, VIEW, QUERY))] == [0, 1]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n  \n"),
        lambda text: text.rstrip(),
        lambda text: text.replace('"cell phone"', '" Cell_Phone "').replace('["desk"]', '["DESK"]'),
        lambda text: text.replace(str(T), '"2026-01-05 10:00:00+01:00"'),
        lambda text: text.replace('"type"', '"mood": {"a": [1]}, "type"'),
        lambda text: text + '{"type": "view", "t": 17676',
    ],
    ids=["BOM", "CRLF", "blank lines", "no last newline", "letter case", "date", "unknown field", "power cut"],
)
def test_a_log_as_people_save_it_gives_the_clean_result(replay, saved):
    clean = text_of(PLACE, VIEW, QUERY)
    assert replay(saved(clean)) == replay(clean)


def a_week(seed):
    rng = random.Random(seed)
    lines = []
    for hour in range(0, 168, 3):
        place = rng.choice(["desk", "sink", "sofa"])
        found = [{"label": label, "place": place} for label in ("cup", "book") if rng.random() < 0.5]
        lines.append({"type": "view", "t": T + 3600 * hour, "inspected": [place], "detections": found})
    return lines


LAST = {"type": "query", "t": T + 170 * 3600, "ask": "where", "label": "cup"}


def test_order_and_repeats_change_no_answer(replay):
    lines = a_week(1)
    assert replay(text_of(*random.Random(0).sample(lines * 2, 2 * len(lines)), LAST)) == replay(text_of(*lines, LAST))


def test_a_log_played_in_two_runs_or_twice_gives_the_same_answer(replay, tmp_path):
    lines, db = a_week(2), tmp_path / "home.db"
    replay(text_of(*lines[:30]), "--db", db)
    assert replay(text_of(*lines[20:], LAST), "--db", db) == replay(text_of(*lines, LAST))


def test_a_config_file_sets_periods_and_settings(replay, tmp_path):
    (tmp_path / "config.yaml").write_text("votes: 1\nclasses:\n  Cell Phone: 5 s\n")
    lines = text_of(VIEW, FRAME, QUERY, QUERY | {"label": "cup"})
    phones, cups = replay(lines, "--config", tmp_path / "config.yaml")
    assert phones["objects"][0]["status"] == "stale" and len(cups["objects"]) == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ({"type": "veiw"}, ["type", "'view'", "correction"]),
        (VIEW | {"t": "yesterday"}, ["t:", "yesterday"]),
        (VIEW | {"t": T * 1000}, ["t:", "milliseconds"]),
        ({"type": "view", "t": T, "detectoins": []}, ["detections", "did you mean"]),
        (VIEW | {"detections": [{"label": "cup", "position": [1, 2]}]}, ["detections[0].position"]),
        (VIEW | {"detections": [{"label": "cup"}] * 10_001}, ["detections", "limit"]),
        (FRAME | {"depth": "absent.png"}, ["depth", "absent.png"]),
        (FRAME | {"depth": "log.jsonl"}, ["depth"]),
        (FRAME | {"pose": {"position": [0, 0, 0], "orientation": [0, 0, 0, 0]}}, ["pose.orientation"]),
        (FRAME | {"intrinsics": {"fx": 500, "fy": 500, "cx": 320, "cy": 240}}, ["intrinsics", "64x48"]),
        (EVENT | {"action": "throw"}, ["action", "navigate"]),
        (QUERY | {"ask": "where_was"}, ["at:", "missing"]),
        (PLACE | {"size": [1e5, 1e5, 0.1]}, ["size", "1000 m"]),
        (VIEW | {"detections": [{"label": "table", "size": [1e5, 1, 1]}]}, ["detections[0].size", "1000 m"]),
        (VIEW | {"detections": [{"label": "cup", "caption": "x" * 10**6}]}, ["caption", "10000 characters"]),
        (EVENT | {"reason": "x" * 10**6}, ["reason", "10000 characters"]),
        (QUERY | {"id": float("nan")}, ["id:", "NaN"]),
        (QUERY | {"id": {"n": [float("inf")]}}, ["id:", "infinite"]),
        ([1, 2], ["object"]),
        ('{"type": "view",', ["JSON"]),
        ("[", ["no JSON array"]),
        ("# a note", ["no comments"]),
        ("{}\r{}", ["CR alone"]),
        ("[" * 100_000, ["nested"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_is_named_and_what_came_before_is_kept(replay, tmp_path, line, words):
    bad = line + "\n" if isinstance(line, str) else text_of(line)
    message = replay(text_of(VIEW) + "\n" + bad + text_of(QUERY), "--db", tmp_path / "home.db", status=2)
    assert all(word in message for word in ["log.jsonl, line 3", *words]), message
    with Memory.open(tmp_path / "home.db") as memory:
        assert memory.count() == 1


def seen(t, label, place):
    return {"type": "view", "t": t, "inspected": [place], "detections": [{"label": label, "place": place}]}


@pytest.fixture
def emem(tmp_path, capsys):
    """Plays lines into a store and asks it where the cup is. Gives the answer and what was said beside it."""

    def run(*lines):
        (tmp_path / "log.jsonl").write_text(text_of(*lines))
        for words in (["replay", str(tmp_path / "log.jsonl")], ["where", "cup"]):
            assert main([*words, "--db", str(tmp_path / "home.db")]) == 0
        return capsys.readouterr()

    return run


def test_a_line_from_the_far_future_is_left_out_and_the_present_stays_today(emem):
    now = time.time()
    out, err = emem(seen(now - 7200, "cup", "desk"), seen(now + 35 * YEAR, "cup", "hall"))
    assert "2 hours ago" in out and "hall" not in out
    assert re.search("warning: .*line 2: t: .* 35 years ahead", err)
    out, err = emem(seen(now - 3600, "cup", "sink"))
    assert "1 hour ago" in out and "sink" in out and "warning" not in err


def test_a_store_that_already_has_news_from_the_future_is_asked_about_today(emem, tmp_path):
    with Memory.open(tmp_path / "home.db") as memory:
        memory.observe(parse_line(seen(time.time() + 35 * YEAR, "shoe", "hall"), tmp_path))
    out, err = emem(seen(time.time() - 7200, "cup", "desk"))
    assert "2 hours ago" in out and "--time latest" in err


def test_a_log_may_be_set_in_the_future(replay):
    t = time.time() + 50 * YEAR
    [answer] = replay(text_of(seen(t, "cup", "desk"), seen(t + 2 * YEAR, "cup", "sink"), LAST | {"t": t + 2 * YEAR}))
    assert answer["objects"][0]["candidates"][0]["place"] == "sink"


def test_stamps_from_a_clock_that_was_not_set_get_one_warning(emem):
    unset = seen(35, "shoe", "desk"), seen(40, "cup", "sofa")
    for lines in ([seen(T, "cup", "desk"), *unset], [seen(50, "cup", "bed"), seen(60, "cup", "bed")]):
        [warning] = [line for line in emem(*lines).err.splitlines() if line.startswith("warning")]
        assert "1970-01-01" in warning and "clock" in warning


def test_an_argument_that_is_not_utf8_is_named(tmp_path, capsys):
    assert main(["tell", "caf\udce9", "desk", "--db", str(tmp_path / "home.db")]) == 2
    assert "not UTF-8" in capsys.readouterr().err


def test_utf16_is_named(replay):
    assert "UTF-16" in replay(text_of(VIEW).encode("utf-16"), status=2)


@pytest.mark.parametrize(
    "spelling",
    [
        T,
        float(T),
        str(T),
        "2026-01-05T09:00:00Z",
        "2026-01-05 09:00",
        "2026-01-05t09:00:00.000z",
        "20260105T040000-0500",
    ],
)
def test_spellings_of_a_time(spelling):
    assert parse_time(spelling) == T


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12)
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner))


def spoiled(data, value):
    """The value, with one part of it replaced by anything."""
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 4)) == 0:
        return data.draw(values)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = spoiled(data, value[key])
    return copy


@settings(max_examples=300, derandomize=True, deadline=None)
@given(data=st.data(), line=st.sampled_from([PLACE, VIEW, QUERY, FRAME, EVENT]))
def test_any_value_anywhere_is_read_or_refused_by_name(tmp_path_factory, data, line):
    folder = tmp_path_factory.getbasetemp()
    (folder / "depth.npy").touch()
    try:
        assert isinstance(parse_line(spoiled(data, line), folder), Record)
    except InputError as error:
        assert re.match(r"[\w .\[\]]+: ", str(error))
