"""Bags as recorders leave them: split, compressed, reindexed, and cut short."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from emem_ros.common.errors import InputError
from emem_ros.io.bag import bag_frames
from emem_ros.io.bag_files import join_split_bags
from support.bags import write_bag
from support.camera_cases import usual

START = 1_700_000_000.0
ROS2 = pytest.mark.parametrize("kind", ["mcap", "sqlite"])


def messages(first=0, count=4):
    """The static transform is sent once."""
    return [sent for n in range(first, first + count) for sent in usual(START + n, **({"mount": None} if n else {}))]


def played(recording):
    said = []
    return [frame.t - START for frame in bag_frames(recording, notify=said.append)], "\n".join(said[1:])


def file_of(bag):
    return next(each for each in bag.iterdir() if each.suffix != ".yaml")


def cut(file, share):
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])


def split_bag(folder, kind):
    (folder / "rec").mkdir()
    parts = [file_of(write_bag(folder, messages(2 * n, 2), kind, f"rec_{9 + n}")) for n in range(2)]
    return [shutil.move(part, folder / "rec" / part.name) for part in parts]


@ROS2
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: None,
        lambda text: text[: len(text) // 2],
        lambda text: re.sub("storage_identifier: .*", "storage_identifier: ''", text),
        lambda text: re.sub("offered_qos_profiles: .*", "offered_qos_profiles: '- depth: 10'", text),
    ],
    ids=["absent", "cut short", "reindexed", "other QoS"],
)
def test_a_bag_plays_whatever_its_metadata_says(tmp_path, kind, edit):
    bag = write_bag(tmp_path, messages(), kind)
    metadata = bag / "metadata.yaml"
    text = edit(metadata.read_text())
    assert text != metadata.read_text()
    metadata.write_text(text) if text else metadata.unlink()
    assert played(bag) == played(file_of(bag)) == ([0, 1, 2, 3], "")


@ROS2
@pytest.mark.parametrize("compression", ["FILE", "MESSAGE"])
def test_a_compressed_bag_plays_as_its_folder_or_as_its_file(tmp_path, kind, compression):
    bag = write_bag(tmp_path, messages(), kind, compression=compression)
    assert played(bag) == played(file_of(bag)) == ([0, 1, 2, 3], "")


@ROS2
def test_the_files_of_a_split_bag_play_as_one_in_any_order(tmp_path, kind):
    first, second = split_bag(tmp_path, kind)
    log = tmp_path / "ask.jsonl"
    assert join_split_bags([second, first, log, log]) == [[second, first], [log], [log]]
    assert join_split_bags([first, log, second]) == [[first], [log], [second]]
    assert played([second, first]) == played(first.parent) == ([0, 1, 2, 3], "")
    with pytest.raises(InputError, match=f"part of a split bag, with {first.name}"):
        played(second)


def test_numbered_files_whose_times_overlap_play_one_after_the_other(tmp_path):
    runs = [[sent for n in range(3) for sent in usual(START + n + late_s)] for late_s in (0.0, 0.25)]
    files = [file_of(write_bag(tmp_path, run, name=f"run_{n}")) for n, run in enumerate(runs)]
    times, _ = played([shutil.move(file, tmp_path / file.name) for file in files])
    assert times[:3] == [0, 1, 2] and times[-2:] == [1.25, 2.25]


def test_a_bag_recorded_without_static_transforms_is_told_so(tmp_path):
    with pytest.raises(InputError, match="the bag has no /tf_static"):
        played(write_bag(tmp_path, messages(first=1)))


@ROS2
def test_a_last_file_that_is_empty_is_named_and_the_others_play(tmp_path, kind):
    first, second = split_bag(tmp_path, kind)
    cut(second, 0)
    times, said = played(first.parent)
    assert times == [0, 1] and f"{second.name} is cut short or damaged, and none of it plays" in said


def test_a_file_that_the_metadata_lists_and_that_is_gone_is_named(tmp_path):
    bag = write_bag(tmp_path, messages())
    metadata = bag / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("relative_file_paths:", "relative_file_paths:\n  - gone.mcap"))
    assert played(bag) == ([0, 1, 2, 3], "Warning: gone.mcap is listed in metadata.yaml, but is not there")


@ROS2
@pytest.mark.parametrize("compression", [None, "FILE"])
def test_what_is_whole_of_a_file_that_is_cut_short_plays(tmp_path, kind, compression):
    file = file_of(write_bag(tmp_path, messages(count=12), kind, compression=compression))
    cut(file, 0.8)
    before = file.read_bytes()
    times, said = played(file.parent)
    assert 4 <= len(times) < 12 and times == list(range(len(times)))
    assert f"{file.name} is cut short or damaged, and only its first" in said and file.read_bytes() == before


def test_a_file_that_is_damaged_in_the_middle_plays_up_to_there(tmp_path):
    file = file_of(write_bag(tmp_path, messages(count=12), compression="STORAGE"))
    whole = file.read_bytes()
    at = whole.index(b"\x28\xb5\x2f\xfd", len(whole) // 2)  # where a chunk's data begin
    file.write_bytes(whole[:at] + bytes(20) + whole[at + 20 :])
    times, said = played(file)
    assert 4 <= len(times) < 12 and f"{file.name} is damaged" in said


def test_what_a_killed_recorder_left_in_the_write_ahead_log_plays(tmp_path):
    file = file_of(write_bag(tmp_path, messages(), "sqlite"))
    with closing(sqlite3.connect(file, isolation_level=None)) as recorder:
        rows = recorder.execute("SELECT * FROM messages").fetchall()
        recorder.executescript("DELETE FROM messages; PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0")
        recorder.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    assert played(killed) == ([0, 1, 2, 3], "")


@pytest.mark.parametrize(("kind", "mend"), [("mcap", ""), ("sqlite", ""), ("ros1", "rosbag reindex")])
def test_a_bag_of_which_nothing_is_whole_is_an_error_that_names_the_file(tmp_path, kind, mend):
    bag = write_bag(tmp_path, messages(), kind)
    file = bag if kind == "ros1" else file_of(bag)
    cut(file, 0.001)
    with pytest.raises(InputError, match=f"{file.name} is cut short or damaged, and none of it plays.*{mend}"):
        played(bag)


def test_a_folder_of_bags_names_them(tmp_path):
    write_bag(tmp_path, messages(count=1), name="monday")
    with pytest.raises(InputError, match="Name one of the bags in it: monday"):
        played(tmp_path)
