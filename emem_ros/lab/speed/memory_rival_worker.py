"""The PyPI package `emem`, timed. Another environment's Python runs this file, so it imports nothing of ours.

Each line of input names a job and rows of the data file; each line of output gives the seconds, and what was found.
"""

from __future__ import annotations

import importlib
import importlib.metadata
import json
import sys
import time
from pathlib import Path

import numpy as np


def main(folder: Path, clock_name: str, radius_m: float) -> None:
    clock, data = getattr(time, clock_name), dict(np.load(folder / "objects.npz"))
    memory = importlib.import_module("emem").SpatioTemporalMemory(db_path=str(folder / "rival.db"))
    labels, positions = data["labels"].tolist(), data["positions"].tolist()
    print(json.dumps(importlib.metadata.version("emem")), flush=True)
    for line in sys.stdin:
        job, rows = json.loads(line)
        found, began = 0, clock()
        for row in rows:
            if job == "write":
                memory.add(labels[row], *positions[row], embedding=data["vectors"][row])
            else:  # its public spatial_query calls this, and then spends more time on making a text
                found += len(memory._store.spatial_query(data["positions"][row], radius_m, n_results=100))
        print(json.dumps([clock() - began, found]), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
