"""The messages of a recording, from whatever is left of its files, with no ROS installed.

The storage files are read by themselves. `metadata.yaml` only repeats them, and is often absent or at odds with them.
"""

from __future__ import annotations

import heapq
import os
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from emem_ros.common.errors import InputError
from emem_ros.io.bag_repair import cause_of, readable, recovered
from emem_ros.io.yaml_file import read_yaml
from emem_ros.perception.camera.losses import Drop

METADATA = "metadata.yaml"
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
_STORAGE = re.compile(r"(?P<name>.+?)(?P<part>_\d+)?\.(mcap|db3|bag)(\.zstd|\.active)?", re.IGNORECASE)
_ZSTD = b"\x28\xb5\x2f\xfd"  # begins each message of a bag that was recorded with --compression-mode message


def is_bag(path: str | os.PathLike[str]) -> bool:
    path = Path(path)
    return path.is_dir() or path.name == METADATA or bool(_STORAGE.fullmatch(path.name))


def join_split_bags(paths: Iterable[Path]) -> list[list[Path]]:
    """The recordings among these paths, in their order: a split bag's files, side by side, go together."""
    return [list(group) for _, group in groupby(paths, key=lambda path: _split_bag_of(path) or object())]


def parts_left_out(paths: Sequence[Path]) -> list[Path]:
    """The other files of the split bag that these are files of."""
    whole = _split_bag_of(paths[0])
    return (
        sorted(path for path in whole[0].iterdir() if _split_bag_of(path) == whole and path not in paths)
        if whole
        else []
    )


class BagFiles:
    """`faults` says, by file, what could not be read. The rest can."""

    def __init__(self) -> None:
        self.faults: dict[str, str] = {}
        self.types: dict[str, str] = {}  # of the topics that have messages
        self.counts: Counter[str] = Counter()
        self._readers: dict[Path, Any] = {}
        self._firsts: dict[str, Any] = {}

    def first_of(self, topic: str) -> Any | None:
        if topic not in self._firsts:
            self._firsts[topic] = next((message for _, _, message in self.messages([topic])), None)
        return self._firsts[topic]

    def messages(self, topics: Collection[str], drop: Drop = lambda *_: None) -> Iterator[tuple[str, float, Any]]:
        """Each sound message of these topics, with its topic and the time that it was recorded, in that order."""
        # Numbered files follow each other, even if each starts a simulator's clock anew. Others may be of one time.
        groups = join_split_bags(sorted(self._readers, key=_natural_order))
        streams = [chain(*(self._raw(path, topics) for path in group)) for group in groups]
        for nanoseconds, ros1, connection, raw in heapq.merge(*streams, key=lambda each: each[0]):
            try:
                message = _deserialized(raw, connection.msgtype, ros1)
            except Exception as error:  # each type's reader has its own ways to fail
                drop("messages", f"one on {connection.topic} is malformed ({cause_of(error)})")
            else:
                yield connection.topic, nanoseconds * 1e-9, message

    def add(self, path: Path, stack: ExitStack, scratch: Path) -> None:
        if not os.access(path, os.R_OK):
            raise InputError(f"{path.name} may not be read: check its permissions")
        scratch = Path(tempfile.mkdtemp(dir=scratch))
        file = readable(path, scratch)
        try:
            reader = stack.enter_context(_reader(file))
        except Exception as error:
            damaged = f"{path.name} is cut short or damaged"
            mend = ". Try `rosbag reindex`" if _is_ros1(path) else ""
            self.faults[path.name] = f"{damaged}, and none of it plays ({cause_of(error)}){mend}"
            try:
                reader = stack.enter_context(_reader(recovered(file, scratch)))
            except Exception:
                return
            if whole := reader.message_count:
                self.faults[path.name] = f"{damaged}, and only its first {whole} messages play"
        self._readers[path] = reader
        for each in reader.connections:
            if each.msgcount:
                self.types[each.topic] = each.msgtype
                self.counts[each.topic] += each.msgcount

    def _raw(self, path: Path, topics: Collection[str]) -> Iterator[tuple[int, bool, Any, bytes]]:
        reader, ros1 = self._readers[path], _is_ros1(path)
        if connections := [each for each in reader.connections if each.topic in topics and each.msgcount]:
            try:
                for connection, nanoseconds, raw in reader.messages(connections):
                    yield nanoseconds, ros1, connection, raw
            except Exception as error:
                self.faults[path.name] = f"{path.name} is damaged ({cause_of(error)}), and plays only up to there"


@contextmanager
def open_bag(paths: Sequence[Path]) -> Iterator[BagFiles]:
    """Each path is a bag's folder, its metadata, or a storage file."""
    bag = BagFiles()
    with tempfile.TemporaryDirectory(prefix="emem_bag_") as scratch, ExitStack() as stack:
        for path in paths:
            if not path.exists():
                raise InputError("it does not exist")
            folder = path.parent if path.name == METADATA else path
            for file in _files_in(folder) if folder.is_dir() else [path]:
                bag.add(file, stack, Path(scratch))
            bag.faults |= {name: f"{name} is listed in {METADATA}, but is not there" for name in _absent_from(folder)}
        yield bag


def _files_in(folder: Path) -> list[Path]:
    files = {file for file in folder.glob("[!.]*") if file.is_file() and _STORAGE.fullmatch(file.name)}
    if not files:
        inner = sorted(path.parent.name for path in folder.glob(f"*/{METADATA}"))
        hint = f". Name one of the bags in it: {', '.join(inner[:10])}" if inner else ""
        raise InputError(f"it is not a bag: it holds no .mcap, .db3 or .bag file{hint}")
    return sorted(file for file in files if file.with_suffix("") not in files)  # `ros2 bag play` unpacks in place


def _absent_from(folder: Path) -> list[str]:
    with suppress(InputError, LookupError, TypeError):
        listed = read_yaml(folder / METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]
        names = [Path(name).name for name in listed]
        return [name for name in names if not any((folder / n).exists() for n in (name, name.removesuffix(".zstd")))]
    return []


def _split_bag_of(path: Path) -> tuple[Path, str] | None:
    match = _STORAGE.fullmatch(path.name)
    return (path.parent, match["name"]) if match and match["part"] and path.is_file() else None


def _natural_order(path: Path) -> list[int | str]:
    return [int(piece) if number % 2 else piece for number, piece in enumerate(re.split(r"(\d+)", str(path)))]


def _is_ros1(path: Path) -> bool:
    return path.name.lower().removesuffix(".zstd").removesuffix(".active").endswith(".bag")


def _reader(file: Path) -> Any:
    from rosbags import rosbag1, rosbag2

    return rosbag1.Reader(file) if _is_ros1(file) else rosbag2.Reader(file)


def _deserialized(raw: bytes, kind: str, ros1: bool) -> Any:
    if ros1:
        return _types(True).deserialize_ros1(raw, kind)
    if raw[:4] == _ZSTD:
        import zstandard

        raw = zstandard.decompress(raw)
    return _types(False).deserialize_cdr(raw, kind)


@cache
def _types(ros1: bool) -> Any:
    """The standard types are all that is read, so a bag's own definitions, which may not parse, are not needed."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for name in set(TF_TYPES) - set(store.types):
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return store
