"""Numbers in words."""

from __future__ import annotations

import re
from collections.abc import Callable

from text_to_num import Token, find_numbers

CHINESE = r"\d+|[零一二两三四五六七八九十]+"
_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}


class _Piece(Token):
    def __init__(self, text: str) -> None:
        self._text = text

    def text(self) -> str:
        return self._text


def in_digits(text: str, wanted: Callable[[str, str], object]) -> str:
    """Writes those English numbers in digits for which `wanted(the text before, the text after)` holds."""
    pieces = list(re.finditer(r"[a-z']+|[^\sa-z-]+", text))
    words = [_Piece("s" if piece[0] == "second" and _counts_seconds(text, piece) else piece[0]) for piece in pieces]
    for number in reversed(find_numbers(words, "en", 0)):
        before, after = text[: pieces[number.start].start()], text[pieces[number.end - 1].end() :]
        if wanted(before, after):
            text = re.sub(r"\ban? $", "", before) + number.text + after  # "a hundred"
    return text


def _counts_seconds(text: str, second: re.Match[str]) -> bool:
    return text[second.end() :].startswith(" ago")


def value(numeral: str) -> float:
    """Of digits, or of a Chinese numeral below a hundred."""
    if numeral[0] not in _DIGITS and numeral[0] != "十":
        return float(numeral)
    tens, ten, ones = numeral.rpartition("十")
    return (10 * _DIGITS.get(tens, 1) if ten else 0) + _DIGITS.get(ones[-1:], 0)
