"""A live camera: its frames, its check-up, and what a person points at."""
