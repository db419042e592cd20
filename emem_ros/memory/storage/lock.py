"""One writer to a store. The lock dies with its process, so a crash leaves nothing to clean up."""

import fcntl
import json
import os
from pathlib import Path
from typing import IO

from emem_ros.common.errors import StoreError


class StoreBusyError(StoreError):
    """Another process writes this store. `owner` is its ROS namespace, if it is a memory node."""

    def __init__(self, path: Path, pid: int | None, owner: str | None) -> None:
        who = "another process" if owner is None else "a memory node"
        super().__init__(f"{path} is being written by {who} (pid {pid or 'unknown'}); a store has one writer")
        self.owner = owner


def take_lock(path: Path, owner: str | None) -> IO[str]:
    """Holds the store until the returned file is closed."""
    file = Path(f"{path.resolve()}.lock").open("a+", encoding="utf-8")  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        with file:
            file.seek(0)
            try:
                holder = json.load(file)
            except ValueError:  # the holder has not written its name yet
                holder = {}
        raise StoreBusyError(path, holder.get("pid"), holder.get("owner")) from None
    file.truncate(0)
    json.dump({"pid": os.getpid(), "owner": owner}, file)
    file.flush()
    return file
