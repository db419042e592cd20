"""The latest news of one object."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from emem_ros.memory.dynamics.look import Seen
from emem_ros.model.records import is_gripper

MOST_SITES = 8  # of one object
TRUST_IN_A_WORD = 0.9
_LEAST_DOUBT = {"seen": 0.0, "handled": 0.0, "told": 0.02}
_KEPT_PER_MOVE = 0.97


@dataclass
class LastSeen:
    label: str = ""
    site: str = ""
    t: float = 0.0
    visit_t: float | None = None  # since when it has been confirmed with no gap; the curves of `past` end there
    watched_t: float | None = None  # since when it has been watched at its site, in the sense of `activity`
    serial: int = 0  # of the look that saw it, which orders looks with equal stamps
    how: Literal["seen", "told", "handled"] = "seen"
    doubt: float = 0.0  # the chance that it was not at `site` even then
    if_false: dict[str, float] = field(default_factory=dict)  # the belief before the doubtful news that moved it here
    learned_until: float = 0.0  # confirmations since then have not been learned from yet
    disturbed_t: float = 0.0  # when it was first seen, or a move of it was last learned from
    has_routine: bool = False
    borrows: int = 0  # for so many more lessons, it may go by the routine of another of its kind
    teaches: bool = True  # its class; of a crowded class only a sample does
    put_off: list[float] = field(default_factory=list)  # confirmations that wait to be learned from together
    stays: dict[str, float] = field(default_factory=dict)  # site: how often it has turned up there lately
    shifts: float = 0.0  # how often it has been moved within a site lately
    missed: dict[str, list[list[float]]] = field(default_factory=dict)  # site: its own searches, as in `searches`
    missed_until: dict[str, int] = field(default_factory=dict)  # site: the last look that `missed` covers

    @property
    def counted_t(self) -> float:
        """Of the last sighting that was a piece of evidence."""
        return self.put_off[-1] if self.put_off else self.learned_until

    def sight(self, seen: Seen, t: float, serial: int, chance_absent: float) -> None:
        """Takes in a sighting. `chance_absent` is the chance, just before, that the object was not at that site."""
        trust = min(max(seen.trust, 0.0), TRUST_IN_A_WORD if seen.how == "told" else 1.0)
        self.doubt = max((1 - trust) * min(chance_absent, 1.0), _LEAST_DOUBT[seen.how])
        if seen.site != self.site:
            if seen.how != "handled" and not is_gripper(seen.site):
                self.count_stay(seen.site)
        elif seen.shifted and seen.how == "seen":
            self.shifts = self.shifts * _KEPT_PER_MOVE + 1
        self.label, self.site, self.t, self.serial, self.how = seen.label, seen.site, t, serial, seen.how
        if self.missed:
            later = {site: [entry for entry in entries if entry[0] > t] for site, entries in self.missed.items()}
            self.missed = {site: entries for site, entries in later.items() if entries}
            self.missed_until = {site: self.missed_until[site] for site in self.missed}

    def count_stay(self, site: str) -> None:
        self.shifts *= _KEPT_PER_MOVE
        self.stays = {name: count * _KEPT_PER_MOVE for name, count in self.stays.items()}
        if site not in self.stays and len(self.stays) >= MOST_SITES:
            del self.stays[min(self.stays, key=self.stays.__getitem__)]
        self.stays[site] = self.stays.get(site, 0.0) + 1
