"""Readable copies of a bag's storage files, in a scratch folder. The files themselves are never changed."""

from __future__ import annotations

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from emem_ros.common.errors import InputError


def readable(path: Path, scratch: Path) -> Path:
    """The file, unpacked, and with what a killed recorder left in SQLite's write-ahead log."""
    log = path.with_name(path.name + "-wal")
    try:
        if path.suffix.lower() == ".zstd":
            import zstandard

            with path.open("rb") as packed, (scratch / path.stem).open("wb") as plain, suppress(zstandard.ZstdError):
                zstandard.ZstdDecompressor().copy_stream(packed, plain)  # what is cut short here is recovered later
            return scratch / path.stem
        if log.is_file() and log.stat().st_size:
            copy, _ = (shutil.copyfile(each, scratch / each.name) for each in (path, log))
            with closing(sqlite3.connect(copy)) as database, suppress(sqlite3.DatabaseError):
                database.execute("PRAGMA wal_checkpoint")
            return copy
    except OSError as error:
        raise InputError(f"{path.name} cannot be unpacked: {error}. TMPDIR says where that is done") from error
    return path


def recovered(file: Path, scratch: Path) -> Path:
    """What is whole of an MCAP or SQLite file, up to its first damage."""
    copy = scratch / f"recovered{file.suffix.lower()}"
    {".mcap": _recover_mcap, ".db3": _recover_sqlite}[copy.suffix](file, copy)
    return copy


def cause_of(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


def _recover_mcap(file: Path, copy: Path) -> None:
    from mcap import records
    from mcap.stream_reader import StreamReader
    from mcap.writer import CompressionType, Writer

    schemas, channels = {0: 0}, {}
    with file.open("rb") as damaged, copy.open("wb") as whole:
        writer, found = Writer(whole, compression=CompressionType.NONE), StreamReader(damaged).records
        writer.start(next(found).profile)  # type: ignore[attr-defined]
        with suppress(Exception):  # a cut may fall anywhere in a record
            for each in found:
                if isinstance(each, records.Schema) and each.id not in schemas:
                    schemas[each.id] = writer.register_schema(each.name, each.encoding, each.data)
                elif isinstance(each, records.Channel) and each.id not in channels:
                    channels[each.id] = writer.register_channel(
                        each.topic, each.message_encoding, schemas[each.schema_id]
                    )
                elif isinstance(each, records.Message):
                    writer.add_message(channels[each.channel_id], each.log_time, each.data, each.publish_time)
        writer.finish()


def _recover_sqlite(file: Path, copy: Path) -> None:
    tables = {"topics": "id, name, type, serialization_format", "messages": "id, topic_id, timestamp, data"}
    source = f"{file.absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(source, uri=True)) as damaged, closing(sqlite3.connect(copy)) as whole:
        damaged.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that is shorter than it says
        for table, columns in tables.items():
            whole.execute(f"CREATE TABLE {table} ({columns})")
            with suppress(sqlite3.DatabaseError):
                rows = damaged.execute(f"SELECT {columns} FROM {table}")
                whole.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", rows)
        whole.execute("CREATE INDEX timestamp_idx ON messages (timestamp)")
        whole.commit()
