"""What one search reads of the memory, each thing once."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from emem_ros.common.names import mentioned, name_key
from emem_ros.language.lexicon import tokens
from emem_ros.language.phrases import Phrase, read, read_name, word_fit
from emem_ros.language.places import SURELY, place_fit
from emem_ros.language.question import Question
from emem_ros.memory.recall import Recall
from emem_ros.memory.search.description import ObjectDescription, portray
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import Belief

ALL_READ = 1000  # objects; in a larger memory a description is compared with a shortlist
SHORTLIST = 100
_MOST_PLACES, _MOST_WORDS = 8, 16


class SearchIndex:
    def __init__(self, recall: Recall, t: float, limit: int | None) -> None:
        self.recall, self.t, self._limit = recall, t, limit
        self._by_name: dict[str, Belief | None] = {}
        self._by_label: dict[tuple[str, float], list[Belief]] = {}
        self.labels, self.rooms = recall.tracks.labels(), recall.rooms()
        self.is_large = recall.tracks.count(up_to=ALL_READ + 1) > ALL_READ
        self.left_some_out = False
        self.names = frozenset([*self.labels, *self.rooms])

    @cached_property
    def words(self) -> frozenset[str]:
        """Of all that things and places are called in this home."""
        return frozenset(word for name in (*self.names, *self.recall.given_names()) for word in tokens(name))

    def room_of(self, place: str | None) -> str | None:
        return self.rooms.get(name_key(place or ""))

    def called_in(self, text: str) -> list[Belief]:
        """Objects that a text calls by name, such as `cup-2` or `cell phone-1`."""
        words = re.findall(r"[^\s\u3400-\u9fff,?!'\"，？。]+", text.rstrip(". "))
        ends = [i + 1 for i, word in enumerate(words) if re.search(r"[\d_-]", word) and not word.isdigit()]
        names = [text.strip()] if re.search(r"[\d_-]", text) else []
        names += [" ".join(words[start:end]) for end in ends for start in range(max(end - 3, 0), end)]
        names += mentioned(self.recall.tracks.aliases(), text)
        called = (self.named(name) for name in dict.fromkeys(names) if name_key(name) not in self.names)
        return [belief for belief in called if belief]

    def candidates(self, question: Question, labels: list[str], *, captioned: bool) -> dict[str, Track]:
        """The objects of these labels, and those whose captions may name what is asked for."""
        tracks, narrowed = self.recall.tracks, question.attributes or question.details or question.whereabouts
        lists_a_label = question.subject and not narrowed and self._limit is None
        counts = (tracks.count(label, up_to=SHORTLIST + 1) for label in labels)
        if not self.is_large or lists_a_label or sum(counts) <= SHORTLIST:
            found = [track for label in labels for track in self.recall.tracks_of(label)]
        else:
            found, self.left_some_out = self._shortlist(question, labels), True
        if self.is_large and question.asked.topic == "missing":
            found += [track for label in labels for track in tracks.kin(label, SHORTLIST) if not track.present]
        if self.is_large:
            found += tracks.mentioning(_words(question), labels, SHORTLIST)
        elif captioned:
            found += tracks.captioned()
        return {track.name: track for track in found if track.first_seen <= self.t}

    def _shortlist(self, question: Question, labels: list[str]) -> list[Track]:
        """Those that may be at the places that fit the words best, and those that were seen last."""
        found = []
        for said in question.whereabouts:
            fits = {place: place_fit(said, place, room) for place, room in self.rooms.items()}
            named = [place for place in fits if fits[place] >= SURELY]
            for place in sorted(named, key=lambda place: (place != said.text, -fits[place]))[:_MOST_PLACES]:
                found += [track for track in self.recall.maybe_at(place) if track.label in labels]
        each = -(-max(self._limit or 0, SHORTLIST // 2) // len(labels))
        return found + [track for label in labels for track in self.recall.tracks.last_seen(label, each)]

    def description(self, name: str) -> ObjectDescription:
        track = self.recall.tracks.get(name)
        assert track
        return portray(track.label, track.caption, track.color, self._mentions(track))

    def _mentions(self, track: Track) -> tuple[Phrase, ...]:
        """What the latest keyframes' captions call it. A phrase counts only if it can mean no other object there."""
        head, found = read_name(track.label)[0].head, []
        for caption, names in self.scenes[track.name][-3:]:
            phrases = [each for each in read(caption, self.names) if word_fit(head, each.head)]
            others = (self.recall.tracks.get(name) for name in names if name != track.name)
            if len(phrases) == 1 and not any(
                o and word_fit(phrases[0].head, read_name(o.label)[0].head) for o in others
            ):
                found.append(phrases[0])
        return tuple(found)

    def named(self, name: str) -> Belief | None:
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


def _words(question: Question) -> list[str]:
    """What a caption or a colour that fits would have in it."""
    words = [*(question.subject.words if question.subject else ()), *question.details, *question.contents]
    texts = [*(value for _, value in sorted(question.attributes)), *(word.text for word in words)]
    return list(dict.fromkeys(texts))[:_MOST_WORDS]
