"""Which place some words mean."""

from emem_ros.language.phrases import Phrase, is_of_kind, mentions, read_name, word_fit

SURELY = 0.85  # a `place_fit` that is no guess


def place_fit(said: Phrase, place: str | None, room: str | None) -> float:
    """How surely the words mean this place or its room: `the couch`, 厨房的桌子, `the top drawer`."""
    own = read_name(place)[0] if place else Phrase(())
    around = read_name(room)[0] if room else Phrase(())
    known = (*own.words, *around.words)
    fit = max(word_fit(said.head, own.head), word_fit(said.head, around.head))
    if not fit and said.head and is_of_kind(said.head, "room") and mentions(own.words, said.head):
        fit = 1.0  # the kitchen table is in the kitchen
    for word in said.modifiers:
        if not mentions(known, word):
            fit *= 0.3 if own.modifiers or (room and is_of_kind(word, "room")) else 0.8
    return fit
