"""Questions in plain words, in English and Chinese."""
