"""What a thing is like, as far as a placement rule can depend on it: its material, colour and states."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from emem_ros.common.names import name_key
from emem_ros.language.lexicon import Attribute
from emem_ros.language.phrases import read
from emem_ros.language.scanner import Word, scan, spell
from emem_ros.memory.episodic.states import is_state_word, meaning
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.track import Track

Traits = frozenset[Attribute]
_MOST_WEIGHED = 16  # objects of one label


@dataclass(frozen=True)
class Described:
    noun: str  # empty for anything at all, as in `wooden things`
    traits: Traits

    def has(self, traits: Traits) -> bool:
        return {value for _, value in traits} <= {value for _, value in self.traits}

    def denies(self, traits: Traits) -> bool:
        """It is known to be otherwise, or is not known to be in a passing state."""
        groups = {group for group, _ in self.traits}
        return any(group in groups or is_state_word(value) for group, value in traits - self.traits)


@lru_cache(maxsize=4096)
def read_label(label: str) -> Described:
    """`dirty steak knife` is a steak knife that is dirty. In `anything fragile`, any word is a trait."""
    words = [word for word in scan(label) if word.role in (None, "anything")]
    if len(words) > 1 and any(word.role == "anything" for word in words):
        traits = [word for word in words if word.role != "anything"]
        if not any(word.is_noun and not word.attribute for word in traits):
            return Described("", frozenset(map(_trait, traits)))
    traits = [word for word in words[:-1] if word.role is None and (word.attribute or is_state_word(word.text))]
    if not traits:
        return Described(label, frozenset())
    return Described(spell([word.text for word in words if word not in traits]), frozenset(map(_trait, traits)))


def _trait(word: Word) -> Attribute:
    return word.attribute or meaning(word.text)


def describe(parts: Parts, name: str, t: float) -> Described:
    """An object, by its name; or a label, with what its words say and what all its known objects share."""
    if track := parts.tracks.get(name):
        said, tracks = read_label(track.label), [track]
    else:
        said = read_label(name_key(name))
        tracks = parts.tracks.kin(name_key(name), _MOST_WEIGHED)
    each = [_of_object(parts, track, t) for track in tracks]
    return Described(said.noun, said.traits | (frozenset.intersection(*each) if each else frozenset()))


def _of_object(parts: Parts, track: Track, t: float) -> Traits:
    """What was noted of it overrules what a model saw."""
    own = [phrase for phrase in read(track.caption or "") if phrase.part in ("subject", "with")]
    materials = {word.attribute for phrase in own for word in phrase.words if word.attribute}
    materials = {attribute for attribute in materials if attribute[0] == "material"}
    traits = dict(materials if len(materials) == 1 else ())
    traits |= dict([meaning(track.color)] if track.color else ())
    traits |= dict(meaning(state.name) for state in parts.events.object_states(track.name, t) if not state.stale)
    return frozenset(traits.items())
