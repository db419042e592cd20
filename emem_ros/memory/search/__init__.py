"""Finds objects from plain words."""
