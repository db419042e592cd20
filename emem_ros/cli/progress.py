"""Progress on standard error: one line that rewrites itself on a terminal, and a line now and then in a file."""

import sys
import time


class Progress:
    def __init__(self, what: str) -> None:
        self._what, self._terminal = what, sys.stderr.isatty()
        self._every_s = 0.2 if self._terminal else 5.0
        self._shown_at, self._open = time.monotonic(), False

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() - self._shown_at >= self._every_s:
            self._shown_at, self._open = time.monotonic(), self._terminal
            print(f"{done} of {total} {self._what}", end="\r" if self._terminal else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._open:
            print("\033[K", end="", file=sys.stderr, flush=True)
            self._open = False
