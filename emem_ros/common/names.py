"""How labels and place names are compared."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """One key for every spelling of a name: letter case, outer spaces and `_` for a space make no difference."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())


def mentioned(keys: Iterable[str], text: str) -> list[str]:
    """The names that stand in a text as whole words, less those that are only a part of another."""
    said = name_key(text)
    found = [key for key in keys if key in said and re.search(rf"(?<![a-z\d]){re.escape(key)}(?![a-z\d])", said)]
    return [key for key in found if not any(key in longer for longer in found if longer != key)]
