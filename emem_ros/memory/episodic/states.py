"""States in any words, and which of them exclude each other."""

from __future__ import annotations

import re

from emem_ros.common.names import name_key

_EXCLUSIVE = (
    ("open", "closed"),
    ("on", "off"),
    ("locked", "unlocked"),
    ("full", "empty"),
    ("dirty", "clean"),
    ("wet", "dry"),
    ("hot", "warm", "cold", "frozen"),
    ("raw", "cooked"),
    ("whole", "sliced"),
    ("broken", "working"),
    ("plugged in", "unplugged"),
)
_GROUPS = {word: group[0] for group in _EXCLUSIVE for word in group}
_ALSO = {"open": ("locked",), "locked": ("open",)}  # what a state ends outside its group
BRIEF = frozenset({"open", "closed", "on", "off", "hot", "warm"})


def read_note(words: str) -> list[tuple[str, bool]]:
    """Each state of `dirty, not full, owner: Anna`, and whether it holds."""
    states = [re.sub(r" ?[:=] ?", ": ", name_key(part)) for part in re.split("[,;、,]", words)]
    return [(re.sub("^(?:not|no longer) ", "", s), not s.startswith(("not ", "no longer "))) for s in states if s]


def is_state_word(word: str) -> bool:
    return word in _GROUPS


def meaning(state: str) -> tuple[str, str]:
    """Its group, of which one value holds at a time, and its value: `wood` is ("material", "wooden")."""
    if state in _GROUPS:
        return _GROUPS[state], state
    group, _, value = state.rpartition(": ")
    listed = _listed(value)
    return listed if listed and group in ("", listed[0]) else (group or state, value)


def is_lasting(state: str) -> bool:
    """An attribute, such as a material or an owner, does not go stale as `dirty` does."""
    return state not in _GROUPS and (": " in state or _listed(state) is not None)


def ends(state: str, other: str) -> bool:
    return other in _ALSO.get(state, ()) or meaning(state)[0] == meaning(other)[0]


def _listed(word: str) -> tuple[str, str] | None:
    from emem_ros.language.lexicon import lexicon, stems  # its tables are slow to build

    entry = lexicon().entries.get(stems(word))
    return entry.attribute if entry else None
