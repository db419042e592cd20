"""What one search reads of the memory, each thing once."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from emem_ros.common.names import name_key
from emem_ros.language.phrases import Phrase, read, read_name, word_fit
from emem_ros.memory.recall import Recall
from emem_ros.memory.search.description import ObjectDescription, portray
from emem_ros.model.answers import Belief


class SearchIndex:
    def __init__(self, recall: Recall, t: float) -> None:
        self.recall, self.t = recall, t
        self._by_name: dict[str, Belief | None] = {}
        self._by_label: dict[tuple[str, float], list[Belief]] = {}
        self.labels = recall.labels()
        self.captions = dict(recall.captions())
        self.rooms = {name_key(status.place.name): status.place.room for status in recall.places(t)}
        self.names = frozenset([*self.labels, *self.rooms])

    def called_in(self, text: str) -> list[Belief]:
        """Objects that a text calls by name, such as `cup-2` or `cell phone-1`."""
        words = re.findall(r"[^\s\u3400-\u9fff,?!'\"，？。]+", text.rstrip(". "))
        ends = [i + 1 for i, word in enumerate(words) if re.search(r"[\d_-]", word) and not word.isdigit()]
        names = [text.strip()] if re.search(r"[\d_-]", text) else []
        names += [" ".join(words[start:end]) for end in ends for start in range(max(end - 3, 0), end)]
        called = (self._named(name) for name in dict.fromkeys(names) if name_key(name) not in self.names)
        return [belief for belief in called if belief]

    def beliefs(self, labels: list[str], *, captioned: bool) -> dict[str, Belief]:
        """The objects of these labels, and those whose captions may name what is asked for."""
        beliefs = {belief.object: belief for label in labels for belief in self.labelled(label, self.t)}
        for name in self.captions if captioned else ():
            if name not in beliefs and (belief := self._named(name)):
                beliefs[name] = belief
        return beliefs

    def description(self, belief: Belief) -> ObjectDescription:
        caption = self.captions.get(belief.object, belief.caption)
        return portray(name_key(belief.label), caption, belief.color, self._mentions(belief))

    def _mentions(self, belief: Belief) -> tuple[Phrase, ...]:
        """What the latest keyframes' captions call it. A phrase counts only if it can mean no other object there."""
        head, found = read_name(name_key(belief.label))[0].head, []
        for caption, names in self.scenes[belief.object][-3:]:
            phrases = [each for each in read(caption, self.names) if word_fit(head, each.head)]
            others = (self._named(name) for name in names if name != belief.object)
            if len(phrases) == 1 and not any(
                o and word_fit(phrases[0].head, read_name(o.label)[0].head) for o in others
            ):
                found.append(phrases[0])
        return tuple(found)

    def _named(self, name: str) -> Belief | None:
        if name not in self._by_name:
            self._by_name[name] = self.recall.named(name, self.t)
        return self._by_name[name]

    def labelled(self, label: str, t: float) -> list[Belief]:
        if (label, t) not in self._by_label:
            self._by_label[label, t] = self.recall.labelled(label, t)
        return self._by_label[label, t]

    @cached_property
    def scenes(self) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
        """The captioned keyframes that each object is in."""
        scenes = defaultdict(list)
        for caption, names in self.recall.scene_captions():
            for name in names:
                scenes[name].append((caption, names))
        return scenes
