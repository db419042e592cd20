"""How labels and place names are compared."""

import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """One key for every spelling of a name: letter case, outer spaces and `_` for a space make no difference."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())
