"""Stretch in the built-in home, moved by MuJoCo."""
