"""The reading of plain words, in English and Chinese: questions, replies and times."""
