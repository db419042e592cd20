"""`pip install`, with one line of progress in place of pip's list of packages."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from bootstrap.steps import call

BAR_WIDTH = 30
TERMINAL_PERIOD_S = 0.5
LOG_PERIOD_S = 20.0


def install(what: str, python: str | Path, options: Sequence[str], prefix: Path) -> None:
    """`prefix` is where the packages land."""
    from concurrent.futures import ThreadPoolExecutor, wait

    progress, on_terminal, drawn = Progress(prefix), sys.stderr.isatty(), False
    command = [python, "-u", "-m", "pip", "install", "--progress-bar=off", *options]
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(call, what, command, on_line=progress.hear)
        while wait([job], TERMINAL_PERIOD_S if on_terminal else LOG_PERIOD_S).not_done:
            line, drawn = f"[set-up]   {progress}", on_terminal
            print(f"\r{line}\033[K" if on_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
    if drawn:
        print("\r\033[K", end="", file=sys.stderr, flush=True)
    job.result()


class Progress:
    """pip knows how many packages there are only when it has them all, and is silent while it unpacks them."""

    def __init__(self, prefix: Path) -> None:
        self._prefix = prefix
        self._began = time.monotonic()
        self._before = self._unpacked()
        self._fetched = self._total = 0

    def hear(self, line: str) -> None:
        if line.startswith(("Collecting", "Processing")):
            self._fetched += 1
        elif line.startswith("Installing collected packages:"):
            self._total = line.count(",") + 1

    def __str__(self) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        if not self._total:
            return f"{minutes}:{seconds:02} downloading: {self._fetched} packages so far"
        done = min(len(self._unpacked() - self._before), self._total)
        bar = "#" * (BAR_WIDTH * done // self._total)
        return f"{minutes}:{seconds:02} [{bar:.<{BAR_WIDTH}}] unpacking {done} of {self._total}"

    def _unpacked(self) -> set[Path]:
        return set(self._prefix.glob("lib/python3*/site-packages/*.dist-info"))
