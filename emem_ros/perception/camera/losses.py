"""What could not be used, counted by cause."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

Drop = Callable[[str, object], object]  # hears what kind of thing was given up, and why
MOST_CAUSES = 8  # that are told


class Losses:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._latest: dict[tuple[str, str], str] = {}

    def drop(self, what: str, why: object, count: int = 1) -> None:
        key = what, re.sub(r"\d+", "", str(why))  # the same cause, with other figures
        self._latest[key] = str(why)
        self._counts[key] += count

    def clear(self) -> None:
        self._counts.clear()

    def chief_cause(self, *kinds: str) -> str | None:
        """The commonest, of the first of these kinds of which any was lost."""
        keys = [key for key, _ in self._counts.copy().most_common()]
        return next((self._latest[key] for kind in kinds for key in keys if key[0] == kind), None)

    def lines(self) -> list[str]:
        counts = self._counts.copy().most_common()
        lines = [f"{key[0]}: {count}, because {self._latest[key]}" for key, count in counts[:MOST_CAUSES]]
        others = sum(count for _, count in counts[MOST_CAUSES:])
        return [*lines, f"for other causes: {others}"] if others else lines
