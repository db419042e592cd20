"""Reads an observation log: JSON Lines, as recorders write them and people save them."""

from __future__ import annotations

import codecs
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from emem_ros.common.errors import InputError
from emem_ros.io.log_lines import Record, parse_line

LONGEST_LINE = 16 * 2**20
DEEPEST = 32

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Line:
    record: Record
    path: Path
    number: int

    def error(self, problem: object) -> InputError:
        return _bad_line(self.path, self.number, problem)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(error) from None


def _bad_line(path: Path, number: int, problem: object) -> InputError:
    return InputError(f"{path}, line {number}: {problem}")


def read_log(path: Path) -> Iterator[Line]:
    """Opens the log at once, and parses it as it is read. A bad line is an `InputError` that says where and why."""
    try:
        return _lines(path.open("rb"), path)
    except OSError as error:
        raise InputError(f"cannot read the log {path}: {error.strerror}") from None


def _lines(file: IO[bytes], path: Path) -> Iterator[Line]:
    with file:
        for number, raw in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), start=1):
            try:
                value = _decode(raw)
            except InputError as error:
                if raw.endswith(b"\n") or not _cut_short(raw):
                    raise _bad_line(path, number, error) from None
                logger.warning("%s, line %d: the last line is cut short, and is left out", path, number)
                return
            if value is not _BLANK:
                try:
                    record = parse_line(value, path.parent)
                except InputError as error:
                    raise _bad_line(path, number, error) from None
                yield Line(record, path, number)


_BLANK = object()


def _cut_short(raw: bytes) -> bool:
    """Whether a last line with no newline may be a recorder's last words, rather than a file of another kind."""
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return len(raw) <= LONGEST_LINE and not utf16 and b"\r{" not in raw and raw.count(b"[") + raw.count(b"{") < 50_000


def _decode(raw: bytes) -> object:
    if len(raw) > LONGEST_LINE:
        raise InputError(f"the line is longer than the limit of {LONGEST_LINE // 2**20} MiB")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("the file is UTF-16; save it as UTF-8")
    try:
        text = raw.decode("utf-8-sig").strip()
        value = json.loads(text) if text else _BLANK
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start + 1} is not UTF-8; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at column {error.colno} ({error.msg}); {_advice(text)}") from None
    except RecursionError:
        raise InputError(f"nested deeper than the limit of {DEEPEST}") from None
    except ValueError as error:  # a number with thousands of digits
        raise InputError(f"not valid JSON: {error}") from None
    if raw.count(b"[") + raw.count(b"{") > DEEPEST and _too_deep(value):
        raise InputError(f"nested deeper than the limit of {DEEPEST}")
    return value


def _advice(text: str) -> str:
    if "\r" in text:
        return "the lines end in CR alone: save the file with LF or CRLF"
    if text.startswith("["):
        return "a log is no JSON array, but has one object on each line: `jq -c '.[]'` converts it"
    if text.startswith(("#", "//", "```")):
        return "a log has no comments or Markdown, but one object on each line"
    return "a log has one object on each line"


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST + 1):
        containers = [
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        ]
        if not containers:
            return False
        level = [child for container in containers for child in container]
    return True
